//! What the model is told at the start of a turn.

use super::event::Topic;
use super::job::Job;
use crate::sessions::{PromptMail, frame};
use crate::tools::wire;
use crate::types::{Assignment, Briefing, Role, TaskState, Turn};
use crate::{Result, Rooms};

const RETRY: &str = "Your last turn was cut short. Check what it got done, and go on.";
const HOW_TO_REVIEW: &str = "Review this task's diff, which read_attachment has at attachmentSeq if it is not here. \
    Then call update_task with state done to approve it, or with working and a note to send it back.";
const HOW_TO_WORK: &str = "You hold this task. Do it, changing only its paths. Then call update_task with state done \
    or failed, a note for those who build on it and, if it has a reviewer, your diff as attachment.";
const HOW_TO_WORK_IN_WORKTREE: &str = "You hold this task. Do it, changing only its paths. Then call update_task with \
    state done or failed and a note, whose first line becomes the subject of your commit. Attach no diff.";
const ABOUT_THE_WORKTREE: &str = " This directory is your own git worktree. Your edits are committed for you when your \
    turn ends, so do not commit, merge or change branches.";
const ABOUT_LEADING: &str = " You lead: turn work into tasks with add_tasks, and others will take them.";

/// What goes into a prompt, apart from the mail.
pub struct PromptParts<'a> {
    /// The model of a new conversation is told who it is, and where it stands in its rooms.
    pub is_new_conversation: bool,
    pub is_retry: bool,
    pub user_prompt: Option<&'a str>,
    /// What the component has given this turn for.
    pub cause: &'a Turn,
    pub assignment: Option<&'a Assignment>,
    /// What the model must know of its working directory.
    pub remark: Option<&'a str>,
}

pub struct Prompt {
    pub text: String,
    pub mail: PromptMail,
    /// False if the store has just failed to save the agent's read position.
    pub can_mark_mail: bool,
    pub topics: Vec<Topic>,
}

pub async fn compose(rooms: &Rooms, job: &Job, parts: &PromptParts<'_>) -> Result<Prompt> {
    let agent = job.agent();
    let room = job.room();
    let mut paragraphs = Vec::new();
    let mut topics = Vec::new();

    // Our own words always come first, because a client could take the user's for a command.
    if parts.is_new_conversation {
        paragraphs.push(introduction(job));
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
        paragraphs.push(describe_task(briefing, room, instructions(job, is_review)));
        topics.push(if is_review { Topic::Review(task.id.clone()) } else { Topic::Task(task.id.clone()) });
    } else if parts.is_new_conversation
        && let Some(assignment) = parts.assignment
    {
        paragraphs.push(recall_task(rooms, job, assignment).await?);
    }
    if let Some(remark) = parts.remark {
        paragraphs.push(escape_for_prompt(remark));
    }
    if let Some(id) = &parts.cause.reminder {
        paragraphs.push(reminder(id));
        topics.push(Topic::Reminder(id.clone()));
    }
    let mut token = None;
    let mut can_mark_mail = true;
    if let Some(mail) = frame::mail(rooms, agent, Some(room)).await? {
        can_mark_mail = mail.can_be_marked;
        paragraphs.push(escape_for_prompt(&mail.text));
        topics.push(Topic::Mail);
        token = Some(mail.token);
    }
    Ok(Prompt { text: paragraphs.join("\n\n"), mail: PromptMail { token }, can_mark_mail, topics })
}

fn introduction(job: &Job) -> String {
    let mut text = format!(
        "You are {:?}, an agent in room {:?} of agent-rooms. Its tools, on server agent-rooms, are your only way to \
         reach teammates and people: nobody reads your other output. When you have nothing to do, end your turn and do \
         not wait: you are started again for mail or a task.",
        job.agent(),
        job.room()
    );
    if job.run.role == Role::Lead {
        text += ABOUT_LEADING;
    }
    if job.run.has_worktree {
        text += ABOUT_THE_WORKTREE;
    }
    if !job.options.allow.is_empty() {
        text += &escape_for_prompt(&format!(" You may run commands that begin with: {:?}.", job.options.allow));
    }
    text
}

fn instructions(job: &Job, is_review: bool) -> &'static str {
    if is_review {
        HOW_TO_REVIEW
    } else if job.run.has_worktree {
        HOW_TO_WORK_IN_WORKTREE
    } else {
        HOW_TO_WORK
    }
}

/// The task and its notes, for a model whose conversation was lost after it had been told of them.
async fn recall_task(rooms: &Rooms, job: &Job, assignment: &Assignment) -> Result<String> {
    let list = rooms.list_tasks(job.room(), Some(&assignment.id), None, None).await?;
    let introduction = format!("In room {:?}: {}", job.room(), instructions(job, assignment.is_review));
    Ok(escape_for_prompt(&frame::frame(&introduction, list.tasks.into_iter().map(wire::to_value))))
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
