//! What the model is told at the start of a turn.

use super::event::Topic;
use super::job::Job;
use crate::sessions::{PromptMail, frame};
use crate::tools::wire;
use crate::types::{Briefing, TaskState, Turn};
use crate::{Result, Rooms};

const RETRY: &str = "Your last turn was cut short. Check what it got done, and go on.";
const HOW_TO_REVIEW: &str = "Review this task's diff, which read_attachment has at attachmentSeq if it is not here. \
    Then call update_task with state done to approve it, or with working and a note to send it back.";
const HOW_TO_WORK: &str = "You hold this task. Do it, changing only its paths. Then call update_task with state done \
    or failed, a note for those who build on it and, if it has a reviewer, your diff as attachment.";

/// What goes into a prompt, apart from the mail.
pub struct PromptParts<'a> {
    /// Present when the model may not know yet who it is. It is then given a digest of its rooms too.
    pub introduction: Option<&'a str>,
    pub is_retry: bool,
    pub user_prompt: Option<&'a str>,
    /// What the component has given this turn for.
    pub cause: &'a Turn,
}

pub struct Prompt {
    pub text: String,
    pub mail: PromptMail,
    pub topics: Vec<Topic>,
}

pub fn introduction(job: &Job, branch: Option<&str>) -> String {
    let Job { agent, room, .. } = job;
    let mut text = format!(
        "You are {agent:?}, an agent in room {room:?} of agent-rooms. Its tools, on server agent-rooms, are your only way \
         to reach teammates and people: nobody reads your other output. When you have nothing to do, end your turn and \
         do not wait: you are started again for mail or a task."
    );
    if let Some(branch) = branch {
        text += &format!(" This directory is your own git worktree: commit your work on its branch, {branch}.");
    }
    text
}

pub async fn compose(rooms: &Rooms, job: &Job, parts: PromptParts<'_>) -> Result<Prompt> {
    let Job { agent, room, .. } = job;
    let mut paragraphs = Vec::new();
    let mut topics = Vec::new();

    // Our own words always come first, because a client could take the user's for a command.
    if let Some(introduction) = parts.introduction {
        paragraphs.push(introduction.to_owned());
        paragraphs.extend(digest(rooms, agent, parts.cause).await?);
    } else {
        paragraphs.push(format!("You are {agent:?}, in room {room:?}."));
    }
    if parts.is_retry {
        paragraphs.push(RETRY.into());
    }
    if let Some(user_prompt) = parts.user_prompt {
        paragraphs.push(user_prompt.into());
        topics.push(Topic::UserPrompt);
    }
    if let Some(briefing) = &parts.cause.briefing {
        let task = &briefing.task;
        let is_review = task.state == TaskState::Review;
        paragraphs.push(describe_task(briefing, room, if is_review { HOW_TO_REVIEW } else { HOW_TO_WORK }));
        topics.push(if is_review { Topic::Review(task.id.clone()) } else { Topic::Task(task.id.clone()) });
    }
    if let Some(id) = &parts.cause.reminder {
        paragraphs.push(reminder(id));
        topics.push(Topic::Reminder(id.clone()));
    }
    let mut token = None;
    if let Some(mail) = frame::mail(rooms, agent).await? {
        paragraphs.push(escape_for_prompt(&mail.text));
        topics.push(Topic::Mail);
        token = Some(mail.token);
    }
    Ok(Prompt { text: paragraphs.join("\n\n"), mail: PromptMail { token }, topics })
}

/// It leaves out the mail and the task, which the prompt gives in full further down.
async fn digest(rooms: &Rooms, agent: &str, cause: &Turn) -> Result<Option<String>> {
    let mut digest = rooms.catch_up(agent, None).await?;
    for room in &mut digest.rooms {
        room.addressed.clear();
        if cause.briefing.is_some() {
            room.tasks.clear();
        }
    }
    Ok(frame::digest(agent, &digest, false).as_deref().map(escape_for_prompt))
}

fn describe_task(briefing: &Briefing, room: &str, instructions: &str) -> String {
    let briefing = Briefing { unread: 0, ..briefing.clone() };
    escape_for_prompt(&frame::frame(&format!("In room {room:?}: {instructions}"), [wire::to_value(briefing)]))
}

fn reminder(id: &str) -> String {
    format!(
        "You ended your turn while task {id:?} waits for you. Go on with it and end it with update_task, or give it back \
         with state ready. If you are waiting for someone, say so in a note."
    )
}

/// In a prompt, clients take `@word` for a file to attach and `$word` for a skill to run. Other agents' words are
/// all in JSON strings, where these escapes mean the same characters to the model.
fn escape_for_prompt(frame: &str) -> String {
    frame.replace('@', r"\u0040").replace('$', r"\u0024")
}
