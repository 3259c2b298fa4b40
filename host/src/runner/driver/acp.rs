//! The driver that starts an agent for each turn, under a keeper, and speaks the Agent Client Protocol with it.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};
use futures::future::BoxFuture;
use jiff::Timestamp;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::follow::Follower;
use super::process::ClientProcess;
use super::turn::{Driver, Outcome, TurnRequest};
use super::{http_bridge, outcome};
use crate::clients::Launch;
use crate::clients::acp::{self, AcpTurn, OurServer, Permissions};
use crate::clients::headless::ClientOptions;
use crate::clients::output::Output;
use crate::clients::output::usage::ClientUsage;
use crate::platform::keeper;
use crate::runner::job::Job;
use crate::tools;
use crate::types::{Budget, Role};

const UNMEASURED: &str =
    "Its client reports nothing that its budget counts, so that would never stop it. Add --max-time.";

pub struct AcpDriver {
    launch: Launch,
    options: ClientOptions,
    silence: Duration,
    role: Role,
    budget: Budget,
    /// The protocol leaves it to the agent whether it reports tokens or dollars, which shows only after a turn.
    is_unmeasured: AtomicBool,
}

impl Driver for AcpDriver {
    fn run_turn<'a>(&'a self, turn: TurnRequest<'a>) -> BoxFuture<'a, Result<Outcome>> {
        Box::pin(self.run(turn))
    }

    fn has_hooks(&self) -> bool {
        false
    }

    fn must_stop_for_pause(&self) -> bool {
        true
    }
}

impl AcpDriver {
    /// Fails if such an agent cannot do what the job asks.
    pub fn new(job: &Job) -> Result<Self> {
        acp::check(&job.options)?;
        ensure!(!job.launch.guards, "acp has no hooks, so it cannot enforce claims. Leave out --guard.");
        Ok(Self {
            launch: job.launch.clone(),
            options: job.options.clone(),
            silence: job.silence,
            role: job.run.role,
            budget: job.run.budget,
            is_unmeasured: AtomicBool::new(false),
        })
    }

    async fn run(&self, turn: TurnRequest<'_>) -> Result<Outcome> {
        if self.is_unmeasured.load(Ordering::Relaxed) {
            return Ok(Outcome::PersonNeeded { advice: UNMEASURED.into() });
        }
        let options = ClientOptions { allow: turn.allowed.clone(), ..self.options.clone() };
        let setup = turn.setup(&self.launch, &options);
        let ended = CancellationToken::new();
        let _close_bridge = ended.clone().drop_guard();
        let is_reviewer = self.role == Role::Reviewer;
        let dialogue = AcpTurn {
            prompt: turn.prompt.into(),
            session: turn.session.map(String::from),
            working_dir: turn.working_dir.into(),
            server: self.our_server(&turn, ended),
            permissions: Permissions::new(&setup, tools::tools_of(self.role), is_reviewer, turn.is_paused.clone())?,
        };
        let started = Timestamp::now();
        let client = ClientProcess::start(acp::command(&setup)?, &self.launch, &turn, None)?;

        let (stop, is_resumed) = (turn.stop, turn.session.is_some());
        let follower = Follower::new(turn, self.silence, started);
        let findings = follower.follow_aside(client, dialogue.reader(), dialogue.startup_messages()).await?;
        let used = findings.report.usage.unwrap_or_default();
        let outcome = outcome::decide(findings, &dialogue, is_resumed);
        match outcome {
            Outcome::Done => self.is_unmeasured.store(!can_stop(&self.budget, used), Ordering::Relaxed),
            // The signal that has stopped us may have reached the agent first, as when the machine shuts down.
            Outcome::Failed { .. } if stop.is_cancelled() => return Ok(Outcome::Stopped),
            _ => {}
        }
        Ok(outcome)
    }

    fn our_server(&self, turn: &TurnRequest, ended: CancellationToken) -> OurServer {
        let as_text = turn.variables.iter().map(|(name, value)| (name.to_string(), value.to_string_lossy().into()));
        let (launch, variables, dir) = (self.launch.clone(), turn.variables.to_vec(), turn.working_dir.to_owned());
        let runtime = Handle::current();
        let open_http = move || {
            let mut server = Command::new(&launch.program);
            server.args(&launch.flags).envs(variables.iter().cloned()).current_dir(&dir);
            http_bridge::open(keeper::command(launch.program.as_ref(), &server), &runtime, ended.clone())
        };
        OurServer { launch: self.launch.clone(), variables: as_text.collect(), open_http: Arc::new(open_http) }
    }
}

/// Whether turns that report such usage would ever spend the budget. One that has no limit is not meant to be spent.
fn can_stop(budget: &Budget, used: ClientUsage) -> bool {
    let is_counted = [
        budget.max_time_ms.map(|_| true),
        budget.max_tokens.map(|_| used.input > 0 || used.output > 0),
        budget.max_micro_dollars.map(|_| used.micro_dollars.is_some()),
    ];
    is_counted.contains(&Some(true)) || !is_counted.contains(&Some(false))
}
