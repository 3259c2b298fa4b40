//! The queue's changes to tasks. Each is a line of the room, and those of one step are stored together.

use super::changes;
use super::memory::RefusedWork;
use crate::model::error::Result;
use crate::model::facts::{Facts, fact};
use crate::model::record::Record;
use crate::model::task::{MAX_SETBACKS, Note, Plan, Queue, State, Status, Task};
use crate::rules::facts::announcement;
use crate::rules::pauses::ROOM_ITSELF;
use crate::rules::tasks::transitions::{self, Action, Role};
use crate::rules::tasks::{MAX_TEXT_CHARS, commits, in_jobs, quote};
use crate::rules::{Context, attachments, live_runs, verdicts};
use crate::store::{Room, Write};
use crate::wit::landing::Merged;

const ADDS_NOTHING: &str = "The team's branch has that commit already, so it adds nothing. Commit your work and hand \
    that in or, if the task needs no change, hand in the same commit again.";
const FLAKY: &str = ", although the check failed at first and so is flaky";

pub struct Moves<'m> {
    cx: &'m Context,
    room: &'m dyn Room,
    plan: &'m Plan,
    /// As it is after the lines so far.
    pub queue: Queue,
    first_seq: u64,
    lines: Vec<Record<'static>>,
    /// The author of each task that the lines so far have landed.
    authors: Vec<&'m str>,
}

pub struct Lines(Vec<Record<'static>>);

impl Lines {
    pub fn commit(mut self, room: &mut dyn Room) -> Result<()> {
        if self.0.is_empty() { Ok(()) } else { room.commit(Write::Append(&mut self.0)) }
    }
}

impl<'m> Moves<'m> {
    pub fn new(cx: &'m Context, room: &'m dyn Room, plan: &'m Plan) -> Result<Self> {
        let queue = plan.queue().cloned().unwrap_or_default();
        let first_seq = room.head()?.last_seq + 1;
        Ok(Self { cx, room, plan, queue, first_seq, lines: Vec::new(), authors: Vec::new() })
    }

    pub fn into_lines(self) -> Lines {
        Lines(self.lines)
    }

    pub fn next_seq(&self) -> u64 {
        self.first_seq + self.lines.len() as u64
    }

    fn say(&mut self, text: String, concerned: &[&str], sets: Facts) -> &mut Record<'static> {
        let concerned = concerned.iter().filter(|name| !name.is_empty()).map(|name| name.to_string()).collect();
        self.lines.push(announcement(self.cx, ROOM_ITSELF, text, concerned, sets));
        self.lines.last_mut().expect("one has just been added")
    }

    pub fn set_queue(&mut self, queue: Queue, text: String) {
        self.say(text, &[], [fact(Queue::KEY, &queue)].into());
        self.queue = queue;
    }

    /// Gives the task back to its holder, with the reason as a note. `head` is what it was merged with.
    pub fn send_back(&mut self, task: &Task, head: &str, reason: &str, work: RefusedWork) -> Result<()> {
        let (mut status, mut text) = transition(task, Action::SendBack)?;
        if status.state == State::Working && status.holder.is_none() {
            status = status.released();
        }
        status.handed_in = None;
        status.history.team_commit = Some(head.into());
        status.history.has_added_nothing |= reason == ADDS_NOTHING;

        let author = task.definition.author.as_str();
        let concerned = if status.state == State::Working { task.holder() } else { author };
        if status.state == State::Stuck {
            text += &format!(", which is stuck after {MAX_SETBACKS} setbacks");
        } else if live_runs::of(self.cx, self.room, task.holder())?.is_some_and(|run| run.is_busy()) {
            // Its worktree holds other work now, so a repair that it made at once would go into the wrong commit.
            text += ", which gets a turn of its own after the present one";
        }
        text += &format!(": {}", quote(reason));

        let commit = commits::short(task.status.commit.as_deref().unwrap_or_default());
        let words = keep_ends(&format!("{reason}\n\nThe commit that did not land is {commit}."));
        let note = Note { agent_name: ROOM_ITSELF.into(), text: Some(words), has_attachment: work.diff.is_some() };
        let mut sets = work.changes.map(|found| changes::facts_of(task, &found)).unwrap_or_default();
        sets.extend([task.status_fact(&status), task.fact(&format!("note/{}", self.next_seq()), &note)]);
        self.say(text, &[concerned], sets).attachment = attachments::parse(work.diff, None)?;
        Ok(())
    }

    /// Moves a task on whose check has passed, to its reviewer unless a person has removed that meanwhile.
    pub fn pass(&mut self, task: &Task, merged: &Merged, is_flaky: bool) -> Result<()> {
        let action = if task.reviewer().is_some() { Action::Pass } else { Action::Enqueue };
        let (mut status, mut text) = transition(task, action)?;
        status.is_flaky |= is_flaky;
        text += if is_flaky { FLAKY } else { "" };
        self.record_merge(task, status, merged, text, task.reviewer())
    }

    /// Sets the status of a task that has passed, with what git has found. Its diff is attached if the room has none.
    fn record_merge(
        &mut self,
        task: &Task,
        mut status: Status,
        merged: &Merged,
        text: String,
        concerned: Option<&str>,
    ) -> Result<()> {
        let mut sets = changes::facts_of(task, &changes::among(task, &merged.files));
        let diff = merged.diff.as_ref().filter(|_| status.handed_in.is_none());
        if let Some(diff) = diff {
            let handed_in = (self.next_seq(), verdicts::sha256(diff.as_bytes()));
            let note = Note { agent_name: ROOM_ITSELF.into(), text: None, has_attachment: true };
            sets.extend([task.fact(&format!("note/{}", handed_in.0), &note)]);
            sets.extend(status.holder.as_ref().map(|holder| verdicts::own_work(holder, &handed_in)));
            status.handed_in = Some(handed_in);
            status.history.diffs += 1;
        }
        sets.extend([task.status_fact(&status)]);
        let attachment = attachments::parse(diff.cloned(), None)?;
        self.say(text, concerned.as_slice(), sets).attachment = attachment;
        Ok(())
    }

    /// For a commit that the branch at `head` has already. Unless git has shown changes in it, or someone has approved
    /// it, its holder has probably forgotten to commit, and is asked once.
    pub fn accept_without_merge(&mut self, task: &'m Task, head: &str, merged: &Merged) -> Result<()> {
        let status = &task.status;
        let is_vouched_for = status.handed_in.is_some() || status.approved_by.is_some();
        if !is_vouched_for && !status.history.has_added_nothing {
            self.send_back(task, head, ADDS_NOTHING, RefusedWork::default())
        } else if task.state == State::Checking {
            self.pass(task, merged, false)
        } else {
            self.land(task, (!status.history.has_added_nothing).then_some(head))
        }
    }

    pub fn pledge(&mut self, task: &Task, merge: &str, merged: &Merged, is_flaky: bool) -> Result<()> {
        let is_flaky = is_flaky || task.status.is_flaky;
        let status = Status { pledge: Some(merge.into()), is_flaky, ..task.status.clone() };
        self.record_merge(task, status, merged, format!("is about to land {}", task.id), None)
    }

    pub fn withdraw_pledge(&mut self, task: &Task) {
        let status = Status { pledge: None, ..task.status.clone() };
        self.say(format!("put {} back in the queue", task.id), &[], [task.status_fact(&status)].into());
    }

    /// Makes the task done. Without a `merge` it has changed nothing.
    pub fn land(&mut self, task: &'m Task, merge: Option<&str>) -> Result<()> {
        let (mut status, mut text) = transition(task, Action::Land)?;
        status.pledge = None;
        status.landed = merge.map(Into::into);
        status.is_unchanged = merge.is_none();
        status.holder = status.holder.take().or_else(|| status.handed_over_from.take());
        status.history.commits.clear();
        status.history.team_commit = None;
        status.history.has_added_nothing = false;
        text += &merge.map_or(", which changes nothing".into(), |merge| format!(" as {}", commits::short(merge)));
        text += &status.approved_by.as_ref().map(|name| format!(", approved by {name}")).unwrap_or_default();
        text += if status.is_flaky { FLAKY } else { "" };

        let mut sets = Facts::from([task.status_fact(&status)]);
        if merge.is_some() && std::mem::take(&mut self.queue.is_from_red) {
            sets.extend([fact(Queue::KEY, &self.queue)]);
        }
        // As with any task that ends, its author hears of it only if it was the last.
        let (holder, author) = (task.holder(), task.definition.author.as_str());
        self.authors.push(author);
        let ended = self.authors.iter().filter(|name| **name == author).count();
        let was_last = self.plan.unended_of(author) as usize == ended && !in_jobs::is_lead(self.room, author)?;
        let line = self.say(text, &[holder, if was_last { author } else { "" }], sets);
        if !(was_last && holder == author) {
            line.no_turn_for.clone_from(&task.status.holder);
        }
        Ok(())
    }
}

/// The status that the table leads to, and the words for that.
fn transition(task: &Task, action: Action) -> Result<(Status, String)> {
    let row = transitions::row(task, &[Role::Queue], action).expect("the table has these rows");
    Ok((row.apply(task, ROOM_ITSELF, false)?, format!("{} {}", row.verb.unwrap_or_default(), task.id)))
}

/// Fits words into a note. Their start says what has failed, and their end usually says why.
pub fn keep_ends(words: &str) -> String {
    const START_CHARS: usize = 500;
    const GAP: &str = "\n…\n";
    let count = words.chars().count();
    if count <= MAX_TEXT_CHARS {
        return words.into();
    }
    let end = words.chars().skip(count - (MAX_TEXT_CHARS - START_CHARS - GAP.len()));
    words.chars().take(START_CHARS).chain(GAP.chars()).chain(end).collect()
}
