//! How the queue stands, for a person.

use super::{choosing, hindrances, pulse};
use crate::model::error::Result;
use crate::model::names::RoomName;
use crate::model::task::{Event, Plan, State, Task};
use crate::model::time;
use crate::rules::pauses::{self, ROOM_ITSELF};
use crate::rules::{Context, current_job, tasks};
use crate::wit::landing::{QueueMishap, QueueState, QueuedTask};

const MAX_WAITING: usize = 20;
const MAX_MISHAPS: usize = 5;
const ERASED: &str = "The queue's words have been erased.";

pub fn get_queue(cx: &Context, room_name: String) -> Result<Option<QueueState>> {
    cx.read(&RoomName::parse(&room_name)?, |room| {
        let plan = tasks::plan(cx, room)?;
        let Some(queue) = plan.queue() else { return Ok(None) };
        let is_alive = pulse::is_queue_alive(cx, room);
        let waiting = choosing::in_order(plan.queued());
        let since_ms = current_job::read(room)?.map_or(0, |job| job.began_ms());
        let mishaps = plan.chronicle().since(since_ms).rev().filter_map(|event| mishap(&plan, event));
        Ok(Some(QueueState {
            is_alive,
            is_paused: pauses::notice(room)?.is_some(),
            is_halted: queue.halt.is_some(),
            // Only a queue that is alive would notice that an obstacle has gone.
            needs_person: hindrances::reason_to_wait(room, &plan)?.filter(|_| is_alive || queue.halt.is_some()),
            waiting_count: waiting.len() as u32,
            waiting: waiting.into_iter().take(MAX_WAITING).map(queued).collect(),
            mishaps: mishaps.take(MAX_MISHAPS).collect(),
        }))
    })
}

fn queued(task: &Task) -> QueuedTask {
    QueuedTask { id: task.id.clone(), is_to_land: task.state == State::Landing }
}

fn mishap(plan: &Plan, event: &Event) -> Option<QueueMishap> {
    let task = plan.task_of(event);
    let reason = reason_for_return(task, event);
    (reason.is_some() || event.is_newly_flaky).then(|| QueueMishap {
        id: task.id.clone(),
        at: time::format(event.at_ms),
        reason: reason.map(Into::into),
    })
}

/// The queue's words, if it has sent the task back with this event.
pub fn reason_for_return<'t>(task: &'t Task, event: &Event) -> Option<&'t str> {
    let has_gone_back = event.before.is_queued() && matches!(event.after, State::Working | State::Ready | State::Stuck);
    let note = task.notes.get(&event.seq).filter(|note| has_gone_back && note.agent_name == ROOM_ITSELF)?;
    Some(note.text.as_deref().unwrap_or(ERASED))
}
