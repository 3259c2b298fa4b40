//! Changing what a task is: its text, paths, reviewer, assignee and needs.
//!
//! A value that the task has already is no change, so anyone may send it.

use super::needs::check_needs;
use super::request::{Request, check_roles};
use super::transitions::{Role, is_in_charge};
use super::{in_jobs, paths};
use crate::model::error::{Error, Result};
use crate::model::facts::Facts;
use crate::model::keys::Key;
use crate::model::task::{Plan, State, Status, Task};
use crate::rules::Context;
use crate::store::Room;

/// A task on its way from what it was to what an update makes of it.
pub struct Draft<'d> {
    pub request: &'d Request,
    pub roles: &'d [Role],
    pub before: &'d Task,
    pub after: Task,
    /// The facts to set, other than the status.
    pub sets: Facts,
    /// What was done, in words that go before the task's id.
    pub verbs: Vec<&'static str>,
}

impl<'d> Draft<'d> {
    /// Begins with the status that a transition has led to, and the verb for that.
    pub fn new(
        request: &'d Request,
        roles: &'d [Role],
        before: &'d Task,
        status: Status,
        verb: Option<&'static str>,
    ) -> Self {
        let after = Task { id: before.id.clone(), definition: before.definition.clone(), status, ..Task::default() };
        Self { request, roles, before, after, sets: Facts::new(), verbs: Vec::from_iter(verb) }
    }

    pub fn edit(&mut self, cx: &Context, room: &dyn Room, plan: &Plan) -> Result<()> {
        self.edit_text()?;
        self.edit_assignee()?;
        self.edit_reviewer(room)?;
        self.edit_needs(plan)?;
        self.edit_paths(cx, room)
    }

    fn require_being_in_charge(&self, field: &str) -> Result<()> {
        if is_in_charge(self.roles) {
            return Ok(());
        }
        let Task { id, definition, .. } = self.before;
        let author = &definition.author;
        Err(Error::forbidden(format!("only {author}, who added {id}, or a person can change its {field}")))
    }

    fn is_held_by_caller(&self) -> bool {
        self.before.state.is_held() && self.roles.contains(&Role::Holder)
    }

    /// Takes the task from its holder, or blocks it, because of an edit.
    fn set_back(&mut self) {
        let status = &mut self.after.status;
        *status = status.released();
        if !self.request.is_person {
            status.count_setback();
        }
    }

    fn edit_text(&mut self) -> Result<()> {
        let Some(text) = self.request.text.as_ref().filter(|text| **text != self.before.definition.text) else {
            return Ok(());
        };
        self.require_being_in_charge("text")?;
        // The reviewer has approved the commit as an answer to the old text. A person can approve anew in the same call.
        let is_approved_anew = self.request.state == Some(State::Done);
        if self.after.status.state == State::Landing && self.before.reviewer().is_some() && !is_approved_anew {
            self.after.status.state = State::Checking;
            self.after.status.approved_by = None;
        }
        self.sets.extend([self.before.fact("text", text)]);
        self.verbs.push("changed the text of");
        Ok(())
    }

    fn edit_assignee(&mut self) -> Result<()> {
        let Some(assignee) = &self.request.assignee else { return Ok(()) };
        let assignee = assignee.as_deref();
        let had_given_it_back = assignee.is_some_and(|name| self.before.was_given_back_by(name));
        if assignee == self.before.assignee() && !(had_given_it_back && is_in_charge(self.roles)) {
            return Ok(());
        }
        self.require_being_in_charge("for")?;
        if self.request.reviewer.is_none() {
            check_roles(assignee, self.before.reviewer())?;
        }
        if let Some(name) = assignee {
            self.after.status.history.given_back_by.retain(|giver| !giver.eq_ignore_ascii_case(name));
            if self.after.status.state.is_held() && !name.eq_ignore_ascii_case(self.after.holder()) {
                self.set_back();
            }
        }
        self.after.status.assignee = Some(assignee.unwrap_or_default().into());
        self.verbs.push("reassigned");
        Ok(())
    }

    fn edit_reviewer(&mut self, room: &dyn Room) -> Result<()> {
        let Some(reviewer) = &self.request.reviewer else { return Ok(()) };
        check_roles(self.after.assignee(), reviewer.as_deref())?;
        if reviewer.as_deref() == self.before.reviewer() {
            return Ok(());
        }
        self.require_being_in_charge("reviewer")?;

        let id = &self.before.id;
        let status = &self.after.status;
        // Otherwise an author could look for a reviewer who says yes.
        let was_handed_in = status.history.hand_ins > 0 || self.before.state == State::Review;
        if was_handed_in && !self.request.is_person {
            return Err(Error::forbidden(format!("{id} has been handed in, so only a person can change its reviewer")));
        }
        if reviewer.is_none() && !self.request.is_person && in_jobs::has_reviewers(room)? {
            return Err(Error::forbidden(format!("this team reviews every task, so only a person can exempt {id}")));
        }
        if status.state == State::Review && reviewer.is_none() {
            return Err(Error::validation(format!("{id} waits for a review: approve it, or name another reviewer")));
        }
        if status.state.is_held() {
            check_roles(status.holder.as_deref(), reviewer.as_deref())?;
        }
        if status.state == State::Landing && status.approved_by.is_none() && reviewer.is_some() {
            // It was about to land without a review, and now needs one.
            self.after.status.state = State::Checking;
        }
        self.after.definition.reviewer.clone_from(reviewer);
        self.sets.extend([self.before.fact("reviewer", reviewer)]);
        self.verbs.push("changed the reviewer of");
        Ok(())
    }

    fn edit_needs(&mut self, plan: &Plan) -> Result<()> {
        let Some(needs) = self.request.needs.as_ref().filter(|needs| *needs != self.before.needs()) else {
            return Ok(());
        };
        if !self.is_held_by_caller() {
            self.require_being_in_charge("needs")?;
        }
        let changed = [(&*self.before.id, &needs[..])].into();
        check_needs(plan, &changed, |id| plan.get(id).map_or(&[], Task::needs))?;

        let stays_ready = self.before.state == State::Ready && self.after.status.state == State::Ready;
        if (self.after.status.state.is_held() || stays_ready) && !plan.are_done(needs) {
            self.set_back();
        }
        self.after.status.needs = Some(needs.clone());
        self.verbs.push("changed the needs of");
        Ok(())
    }

    fn edit_paths(&mut self, cx: &Context, room: &dyn Room) -> Result<()> {
        let Some(given) = &self.request.paths else { return Ok(()) };
        let old = &self.before.definition.paths;
        let added = Vec::from_iter(given.iter().filter(|path| !old.contains(path)).cloned());
        // A holder can only widen them, and need not repeat those that it has.
        let only_widens = self.is_held_by_caller() && !is_in_charge(self.roles);
        let new = if only_widens { [&old[..], &added].concat() } else { given.clone() };
        if new == *old {
            return Ok(());
        }
        if !only_widens {
            self.require_being_in_charge("paths")?;
        }
        if self.after.status.state.is_held() {
            paths::require_free(cx, room, &self.after, &added)?;
        }
        if !new.is_empty() {
            // The given paths have been checked. Those that the task has already may date from older rules.
            Key::parse_references("paths", &new)?;
        }
        self.after.definition.paths = new;
        self.sets.extend([self.before.fact("paths", &self.after.definition.paths)]);
        self.verbs.push("changed the paths of");
        Ok(())
    }
}
