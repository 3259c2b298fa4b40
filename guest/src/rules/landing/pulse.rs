//! Whether a room's queue is alive. It has a pulse, as a run has.

use crate::model::error::Result;
use crate::model::names::RoomName;
use crate::model::presence::PresenceEvent;
use crate::model::task::Plan;
use crate::rules::{Context, live_runs};
use crate::store::Room;

/// No agent can have this name, and no run's pulse has two line breaks.
fn pulse_name(room: &str) -> String {
    live_runs::pulse_name(room, "\nqueue")
}

pub fn keep_queue(cx: &Context, room_name: String, is_alive: bool) -> Result<()> {
    let event = if is_alive { PresenceEvent::Heartbeat } else { PresenceEvent::SignedOff };
    cx.store.record_presence(&pulse_name(&RoomName::parse(&room_name)?), event, cx.now_ms())
}

pub fn is_queue_alive(cx: &Context, room: &dyn Room) -> bool {
    let pulse = pulse_name(room.name());
    cx.store.presence(&pulse).signed_off_ms == 0 && live_runs::is_beating(cx, &pulse)
}

/// Whether the tasks in the queue will move on. An obstacle only delays them: it is a person at work, who will be done.
pub fn is_queue_moving(cx: &Context, room: &dyn Room, plan: &Plan) -> bool {
    plan.queue().is_some_and(|queue| queue.halt.is_none()) && is_queue_alive(cx, room)
}
