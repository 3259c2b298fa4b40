//! `run`: runs an agent without a terminal.

use std::ffi::OsString;

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use crate::cli::context::{Settings, launch};
use crate::cli::output::{self, escape};
use crate::clients::{Client, Launch};
use crate::minor_failures::tolerate;
use crate::platform;
use crate::runner::{Ending, Event, IdleReason, Job, Runner, Topic, TurnSummary};

#[derive(clap::Args)]
pub struct Args {
    client: Client,
    /// The room whose tasks the agent takes; its mail comes from all its rooms
    #[arg(long)]
    room: String,
    /// Give the agent a git worktree beside the project, on the branch agent/NAME
    #[arg(long)]
    worktree: bool,
    /// Stop after this many turns
    #[arg(long, value_name = "N")]
    max_turns: Option<u32>,
    /// Stop once the room has tasks and all of them have ended
    #[arg(long)]
    until_done: bool,
    /// Take no tasks, and start turns only for mail, as a team's lead would
    #[arg(long)]
    no_tasks: bool,
    /// Refuse an edit to a path that another agent holds
    #[arg(long)]
    guard: bool,
    /// Start a first turn at once, with this prompt; without one, wait for mail or a task
    prompt: Option<String>,
    /// Arguments for the client, such as its model and its permissions
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

pub async fn run(settings: &Settings, args: Args) -> Result<()> {
    let agent = settings.agent().context("run needs a name for the agent: give --agent NAME")?;
    let mut launch = Launch { guards: args.guard, ..launch::for_child_process(settings)? };
    // The flags leave out a name that came from the environment, but the client must have it.
    if !launch.flags.iter().any(|flag| flag == "--agent") {
        launch.flags.extend(["--agent".into(), agent.clone()]);
    }
    let job = Job {
        client: args.client,
        agent,
        room: args.room,
        launch,
        database_password: database_password(settings)?,
        has_worktree: args.worktree,
        takes_tasks: !args.no_tasks,
        until_done: args.until_done,
        max_turns: args.max_turns,
        prompt: args.prompt.filter(|prompt| !prompt.trim().is_empty()),
        arguments: args.arguments,
    };
    let agent = job.agent.clone();
    let client = job.client;
    let stop = CancellationToken::new();
    let runner = Runner {
        rooms: settings.open_without_progress().await?,
        data_dir: std::path::absolute(settings.data_dir()?.path)?,
        project_dir: std::env::current_dir()?,
        stop: stop.clone(),
        events: Box::new({
            let agent = agent.clone();
            move |event| print_with_time(&describe_event(&agent, client, event))
        }),
        job,
    };
    let stop_on_signal = async {
        // If no handler can be installed, a signal still ends this process, and the keeper then ends the client.
        if tolerate("listen for signals", platform::termination().await).is_some() {
            stop.cancel();
        }
        std::future::pending().await
    };
    let ending = tokio::select! { biased; never = stop_on_signal => never, ending = runner.run() => ending? };
    print_with_time(&describe_ending(&agent, ending));
    Ok(())
}

fn describe_event(agent: &str, client: Client, event: Event) -> String {
    match event {
        Event::Started { working_dir, log } => {
            format!("{agent} runs in {}, with its log in {}", working_dir.display(), log.display())
        }
        Event::Warning(warning) => warning,
        Event::Idle(IdleReason::StoreUnavailable(error)) => format!("{agent} is waiting for the store: {error}"),
        Event::Idle(IdleReason::NoTurn(reason)) => format!("{agent} {reason}"),
        Event::ConversationLost => {
            format!("{agent} starts a new conversation, because {} no longer has its last one", client.name)
        }
        Event::TurnDone { turn, tokens: None } => format!("{agent} {}", describe_turn(&turn)),
        Event::TurnDone { turn, tokens: Some(tokens) } => {
            format!("{agent} {}, {} tokens in, {} out", describe_turn(&turn), tokens.input, tokens.output)
        }
        Event::TurnFailed { turn, reason } => format!("{agent} {}, failed: {reason}", describe_turn(&turn)),
    }
}

fn describe_turn(turn: &TurnSummary) -> String {
    format!("turn {} ({}): {:.1} s", turn.number, Topic::list(&turn.topics), turn.duration.as_secs_f32())
}

fn describe_ending(agent: &str, ending: Ending) -> String {
    match ending {
        Ending::AllTasksEnded => format!("{agent} is finished: all the room's tasks have ended"),
        Ending::TurnLimitReached => format!("{agent} is finished: it has had the turns that --max-turns allows"),
        Ending::Stopped => format!("{agent} was stopped"),
    }
}

fn database_password(settings: &Settings) -> Result<Option<String>> {
    let Some(url) = settings.database()? else { return Ok(None) };
    Ok(url.password())
}

/// The agent goes on working even if nobody reads these lines.
fn print_with_time(line: &str) {
    let time = jiff::Zoned::now().strftime("%H:%M:%S");
    tolerate("print what an agent is doing", output::print(&format!("{time} {}", escape::line(line))));
}
