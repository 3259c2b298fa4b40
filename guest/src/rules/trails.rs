//! A run's trail: what the agent did and when, kept in its record for the job's timeline.
//!
//! Lines in the log would wake everyone at each turn, and bury the conversation.

use super::{Context, current_job, live_runs, tasks};
use crate::model::error::Result;
use crate::model::job::Job;
use crate::model::run::{Phase, Role, RunRecord};
use crate::model::spans::{self, Kind, Span};
use crate::model::task::Plan;
use crate::store::Room;

/// The whole record is written at each change, so the trail must stay small.
const MAX_SPANS: usize = 100;
/// A run shows as working while it starts. That is worth a span only if it takes this long.
const MIN_START_MS: u64 = 1000;
/// A job that had ended goes on within this time of an agent's getting busy.
const NOTICED_WITHIN_MS: u64 = 2000;

/// The trail of a run whose phase ends now.
pub fn extended(cx: &Context, room: &dyn Room, agent: &str, run: &RunRecord) -> Result<Vec<Span>> {
    Ok(until(&*tasks::plan(cx, room)?, agent, run, cx.now_ms()))
}

/// The trail up to the run's last sign of life, which is the present if it is alive.
pub fn so_far(cx: &Context, room: &dyn Room, job: Option<&Job>, agent: &str, run: &RunRecord) -> Result<Vec<Span>> {
    let end_ms = match job.filter(|job| job.has_teammate(agent) && run.started_ms < job.team_since_ms) {
        // It has ended with an earlier team. Its pulse does not tell when, since its successor has the same one.
        Some(job) => {
            let sitting = job.sittings.iter().rfind(|(from_ms, _)| *from_ms <= run.since_ms + NOTICED_WITHIN_MS);
            sitting.map_or(run.since_ms, |(_, to_ms)| *to_ms)
        }
        None if live_runs::of(cx, room, agent)?.is_some() => cx.now_ms(),
        None => cx.store.presence(&live_runs::pulse_name(room.name(), agent)).beat_ms,
    };
    Ok(until(&*tasks::plan(cx, room)?, agent, run, end_ms))
}

/// What a new run takes over from the last one: the part of its trail that belongs to the room's job.
pub fn inherited(cx: &Context, room: &dyn Room, agent: &str, earlier: &RunRecord) -> Result<Vec<Span>> {
    let Some(job) = current_job::read(room)? else { return Ok(Vec::new()) };
    let mut trail = so_far(cx, room, Some(&job), agent, earlier)?;
    trail.retain(|span| span.to_ms > job.began_ms());
    Ok(trail)
}

fn until(plan: &Plan, agent: &str, run: &RunRecord, end_ms: u64) -> Vec<Span> {
    let mut trail = run.trail.clone();
    let task = run.task.as_deref();
    let is_review = task.and_then(|id| plan.get(id)).is_some_and(|task| task.is_reviewed_by(agent));
    let kind = match run.phase {
        Phase::Idle | Phase::Ended => return trail,
        Phase::Waiting => Kind::Waiting,
        Phase::Working if is_review => Kind::Review,
        Phase::Working => Kind::Work,
    };
    let span = Span::new(kind, run.since_ms, end_ms, task);
    // A lead goes from its start to its planning without a change of phase.
    let is_start = run.since_ms == run.started_ms && task.is_none() && run.role != Role::Lead;
    // Only a room that lands work has jobs, so other rooms are spared the bytes.
    if plan.lands_work() && !(is_start && span.length_ms() < MIN_START_MS) {
        trail.push(span);
        spans::coarsen(&mut trail, MAX_SPANS);
    }
    trail
}
