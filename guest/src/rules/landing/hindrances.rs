//! What the queue needs a person for: a branch that fails alone, or one that must not be moved.

use super::moves::{Moves, keep_ends};
use crate::model::error::Result;
use crate::model::task::{Hindrance, Plan, Queue, State};
use crate::rules::threads::shorten;
use crate::rules::{Context, tasks, verdicts};
use crate::store::Room;
use crate::wit::landing::QueueQuery;

const DIGEST_CHARS: usize = 16;
const SUMMARY_CHARS: usize = 300;
const HALTED: &str = "The merge queue has halted, because the team's branch fails its check alone. Mend the branch or \
    the check, or start team run again, with --from-red if the agents are to mend it.";

pub fn digest(text: &str) -> String {
    verdicts::sha256(text.as_bytes())[..DIGEST_CHARS].into()
}

pub fn begin_halt(moves: &mut Moves, conditions: &str, failure: &str) {
    // The report may be a repeat.
    if moves.queue.halt.as_ref().is_none_or(|halt| halt.cause != conditions) {
        let halt = Some(Hindrance { seq: moves.next_seq(), cause: conditions.into() });
        moves.set_queue(Queue { halt, ..moves.queue.clone() }, format!("{HALTED}\n{}", keep_ends(failure)));
    }
}

pub fn end_halt(moves: &mut Moves) {
    if moves.queue.halt.is_some() {
        let text = "The team's branch passes its check again, so the merge queue goes on.";
        moves.set_queue(Queue { halt: None, ..moves.queue.clone() }, text.into());
    }
}

/// An obstacle matters only while something waits behind it.
fn obstacle_that_matters<'q>(plan: &Plan, query: &'q QueueQuery) -> Option<&'q str> {
    query.obstacle.as_deref().filter(|_| plan.in_state(State::Landing).len() > 0)
}

/// Whether the room has the obstacle as the query gives it.
pub fn is_stored(plan: &Plan, query: &QueueQuery) -> bool {
    let Some(queue) = plan.queue() else { return true };
    queue.obstacle.as_ref().map(|stored| &stored.cause) == obstacle_that_matters(plan, query).map(digest).as_ref()
}

pub fn store_obstacle(cx: &Context, room: &mut dyn Room, query: &QueueQuery) -> Result<()> {
    let plan = tasks::plan(cx, room)?;
    if is_stored(&plan, query) {
        return Ok(());
    }
    let mut moves = Moves::new(cx, room, &plan)?;
    let words = obstacle_that_matters(&plan, query);
    let obstacle = words.map(|words| Hindrance { seq: moves.next_seq(), cause: digest(words) });
    let text = words.map_or("Landing no longer waits.".into(), |words| format!("Landing waits: {}", keep_ends(words)));
    moves.set_queue(Queue { obstacle, ..moves.queue.clone() }, text);
    let lines = moves.into_lines();
    drop(plan);
    lines.commit(room)
}

fn words_of(room: &dyn Room, hindrance: &Hindrance) -> Result<String> {
    match room.row(hindrance.seq)? {
        Some(row) => room.with_record(&row, |line| line.message.into_owned()),
        None => Ok("The merge queue waits for a person. The message that said why has been removed.".into()),
    }
}

/// The first line of its words, for the board.
pub fn summary_of(room: &dyn Room, hindrance: &Hindrance) -> Result<String> {
    let mut summary = words_of(room, hindrance)?.lines().next().unwrap_or_default().to_owned();
    shorten(&mut summary, SUMMARY_CHARS);
    Ok(summary)
}

pub fn reason_to_wait(room: &dyn Room, plan: &Plan) -> Result<Option<String>> {
    let first = plan.queue().and_then(|queue| queue.hindrances().next());
    first.map(|hindrance| words_of(room, hindrance)).transpose()
}

/// Why the queue has halted, if it has.
pub fn halt(cx: &Context, room: &dyn Room) -> Result<Option<String>> {
    let plan = tasks::plan(cx, room)?;
    plan.queue().and_then(|queue| queue.halt.as_ref()).map(|halt| summary_of(room, halt)).transpose()
}
