//! Whether anything in a room can still move without a person.

use crate::model::error::Result;
use crate::model::run::{Role, RunRecord};
use crate::model::task::{Plan, State, Task};
use crate::model::time;
use crate::rules::delivery::{Inbox, rebasing};
use crate::rules::tasks::holding;
use crate::rules::tasks::obstacles::Obstacles;
use crate::rules::{Context, landing, live_runs, presence};
use crate::store::Room;

/// An idle agent with mail is expected to begin a turn this soon. One that does not has had its turns of talk.
const WAKING_MS: u64 = 10_000;

/// Why a task that cannot move is where it is.
pub fn describe(task: &Task) -> String {
    let id = &task.id;
    match task.state {
        State::Failed => format!("{id} has failed"),
        State::Review => format!("{id} waits for {}'s review", task.reviewer().unwrap_or_default()),
        State::Checking | State::Landing => format!("{id} waits for the merge queue"),
        State::Working => format!("{id} was left unfinished by {}", task.holder()),
        State::Ready => format!("{id} has no agent that can take it"),
        state => format!("{id} is {}", state.name()),
    }
}

/// The members who are there to act.
pub struct Team<'t> {
    cx: &'t Context,
    room: &'t dyn Room,
    plan: &'t Plan,
    running: Vec<(&'t str, &'t RunRecord)>,
    /// Agents at terminals, and people who have just acted.
    online: Vec<&'t str>,
}

impl<'t> Team<'t> {
    pub fn of(cx: &'t Context, room: &'t dyn Room, plan: &'t Plan) -> Result<Self> {
        let mut team = Self { cx, room, plan, running: Vec::new(), online: Vec::new() };
        for (name, _) in room.members()?.iter().filter(|(_, member)| !member.left) {
            match live_runs::of(cx, room, name)? {
                Some(run) => team.running.push((name, run)),
                None if presence::is_online(cx, name) => team.online.push(name),
                None => {}
            }
        }
        Ok(team)
    }

    /// Whether an agent other than the one that asks is in a turn, or is about to be.
    pub fn is_at_work(&self, asker: &str) -> Result<bool> {
        let last_line_ms = rebasing::newest_mark(self.room)?.and_then(|line| time::parse(&line.at));
        let may_be_waking = last_line_ms.is_some_and(|ms| self.cx.now_ms().abs_diff(ms as u64) < WAKING_MS);
        for (name, run) in self.running.iter().filter(|(name, _)| *name != asker) {
            if run.is_busy() || (may_be_waking && Inbox::open(self.room, name)?.senders()?.anyone) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn is_anyone_busy(&self) -> bool {
        self.running.iter().any(|(_, run)| run.is_busy())
    }

    pub fn can_move_a_task(&self) -> Result<bool> {
        let members = self.room.members()?;
        let obstacles = Obstacles::of_tasks(self.cx, self.room)?;
        let free_hands = self.free_hands();
        for task in self.plan.held().chain(self.plan.in_state(State::Ready)) {
            let task = holding::as_of_now(self.cx, members, task);
            // A claim runs out by itself. Another task's paths are freed only if that task moves.
            let is_held_up = || task.state == State::Ready && obstacles.hold_up(&task);
            if self.will_see_to(&task, &free_hands) && !is_held_up() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether someone is there to take the task's next step.
    pub fn will_see_to(&self, task: &Task, free_hands: &[&str]) -> bool {
        match task.state {
            State::Working => self.will_be_worked_on(task, free_hands),
            State::Checking | State::Landing => landing::is_queue_moving(self.cx, self.room, self.plan),
            State::Review => self.will_be_reviewed(task),
            State::Ready => self.has_taker(task, free_hands),
            _ => false,
        }
    }

    pub fn has_running_agents(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn run_of(&self, name: &str) -> Option<&RunRecord> {
        self.running.iter().find(|(running, _)| running.eq_ignore_ascii_case(name)).map(|(_, run)| *run)
    }

    fn is_online(&self, name: &str) -> bool {
        self.online.iter().any(|online| online.eq_ignore_ascii_case(name))
    }

    fn will_be_worked_on(&self, task: &Task, free_hands: &[&str]) -> bool {
        let has_intent = task.status.intent.is_some();
        match self.run_of(task.holder()) {
            Some(run) => (has_intent && run.has_worktree) || (run.role == Role::Worker && !task.status.stalled),
            // Only a run commits.
            None if has_intent => false,
            // If its holder is not at work, it will be freed for others.
            None => self.is_online(task.holder()) || self.has_taker(task, free_hands),
        }
    }

    fn will_be_reviewed(&self, task: &Task) -> bool {
        let reviewer = task.reviewer().unwrap_or_default();
        match self.run_of(reviewer) {
            Some(run) => run.role != Role::Lead && !task.status.stalled,
            None => self.is_online(reviewer),
        }
    }

    /// Those who would take a task that is for anyone. Of those who are not under `run`, only one who has taken a task
    /// before counts, since the others may be leads or people.
    pub fn free_hands(&self) -> Vec<&str> {
        let is_stalled = |name: &str| self.plan.held().any(|task| task.waits_for(name) && task.status.stalled);
        let workers = self.running.iter().filter(|(name, run)| run.role == Role::Worker && !is_stalled(name));
        let tasks = self.plan.all();
        let has_worked = |name: &&str| tasks.iter().any(|task| task.holder() == *name);
        workers.map(|(name, _)| *name).chain(self.online.iter().copied().filter(has_worked)).collect()
    }

    pub fn has_taker(&self, task: &Task, free_hands: &[&str]) -> bool {
        let assignee = task.assignee().filter(|name| self.is_online(name));
        free_hands.iter().copied().chain(assignee).any(|name| task.is_offered_to(name))
    }
}
