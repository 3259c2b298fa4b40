//! `run`: runs an agent without a terminal.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio_util::sync::CancellationToken;

use crate::cli::context::{Settings, launch, signals};
use crate::cli::output::running::{describe_event, print_with_time};
use crate::clients::headless::ClientOptions;
use crate::clients::{Arguments, RunClient, run_client_parser};
use crate::env::NamedDuration;
use crate::runner::{Ending, Job, Runner, amounts};
use crate::types::{Budget, Role, Run};

/// For how long `--until-done` waits for the first tasks, and for the agents that are started with this one.
const UNTIL_DONE_GRACE: NamedDuration = NamedDuration::new("until-done", Duration::from_secs(5));

#[derive(clap::Args)]
pub struct Args {
    /// The client to start; acp is any agent that speaks the Agent Client Protocol, with its command after --
    #[arg(value_parser = run_client_parser())]
    client: RunClient,
    /// The room whose tasks the agent takes; its mail comes from all its rooms
    #[arg(long)]
    room: String,
    /// Give the agent a git worktree beside the project, with a branch for each task, and commit its work
    #[arg(long)]
    worktree: bool,
    /// Let the agent run commands that begin with these words; repeat it for more
    #[arg(long, value_name = "COMMAND")]
    allow: Vec<String>,
    /// The model to use [default: the client's own]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Run this in the worktree before its first use, and again when a manifest or a lock file has changed
    #[arg(long, value_name = "COMMAND", requires = "worktree")]
    setup: Option<String>,
    /// End a turn that has shown no sign of life for this long
    #[arg(long, value_name = "DURATION", default_value = "20m", value_parser = amounts::duration)]
    silence: Duration,
    /// Stop after this long, such as 90s, 20m or 8h
    #[arg(long, value_name = "DURATION", value_parser = amounts::duration)]
    max_time: Option<Duration>,
    /// Stop once this many tokens have been used
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_tokens: Option<u64>,
    /// Stop once this many dollars have been spent, with a client that reports them
    #[arg(long, value_name = "USD", value_parser = amounts::micro_dollars)]
    max_cost: Option<u64>,
    /// Stop after this many turns
    #[arg(long, value_name = "N")]
    max_turns: Option<u32>,
    /// Stop once no task can move on and no agent is in a turn
    #[arg(long)]
    until_done: bool,
    /// Begin a new conversation
    #[arg(long)]
    fresh: bool,
    /// Take no tasks, and start turns only for mail, as a team's lead would
    #[arg(long)]
    no_tasks: bool,
    /// Take only the reviews that wait for this agent, and no task to work on
    #[arg(long, conflicts_with = "no_tasks")]
    only_reviews: bool,
    /// Refuse an edit to a path that another agent holds
    #[arg(long)]
    guard: bool,
    /// Start a first turn at once, with this prompt; without one, wait for mail or a task
    prompt: Option<String>,
    /// Further arguments for the client, or for acp the whole command
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

pub async fn run(settings: &Settings, args: Args) -> Result<()> {
    let job = job(settings, args)?;
    let agent = job.agent().to_owned();
    let stop = CancellationToken::new();
    let runner = Runner {
        rooms: settings.open_without_progress().await?,
        data_dir: std::path::absolute(settings.data_dir()?.path)?,
        project_dir: std::env::current_dir()?,
        stop: stop.clone(),
        events: Box::new({
            let agent = agent.clone();
            move |event| print_with_time(&describe_event(&agent, event))
        }),
        job,
    };
    let ending = signals::stopping(&stop, runner.run()).await;
    let words = match ending.with_context(|| format!("{agent} has stopped"))? {
        Ending::Over { reason, is_success: false } => bail!("{agent} {reason}"),
        Ending::Over { reason, is_success: true } => reason,
        Ending::TurnLimitReached => "is finished: it has had the turns that --max-turns allows".into(),
        Ending::Stopped => "was stopped".into(),
    };
    print_with_time(&format!("{agent} {words}"));
    Ok(())
}

fn job(settings: &Settings, args: Args) -> Result<Job> {
    let agent = settings.agent().context("run needs a name for the agent: give --agent NAME")?;
    let role = match (args.no_tasks, args.only_reviews) {
        (true, _) => Role::Lead,
        (_, true) => Role::Reviewer,
        _ => Role::Worker,
    };
    let run = Run {
        agent_name: agent,
        room_name: args.room,
        role,
        has_worktree: args.worktree,
        until_done: args.until_done,
        min_time_ms: Some(UNTIL_DONE_GRACE.get().as_millis() as u64),
        budget: Budget {
            max_time_ms: args.max_time.map(|time| time.as_millis() as u64),
            max_tokens: args.max_tokens,
            max_micro_dollars: args.max_cost,
        },
        job_budget: None,
    };
    let launch = launch::for_run(settings, &run, args.guard)?;
    Ok(Job {
        run,
        client: args.client,
        options: ClientOptions {
            model: args.model,
            allow: args.allow,
            has_worktree: args.worktree,
            arguments: Arguments(args.arguments),
            project_dir: std::env::current_dir()?,
        },
        launch,
        database_password: settings.database()?.and_then(|url| url.password()),
        setup: args.setup,
        silence: args.silence,
        is_fresh: args.fresh,
        max_turns: args.max_turns,
        prompt: args.prompt.filter(|prompt| !prompt.trim().is_empty()),
        team: None,
    })
}
