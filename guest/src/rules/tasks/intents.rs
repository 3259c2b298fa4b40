//! Handing in through git. The holder's `done` only records its intent, and `run` completes it once it has committed.

use super::editing::Draft;
use super::plans::{find, plan};
use super::request::{MAX_TEXT_CHARS, Request};
use super::transitions::{self, Action, Role};
use super::{commits, holding};
use crate::model::error::Result;
use crate::model::names::AgentName;
use crate::model::task::{Note, Plan, State, Task};
use crate::rules::pauses::ROOM_ITSELF;
use crate::rules::threads::shorten;
use crate::rules::{Context, attachments};
use crate::store::{Room, Write};
use crate::wit::turns::Work;

/// The reply to a `done` that has only been recorded.
pub const HINT: &str = "Recorded. End your turn: your work is then committed and handed in.";
const NOTHING_CHANGED: &str = "You set this task to done, but have changed no file. Do the work or, if it needs no \
    change, set it to done again with a note that says why.";

impl Draft<'_> {
    /// Records or drops the holder's intent, as an update asks. `note_seq` is that of the update's own note.
    pub fn settle_intent(&mut self, action: Action, note_seq: Option<u64>) {
        let status = &mut self.after.status;
        if action == Action::Intend && status.state == State::Working {
            if status.intent.is_none() {
                status.history.intents += 1;
                self.verbs.insert(0, "is ready to hand in");
            }
            let intent = status.intent.get_or_insert_default();
            intent.note = note_seq.or(intent.note);
            status.stalled = false;
        } else if status.state != State::Working {
            status.intent = None;
            status.was_unchanged = false;
        } else if self.request.state == Some(State::Working) && status.intent.take().is_some() {
            self.verbs.insert(0, "called off the hand-in of");
        }
    }

    /// Tells the holder why it has the task back. The words are not its own, so they mention nobody.
    fn add_reason(&mut self, seq: u64, mut words: String) {
        shorten(&mut words, MAX_TEXT_CHARS);
        let note = Note { agent_name: ROOM_ITSELF.into(), text: Some(words), has_attachment: false };
        self.sets.extend([self.before.fact(&format!("note/{seq}"), &note)]);
    }
}

/// Gives the task's state afterwards.
pub fn complete_intent(cx: &Context, room: &mut dyn Room, agent: &AgentName, id: &str, work: &Work) -> Result<State> {
    let members = room.members()?;
    let plan = plan(cx, room)?;
    let before = holding::as_of_now(cx, members, find(&plan, room, id)?);
    let Some(intent) = before.status.intent.filter(|_| before.waits_for(agent)) else { return Ok(before.state) };

    let mut request = Request::without_changes(agent.clone(), id);
    if let Work::Committed(work) = work {
        commits::parse_id(&work.commit)?;
        request.attachment = attachments::parse(Some(work.diff.clone()), None)?;
    }
    let roles = &[Role::Holder];
    let transition = transitions::row(&before, roles, action(&plan, &before, work)).expect("the table has these rows");
    let status = transition.apply(&before, agent, false)?;
    let mut draft = Draft::new(&request, roles, &before, status, transition.verb);

    let seq = room.head()?.last_seq + 1;
    let is_accepted = draft.after.status.state == State::Done || draft.after.status.state.is_handed_in();
    match work {
        Work::Committed(work) => {
            draft.add_note(&plan, seq)?;
            draft.after.status.record_commit(&work.commit, seq);
        }
        Work::Unchanged if is_accepted => {
            draft.after.status.commit = None;
            draft.after.status.handed_in = None;
        }
        Work::Unchanged => draft.add_reason(seq, NOTHING_CHANGED.into()),
        Work::Refused(refusal) => draft.add_reason(seq, format!("Your work was not committed. {}", refusal.reason)),
    }
    let status = &mut draft.after.status;
    status.intent = None;
    status.stalled = false;
    status.was_unchanged = *work == Work::Unchanged && status.state == State::Working;
    status.is_unchanged = *work == Work::Unchanged && is_accepted;
    if is_accepted {
        status.result = intent.note.or(status.result);
    }
    let state = status.state;
    draft.sets.extend([before.status_fact(&draft.after.status)]);

    let line = draft.into_line(cx, room, &plan)?;
    drop(before);
    drop(plan);
    room.commit(Write::Append(&mut [line]))?;
    Ok(state)
}

fn action(plan: &Plan, task: &Task, work: &Work) -> Action {
    match work {
        Work::Committed(_) if plan.lands_work() => commits::into_queue(task),
        Work::Committed(_) if task.reviewer().is_some() => Action::HandIn,
        Work::Committed(_) => Action::Finish,
        Work::Unchanged if !task.status.was_unchanged => Action::Query,
        Work::Unchanged if task.note_of_intent().is_some() => Action::Insist,
        Work::Unchanged | Work::Refused(_) => Action::Refuse,
    }
}
