//! What a turn is told, and when its mail counts as read.

use crate::Rooms;
use crate::sessions::frame;
use crate::tools::wire;
use crate::types::{Briefing, TaskState};

pub const VARIABLE: &str = "AGENT_COMM_PROMPT_MAIL";
const NO_MAIL: &str = "none";

/// The token of the mail in this turn's prompt, which `run` passes to the server and the hooks in [`VARIABLE`].
pub struct PromptMail(pub Option<String>);

impl PromptMail {
    /// `None` unless `run` has started the turn.
    pub fn of_this_turn() -> Option<Self> {
        std::env::var(VARIABLE).ok().map(|token| Self(Some(token).filter(|token| token != NO_MAIL)))
    }

    pub fn value(&self) -> &str {
        self.0.as_deref().unwrap_or(NO_MAIL)
    }

    /// The model has called a tool or ended its turn, so it has had the prompt. Failing only repeats the mail.
    pub async fn confirm(&self, rooms: &Rooms) {
        if let Some(token) = &self.0 {
            let _ = rooms.mark_read(token).await;
        }
    }
}

pub fn brief(agent: &str, room: &str, branch: Option<&str>) -> String {
    let place = branch
        .map(|branch| format!(" This directory is your own git worktree: commit your work on its branch, {branch}."));
    format!(
        "You are {agent:?}, an agent in room {room:?} of agent-rooms. Its tools, on server agent-rooms, are your only way \
         to reach teammates and people: nobody reads your other output. When you have nothing to do, end your turn and \
         do not wait: you are started again for mail or a task.{}",
        place.unwrap_or_default()
    )
}

pub fn task(briefing: &Briefing, room: &str) -> String {
    let lead = match briefing.task.state == TaskState::Review {
        true => {
            "Review this task: read_attachment has its diff, at a note's attachmentSeq. Then call update_task with state done to approve it, or with working and a note to send it back."
        }
        false => {
            "You hold this task. Do it, changing only its paths. Then call update_task with state done or failed, a note for those who build on it and, if it has a reviewer, your diff as attachment."
        }
    };
    let briefing = Briefing { unread: 0, ..briefing.clone() };
    framed(&frame::frame(&format!("In room {room:?}: {lead}"), [wire::to_value(briefing)]))
}

pub fn reminder(id: &str) -> String {
    format!(
        "You ended your turn while task {id:?} waits for you. Go on with it and end it with update_task, or give it back \
         with state ready. If you are waiting for someone, say so in a note."
    )
}

pub const RETRY: &str = "Your last turn was cut short. Check what it got done, and go on.";

/// In a prompt, clients take `@word` for a file to attach and `$word` for a skill. In JSON an escape means the same.
pub fn framed(text: &str) -> String {
    text.replace('@', r"\u0040").replace('$', r"\u0024")
}
