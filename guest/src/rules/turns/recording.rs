//! Recording what a running agent does, what it has used, and what its client has refused.

use super::runs;
use crate::model::error::Result;
use crate::model::member::Change;
use crate::model::record::id_hash;
use crate::model::run::{Phase, Refusal, RunRecord};
use crate::model::usage::Usage;
use crate::model::validate;
use crate::rules::tasks::{self, MAX_ID_CHARS};
use crate::rules::{Context, live_runs, trails};
use crate::store::{Room, Write};
use crate::wit::turns::{Activity, Budget, RefusedTool, Run, TurnRecord};

/// A call is repeated at once or not at all, so only the keys of this many attempts are remembered.
const KEYS_REMEMBERED: usize = 16;
const MAX_KEY_CHARS: usize = 200;
/// An agent's latest refusals are kept.
const MAX_REFUSALS: usize = 20;
/// Of a refused command, and of what an agent waits for.
const MAX_PHRASE_CHARS: usize = 300;

pub fn set_activity(cx: &Context, run: Run, activity: Activity) -> Result<()> {
    let (agent, room_name) = runs::names(&run)?;
    validate::optional_length("task", activity.task.as_deref(), MAX_ID_CHARS)?;
    let detail = activity.detail.as_deref().map(phrase);
    cx.write(&room_name, |room| show(cx, room, &agent, activity.state.into(), activity.task.clone(), detail.clone()))
}

pub fn show(
    cx: &Context,
    room: &mut dyn Room,
    agent: &str,
    phase: Phase,
    task: Option<String>,
    detail: Option<String>,
) -> Result<()> {
    let Some(run) = live_runs::latest(room, agent)?.filter(|run| run.phase != Phase::Ended) else { return Ok(()) };
    let trail = if run.is_in(phase, task.as_deref()) { None } else { Some(trails::extended(cx, room, agent, run)?) };
    runs::change(room, agent, |record| {
        if let Some(trail) = trail {
            record.trail = trail;
        }
        record.enter(phase, task, detail, cx.now_ms());
    })
}

/// A person can change the budget of a team's agent while it runs.
pub fn keep_budget(room: &mut dyn Room, agent: &str, budget: Budget) -> Result<()> {
    runs::change(room, agent, |record| record.budget = budget.into())
}

/// This also counts the last turn of an agent that has been kicked.
pub fn record_turn(cx: &Context, run: Run, turn: TurnRecord) -> Result<()> {
    let (agent, room_name) = runs::names(&run)?;
    validate::length("key", &turn.key, 1..=MAX_KEY_CHARS)?;
    let key = id_hash(&turn.key) as u32;
    let used = Usage::from(turn.usage);
    if used == Usage::default() && turn.refusals.is_empty() {
        return Ok(());
    }
    runs::unless_deleted(cx.write(&room_name, |room| {
        let Some(mut record) = live_runs::latest(room, &agent)?.cloned() else { return Ok(()) };
        if record.counted.contains(&key) {
            return Ok(());
        }
        record.counted.push(key);
        keep_last(&mut record.counted, KEYS_REMEMBERED);
        record.usage = record.usage.plus(used);

        let plan = tasks::plan(cx, room)?;
        let task = turn.task.as_deref().and_then(|id| plan.get(id));
        if let Some(task) = task {
            tasks::usage::add(&plan, task, &agent, &mut record, used);
        }
        for refused in &turn.refusals {
            add_refusal(&mut record, refused, task.map(|task| task.id.as_str()), cx.now_ms());
        }
        room.commit(Write::Members(vec![Change { run: Some(record.into()), ..Change::to(&agent) }]))
    }))
}

/// One `allow` is one thing for a person to decide, however many commands it would have permitted.
fn add_refusal(record: &mut RunRecord, refused: &RefusedTool, task: Option<&str>, at_ms: u64) {
    let command = phrase(&refused.command);
    // A part of an `allow` would permit more than was asked for.
    let allow = refused.allow.clone().filter(|allow| allow.chars().count() <= MAX_PHRASE_CHARS);
    record.refusals.retain(|earlier| earlier.command != command && (allow.is_none() || earlier.allow != allow));
    record.refusals.push(Refusal { command, allow, task: task.map(Into::into), at_ms });
    keep_last(&mut record.refusals, MAX_REFUSALS);
}

fn keep_last<T>(list: &mut Vec<T>, count: usize) {
    list.drain(..list.len().saturating_sub(count));
}

/// Cuts a long text between two words. Half of a secret would not be found by whoever wants to erase it.
fn phrase(text: &str) -> String {
    let Some((limit, _)) = text.char_indices().nth(MAX_PHRASE_CHARS) else { return text.into() };
    let end = text[..limit].rfind(char::is_whitespace).unwrap_or(0);
    format!("{} …", &text[..end])
}
