//! The room's job, and what it has used so far.

use super::facts::announcement;
use super::{Context, facts, live_runs};
use crate::model::error::Result;
use crate::model::facts::{JOB, JOB_TEXT, fact};
use crate::model::job::Job;
use crate::model::presence::PresenceEvent;
use crate::model::record::{REDACTED, Record};
use crate::model::usage::Usage;
use crate::store::Room;

/// A team that is killed cannot stop its job's clock, so it leaves a sign of life at most this often.
const PULSE_MS: u64 = 1000;

/// The room's last job, whether or not it has ended.
pub fn read(room: &dyn Room) -> Result<Option<Job>> {
    facts::single(room, JOB)
}

/// The job that a team is there for.
pub fn attended(room: &dyn Room) -> Result<Option<Job>> {
    Ok(read(room)?.filter(|job| job.is_attended))
}

/// The last words that a person has given a team, unless they have been erased.
pub fn last_text(room: &dyn Room) -> Result<Option<String>> {
    Ok(facts::single::<Option<String>>(room, JOB_TEXT)?.filter(|text| text != REDACTED))
}

pub fn text(room: &dyn Room, job: &Job) -> Result<Option<String>> {
    if job.has_text { last_text(room) } else { Ok(None) }
}

/// The line that stores the job. It is delivered only to those in `concerns`.
pub fn line<'a>(cx: &Context, job: &Job, by: &str, did: String, concerns: Vec<String>) -> Record<'a> {
    announcement(cx, by, did, concerns, [fact(JOB, job)].into())
}

/// The total of all the runs that there have been in the room.
pub fn room_usage(room: &dyn Room) -> Result<Usage> {
    Ok(room.members()?.values().filter_map(|member| Some(member.run.as_ref()?.usage)).sum())
}

pub fn used(room: &dyn Room, job: &Job) -> Result<Usage> {
    if !job.is_attended {
        return Ok(job.used);
    }
    Ok(job.used.plus(room_usage(room)?.since(job.room_usage)))
}

/// What one agent has used for the job, if it has been in the team.
pub fn used_by(room: &dyn Room, job: &Job, agent: &str) -> Result<Option<Usage>> {
    let Some(share) = job.shares.get(agent) else { return Ok(None) };
    if !job.is_attended {
        return Ok(Some(share.used));
    }
    Ok(Some(share.used.plus(agent_usage(room, agent)?.since(share.counted_from))))
}

fn agent_usage(room: &dyn Room, agent: &str) -> Result<Usage> {
    Ok(live_runs::latest(room, agent)?.map(|run| run.usage).unwrap_or_default())
}

/// What has been used in the room up to now is not, or not once more, the job's.
pub fn count_from_now(room: &dyn Room, job: &mut Job) -> Result<()> {
    job.room_usage = room_usage(room)?;
    for agent in &job.agents {
        job.shares.entry(agent.name.clone()).or_default();
    }
    for (agent, share) in &mut job.shares {
        share.counted_from = agent_usage(room, agent)?;
    }
    Ok(())
}

/// The time for which teams have been at the job, given that one is there now.
pub fn elapsed_until_now(cx: &Context, job: &Job) -> u64 {
    elapsed_until(job, cx.now_ms())
}

/// The same up to the team's last sign of life, which holds even if it has been killed.
pub fn elapsed_ms(cx: &Context, room: &dyn Room, job: &Job) -> u64 {
    elapsed_until(job, cx.store.presence(&pulse_name(room)).beat_ms)
}

fn elapsed_until(job: &Job, until_ms: u64) -> u64 {
    job.elapsed_ms.saturating_add(job.running_since_ms.map_or(0, |since_ms| until_ms.saturating_sub(since_ms)))
}

/// Failing to record it only makes a killed job seem a little younger.
pub fn record_pulse(cx: &Context, room: &dyn Room) {
    let name = pulse_name(room);
    if cx.store.presence(&name).beat_ms.abs_diff(cx.now_ms()) >= PULSE_MS {
        let _ = cx.store.record_presence(&name, PresenceEvent::Heartbeat, cx.now_ms());
    }
}

fn pulse_name(room: &dyn Room) -> String {
    live_runs::pulse_name(room.name(), "\njob")
}

/// Stops the clock at this total, and books what has been used.
pub fn stop_clock(room: &dyn Room, job: &mut Job, elapsed_ms: u64) -> Result<()> {
    job.used = used(room, job)?;
    job.sittings = job.sittings_until(elapsed_ms);
    for agent in Vec::from_iter(job.shares.keys().cloned()) {
        let used = used_by(room, job, &agent)?.unwrap_or_default();
        job.shares.entry(agent).or_default().used = used;
    }
    count_from_now(room, job)?;
    job.elapsed_ms = elapsed_ms;
    job.running_since_ms = None;
    Ok(())
}
