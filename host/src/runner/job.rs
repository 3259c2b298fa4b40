//! What a runner is asked to do.

use std::sync::Arc;
use std::time::Duration;

use crate::clients::headless::ClientOptions;
use crate::clients::{Launch, RunClient};
use crate::types::{Budget, Run};

pub struct Job {
    /// Who the agent is, and the terms that the component's rules apply to it.
    pub run: Run,
    pub client: RunClient,
    pub options: ClientOptions,
    /// How the client is to start our server and hooks.
    pub launch: Launch,
    pub database_password: Option<String>,
    /// A shell command that makes a worktree ready for use.
    pub setup: Option<String>,
    /// A turn that shows no sign of life for this long is ended.
    pub silence: Duration,
    /// Whether to forget the agent's conversations at the start.
    pub is_fresh: bool,
    pub max_turns: Option<u32>,
    /// If this is given, the first turn starts at once with it, instead of waiting for mail or a task.
    pub prompt: Option<String>,
    /// Present for an agent of a team. It is asked before each decision, and overrides `run` and `options`.
    pub team: Option<Arc<dyn Fn() -> Terms + Send + Sync>>,
}

/// What a person can change while a team is running.
pub struct Terms {
    pub allow: Vec<String>,
    pub own_budget: Budget,
    pub job_budget: Budget,
    pub check: Check,
}

/// The command that work must pass before it lands.
#[derive(Clone)]
pub struct Check {
    pub command: String,
    pub timeout: Duration,
}

impl Job {
    pub fn agent(&self) -> &str {
        &self.run.agent_name
    }

    pub fn room(&self) -> &str {
        &self.run.room_name
    }

    pub fn program(&self) -> String {
        self.client.program(&self.options.arguments.0)
    }

    fn terms(&self) -> Option<Terms> {
        self.team.as_ref().map(|terms| terms())
    }

    /// The run, with its budgets as they are now.
    pub fn current_run(&self) -> Run {
        let Some(terms) = self.terms() else { return self.run.clone() };
        Run { budget: terms.own_budget, job_budget: Some(terms.job_budget), ..self.run.clone() }
    }

    pub fn allowed(&self) -> Vec<String> {
        self.terms().map_or_else(|| self.options.allow.clone(), |terms| terms.allow)
    }

    pub fn check(&self) -> Option<Check> {
        self.terms().map(|terms| terms.check)
    }
}
