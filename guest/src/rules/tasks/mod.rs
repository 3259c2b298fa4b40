//! A room's plan: adding, taking, updating and listing tasks.

mod adding;
pub(super) mod holding;
mod listing;
mod taking;
mod updating;

use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::rc::Rc;

pub use adding::add_tasks;
pub(super) use listing::of_agent;
pub use listing::{get_plan, list_tasks};
use lru::LruCache;
pub use taking::{poll_task, take_task};
pub(super) use updating::mark_stalled;
pub use updating::update_task;

use super::Context;
use crate::model::error::{Error, Result};
use crate::model::facts::TASK;
use crate::model::names::RoomName;
use crate::model::task::{Plan, Task};
use crate::model::time;
use crate::store::{Room, Select, Tag};

const PLANS_KEPT: NonZeroUsize = NonZeroUsize::new(32).unwrap();
const MAX_TEXT_CHARS: usize = 4000;

/// The plans that were last read, from which the next reading continues.
pub struct Plans(RefCell<LruCache<RoomName, Folded>>);

impl Default for Plans {
    fn default() -> Self {
        Self(RefCell::new(LruCache::new(PLANS_KEPT)))
    }
}

struct Folded {
    epoch: u64,
    up_to_seq: u64,
    plan: Rc<Plan>,
}

/// Drop it before a commit, or the next reading has to copy it.
pub(super) fn plan(cx: &Context, room: &dyn Room) -> Result<Rc<Plan>> {
    let (head, known) = (room.head()?, cx.plans.0.borrow_mut().pop(room.name()));
    let (after_seq, mut plan) =
        match known.filter(|known| known.epoch == head.epoch && known.up_to_seq <= head.last_seq) {
            Some(known) => (known.up_to_seq, known.plan),
            None => {
                let mut plan = Plan::default();
                room.kept(TASK)?.iter().for_each(|(key, json)| _ = plan.apply(key, json.get(), None));
                (0, Rc::new(plan))
            }
        };
    if after_seq < head.last_seq {
        for row in room.select(Select::oldest(after_seq + 1..u64::MAX).with([Tag::Sets(TASK)]))? {
            let (set_ms, sets) = room.with_record(&row?, |record| (time::parse(&record.timestamp), record.sets))?;
            sets.iter().for_each(|(key, json)| _ = Rc::make_mut(&mut plan).apply(key, json.get(), set_ms));
        }
    }
    if plan.count() > 0 {
        let folded = Folded { epoch: head.epoch, up_to_seq: head.last_seq, plan: plan.clone() };
        cx.plans.0.borrow_mut().put(room.name().clone(), folded);
    }
    Ok(plan)
}

fn find<'p>(plan: &'p Plan, room: &dyn Room, id: &str) -> Result<&'p Task> {
    plan.get(id).ok_or_else(|| {
        let shown: String = id.chars().take(60).collect();
        Error::other(
            "TASK_NOT_FOUND",
            format!("Task {shown:?} not found in room '{}'. list_tasks gives the ids.", room.name()),
        )
    })
}
