//! Between the rules' types and the plugin's. A host of tools prints every field of a record, even an absent one, so the
//! plugin's records have few.

use super::bindings::{
    Briefing, Lines, Mail, Mark, Matches, Member, Message, NewState, Note, Outcome, Page, Room, Sent, Task, TaskPage,
    TaskState,
};
use crate::rules::delivery::ack_for;
use crate::types::{self, Verdict};
use crate::wit::tasks::{self, Taken};
use crate::wit::{attachments, delivery, members, messages, rooms, search};

pub fn all_into<T>(items: impl IntoIterator<Item: Into<T>>) -> Vec<T> {
    items.into_iter().map(Into::into).collect()
}

impl From<rooms::Room> for Room {
    fn from(room: rooms::Room) -> Self {
        Self {
            name: room.name,
            description: room.description,
            messages: room.message_count,
            members: room.user_count,
            warning: room.warning,
        }
    }
}

impl From<members::User> for Member {
    fn from(user: members::User) -> Self {
        Self {
            name: user.name,
            online: user.status == members::UserStatus::Online,
            role: user.profile.and_then(|profile| profile.role),
        }
    }
}

impl From<Verdict> for Mark {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Approve => Self::Approve,
            Verdict::Reject => Self::Reject,
            Verdict::Withdraw => Self::Withdraw,
        }
    }
}

impl From<types::Message> for Message {
    fn from(message: types::Message) -> Self {
        let marks = [
            message.person.then_some(Mark::Person),
            message.expects_reply.then_some(Mark::Request),
            message.attachment.map(|_| Mark::Attachment),
            message.verdict.map(Mark::from),
        ];
        Self {
            room: message.room_name,
            seq: message.seq,
            sender: message.agent_name,
            text: message.message,
            at: message.timestamp,
            reply_to: message.reply_to,
            marks: marks.into_iter().flatten().collect(),
        }
    }
}

impl From<messages::Receipt> for Sent {
    fn from(receipt: messages::Receipt) -> Self {
        Self { seq: receipt.seq, not_in_room: receipt.not_in_room, offline: receipt.offline }
    }
}

impl From<delivery::WaitResult> for Mail {
    fn from(mail: delivery::WaitResult) -> Self {
        let warnings = Vec::from_iter([mail.storage_warning, mail.warning, mail.hint].into_iter().flatten());
        Self {
            ack: ack_for(&mail.messages),
            messages: all_into(mail.messages),
            has_more: mail.has_more,
            warning: (!warnings.is_empty()).then(|| warnings.join(" ")),
        }
    }
}

impl From<messages::Page> for Page {
    fn from(page: messages::Page) -> Self {
        Self { messages: all_into(page.messages), has_more: page.has_more, warning: page.warning }
    }
}

impl From<search::SearchPage> for Matches {
    fn from(page: search::SearchPage) -> Self {
        Self { messages: all_into(page.messages), cursor: page.cursor, warning: page.warning }
    }
}

impl From<attachments::AttachmentPage> for Lines {
    fn from(page: attachments::AttachmentPage) -> Self {
        Self { name: page.name, text: page.text, next_offset: page.next_offset }
    }
}

impl From<NewState> for tasks::TaskState {
    fn from(state: NewState) -> Self {
        match state {
            NewState::Done => Self::Done,
            NewState::Failed => Self::Failed,
            NewState::Ready => Self::Ready,
            NewState::Working => Self::Working,
            NewState::Cancelled => Self::Cancelled,
        }
    }
}

impl From<tasks::TaskState> for TaskState {
    fn from(state: tasks::TaskState) -> Self {
        match state {
            tasks::TaskState::Blocked => Self::Blocked,
            tasks::TaskState::Ready => Self::Ready,
            tasks::TaskState::Working => Self::Working,
            tasks::TaskState::Checking => Self::Checking,
            tasks::TaskState::Review => Self::Review,
            tasks::TaskState::Landing => Self::Landing,
            tasks::TaskState::Stuck => Self::Stuck,
            tasks::TaskState::Done => Self::Done,
            tasks::TaskState::Failed => Self::Failed,
            tasks::TaskState::Cancelled => Self::Cancelled,
        }
    }
}

impl From<tasks::Task> for Task {
    fn from(task: tasks::Task) -> Self {
        Self {
            id: task.id,
            text: task.text,
            state: task.state.into(),
            needs: task.needs,
            paths: task.paths,
            for_: task.for_,
            held_by: task.held_by,
            reviewer: task.reviewer,
        }
    }
}

impl From<tasks::TaskList> for TaskPage {
    fn from(list: tasks::TaskList) -> Self {
        Self { tasks: all_into(list.tasks), has_more: list.has_more, warning: list.warning }
    }
}

impl From<tasks::Briefing> for Briefing {
    fn from(briefing: tasks::Briefing) -> Self {
        // The results of the task's needs name their task. Its own notes do not.
        let with_its_task = |note: tasks::Note| Note {
            task: note.id.unwrap_or_else(|| briefing.task.id.clone()),
            sender: note.agent_name,
            text: note.note,
            attachment: note.attachment_seq,
        };
        let notes = briefing.results.into_iter().chain(briefing.notes).map(with_its_task).collect();
        Self {
            outcome: Outcome::Taken,
            task: Some(briefing.task.into()),
            notes,
            hand_in: briefing.attachment_seq,
            warning: briefing.warning,
        }
    }
}

impl From<Taken> for Briefing {
    fn from(taken: Taken) -> Self {
        let (outcome, no_task) = match taken {
            Taken::Task(briefing) => return briefing.into(),
            Taken::MailFirst(no_task) => (Outcome::MailFirst, no_task),
            Taken::TimedOut(no_task) => (Outcome::NotYet, no_task),
            Taken::Finished(no_task) => (Outcome::Finished, no_task),
            Taken::Standstill(no_task) => (Outcome::Standstill, no_task),
        };
        Self { outcome, task: None, notes: Vec::new(), hand_in: None, warning: no_task.warning }
    }
}
