//! The beginning and the end of a run, and the record that lasts from one to the other.

use super::budgets;
use crate::model::error::{Error, Kind, Result};
use crate::model::member::Change;
use crate::model::names::{AgentName, RoomName};
use crate::model::record::Record;
use crate::model::run::{Phase, RunRecord};
use crate::model::task::State;
use crate::rules::facts::announcement;
use crate::rules::tasks::{self, holding};
use crate::rules::threads::shorten;
use crate::rules::{Context, live_runs, members, trails};
use crate::store::{Room, Write};
use crate::wit::tasks::TaskState;
use crate::wit::turns::{Run, Work};

const MAX_FAILURE_CHARS: usize = 2000;
const FAILURES_REMEMBERED: usize = 10;

pub fn names(run: &Run) -> Result<(AgentName, RoomName)> {
    Ok((AgentName::parse(&run.agent_name)?, RoomName::parse(&run.room_name)?))
}

/// The record of a run that may go on. A room that was deleted and made again has none, even if the agent's turn has
/// joined it since.
pub fn current<'r>(room: &'r dyn Room, agent: &str) -> Result<&'r RunRecord> {
    let cause = match live_runs::latest(room, agent)? {
        None => "the room has been made anew, or no run was started there",
        Some(run) if run.was_kicked => "it was kicked",
        Some(_) if !room.has_member(agent)? => "it has left",
        Some(run) if run.phase == Phase::Ended => "its run has ended",
        Some(run) => return Ok(run),
    };
    Err(Error::other("AGENT_NOT_IN_ROOM", format!("Agent '{agent}' is not in room '{}': {cause}.", room.name())))
}

/// Changes the record of the agent's latest run. Nothing is written if there is none, or if it stays the same.
pub fn change(room: &mut dyn Room, agent: &str, change: impl FnOnce(&mut RunRecord)) -> Result<()> {
    let Some(before) = live_runs::latest(room, agent)? else { return Ok(()) };
    let mut after = before.clone();
    change(&mut after);
    if after == *before {
        return Ok(());
    }
    room.commit(Write::Members(vec![Change { run: Some(after.into()), ..Change::to(agent) }]))
}

/// A run whose room is gone has nothing left to record, and its next decision says why it stops.
pub fn unless_deleted(outcome: Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind == Kind::RoomNotFound => Ok(()),
        outcome => outcome,
    }
}

pub fn start_run(cx: &Context, run: Run) -> Result<Option<String>> {
    let (agent, room_name) = names(&run)?;
    cx.write(&room_name, |room| {
        let earlier = live_runs::latest(room, &agent)?.cloned().unwrap_or_default();
        let now_ms = cx.now_ms();
        let record = RunRecord {
            role: run.role.into(),
            has_worktree: run.has_worktree,
            started_ms: now_ms,
            // Its worktree may take minutes to prepare, and the others must not end meanwhile.
            phase: Phase::Working,
            since_ms: now_ms,
            trail: trails::inherited(cx, room, &agent, &earlier)?,
            failures_ms: earlier.failures_ms,
            budget: run.budget.into(),
            usage: earlier.usage,
            usage_at_start: earlier.usage,
            task_usage: earlier.task_usage,
            counted: earlier.counted,
            ..RunRecord::default()
        };
        let joining = members::joining(cx, room, &agent)?.unwrap_or_else(|| Change::to(&agent));
        room.commit(Write::Join(Change { run: Some(record.into()), ..joining }))
    })?;
    Ok(members::welcome(cx, &agent))
}

pub fn keep_running(cx: &Context, run: Run) -> Result<()> {
    let (agent, room_name) = names(&run)?;
    live_runs::record_pulse(cx, &room_name, &agent)
}

pub fn hand_in(cx: &Context, run: Run, id: String, work: Work) -> Result<TaskState> {
    let (agent, room_name) = names(&run)?;
    cx.write(&room_name, |room| {
        current(room, &agent)?;
        Ok(tasks::complete_intent(cx, room, &agent, &id, &work)?.into())
    })
}

pub fn end_run(cx: &Context, run: Run, failure: Option<String>) -> Result<()> {
    let (agent, room_name) = names(&run)?;
    let told = cx.write(&room_name, |room| match reason_to_tell(cx, room, &run, failure.as_deref())? {
        Some(reason) => tell_of_failure(cx, room, &agent, &reason),
        None => free_if_stopped(cx, room, &agent).map(|()| None),
    });
    let ended = cx.write(&room_name, |room| {
        let Some(run) = live_runs::latest(room, &agent)? else { return Ok(()) };
        let trail = trails::extended(cx, room, &agent, run)?;
        change(room, &agent, |record| {
            if failure.is_some() && record.phase != Phase::Ended {
                record.failures_ms.push(cx.now_ms());
                record.failures_ms.drain(..record.failures_ms.len().saturating_sub(FAILURES_REMEMBERED));
            }
            record.trail = trail;
            record.enter(Phase::Ended, None, None, cx.now_ms());
            record.failure_seq = told.clone().ok().flatten();
        })
    });
    unless_deleted(told.and(ended))
}

/// Why the run ends, if a person needs to hear of that.
fn reason_to_tell(cx: &Context, room: &dyn Room, run: &Run, failure: Option<&str>) -> Result<Option<String>> {
    room.read_members_first()?;
    // Whoever has removed the agent knows why it stops.
    let Ok(record) = current(room, &run.agent_name) else { return Ok(None) };
    if let Some(failure) = failure {
        return Ok(Some(failure.into()));
    }
    let plan = tasks::plan(cx, room)?;
    let has_open_tasks = plan.held().chain(plan.in_state(State::Ready)).next().is_some();
    let is_news = has_open_tasks && record.stopped_by.is_none();
    Ok(budgets::spent_by_run(cx, room, run, record)?.filter(|_| is_news))
}

/// An agent that a person has stopped will not be back soon, so the others must not wait for its task or its claims.
fn free_if_stopped(cx: &Context, room: &mut dyn Room, agent: &str) -> Result<()> {
    if !current(room, agent).is_ok_and(|record| record.stopped_by.is_some()) {
        return Ok(());
    }
    if room.members()?.get(agent).is_some_and(|member| !member.claims.is_empty()) {
        room.commit(Write::Members(vec![Change { claims: Some(Vec::new()), ..Change::to(agent) }]))?;
        room.read_members_first()?;
    }
    let mut lines = holding::lines_that_free(cx, room, agent)?;
    if lines.is_empty() { Ok(()) } else { room.commit(Write::Append(&mut lines)) }
}

/// Says why the agent gives up, frees what it still works on, and gives the message's `seq`. Only that message has the
/// words, so they are found and erased like those of any other.
fn tell_of_failure(cx: &Context, room: &mut dyn Room, agent: &str, failure: &str) -> Result<Option<u64>> {
    let mut text = format!("I have stopped: {failure}");
    shorten(&mut text, MAX_FAILURE_CHARS);
    let report = Record { quiet: false, ..announcement(cx, agent, text, Vec::new(), Default::default()) };
    let mut lines = vec![report];
    lines.extend(holding::lines_that_free(cx, room, agent)?);
    room.commit(Write::Append(&mut lines))?;
    Ok(lines[0].seq)
}
