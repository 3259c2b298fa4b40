//! Which members are under `run` right now.
//!
//! A run that is killed cannot say so. The agent's own presence does not tell either, since a session or a run in
//! another room may keep the same name online. So each run has a pulse, which is stored like the presence of an agent.

use super::{Context, presence};
use crate::model::error::Result;
use crate::model::presence::{HEARTBEAT_MS, HEARTBEAT_OVERDUE_MS, PresenceEvent};
use crate::model::run::{Phase, RunRecord};
use crate::store::Room;

/// A run whose pulse has been silent for this long is dead.
const MAX_SILENCE_MS: u64 = 3 * HEARTBEAT_MS;

/// No agent can have this name, because it holds a control character.
pub fn pulse_name(room: &str, agent: &str) -> String {
    format!("{room}\n{agent}")
}

pub fn record_pulse(cx: &Context, room: &str, agent: &str) -> Result<()> {
    cx.store.record_presence(&pulse_name(room, agent), PresenceEvent::Heartbeat, cx.now_ms())
}

fn is_alive(cx: &Context, room: &str, agent: &str, run: &RunRecord) -> bool {
    if run.phase == Phase::Ended {
        return false;
    }
    let pulse = pulse_name(room, agent);
    if cx.store.presence(&pulse).beat_ms + HEARTBEAT_OVERDUE_MS < run.started_ms {
        // No pulse has been recorded for this run, which is only a hint and so may fail.
        return presence::is_online(cx, agent);
    }
    is_beating(cx, &pulse)
}

pub fn is_beating(cx: &Context, pulse: &str) -> bool {
    presence::server_silence_ms(cx, pulse).is_some_and(|ms| ms <= MAX_SILENCE_MS)
}

/// The agent's latest run in this room, whether or not it is over.
pub fn latest<'r>(room: &'r dyn Room, agent: &str) -> Result<Option<&'r RunRecord>> {
    Ok(room.members()?.get(agent).and_then(|member| member.run.as_deref()))
}

/// The agent's run, if it is alive. That of an agent that was kicked is alive until it has noticed.
pub fn of<'r>(cx: &Context, room: &'r dyn Room, agent: &str) -> Result<Option<&'r RunRecord>> {
    Ok(latest(room, agent)?.filter(|run| is_alive(cx, room.name(), agent, run)))
}

/// Whether `run` will commit what the agent has done for this task. The work of a run that has died in the middle of
/// the task is still in its worktree, and the next run commits it.
pub fn commits_work_on(cx: &Context, room: &dyn Room, agent: &str, task_id: &str) -> Result<bool> {
    let Some(run) = latest(room, agent)?.filter(|run| run.has_worktree) else { return Ok(false) };
    Ok(run.is_busy_with(task_id) || is_alive(cx, room.name(), agent, run))
}
