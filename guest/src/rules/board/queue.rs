//! The board's lines about the merge queue.

use super::sections::item;
use crate::model::error::Result;
use crate::model::task::{State, Task};
use crate::rules::{Context, landing, pauses, tasks};
use crate::store::Room;
use crate::wit::board::{Board, BoardItem, BoardItemKind};

/// Adds what the queue needs a person for.
pub fn add_to(board: &mut Board, cx: &Context, room: &dyn Room) -> Result<()> {
    let plan = tasks::outline(cx, room)?;
    let Some(queue) = plan.queue() else { return Ok(()) };
    // Only a queue that is alive would notice that an obstacle has gone.
    let obstacle = queue.obstacle.iter().filter(|_| landing::is_queue_alive(cx, room));
    for hindrance in queue.halt.iter().chain(obstacle) {
        let line = item(BoardItemKind::Queue, room.name(), landing::summary_of(room, hindrance)?);
        board.needs_you.push(BoardItem { seq: Some(hindrance.seq), ..line });
    }
    Ok(())
}

/// What the tasks in the queue may be waiting for.
#[derive(Default)]
pub struct Delays {
    is_down: bool,
    is_halted: bool,
    is_paused: bool,
    has_obstacle: bool,
}

impl Delays {
    pub fn of(cx: &Context, room: &dyn Room) -> Result<Self> {
        let plan = tasks::outline(cx, room)?;
        let Some(queue) = plan.queue() else { return Ok(Self::default()) };
        Ok(Self {
            is_down: !landing::is_queue_alive(cx, room),
            is_halted: queue.halt.is_some(),
            is_paused: pauses::notice(room)?.is_some(),
            has_obstacle: queue.obstacle.is_some(),
        })
    }

    /// Words that go before the text of a task in the queue, if it cannot move.
    pub fn remark_on(&self, task: &Task) -> Option<&'static str> {
        if self.is_down {
            Some("Handed in, and waits until agent-rooms team run is started: ")
        } else if self.is_halted {
            Some("Waits until the team's branch passes its check: ")
        } else if self.is_paused {
            Some("Waits in the merge queue for the end of the pause: ")
        } else if self.has_obstacle && task.state == State::Landing {
            Some("Waits until the team's branch can be moved: ")
        } else {
            None
        }
    }
}
