//! One turn of a client, under a keeper.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use crate::clients::headless::{Headless, Report, Start};
use crate::platform::keeper;

const COMPLAINT_BYTES: usize = 4000;

pub struct Ended {
    pub report: Report,
    pub code: Option<i32>,
    /// The end of its stderr.
    pub complaint: String,
}

impl Ended {
    /// A client may exit with 0 although its model never had the prompt.
    pub fn failure(&self) -> Option<String> {
        let last_words = self.complaint.lines().rev().find(|line| !line.trim().is_empty()).map(String::from);
        match self.code {
            Some(0) if self.report.has_answered && self.report.error.is_none() => None,
            Some(0) => self.report.error.clone().or(Some("the model did not answer".into())),
            code => self.report.error.clone().or(last_words).or(Some(format!("it exited with {}", code.unwrap_or(-1)))),
        }
    }

    pub fn says(&self, text: &str) -> bool {
        self.complaint.contains(text) || self.report.error.as_ref().is_some_and(|error| error.contains(text))
    }
}

/// `on_session` is told the session at once, so that a kill does not lose it.
pub async fn take(
    client: &'static dyn Headless,
    start: &Start<'_>,
    prompt: &str,
    log: Arc<File>,
    on_session: impl Fn(&str) + Send + 'static,
    stop: &CancellationToken,
) -> Result<Ended> {
    let wanted = client.command(start)?;
    let mut keeper = Command::new(&start.launch.program);
    keeper.args([keeper::SUBCOMMAND, "--"]).arg(wanted.get_program()).args(wanted.get_args());
    keeper
        .envs(wanted.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .envs(start.variables.iter().cloned());
    keeper.current_dir(start.workplace).env("PWD", start.workplace);
    let spawned = keeper.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut keeper =
        spawned.with_context(|| format!("cannot start {} in {}", start.launch.program, start.workplace.display()))?;
    let mut lifeline = keeper.stdin.take();
    // A keeper that has died shows in its status.
    let _ = lifeline.as_mut().map(|input| writeln!(input, "{}", serde_json::Value::from(prompt)));
    let mut following = tokio::task::spawn_blocking(move || follow(client, keeper, &log, on_session));
    let mut ended = match stop.run_until_cancelled(&mut following).await {
        Some(ended) => ended,
        None => {
            drop(lifeline);
            following.await
        }
    }??;
    client.read_files(start, &mut ended.report);
    Ok(ended)
}

fn follow(client: &dyn Headless, mut keeper: Child, log: &File, on_session: impl Fn(&str)) -> Result<Ended> {
    let (output, errors, mut report) = (keeper.stdout.take(), keeper.stderr.take(), Report::default());
    let complaint = std::thread::scope(|scope| {
        let complaining = scope.spawn(|| {
            let mut complaint = Vec::new();
            for line in errors.into_iter().flat_map(|errors| logged(errors, log)) {
                complaint.extend(line);
                complaint.drain(..complaint.len().saturating_sub(COMPLAINT_BYTES));
            }
            complaint
        });
        for line in output.into_iter().flat_map(|output| logged(output, log)) {
            let was_unknown = report.session.is_none();
            client.read(&serde_json::from_slice(&line).unwrap_or_default(), &mut report);
            report.session.as_deref().filter(|_| was_unknown).inspect(|session| on_session(session));
        }
        complaining.join().unwrap_or_default()
    });
    let complaint = anstream::adapter::strip_str(&String::from_utf8_lossy(&complaint)).to_string();
    Ok(Ended { report, code: keeper.wait()?.code(), complaint })
}

/// A full disk must not end a turn.
fn logged(stream: impl Read, mut log: &File) -> impl Iterator<Item = Vec<u8>> {
    BufReader::new(stream).split(b'\n').map_while(Result::ok).map(move |mut line| {
        line.push(b'\n');
        let _ = log.write_all(&line);
        line
    })
}
