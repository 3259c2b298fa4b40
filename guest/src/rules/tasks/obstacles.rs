//! What keeps the paths of a task from being had.
//!
//! Every idle worker asks this of every ready task whenever its room changes, and thousands of tasks may wait for one
//! file. So a task remembers which key was last in its way, and its paths are compared again only once that key is free.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::holding;
use crate::model::error::Result;
use crate::model::keys::{Key, KeySet};
use crate::model::task::{Overlap, Task};
use crate::rules::Context;
use crate::rules::claims::held;
use crate::store::Room;
use crate::types::HeldClaim;

pub struct Obstacles {
    held: Vec<HeldClaim>,
    /// The keys of `held`, as they are written.
    texts: HashSet<String>,
    /// The same keys, parsed when they are first needed.
    keys: OnceCell<KeySet>,
}

impl Obstacles {
    /// What keeps an agent from having paths for a task. Its own claims do not, but its other tasks do.
    pub fn for_agent(cx: &Context, room: &dyn Room, agent: &str) -> Result<Self> {
        let mut held = held::claimed(cx, room)?;
        held.retain(|claim| claim.held_by != agent);
        held.extend(holding::paths(cx, room)?);
        Ok(Self::new(held))
    }

    /// The paths of held tasks alone.
    pub fn of_tasks(cx: &Context, room: &dyn Room) -> Result<Self> {
        Ok(Self::new(holding::paths(cx, room)?))
    }

    /// Leaves out the paths of one task of the holder's own.
    pub fn without(mut self, task: &Task) -> Self {
        let own_note = Some(format!("task {}", task.id));
        self.held.retain(|claim| claim.held_by != task.holder() || claim.note != own_note);
        Self::new(self.held)
    }

    fn new(held: Vec<HeldClaim>) -> Self {
        Self { texts: held.iter().map(|claim| claim.key.clone()).collect(), held, keys: OnceCell::new() }
    }

    /// The first obstacle to any of these paths, in words.
    pub fn first(&self, paths: &[String]) -> Option<String> {
        let first = paths.iter().filter_map(|path| self.first_on(path)).min()?;
        Some(describe(&self.held[first]))
    }

    /// Whether there is an obstacle to any of a task's paths.
    pub fn hold_up(&self, task: &Task) -> bool {
        let paths = &task.definition.paths;
        let mut last = task.last_overlap.borrow_mut();
        let still_holds = |last: &Overlap| paths.get(last.at) == Some(&last.path) && self.texts.contains(&last.key);
        if !last.as_deref().is_some_and(still_holds) {
            *last = self.find_overlap(paths).map(Box::new);
        }
        last.is_some()
    }

    fn find_overlap(&self, paths: &[String]) -> Option<Overlap> {
        let overlap = |at: usize, key: &str| Overlap { at, path: paths[at].clone(), key: key.into() };
        // Most often the same file is written the same way, which is found without parsing anything.
        if let Some(at) = paths.iter().position(|path| self.texts.contains(path)) {
            return Some(overlap(at, &paths[at]));
        }
        let (at, first) = paths.iter().enumerate().find_map(|(at, path)| Some((at, self.first_on(path)?)))?;
        Some(overlap(at, &self.held[first].key))
    }

    /// The position in `held` of the first obstacle to a path.
    fn first_on(&self, path: &str) -> Option<usize> {
        let keys = self.keys.get_or_init(|| KeySet::of(self.held.iter().map(|claim| &*claim.key)));
        keys.first_overlapping(&Key::of(path))
    }
}

pub fn describe(claim: &HeldClaim) -> String {
    format!("{} is claimed by {}", claim.key, claim.held_by)
}
