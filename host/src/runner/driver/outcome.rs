//! What a client's turn has come to.

use jiff::SignedDuration;

use super::follow::Findings;
use super::turn::Outcome;
use super::watchdog::Verdict;
use crate::clients::output::{Cause, Output, Trouble};
use crate::platform::keeper;

pub fn decide(mut findings: Findings, output: &dyn Output, was_resumed: bool) -> Outcome {
    let trouble = match findings.verdict.take() {
        Some(Verdict::Stopped) => return Outcome::Stopped,
        Some(Verdict::Silent(silence)) => {
            let silence = SignedDuration::try_from(silence).unwrap_or_default();
            return Outcome::Failed { reason: format!("it showed no sign of life for {silence:#}") };
        }
        Some(Verdict::HeldUp(trouble)) => trouble,
        Some(Verdict::Finished) | None => match failure(findings) {
            Some(trouble) => trouble,
            None => return Outcome::Done,
        },
    };
    let Trouble { cause, message, until } = trouble;
    if let Some(what) = cause.awaited() {
        return Outcome::Limited { what, until };
    }
    let advice = match cause {
        Cause::Login => format!("Its login has expired, or is not valid ({message}). {}", output.login_advice()),
        Cause::NoCredit => format!("Its account has no credit left ({message}). Add some, or choose another model."),
        Cause::Untrusted => format!("It will not run until you trust its folder. {}", output.trust_advice()),
        Cause::TooLong => return Outcome::ConversationUnusable { reason: message },
        Cause::LostSession if was_resumed => return Outcome::ConversationUnusable { reason: message },
        Cause::NotInstalled => return Outcome::CannotStart { reason: message },
        _ => return Outcome::Failed { reason: message },
    };
    Outcome::PersonNeeded { advice }
}

/// Gives `None` only with proof that the model has seen the prompt, and that its turn has ended well. An exit code is
/// proof of neither.
fn failure(findings: Findings) -> Option<Trouble> {
    let Findings { report, exit_code, startup_trouble, last_stderr_line, .. } = findings;
    if report.failure.is_some() {
        return report.failure;
    }
    if report.has_answered && report.has_result {
        return None;
    }
    let message = match exit_code {
        Some(0) if report.has_answered => "it exited without a result".into(),
        Some(0) => "the model did not answer".into(),
        Some(code) => last_stderr_line.unwrap_or(format!("it exited with {code}")),
        None => "the process that watched over it was killed".into(),
    };
    if report.has_answered {
        return report.retrying.or(Some(Trouble::new(Cause::Unknown, &message)));
    }
    let cause = if exit_code == Some(keeper::CANNOT_START.into()) { Cause::NotInstalled } else { Cause::Unknown };
    report.retrying.or(startup_trouble).or(Some(Trouble::new(cause, &message)))
}
