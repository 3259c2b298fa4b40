//! A room's tasks, folded from its facts and indexed, so that no question about them has to look at them all.

use std::collections::{BTreeMap, BTreeSet};

use super::chronicle::{Chronicle, Event};
use super::definition::Task;
use super::outline::LeftOut;
use super::queue::Queue;
use super::status::State;
use crate::model::facts::TASK;

/// Tasks are kept in one list, and the indexes hold their places in it.
///
/// A plan is whole, or else an [outline](super::outline). The lists of an outline lack the tasks that it leaves out, and
/// it is a bug to ask it for one of those, or for all tasks.
#[derive(Clone, Default)]
pub struct Plan {
    pub(super) tasks: Vec<Task>,
    places: BTreeMap<String, usize>,
    /// For each id, the tasks that need it or once did.
    dependents: BTreeMap<String, BTreeSet<usize>>,
    /// For each state, the number and the place of its tasks.
    by_state: [BTreeSet<(u32, usize)>; State::ALL.len()],
    unended_by_author: BTreeMap<String, u32>,
    pub(super) queue: Option<Queue>,
    chronicle: Chronicle,
    /// Absent in a whole plan.
    pub(super) left_out: Option<LeftOut>,
    is_outgrown: bool,
}

impl Plan {
    /// A plan from its parts. It builds the indexes.
    pub(super) fn of(tasks: Vec<Task>, queue: Option<Queue>, chronicle: Chronicle, left_out: Option<LeftOut>) -> Self {
        let mut plan = Self { tasks, queue, chronicle, left_out, ..Self::default() };
        for (place, task) in plan.tasks.iter().enumerate() {
            plan.places.insert(task.id.clone(), place);
        }
        for place in 0..plan.tasks.len() {
            plan.index(place);
        }
        plan
    }

    pub fn is_whole(&self) -> bool {
        self.left_out.is_none()
    }

    /// Whether this is an outline that lacks something which it should have, and so must not be used.
    pub fn is_outgrown(&self) -> bool {
        self.is_outgrown
    }

    pub fn leaves_out(&self, id: &str) -> bool {
        !self.places.contains_key(id) && self.state_of(id).is_some()
    }

    pub fn count(&self) -> usize {
        self.tasks.len() + self.left_out.as_ref().map_or(0, |left_out| left_out.count)
    }

    /// How many tasks are neither done nor cancelled.
    pub fn open_count(&self) -> usize {
        self.tasks.len() - self.in_state(State::Done).len() - self.in_state(State::Cancelled).len()
    }

    /// How many lines about its tasks it knows of.
    pub fn line_count(&self) -> usize {
        self.tasks.iter().map(|task| task.line_seqs.len()).sum()
    }

    /// Whether a task is done only once its commit is on the team's branch.
    pub fn lands_work(&self) -> bool {
        self.queue.is_some()
    }

    pub fn queue(&self) -> Option<&Queue> {
        self.queue.as_ref()
    }

    pub fn chronicle(&self) -> &Chronicle {
        &self.whole().chronicle
    }

    pub fn task_of(&self, event: &Event) -> &Task {
        &self.tasks[event.place]
    }

    fn whole(&self) -> &Self {
        assert!(self.is_whole(), "an outline was asked what only a whole plan knows");
        self
    }

    pub fn get(&self, id: &str) -> Option<&Task> {
        let task = self.get_if_at_hand(id);
        assert!(task.is_some() || !self.leaves_out(id), "an outline was asked for a task that it leaves out");
        task
    }

    pub(super) fn get_if_at_hand(&self, id: &str) -> Option<&Task> {
        self.places.get(id).map(|place| &self.tasks[*place])
    }

    /// An outline knows this of every task.
    pub fn state_of(&self, id: &str) -> Option<State> {
        self.get_if_at_hand(id).map(|task| task.state).or_else(|| self.left_out.as_ref()?.state_of(id))
    }

    /// Oldest first.
    pub fn all(&self) -> Vec<&Task> {
        self.whole().at_hand()
    }

    /// The tasks that are not left out, oldest first.
    pub fn at_hand(&self) -> Vec<&Task> {
        let mut tasks = Vec::from_iter(&self.tasks);
        tasks.sort_by_key(|task| task.definition.number);
        tasks
    }

    /// Oldest first.
    pub fn in_state(&self, state: State) -> impl DoubleEndedIterator<Item = &Task> + ExactSizeIterator {
        self.by_state[state as usize].iter().map(|(_, place)| &self.tasks[*place])
    }

    pub fn held(&self) -> impl Iterator<Item = &Task> {
        self.in_state(State::Working).chain(self.handed_in())
    }

    pub fn handed_in(&self) -> impl Iterator<Item = &Task> {
        self.in_state(State::Review).chain(self.queued())
    }

    pub fn queued(&self) -> impl Iterator<Item = &Task> {
        self.in_state(State::Checking).chain(self.in_state(State::Landing))
    }

    /// The tasks that need this one.
    pub fn dependents<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Task> {
        let places = self.dependents.get(id).into_iter().flatten();
        places.map(|place| &self.tasks[*place]).filter(move |task| task.needs().iter().any(|need| need == id))
    }

    /// How many of an author's tasks have not ended.
    pub fn unended_of(&self, author: &str) -> u32 {
        self.unended_by_author.get(author).copied().unwrap_or(0)
    }

    /// Whether bytes with this SHA-256 are the hand-in of a task that the agent holds, or held when it ended.
    pub fn was_handed_in_by(&self, agent: &str, sha: &str) -> bool {
        let has_them = |task: &&Task| task.status.handed_in.as_ref().is_some_and(|(_, own)| own == sha);
        self.whole().tasks.iter().filter(has_them).any(|task| task.holder() == agent)
    }

    pub fn is_done(&self, id: &str) -> bool {
        match self.get_if_at_hand(id) {
            Some(task) => task.status.state == State::Done,
            None => self.state_of(id) == Some(State::Done),
        }
    }

    pub fn are_done(&self, ids: &[String]) -> bool {
        ids.iter().all(|id| self.is_done(id))
    }

    /// Takes in a fact, with the `seq` and the time of its line unless that is gone. A fact that is not understood is
    /// passed over, and gives `None`.
    pub fn apply(&mut self, key: &str, json: &str, seq: Option<u64>, set_ms: Option<i64>) -> Option<()> {
        if key == Queue::KEY {
            let queue = self.queue.insert(serde_json::from_str(json).ok()?);
            self.chronicle.note_queue(set_ms.unwrap_or(0) as u64, queue.hindrances().next().is_some());
            return Some(());
        }
        let parts = Vec::from_iter(key.split('/'));
        let [TASK, id, part @ ..] = &parts[..] else { return None };
        if self.is_outgrown || self.would_be_outgrown(id, part, json) {
            self.is_outgrown = true;
            return None;
        }
        if part.is_empty() {
            let definition = serde_json::from_str(json).ok()?;
            let place = self.place_or_new(id);
            self.change(place, set_ms, |task| task.definition = definition);
        }

        let place = *self.places.get(*id)?;
        let task = &mut self.tasks[place];
        if part == ["usage"] {
            // The line that brings this is usually about another task.
            task.usage = serde_json::from_str(json).ok()?;
            return Some(());
        }
        if task.line_seqs.last().copied() != seq {
            task.line_seqs.extend(seq);
        }
        match part {
            ["text"] => task.definition.text = serde_json::from_str(json).ok()?,
            ["paths"] => task.definition.paths = serde_json::from_str(json).ok()?,
            ["reviewer"] => task.definition.reviewer = serde_json::from_str(json).ok()?,
            ["changes"] => task.last_changes = serde_json::from_str(json).ok()?,
            ["note", seq] => task.notes.insert(seq.parse().ok()?, serde_json::from_str(json).ok()?),
            ["state"] => {
                let status = serde_json::from_str(json).ok()?;
                if let (Some(_), Some(seq), Some(ms)) = (&self.queue, seq, set_ms) {
                    self.chronicle.note_status(place, seq, ms as u64, &task.status, &status);
                }
                let was_done = self.is_done(id);
                self.change(place, set_ms, |task| task.status = status);
                if was_done != self.is_done(id) {
                    for dependent in self.dependents.get(*id).cloned().unwrap_or_default() {
                        self.index_by_state(dependent);
                    }
                }
            }
            _ => {}
        }
        Some(())
    }

    fn place_or_new(&mut self, id: &str) -> usize {
        let place = *self.places.entry(id.into()).or_insert(self.tasks.len());
        if place == self.tasks.len() {
            self.tasks.push(Task { id: id.into(), ..Task::default() });
        }
        place
    }

    /// Takes a task out of the indexes, changes it, and puts it back.
    fn change(&mut self, place: usize, changed_ms: Option<i64>, change: impl FnOnce(&mut Task)) {
        let task = &mut self.tasks[place];
        let was_indexed = self.by_state[task.state as usize].remove(&(task.definition.number, place));
        if was_indexed && !task.state.has_ended() {
            self.unended_by_author.entry(task.definition.author.clone()).and_modify(|count| *count -= 1);
        }

        change(task);
        task.changed_ms = changed_ms;
        self.index(place);
    }

    /// Puts a task into the indexes.
    fn index(&mut self, place: usize) {
        let task = &self.tasks[place];
        self.is_outgrown |= self.lacks_a_need_of(task);
        if !task.status.state.has_ended() {
            *self.unended_by_author.entry(task.definition.author.clone()).or_default() += 1;
        }
        for need in task.needs() {
            self.dependents.entry(need.clone()).or_default().insert(place);
        }
        self.index_by_state(place);
    }

    /// Works out whether a task is blocked, and lists it under its state.
    fn index_by_state(&mut self, place: usize) {
        let task = &self.tasks[place];
        let is_blocked = task.status.state == State::Ready && !self.are_done(task.needs());
        let state = if is_blocked { State::Blocked } else { task.status.state };
        let entry = (task.definition.number, place);
        self.by_state[task.state as usize].remove(&entry);
        self.by_state[state as usize].insert(entry);
        self.tasks[place].state = state;
    }
}
