//! A task's versions and steps, worked out from how each line about it has changed its status.
//!
//! A prune leaves only the task's notes and its last status, so the versions before it are known only by those.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;

use crate::model::error::Result;
use crate::model::facts::{Facts, TASK};
use crate::model::record::REDACTED;
use crate::model::task::{Changes, Definition, State, Status, Task};
use crate::rules::pauses::ROOM_ITSELF;
use crate::store::Room;
use crate::types::Verdict;
use crate::wit::histories::{DiffState, StepKind, TaskStep, TaskVersion};

/// What the room still has of a message about the task.
#[derive(Default)]
struct Line {
    seq: u64,
    agent: String,
    /// `None` if the message is gone.
    at: Option<String>,
    sets: Facts,
    verdict: Option<Verdict>,
    has_attachment: bool,
    is_erased: bool,
}

impl Line {
    fn read(room: &dyn Room, task: &Task, seq: u64) -> Result<Self> {
        let Some(row) = room.row(seq)? else {
            let note = task.notes.get(&seq).cloned().unwrap_or_default();
            return Ok(Self { seq, agent: note.agent_name, has_attachment: note.has_attachment, ..Self::default() });
        };
        room.with_record(&row, |record| Self {
            seq,
            verdict: record.known_verdict(),
            has_attachment: record.attachment.is_some(),
            is_erased: record.message == REDACTED,
            agent: record.agent_name.into(),
            at: Some(record.timestamp.into()),
            sets: record.sets,
        })
    }

    fn is_by_queue(&self) -> bool {
        self.agent == ROOM_ITSELF
    }

    fn diff_state(&self) -> DiffState {
        match (&self.at, self.has_attachment) {
            (None, _) => DiffState::Pruned,
            (_, true) => DiffState::Kept,
            (_, false) => DiffState::Erased,
        }
    }
}

pub struct Past<'t> {
    pub versions: Vec<TaskVersion>,
    pub steps: Vec<TaskStep>,
    task: &'t Task,
    /// The status and the reviewer after the lines so far.
    status: Status,
    reviewer: Option<String>,
    last_judged: Option<u32>,
}

impl<'t> Past<'t> {
    pub fn read(room: &dyn Room, task: &'t Task) -> Result<Self> {
        let mut past = Self {
            versions: Vec::new(),
            steps: Vec::new(),
            task,
            status: Status::default(),
            reviewer: task.definition.reviewer.clone(),
            last_judged: None,
        };
        for seq in BTreeSet::from_iter(task.line_seqs.iter().chain(task.notes.keys())) {
            past.take_in(&Line::read(room, task, *seq)?);
        }
        past.add_present();
        Ok(past)
    }

    /// The value that a line gives to a part of the task, such as `/state`.
    fn part<T: DeserializeOwned>(&self, line: &Line, part: &str) -> Option<T> {
        serde_json::from_str(line.sets.get(&format!("{TASK}/{}{part}", self.task.id))?.get()).ok()
    }

    fn take_in(&mut self, line: &Line) {
        let definition: Option<Definition> = self.part(line, "");
        let status: Option<Status> = self.part(line, "/state");
        let is_hand_in = match &status {
            Some(status) => self.follow_versions(line, status),
            None => self.guess_version(line),
        };
        let kind = match &status {
            _ if definition.is_some() => StepKind::Added,
            Some(status) => self.kind_of(line, status, is_hand_in),
            None if is_hand_in => StepKind::HandedIn,
            None => StepKind::Other,
        };
        if let Some(changes) = self.part(line, "/changes") {
            self.add_changes(&changes);
        }
        self.add_step(line, kind, status.as_ref());

        let reviewer = self.part(line, "/reviewer").or(definition.map(|definition| definition.reviewer));
        if let Some(reviewer) = reviewer {
            self.reviewer = reviewer;
        }
        if let Some(status) = status {
            self.status = status;
        }
    }

    /// Takes in the version or the diff that a line brings. Gives whether it begins a version.
    fn follow_versions(&mut self, line: &Line, after: &Status) -> bool {
        let before = &self.status;
        let is_attached = after.handed_in_seq() == Some(line.seq);
        if line.is_by_queue() {
            // A diff that comes with a refusal is not what is handed in, so a redaction leaves no sign of it.
            let lacks_diff = self.versions.last().is_some_and(|last| last.diff_seq.is_none());
            if is_attached || line.has_attachment || (line.is_erased && lacks_diff) {
                self.add_queues_diff(line, after.commit.clone());
            }
            return false;
        }

        let commit = commit_handed_in(line.seq, before, after);
        let is_same_commit = self.versions.last().is_some_and(|last| last.commit == commit);
        let is_new = if commit.is_some() {
            // A person who overrules puts the last commit in the queue again.
            !(is_same_commit && after.approved_by.is_some())
        } else if is_attached {
            sha_of(before) != sha_of(after) || self.versions.is_empty()
        } else {
            after.state == State::Review && before.state == State::Working && after.handed_in.is_none()
        };
        if is_new {
            self.begin_version(line, commit);
        }
        if is_attached {
            self.set_diff(line);
        }
        is_new
    }

    /// For a line whose status a prune has taken. An attachment is then a version, unless it is the reviewer's.
    fn guess_version(&mut self, line: &Line) -> bool {
        let is_outdated = line.at.is_none() || self.task.status.handed_in_seq() == Some(line.seq);
        if !is_outdated || !line.has_attachment || self.task.is_reviewed_by(&line.agent) {
            return false;
        }
        self.begin_version(line, None);
        self.set_diff(line);
        true
    }

    fn begin_version(&mut self, line: &Line, commit: Option<String>) {
        let is_known = !line.agent.is_empty() && !line.is_by_queue();
        self.versions.push(TaskVersion {
            number: self.versions.len() as u32 + 1,
            seq: line.seq,
            agent_name: is_known.then(|| line.agent.clone()),
            at: line.at.clone(),
            commit,
            diff: DiffState::Absent,
            diff_seq: None,
            outside_paths: Vec::new(),
            changed_tests: Vec::new(),
            outcome: None,
            last_judged: self.last_judged,
        });
    }

    fn add_queues_diff(&mut self, line: &Line, commit: Option<String>) {
        let was_hand_in_pruned = self.versions.last().is_none_or(|last| commit.is_some() && last.commit != commit);
        if was_hand_in_pruned {
            self.begin_version(line, commit);
        }
        self.set_diff(line);
    }

    fn set_diff(&mut self, line: &Line) {
        if let Some(last) = self.versions.last_mut() {
            last.diff = line.diff_state();
            last.diff_seq = Some(line.seq);
        }
    }

    fn add_changes(&mut self, changes: &Changes) {
        let is_of_commit = |version: &&mut TaskVersion| version.commit.as_ref() == Some(&changes.commit);
        for version in self.versions.iter_mut().filter(is_of_commit) {
            version.outside_paths.clone_from(&changes.outside_paths);
            version.changed_tests.clone_from(&changes.changed_tests);
        }
    }

    fn kind_of(&self, line: &Line, after: &Status, is_hand_in: bool) -> StepKind {
        let before = &self.status;
        if line.is_by_queue() {
            let has_reason = self.task.notes.contains_key(&line.seq) && !after.state.is_handed_in();
            return match after.state {
                State::Done => StepKind::Landed,
                _ if has_reason => StepKind::Returned,
                _ => StepKind::Other,
            };
        }
        // A line has a verdict only if there was a diff to judge.
        let is_new_approval = after.approved_by != before.approved_by || after.place == line.seq;
        if after.approved_by.as_ref() == Some(&line.agent) && is_new_approval {
            StepKind::Approved
        } else if line.verdict == Some(Verdict::Reject)
            || (before.state.is_handed_in() && after.state == State::Working)
        {
            StepKind::Rejected
        } else if is_hand_in {
            StepKind::HandedIn
        } else {
            StepKind::Other
        }
    }

    fn add_step(&mut self, line: &Line, kind: StepKind, after: Option<&Status>) {
        let is_verdict = matches!(kind, StepKind::Approved | StepKind::Rejected);
        let is_diff = self.versions.last().is_some_and(|last| last.diff_seq == Some(line.seq));
        let step = TaskStep {
            seq: line.seq,
            kind,
            agent_name: line.agent.clone(),
            at: line.at.clone(),
            version: self.settle_version(kind),
            state: after.map(|after| after.state).filter(|state| *state != self.status.state).map(Into::into),
            in_place_of: self.reviewer.clone().filter(|name| is_verdict && !name.eq_ignore_ascii_case(&line.agent)),
            edited: self.edited_parts(line, after),
            note: self.task.notes.get(&line.seq).and_then(|note| note.text.clone()),
            has_attachment: line.diff_state() == DiffState::Kept && !is_diff,
        };
        if is_verdict {
            self.last_judged = step.version;
        }
        let has_words = step.note.is_some() || step.has_attachment;
        if kind != StepKind::Other || has_words || step.state.is_some() || !step.edited.is_empty() {
            self.steps.push(step);
        }
    }

    /// Records a step as the outcome of the last version if it is one, and gives the version that it is about.
    fn settle_version(&mut self, kind: StepKind) -> Option<u32> {
        let last = self.versions.last_mut()?;
        match kind {
            StepKind::Added | StepKind::Other => return None,
            StepKind::HandedIn => {}
            _ => last.outcome = Some(kind),
        }
        Some(last.number)
    }

    fn edited_parts(&self, line: &Line, after: Option<&Status>) -> Vec<String> {
        let sets = |part: &str| line.sets.contains_key(&format!("{TASK}/{}/{part}", self.task.id));
        // The status before the first line that a prune has left is unknown.
        let is_whole = self.steps.first().is_some_and(|first| first.kind == StepKind::Added);
        let after = after.filter(|_| is_whole).unwrap_or(&self.status);
        let parts = [
            ("text", sets("text")),
            ("paths", sets("paths")),
            ("reviewer", sets("reviewer")),
            ("needs", after.needs != self.status.needs),
            ("for", after.assignee != self.status.assignee),
        ];
        parts.into_iter().filter(|(_, is_edited)| *is_edited).map(|(part, _)| part.into()).collect()
    }

    /// Adds what the task's present status knows, and the lines do not.
    fn add_present(&mut self) {
        let task = self.task;
        let status = &task.status;
        let commit = status.commit.as_ref().or(task.unlanded_commits().last());
        if commit.is_some() && !self.versions.iter().any(|version| version.commit.as_ref() == commit) {
            if self.versions.last().is_none_or(|last| last.commit.is_some() || last.seq < status.place) {
                self.begin_version(&Line { seq: status.place, ..Line::default() }, None);
            }
            self.versions.last_mut().expect("there is one by now").commit = commit.cloned();
        }
        if let Some(changes) = task.changes() {
            self.add_changes(changes);
        }
        let Some(last) = self.versions.last_mut() else { return };
        if last.diff == DiffState::Absent && task.state.is_queued() {
            last.diff = DiffState::Awaited;
        }
        if status.landed.is_some() {
            last.outcome = Some(StepKind::Landed);
        }
    }
}

fn commit_handed_in(seq: u64, before: &Status, after: &Status) -> Option<String> {
    // A hand-in that leaves the task stuck is only remembered.
    let is_remembered = before.state.is_handed_in() && after.history.hand_ins > before.history.hand_ins;
    if after.place == seq {
        after.commit.clone()
    } else if after.state == State::Stuck && is_remembered {
        after.history.commits.last().cloned()
    } else {
        None
    }
}

fn sha_of(status: &Status) -> Option<&str> {
    status.handed_in.as_ref().map(|(_, sha)| sha.as_str())
}
