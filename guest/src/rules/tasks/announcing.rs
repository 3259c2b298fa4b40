//! The line that tells of a change to a task, and whom it is delivered to.

use super::editing::Draft;
use super::in_jobs;
use super::usage;
use crate::model::addressing;
use crate::model::error::Result;
use crate::model::record::Record;
use crate::model::task::{MAX_SETBACKS, Plan, State};
use crate::rules::facts::announcement;
use crate::rules::threads::shorten;
use crate::rules::{Context, pauses};
use crate::store::Room;

/// The line has this much of a note. The task keeps the whole.
const ANNOUNCED_CHARS: usize = 200;

/// As much of a note as its line has.
pub fn quote(note: &str) -> String {
    let mut quoted = Vec::from_iter(note.split_whitespace()).join(" ");
    shorten(&mut quoted, ANNOUNCED_CHARS);
    quoted
}

impl Draft<'_> {
    pub fn into_line<'a>(self, cx: &Context, room: &dyn Room, plan: &Plan) -> Result<Record<'a>> {
        let request = self.request;
        let mentioned = addressing::mentioned(request.note.as_deref().unwrap_or_default(), room.members()?);
        let mut concerned = self.concerned(room, plan)?;
        // An agent can record its progress in a pause, but a note or an edit must not be a way to go on talking.
        let is_progress = self.after.status.state != self.before.status.state || self.has_new_diff();
        let is_talk = !mentioned.is_empty() || (!is_progress && !concerned.is_empty());
        if is_talk && !request.is_person {
            pauses::refuse_if_paused(room)?;
        }

        let holder = self.before.holder();
        let is_holder_called = concerned
            .iter()
            .map(String::as_str)
            .chain(mentioned.iter().copied())
            .any(|name| name.eq_ignore_ascii_case(holder));
        let is_approval =
            self.before.state.is_held() && (self.has_become(State::Done) || self.has_become(State::Landing));
        let mut no_turn_for = None;
        if is_approval && !is_holder_called && !holder.is_empty() && holder != &*request.agent {
            concerned.push(holder.into());
            // A holder that a person has interrupted must stop, while one that was approved need do nothing.
            if self.before.state != State::Working {
                no_turn_for = Some(holder.into());
            }
        }

        let mut line = announcement(cx, &request.agent, self.text(), concerned, self.sets);
        line.sets.extend(usage::facts_to_carry(room, plan, &request.agent)?);
        for name in mentioned {
            if !line.mentions.iter().any(|known| known == name) {
                line.mentions.push(name.to_owned().into());
            }
        }
        Ok(Record { person: request.is_person, attachment: request.attachment.clone(), no_turn_for, ..line })
    }

    fn text(&self) -> String {
        let verbs = if self.verbs.is_empty() { "noted on".into() } else { self.verbs.join(" and ") };
        let mut text = format!("{verbs} {}", self.before.id);
        if self.has_become(State::Stuck) {
            text += &format!(", which is stuck after {MAX_SETBACKS} setbacks");
        }
        if let Some(note) = &self.request.note {
            text += &format!(": {}", quote(note));
        }
        text
    }

    fn has_become(&self, state: State) -> bool {
        self.after.status.state == state && self.before.status.state != state
    }

    fn has_new_diff(&self) -> bool {
        self.after.status.history.diffs != self.before.status.history.diffs
    }

    /// Those who have something to do because of the change. The caller may be among them, and is not told.
    fn concerned(&self, room: &dyn Room, plan: &Plan) -> Result<Vec<String>> {
        let mut names = Vec::new();
        if self.concerns_assignee() {
            names.extend(self.after.assignee());
        }
        if self.concerns_reviewer() {
            names.extend(self.after.reviewer());
        }
        if self.concerns_holder() {
            names.push(self.before.holder());
        }
        if self.concerns_author(room, plan)? {
            names.push(&self.before.definition.author);
        }
        if self.before.state == State::Done && self.after.status.state != State::Done {
            // They are building on something that is no longer done.
            let held_dependents = plan.dependents(&self.before.id).filter(|task| task.state.is_held());
            names.extend(held_dependents.filter_map(|task| task.status.holder.as_deref()));
        }
        Ok(names.into_iter().filter(|name| *name != &*self.request.agent).map(Into::into).collect())
    }

    fn concerns_assignee(&self) -> bool {
        let is_new_to_it = self.has_become(State::Ready) || self.verbs.contains(&"reassigned");
        self.after.status.state == State::Ready && is_new_to_it
    }

    fn concerns_reviewer(&self) -> bool {
        let is_new_to_it = self.has_become(State::Review)
            || self.has_new_diff()
            || self.verbs.contains(&"changed the text of")
            || self.after.reviewer() != self.before.reviewer();
        self.after.status.state == State::Review && is_new_to_it
    }

    /// Whatever another does to a held task concerns its holder, unless it leaves the holder nothing to do.
    fn concerns_holder(&self) -> bool {
        let now = self.after.status.state;
        let ends_review = self.before.state == State::Review && matches!(now, State::Done | State::Stuck);
        let is_approved = self.before.state.is_handed_in() && self.has_become(State::Landing);
        let has_holder = self.before.state.is_held() && self.before.status.holder.is_some();
        has_holder && !ends_review && !is_approved && now != State::Done
    }

    fn concerns_author(&self, room: &dyn Room, plan: &Plan) -> Result<bool> {
        let author = &self.before.definition.author;
        let has_just_ended = self.after.status.state.has_ended() && !self.before.state.has_ended();
        let was_last = has_just_ended && plan.unended_of(author) == 1;
        let has_no_taker = self.after.assignee().is_some_and(|name| self.after.was_given_back_by(name));
        Ok((was_last && !in_jobs::is_lead(room, author)?)
            || self.has_become(State::Failed)
            || self.has_become(State::Stuck)
            || (self.has_become(State::Ready) && has_no_taker))
    }
}
