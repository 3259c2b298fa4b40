//! Reading a room's plan, from where the last reading left off.

use std::cell::{Cell, RefCell};
use std::num::NonZeroUsize;
use std::rc::Rc;

use lru::LruCache;

use super::reading::Reading;
use crate::model::error::{Error, Result};
use crate::model::names::RoomName;
use crate::model::task::{Extent, Plan, Task};
use crate::rules::Context;
use crate::store::Room;

const PLANS_KEPT: NonZeroUsize = NonZeroUsize::new(32).unwrap();

/// The plans of the rooms that were used last.
pub struct Plans {
    readings: RefCell<LruCache<RoomName, Reading>>,
    /// The `seq` of the last checkpoint that was found to be ahead of its room.
    seq_ahead: Cell<u64>,
}

impl Plans {
    /// Frees the memory that a room's plan takes. The next reading starts afresh.
    pub fn forget(&self, room: &RoomName) {
        self.readings.borrow_mut().pop(room);
    }
}

impl Default for Plans {
    fn default() -> Self {
        Self { readings: RefCell::new(LruCache::new(PLANS_KEPT)), seq_ahead: Cell::new(0) }
    }
}

/// The whole plan. Drop it before a commit, or the next reading has to copy it.
pub fn plan(cx: &Context, room: &dyn Room) -> Result<Rc<Plan>> {
    read(cx, room, Extent::Whole)
}

/// At least the plan's outline, which a new process reads much sooner than the whole. `model/task/outline.rs` says what
/// that has.
pub fn outline(cx: &Context, room: &dyn Room) -> Result<Rc<Plan>> {
    read(cx, room, Extent::Outline)
}

/// Like [`outline`], but it does not leave out the task `id`.
pub fn outline_with(cx: &Context, room: &dyn Room, id: Option<&str>) -> Result<Rc<Plan>> {
    let outline = outline(cx, room)?;
    if id.is_some_and(|id| outline.leaves_out(id)) { plan(cx, room) } else { Ok(outline) }
}

fn read(cx: &Context, room: &dyn Room, extent: Extent) -> Result<Rc<Plan>> {
    let cached = cx.plans.readings.borrow_mut().pop(room.name());
    let mut reading = match cached.filter(|reading| extent == Extent::Outline || reading.plan.is_whole()) {
        Some(reading) if reading.fits(room)? => reading,
        _ => begin(cx, room, extent)?,
    };
    reading.catch_up(room)?;
    if reading.plan.is_outgrown() {
        reading = begin(cx, room, Extent::Whole)?;
        reading.catch_up(room)?;
        reading.make_outline_due();
    }
    reading.save_what_is_due(room);

    let plan = reading.plan.clone();
    let mut readings = cx.plans.readings.borrow_mut();
    readings.put(room.name().clone(), reading);
    if plan.count() == 0 && !plan.lands_work() {
        // Rooms without tasks must not push out the plans that are costly to read again.
        readings.demote(room.name());
    }
    Ok(plan)
}

fn begin(cx: &Context, room: &dyn Room, extent: Extent) -> Result<Reading> {
    if let Some(reading) = Reading::from_checkpoint(room, extent)? {
        if reading.fits(room)? {
            if reading.has_its_last_line(room)? {
                return Ok(reading);
            }
        } else if cx.plans.seq_ahead.replace(reading.up_to_seq()) != reading.up_to_seq() {
            // It has probably been saved since the room was opened, and then one more look is enough.
            return Err(Error::overtaken());
        }
    }
    Reading::from_start(room)
}

pub fn find<'p>(plan: &'p Plan, room: &dyn Room, id: &str) -> Result<&'p Task> {
    plan.get(id).ok_or_else(|| {
        let shown: String = id.chars().take(60).collect();
        let message = format!("Task {shown:?} not found in room '{}'. list_tasks gives the ids.", room.name());
        Error::other("TASK_NOT_FOUND", message)
    })
}
