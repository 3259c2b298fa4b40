//! The driver that starts a client's command line for each turn, under a keeper, and reads the JSON lines it prints.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures::future::BoxFuture;
use jiff::Timestamp;

use super::follow::Follower;
use super::outcome;
use super::process::ClientProcess;
use super::turn::{Driver, Outcome, TurnRequest};
use crate::clients::headless::{ClientOptions, Headless, TurnSetup};
use crate::clients::{Client, Launch};
use crate::runner::job::Job;

const NEEDS_ANOTHER_LIMIT: &str = "so --max-cost alone would never stop it. Add --max-tokens or --max-time.";

pub struct CliDriver {
    headless: &'static dyn Headless,
    launch: Launch,
    options: ClientOptions,
    silence: Duration,
    /// Whether dollars are the only limit of the run.
    needs_prices: bool,
    /// A client that can report dollars may still know no price for its model, which shows only after a turn.
    has_seen_no_price: AtomicBool,
}

impl Driver for CliDriver {
    fn run_turn<'a>(&'a self, turn: TurnRequest<'a>) -> BoxFuture<'a, Result<Outcome>> {
        Box::pin(self.run(turn))
    }

    fn has_hooks(&self) -> bool {
        self.headless.has_hooks()
    }
}

impl CliDriver {
    /// Fails if the job's client cannot do what the job asks.
    pub fn new(client: Client, job: &Job) -> Result<Self> {
        let name = client.name;
        let headless = client.headless.with_context(|| format!("{name} cannot be run without a terminal"))?;
        ensure!(
            headless.has_hooks() || !job.launch.guards,
            "{name} runs only hooks that you have trusted. Instead of --guard here, run agent-rooms setup {name} \
             --guard, and trust them."
        );
        headless.check(&job.options)?;
        let budget = &job.run.budget;
        let needs_prices =
            budget.max_micro_dollars.is_some() && budget.max_tokens.is_none() && budget.max_time_ms.is_none();
        ensure!(
            !needs_prices || headless.output_format().reports_dollars(),
            "{name} reports no dollars, {NEEDS_ANOTHER_LIMIT}"
        );
        Ok(Self {
            headless,
            launch: job.launch.clone(),
            options: job.options.clone(),
            silence: job.silence,
            needs_prices,
            has_seen_no_price: AtomicBool::new(false),
        })
    }

    async fn run(&self, turn: TurnRequest<'_>) -> Result<Outcome> {
        let output = self.headless.output_format();
        if self.needs_prices && self.has_seen_no_price.load(Ordering::Relaxed) {
            let advice = format!("Its client reports no dollars for this model, {NEEDS_ANOTHER_LIMIT}");
            return Ok(Outcome::PersonNeeded { advice });
        }
        if turn.session.is_some_and(|session| output.has_lost(session)) {
            return Ok(Outcome::ConversationUnusable { reason: "its client has lost the last one".into() });
        }
        let is_resumed = turn.session.is_some();
        let must_choose_id = !is_resumed && self.headless.needs_session_id();
        let chosen_session = must_choose_id.then(|| uuid::Uuid::new_v4().to_string());

        let options = ClientOptions { allow: turn.allowed.clone(), ..self.options.clone() };
        let session = turn.session.or(chosen_session.as_deref());
        let command = self.headless.command(&TurnSetup { session, ..turn.setup(&self.launch, &options) })?;
        let started = Timestamp::now();
        let client = ClientProcess::start(command, &self.launch, &turn, Some(turn.prompt))?;
        let stop = turn.stop;
        let mut follower = Follower::new(turn, self.silence, started);
        follower.chosen_session = chosen_session;
        let findings = follower.follow_aside(client, output.reader(), output.startup_messages()).await?;

        let used = findings.report.usage;
        let outcome = outcome::decide(findings, output, is_resumed);
        match outcome {
            Outcome::Done if used.is_some_and(|used| used.micro_dollars.is_none()) => {
                self.has_seen_no_price.store(true, Ordering::Relaxed);
            }
            // The signal that has stopped us may have reached the client first, as when the machine shuts down.
            Outcome::Failed { .. } if stop.is_cancelled() => return Ok(Outcome::Stopped),
            _ => {}
        }
        Ok(outcome)
    }
}
