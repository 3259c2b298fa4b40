//! Deciding when a client that has not exited must be ended.

use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use crate::clients::output::{Trouble, TurnReport};
use crate::env::NamedDuration;
use crate::runner::job::Check;

/// How long a client may stay after its result.
const LINGERING: NamedDuration = NamedDuration::new("lingering", Duration::from_secs(5));
/// A longer pause between a client's own tries is left to the runner, which shows it and puts a limit on it.
const LONGEST_OWN_PAUSE: SignedDuration = SignedDuration::from_secs(90);
/// A client may renew its login at the first refusal. Some go on trying for minutes, although only a person can help.
const MAX_HOPELESS_RETRIES: u32 = 3;

pub enum Verdict {
    /// It has given its result, which stands.
    Finished,
    Stopped,
    Silent(Duration),
    /// It is trying again by itself, in vain or for too long.
    HeldUp(Trouble),
}

pub struct Watchdog {
    silence: Duration,
    check: Option<Check>,
    last_sign_of_life: Instant,
    finished_at: Option<Instant>,
}

impl Watchdog {
    pub fn new(silence: Duration, check: Option<Check>) -> Self {
        Self { silence, check, last_sign_of_life: Instant::now(), finished_at: None }
    }

    /// The client has printed something. After the first, its retries do not count, or they could go on for ever.
    pub fn note_output(&mut self, report: &TurnReport) {
        if report.retries <= 1 {
            self.last_sign_of_life = Instant::now();
        }
    }

    /// Gives `None` while the client may go on. The report's running calls say what a silent client is busy with.
    pub fn verdict(&mut self, report: &TurnReport, is_stopped: bool) -> Option<Verdict> {
        let longest_silence = self.longest_silence(report);
        let is_silent = self.last_sign_of_life.elapsed() > longest_silence;
        if report.has_result && !report.is_busy {
            let has_lingered = self.finished_at.get_or_insert_with(Instant::now).elapsed() > LINGERING.get();
            return (has_lingered || is_stopped).then_some(Verdict::Finished);
        }
        self.finished_at = None;
        if is_stopped {
            return Some(Verdict::Stopped);
        }
        match &report.retrying {
            Some(trouble) if is_silent || is_not_worth_retrying(trouble, report.retries) => {
                Some(Verdict::HeldUp(trouble.clone()))
            }
            _ if is_silent && report.has_result => Some(Verdict::Finished),
            _ if is_silent => Some(Verdict::Silent(longest_silence)),
            _ => None,
        }
    }

    fn longest_silence(&self, report: &TurnReport) -> Duration {
        let Some(check) = &self.check else { return self.silence };
        let calls = || report.running_calls.iter().map(|(_, call)| call);
        if calls().any(|call| call.command.as_ref().is_some_and(|line| line.contains(&check.command))) {
            check.timeout
        } else if calls().any(|call| call.runs_part_of(&check.command)) {
            // That part may be no more than a `cd`, so it must not shorten the time for something else.
            check.timeout.max(self.silence)
        } else {
            self.silence
        }
    }
}

fn is_not_worth_retrying(trouble: &Trouble, retries: u32) -> bool {
    if trouble.cause.awaited().is_none() {
        return retries >= MAX_HOPELESS_RETRIES;
    }
    trouble.until.is_some_and(|until| until.duration_since(Timestamp::now()) > LONGEST_OWN_PAUSE)
}
