//! What a commit means for an update. In a room that lands work, no update makes a task done that has changed
//! something: only the queue does.

use super::editing::Draft;
use super::transitions::Action::{
    self, Admit, Approve, Cancel, Enqueue, Fail, Finish, HandIn, Intend, Overrule, SendBack, Submit,
};
use super::transitions::{Role, is_in_charge};
use crate::model::error::{Error, Result};
use crate::model::task::{Plan, State, Task};

/// Of SHA-1 and of SHA-256.
const ID_LENGTHS: [usize; 2] = [40, 64];
const SHORT_ID_CHARS: usize = 7;

/// A host passes it on to git, where anything else could be taken for an option or a branch.
pub fn parse_id(commit: &str) -> Result<String> {
    if ID_LENGTHS.contains(&commit.len()) && commit.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Ok(commit.to_ascii_lowercase());
    }
    Err(Error::validation(
        "commit must be the full id of a commit, as git rev-parse gives it: 40 or 64 hexadecimal digits",
    ))
}

pub fn short(commit: &str) -> &str {
    commit.get(..SHORT_ID_CHARS).unwrap_or(commit)
}

/// The action that an update stands for, given the commit that it names and whether the room lands work.
pub fn redirect(task: &Task, roles: &[Role], action: Action, given: Option<&str>, lands_work: bool) -> Result<Action> {
    let state = task.status.state;
    let is_person = roles.contains(&Role::Person);
    let is_new = given.is_some() && given != task.status.commit.as_deref();
    let is_hand_in = match action {
        HandIn => state.is_held() && (is_person || roles.contains(&Role::Holder)),
        Finish => state.is_held() && roles.contains(&Role::Holder),
        _ => false,
    };
    let is_persons_word = is_person && matches!(action, Approve | Finish) && state != State::Done;

    match action {
        // What `run` commits is the hand-in, whatever the agent names.
        Intend => Ok(action),
        Cancel | Fail if task.status.landed.is_some() && is_in_charge(roles) => Err(has_landed(task)),
        _ if lands_work && is_hand_in => of_hand_in(task, action, given, is_new),
        _ if lands_work && is_persons_word => of_person(task, action, given, is_new),
        HandIn | Finish if !lands_work && state != State::Done && !state.is_handed_in() => Ok(action),
        _ if is_new => Err(is_not_the_commit(task, action)),
        Approve if lands_work && roles.contains(&Role::Reviewer) => of_approval(task),
        _ => Ok(action),
    }
}

fn of_hand_in(task: &Task, action: Action, given: Option<&str>, is_new: bool) -> Result<Action> {
    let is_repeat = task.status.state != State::Working && !is_new;
    match given {
        _ if is_repeat => Ok(action),
        Some(_) => Ok(into_queue(task)),
        None if must_have_commit(task) => Err(Error::validation(format!(
            "this room lands work, so {} is handed in with a commit. Commit your changes, and give the full id as \
             commit.",
            task.id
        ))),
        None => Ok(action),
    }
}

/// The action by which a task's commit enters the queue.
pub fn into_queue(task: &Task) -> Action {
    if task.reviewer().is_some() { Submit } else { Enqueue }
}

/// A person's `done` has the commit land that it names, or else the last one that was handed in.
fn of_person(task: &Task, action: Action, given: Option<&str>, is_new: bool) -> Result<Action> {
    let Task { id, status, .. } = task;
    match status.state {
        _ if is_new => Ok(Overrule),
        State::Checking | State::Review => of_approval(task),
        State::Landing => Ok(action),
        _ if given.is_some() => Ok(Overrule),
        _ if status.intent.is_some() => {
            Err(Error::forbidden(format!("{id} is about to be committed by its holder's run, and is handed in then")))
        }
        _ if !task.unlanded_commits().is_empty() => Ok(Overrule),
        State::Working => Err(Error::validation(format!(
            "{} has handed in nothing for {id} that could land. Give a commit, or cancel the task. If it needs no \
             change, reopen it and then set it to done.",
            task.holder()
        ))),
        _ => Ok(action),
    }
}

fn of_approval(task: &Task) -> Result<Action> {
    if task.status.commit.is_some() {
        return Ok(Admit);
    }
    match why_it_cannot_land(task) {
        Some(reason) => Err(Error::validation(reason)),
        None => Ok(Approve),
    }
}

/// For a task that is in review without a commit, as one can be from before the room landed work.
pub fn why_it_cannot_land(task: &Task) -> Option<String> {
    let lacks_commit = task.status.commit.is_none() && must_have_commit(task);
    lacks_commit.then(|| {
        format!("{} was handed in without a commit, so it cannot land. Send it back with state working.", task.id)
    })
}

fn must_have_commit(task: &Task) -> bool {
    !task.definition.paths.is_empty() || !task.unlanded_commits().is_empty()
}

fn has_landed(task: &Task) -> Error {
    let merge = short(task.status.landed.as_deref().unwrap_or_default());
    Error::forbidden(format!("{} has landed as {merge}. To undo that, add a task that reverts it.", task.id))
}

fn is_not_the_commit(task: &Task, action: Action) -> Error {
    let id = &task.id;
    if task.state.is_handed_in() && matches!(action, Approve | SendBack | Fail) {
        let now = task.status.commit.as_deref().unwrap_or("no commit");
        return Error::other("HAND_IN_CHANGED", format!("the hand-in of {id} is {now}. Nothing was stored."));
    }
    let state = task.state.name();
    Error::validation(format!(
        "{id} is {state}, and takes a commit only with its holder's hand-in. Nothing was stored."
    ))
}

impl Draft<'_> {
    /// Records which commit an update hands in, if any. `seq` is that of the update's line.
    pub fn settle_commit(&mut self, plan: &Plan, action: Action, seq: u64) -> Result<()> {
        let before = self.before;
        let status = &mut self.after.status;
        let enters_queue = matches!(action, Submit | Enqueue | Overrule);
        let is_plain_hand_in = matches!(action, HandIn | Finish) && status.state != before.status.state;
        if plan.lands_work() && status.state == State::Done && before.state != State::Done {
            status.is_unchanged = true;
        }
        let last = before.unlanded_commits().last().filter(|_| enters_queue);
        match self.request.commit.as_ref().or(last) {
            Some(commit) if enters_queue => {
                refuse_if_anothers(plan, before, commit)?;
                status.record_commit(commit, seq);
                // The reviewer is to read git's diff, which the queue attaches.
                status.handed_in = None;
            }
            Some(commit) if is_plain_hand_in => status.record_commit(commit, seq),
            None if is_plain_hand_in && before.state == State::Working && self.roles.contains(&Role::Holder) => {
                // This hand-in is not through git, so an earlier commit is not what it consists of.
                status.commit = None;
            }
            _ => {}
        }
        Ok(())
    }

    /// Once the queue has pledged a task, the team's branch may have moved already. So only notes are taken.
    pub fn refuse_if_pledged(&self) -> Result<()> {
        if self.before.status.pledge.is_none() || self.verbs.is_empty() {
            return Ok(());
        }
        Err(Error::forbidden(format!(
            "{} is being put on the team's branch, and can no longer be changed. If team run has stopped, start it \
             again to settle that.",
            self.before.id
        )))
    }
}

/// Each of two tasks with one commit would carry the other's work, so neither could ever land.
fn refuse_if_anothers(plan: &Plan, task: &Task, commit: &String) -> Result<()> {
    match plan.all().into_iter().find(|other| other.id != task.id && other.unlanded_commits().contains(commit)) {
        Some(other) => Err(Error::validation(format!(
            "{} was handed in for {}, and has not landed. Each task needs a commit of its own.",
            short(commit),
            other.id
        ))),
        None => Ok(()),
    }
}
