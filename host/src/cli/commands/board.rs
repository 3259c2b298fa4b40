//! `board`: an overview for the person in charge.

use anyhow::Result;
use jiff::SignedDuration;

use crate::cli::context::Settings;
use crate::cli::output::{self, Format, usage};
use crate::runner::journal;
use crate::types::{AgentState, Board, BoardAgent, BoardItem, Spending};

#[derive(clap::Args)]
pub struct Args {
    room: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, Args { room, format }: Args) -> Result<()> {
    let rooms = settings.open().await?;
    // The board is of use even to someone whose name is unknown.
    let viewer = settings.acting_name().ok();
    let mut board = rooms.get_board(room.as_deref(), viewer.as_deref()).await?;
    // With a database there may be no data directory, and then no agent has a journal here.
    if let Ok(data_dir) = settings.data_dir() {
        journal::add_last_actions(&data_dir.path, &mut board.agents);
    }
    format.print(&board, || render(&board))
}

fn render(board: &Board) -> String {
    let mut sections = vec![
        section("Needs you", &board.needs_you),
        section("Stuck", &board.stuck),
        section("Working", &board.working),
        section("Ready", &board.ready),
        section("Done", &board.done),
    ];
    if !board.needs_others.is_empty() {
        sections.insert(1, section("Needs another person", &board.needs_others));
    }
    let stopped = board.stopped.iter().filter(|agent| agent.tokens > 0 || agent.stopped_by.is_some());
    let agents = Vec::from_iter(board.agents.iter().chain(stopped).map(agent_row));
    if !agents.is_empty() {
        let header = ["ROOM", "AGENT", "STATE", "TASK", "FOR", "USED", "BUDGET", "WHAT"];
        sections.push(format!("Agents:\n{}", output::table(header, agents)));
    }
    sections.join("\n\n")
}

fn section(title: &str, items: &[BoardItem]) -> String {
    if items.is_empty() {
        return format!("{title}: nothing");
    }
    format!("{title}:\n{}", output::table(["ROOM", "ID", "AGENT", "WHAT"], items.iter().map(row)))
}

fn agent_row(agent: &BoardAgent) -> [String; 8] {
    let time = match agent.state {
        AgentState::Stopped => String::new(),
        _ => format!("{:#}", SignedDuration::from_secs(agent.seconds as i64)),
    };
    let own = agent.own_budget.as_ref().and_then(|spending| usage::against_limits("own", spending));
    // The job's time is the same for all its agents.
    let share = agent.job_budget.map(|spending| Spending { max_seconds: None, ..spending });
    let of_job = share.and_then(|spending| usage::against_limits("job", &spending));
    let stop = agent.stopped_by.as_ref().map(|person| format!("{person} told it to stop"));
    [
        agent.room_name.clone(),
        agent.name.clone(),
        agent.state.to_string(),
        agent.task.clone().unwrap_or_default(),
        time,
        usage::describe(agent.tokens, agent.cost),
        Vec::from_iter(own.into_iter().chain(of_job)).join("; "),
        stop.or(agent.waits_for.clone()).or(agent.last_action.clone()).unwrap_or_default(),
    ]
}

fn row(item: &BoardItem) -> [String; 4] {
    let id = match (&item.id, item.seq) {
        (Some(task_id), _) => task_id.clone(),
        (None, Some(seq)) => format!("#{seq}"),
        (None, None) => String::new(),
    };
    let what = match item.note.as_deref().and_then(|note| note.trim().lines().next()) {
        Some(note) => format!("{} ({note})", item.text),
        None => item.text.clone(),
    };
    [item.room_name.clone(), id, item.agent_name.clone().unwrap_or_default(), what]
}
