//! What a holder hands in, and the rule that a verdict binds only what its giver has had before it.

use super::editing::Draft;
use super::transitions::{Action, Role, Transition};
use crate::model::error::{Error, Result};
use crate::model::task::{Note, Plan, State, Task};
use crate::rules::verdicts;
use crate::store::Room;
use crate::types::Verdict;

impl Draft<'_> {
    /// Records the caller's note and attachment, which go into the message `seq`.
    pub fn add_note(&mut self, plan: &Plan, seq: u64) -> Result<()> {
        let request = self.request;
        let note = Note {
            agent_name: request.agent.to_string(),
            text: request.note.clone(),
            has_attachment: request.attachment.is_some(),
        };
        self.sets.extend([self.before.fact(&format!("note/{seq}"), &note)]);

        let is_holder = self.roles.contains(&Role::Holder);
        // Git's diff is what will be merged, so no attachment takes its place.
        let has_been_committed = self.before.status.commit.is_some() && self.before.state != State::Working;
        let is_for_the_queue = plan.lands_work() && request.commit.is_some();
        let is_through_git = has_been_committed || is_for_the_queue || self.roles.contains(&Role::InWorktree);
        if is_holder
            && !is_through_git
            && let Some(text) = request.attached_text()
        {
            self.replace_hand_in(seq, verdicts::sha256(text.as_bytes()))?;
        }
        // Those who build on the task get its holder's last word, or else the word that ended it.
        let status = &mut self.after.status;
        let ends_it = request.state.is_some() && status.result.is_none();
        let is_holders_result = is_holder && (request.state.is_some() || request.attachment.is_some());
        if (status.state == State::Done || status.state.is_handed_in()) && (is_holders_result || ends_it) {
            status.result = Some(seq);
        }
        Ok(())
    }

    fn replace_hand_in(&mut self, seq: u64, sha: String) -> Result<()> {
        let before = self.before;
        let is_same = before.status.handed_in.as_ref().is_some_and(|(_, earlier)| *earlier == sha);
        if before.state == State::Done && before.reviewer().is_some() && !is_same {
            return Err(Error::forbidden(format!(
                "{} is done, and this attachment is not what was reviewed. Nothing was stored: ask {} to reopen it.",
                before.id, before.definition.author
            )));
        }
        let status = &mut self.after.status;
        if !status.state.is_held() && status.state != State::Done {
            return Ok(());
        }
        let handed_in = (seq, sha);
        self.sets.extend([verdicts::own_work(&self.request.agent, &handed_in)]);
        status.handed_in = Some(handed_in);
        if !is_same {
            // A hand-in that was stored before these were counted is a version too.
            status.history.diffs = status.history.diffs.max(before.status.handed_in.is_some().into()) + 1;
            status.given_to = None;
            if before.state == State::Review {
                status.history.hand_ins = status.history.hand_ins.max(1) + 1;
                self.verbs.push("replaced the hand-in of");
            }
        }
        Ok(())
    }

    /// Records a verdict on the bytes that were handed in. Gives whether there were any.
    pub fn judge(&mut self, room: &dyn Room, plan: &Plan, verdict: Verdict) -> Result<bool> {
        self.require_current_version()?;
        let Some(handed_in) = &self.before.status.handed_in else { return Ok(false) };
        if !has_attachment(room, handed_in.0)? {
            if verdict == Verdict::Approve && !self.request.is_person {
                let id = &self.before.id;
                let advice = "Send it back with state working, to be handed in again.";
                return Err(Error::forbidden(format!("what was handed in for {id} has been erased. {advice}")));
            }
            return Ok(false);
        }
        // The task can end, but its reviewer cannot vouch for bytes that it handed in itself for another task.
        if verdict == Verdict::Approve && plan.was_handed_in_by(&self.request.agent, &handed_in.1) {
            return Ok(false);
        }
        self.sets.extend([verdicts::judgement(&self.request.agent, verdict, handed_in)]);
        Ok(true)
    }

    /// A person's `done` or `failed` also moves a task that waits for no verdict. One that names a version is meant as a
    /// verdict, and must not overrule a rejection that its giver has not seen.
    pub fn refuse_late_verdict(&self, transition: &Transition) -> Result<()> {
        let Some(seq) = self.request.attachment_seq else { return Ok(()) };
        let ends_work = matches!(transition.action, Action::Finish | Action::Overrule | Action::Fail);
        if !ends_work || transition.to.is_none() || self.roles.contains(&Role::Holder) {
            return Ok(());
        }
        let Task { id, state, .. } = self.before;
        if state.is_handed_in() {
            return self.require_current_version();
        }
        let now = state.name();
        Err(Error::other(
            "HAND_IN_CHANGED",
            format!(
                "#{seq} is not in review: {id} is {now}. Nothing was stored. To move it anyway, name no attachment."
            ),
        ))
    }

    fn require_current_version(&self) -> Result<()> {
        let Task { id, status, .. } = self.before;
        let was_given_it = status.given_to.as_deref() == Some(&self.request.agent);
        let is_current = match self.request.attachment_seq {
            Some(seq) => status.handed_in_seq() == Some(seq),
            // The version that was seen has been checked already.
            None if self.request.seen.is_some() => true,
            // A person reads in ways that leave no trace.
            None => !status.has_earlier_version() || was_given_it || self.request.is_person,
        };
        if is_current {
            return Ok(());
        }
        let now = match status.handed_in_seq() {
            Some(seq) => format!("is now the attachment of #{seq}"),
            None => "now has no attachment".into(),
        };
        Err(Error::other(
            "HAND_IN_CHANGED",
            format!("the hand-in of {id} has changed since you took it, and {now}. Nothing was stored."),
        ))
    }

    /// Whether the caller's note and attachment are those that it sent last, as when it repeats a call.
    pub fn repeats_last_note(&self, room: &dyn Room) -> Result<bool> {
        let request = self.request;
        let last = self.before.notes.iter().rfind(|(_, note)| note.agent_name == *request.agent);
        let Some((seq, note)) = last else { return Ok(false) };
        if request.note.is_some() && request.note != note.text {
            return Ok(false);
        }
        match request.attached_text() {
            Some(text) => Ok(attached_text(room, *seq)?.as_deref() == Some(text)),
            None => Ok(true),
        }
    }
}

fn has_attachment(room: &dyn Room, seq: u64) -> Result<bool> {
    let Some(row) = room.row(seq)? else { return Ok(false) };
    room.with_record(&row, |record| record.attachment.is_some())
}

/// `None` if the message has none, or has been erased.
pub fn attached_text(room: &dyn Room, seq: u64) -> Result<Option<String>> {
    let Some(row) = room.row(seq)? else { return Ok(None) };
    verdicts::attached_text(room, &row)
}
