//! Reading a room's plan, from where the last reading left off.

use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::rc::Rc;

use lru::LruCache;

use crate::model::error::{Error, Result};
use crate::model::facts::TASK;
use crate::model::names::RoomName;
use crate::model::task::{Plan, Task};
use crate::model::time;
use crate::rules::Context;
use crate::store::{Room, Select, Tag};

const PLANS_KEPT: NonZeroUsize = NonZeroUsize::new(32).unwrap();

/// The plans of the rooms that were used last.
pub struct Plans(RefCell<LruCache<RoomName, CachedPlan>>);

impl Plans {
    /// Frees the memory that a room's plan takes. The next reading starts afresh.
    pub fn forget(&self, room: &RoomName) {
        self.0.borrow_mut().pop(room);
    }
}

impl Default for Plans {
    fn default() -> Self {
        Self(RefCell::new(LruCache::new(PLANS_KEPT)))
    }
}

struct CachedPlan {
    epoch: u64,
    up_to_seq: u64,
    plan: Rc<Plan>,
}

/// Drop the plan before a commit, or the next reading has to copy it.
pub fn plan(cx: &Context, room: &dyn Room) -> Result<Rc<Plan>> {
    let head = room.head()?;
    let cached = cx.plans.0.borrow_mut().pop(room.name());
    let (after_seq, mut plan) = match cached {
        Some(cached) if cached.epoch == head.epoch && cached.up_to_seq <= head.last_seq => {
            (cached.up_to_seq, cached.plan)
        }
        _ => (0, Rc::new(kept_plan(room)?)),
    };
    if after_seq < head.last_seq {
        for row in room.select(Select::oldest(after_seq + 1..u64::MAX).with([Tag::Sets(TASK)]))? {
            let row = row?;
            let (set_ms, sets) = room.with_record(&row, |record| (time::parse(&record.timestamp), record.sets))?;
            for (key, json) in &sets {
                Rc::make_mut(&mut plan).apply(key, json.get(), Some(row.seq), set_ms);
            }
        }
    }
    if plan.count() > 0 || plan.lands_work() {
        let cached = CachedPlan { epoch: head.epoch, up_to_seq: head.last_seq, plan: plan.clone() };
        cx.plans.0.borrow_mut().put(room.name().clone(), cached);
    }
    Ok(plan)
}

/// The plan as the last clear or rewrite left it.
fn kept_plan(room: &dyn Room) -> Result<Plan> {
    let mut plan = Plan::default();
    // Each fact is freed once it is taken in, so that memory need not hold the notes twice.
    for (key, json) in room.kept(TASK)? {
        plan.apply(&key, json.get(), None, None);
    }
    Ok(plan)
}

pub fn find<'p>(plan: &'p Plan, room: &dyn Room, id: &str) -> Result<&'p Task> {
    plan.get(id).ok_or_else(|| {
        let shown: String = id.chars().take(60).collect();
        let message = format!("Task {shown:?} not found in room '{}'. list_tasks gives the ids.", room.name());
        Error::other("TASK_NOT_FOUND", message)
    })
}
