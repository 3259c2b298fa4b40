//! The board's rows for agents under `run`, and what those agents need a person for.

use super::sections::item;
use crate::model::error::Result;
use crate::model::run::{Refusal, RunRecord};
use crate::model::task::{Plan, State};
use crate::model::time;
use crate::rules::threads::shorten;
use crate::rules::{Context, agent_rows, tasks};
use crate::store::Room;
use crate::wit::board::{AgentState, Board, BoardItem, BoardItemKind};

/// An agent may have finished its task without the tests that it was not allowed to run. So a refusal outlasts its
/// task, by long enough to be seen after a night's run.
const REFUSAL_SHOWN_MS: u64 = 24 * 3_600_000;
const SHOWN_FAILURE_CHARS: usize = 300;

pub fn add_to(board: &mut Board, cx: &Context, room: &dyn Room) -> Result<()> {
    let plan = tasks::outline(cx, room)?;
    let (stopped, running) = agent_rows::all(cx, room)?.into_iter().partition(|row| row.state == AgentState::Stopped);
    board.stopped = stopped;
    board.agents = running;
    for (name, member) in room.members()? {
        let Some(run) = member.run.as_deref() else { continue };
        if member.left {
            continue;
        }
        board.needs_you.extend(failure(cx, room, name, run)?);
        let refusals = run.refusals.iter().filter(|refusal| still_matters(cx, &plan, refusal));
        if cx.sees_all_rooms() {
            board.needs_you.extend(refusals.map(|refusal| describe_refusal(room, name, refusal)));
        } else {
            let latest = refusals.max_by_key(|refusal| refusal.at_ms);
            board.needs_you.extend(latest.map(|refusal| refusal_without_words(room, name, refusal)));
        }
    }
    Ok(())
}

/// Why the agent has given up, until it is back under `run` or in any other way.
fn failure(cx: &Context, room: &dyn Room, name: &str, run: &RunRecord) -> Result<Option<BoardItem>> {
    let Some(seq) = run.failure_seq.filter(|_| cx.store.presence(name).acted_ms <= run.since_ms) else {
        return Ok(None);
    };
    let (seq, mut text) = match room.row(seq)? {
        Some(row) => (Some(seq), room.with_record(&row, |line| line.message.into_owned())?),
        None => (None, "I have stopped. The message that said why has been removed.".into()),
    };
    shorten(&mut text, SHOWN_FAILURE_CHARS);
    Ok(Some(BoardItem {
        seq,
        agent_name: Some(name.into()),
        changed_at: Some(time::format(run.since_ms)),
        ..item(BoardItemKind::Failure, room.name(), text)
    }))
}

fn still_matters(cx: &Context, plan: &Plan, refusal: &Refusal) -> bool {
    match refusal.task.as_deref().and_then(|id| plan.state_of(id)) {
        Some(State::Cancelled) => false,
        Some(State::Done) | None => cx.now_ms().saturating_sub(refusal.at_ms) < REFUSAL_SHOWN_MS,
        Some(_) => true,
    }
}

fn describe_refusal(room: &dyn Room, name: &str, refusal: &Refusal) -> BoardItem {
    let mut text = format!("Its client refused: {}", refusal.command);
    if let Some(allow) = &refusal.allow {
        // The person will paste this into a shell, and the words are the model's.
        text += &format!(". To permit it: --allow '{}'", allow.replace('\'', r"'\''"));
    }
    let note =
        refusal.allow.as_ref().map(|allow| format!("Under team run, add {allow:?} to allow in the team's file."));
    BoardItem { text, note, ..refusal_without_words(room, name, refusal) }
}

/// The model wrote the command, and can have put into it what it has read in any room.
fn refusal_without_words(room: &dyn Room, name: &str, refusal: &Refusal) -> BoardItem {
    let text = "Its client refused a command, which a token that is limited to some rooms is not shown.".into();
    BoardItem {
        id: refusal.task.clone(),
        agent_name: Some(name.into()),
        changed_at: Some(time::format(refusal.at_ms)),
        ..item(BoardItemKind::Refusal, room.name(), text)
    }
}
