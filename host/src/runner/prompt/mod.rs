//! What the model is told at the start of a turn. It is enough to work from, so that the model need not ask for more.

mod team;
mod wording;

use super::event::Topic;
use super::job::Job;
use crate::sessions::PromptMail;
use crate::sessions::frame::{self, FramedMail};
use crate::tools::wire;
use crate::types::{Assignment, Briefing, Role, TaskState, Turn};
use crate::{Result, Rooms};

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
    let mail = frame::mail(rooms, job.agent(), Some(job.room())).await?;
    // A conversation about one task needs none of the agent's earlier history.
    let is_for_one_task = job.run.has_worktree && parts.assignment.is_some();
    let mut paragraphs = Vec::new();

    // Our own words always come first, because a client could take the user's for a command.
    if parts.is_new_conversation {
        paragraphs.push(escape_for_prompt(&wording::introduction(job)));
        paragraphs.extend(digest(rooms, job, mail.as_ref(), is_for_one_task).await?);
    } else {
        paragraphs.push(format!("You are {:?}, in room {:?}.", job.agent(), job.room()));
    }
    if parts.is_retry {
        paragraphs.push(wording::RETRY.into());
    }
    if let Some(user_prompt) = parts.user_prompt {
        paragraphs.push(user_prompt.into());
    } else if parts.is_new_conversation
        && !is_for_one_task
        && let Some(earlier) = &job.prompt
    {
        paragraphs.push(format!("{}\n{earlier}", wording::EARLIER_PROMPT));
    }
    if let Some(check) = job.check()
        && let Some(brief) = rooms.get_job(job.room()).await?
    {
        let situation = team::Situation {
            is_new_conversation: parts.is_new_conversation,
            is_planning: parts.cause.is_planning,
            assignment: parts.assignment,
        };
        paragraphs.extend(team::paragraphs(job, &check, &brief, &situation).iter().map(|text| escape_for_prompt(text)));
    }
    if let Some(briefing) = briefing(rooms, job, parts).await? {
        let instructions = wording::instructions(&briefing, job.run.has_worktree, parts.cause.briefing.is_none());
        let briefing = Briefing { unread: 0, ..briefing };
        paragraphs.push(escape_for_prompt(&frame::frame(&instructions, [wire::to_value(briefing)])));
    }
    paragraphs.extend(parts.remark.map(escape_for_prompt));
    if let Some(id) = &parts.cause.reminder {
        paragraphs.push(wording::reminder(id, parts.assignment.is_some_and(|task| task.is_review)));
    }
    paragraphs.extend(mail.as_ref().map(|mail| escape_for_prompt(&mail.text)));

    Ok(Prompt {
        text: paragraphs.join("\n\n"),
        topics: topics(parts, mail.is_some()),
        can_mark_mail: mail.as_ref().is_none_or(|mail| mail.can_be_marked),
        mail: PromptMail { token: mail.map(|mail| mail.token) },
    })
}

fn topics(parts: &PromptParts<'_>, has_mail: bool) -> Vec<Topic> {
    let task = parts.cause.briefing.as_ref().map(|Briefing { task, .. }| match task.state {
        TaskState::Review => Topic::Review(task.id.clone()),
        _ => Topic::Task(task.id.clone()),
    });
    let reminder = parts.cause.reminder.clone().map(Topic::Reminder);
    let planning = parts.cause.is_planning.then_some(Topic::Planning);
    let topics =
        [parts.user_prompt.map(|_| Topic::UserPrompt), planning, task, reminder, has_mail.then_some(Topic::Mail)];
    topics.into_iter().flatten().collect()
}

/// The task that the model must be told of: one that is news to the agent, or one whose conversation was lost.
async fn briefing(rooms: &Rooms, job: &Job, parts: &PromptParts<'_>) -> Result<Option<Briefing>> {
    let given = parts.cause.briefing.clone();
    let must_look_again = if given.is_some() { parts.is_retry } else { parts.is_new_conversation };
    let Some(assignment) = parts.assignment.filter(|_| must_look_again) else { return Ok(given) };

    // An earlier attempt may have added notes.
    let listed = rooms.list_tasks(job.room(), Some(&assignment.id), None, None).await?.tasks.pop();
    let open_state = if assignment.is_review { TaskState::Review } else { TaskState::Working };
    let Some(mut task) = listed.filter(|task| task.state == open_state) else { return Ok(None) };
    let notes = std::mem::take(&mut task.notes);
    Ok(Some(match given {
        Some(given) => Briefing { task, notes, ..given },
        None => Briefing {
            task,
            notes,
            results: Vec::new(),
            handed_over_from: None,
            attachment_seq: None,
            diff: None,
            unread: 0,
            warning: None,
        },
    }))
}

/// It leaves out the task and the mail, which the prompt gives in full.
async fn digest(rooms: &Rooms, job: &Job, mail: Option<&FramedMail>, is_for_one_task: bool) -> Result<Option<String>> {
    let mut digest = rooms.catch_up(job.agent(), None).await?;
    let shown = mail.map(|mail| mail.shown.as_slice()).unwrap_or_default();
    for room in &mut digest.rooms {
        // This counts the messages that are for others too, and a model that sees it goes to read them.
        room.unread = 0;
        let is_shown = |seq: u64| shown.iter().any(|(name, shown)| *name == room.room_name && *shown == seq);
        room.addressed.retain(|excerpt| !is_for_one_task && !is_shown(excerpt.seq));
        room.requests_to_you.retain(|excerpt| !is_shown(excerpt.seq));
        if is_for_one_task {
            room.claims.clear();
        }
        if room.room_name == job.room() && job.run.role != Role::Lead {
            room.tasks.clear();
        }
    }
    Ok(frame::digest(job.agent(), &digest, false).as_deref().map(escape_for_prompt))
}

/// In a prompt, clients take `@word` for a file to attach and `$word` for a skill to run. Other agents' words are
/// all in JSON strings, where these escapes mean the same characters to the model.
fn escape_for_prompt(frame: &str) -> String {
    frame.replace('@', r"\u0040").replace('$', r"\u0024")
}
