//! What an agent of a team is told beyond its own task: the check that work must pass and, for the lead, the job.

use serde_json::{Value, json};

use super::wording;
use crate::runner::job::{Check, Job};
use crate::types::{Assignment, JobBrief, Role};

const ABOUT_LEADING: &str = "You lead a team, and take no tasks yourself. Edit no files: only the work of tasks lands. \
    Each task is done in a worktree of its own, and lands on the team's branch once it is merged there and passes the \
    check. That needs nothing from you, and you are not told of it.";
const ABOUT_TROUBLE: &str = "You are started again only for mail, or when a task fails, is stuck, or has no agent left \
    that may take it. Then read its notes with list_tasks and its id, and call update_task once with state ready and \
    whatever puts it right: a better text, other paths or needs, or another agent in for. Cancel a task only if it is \
    not needed. One that you cancel after it has failed makes the whole job count as failed, even if a new task does \
    its work. If only a person can help, say so with send_message and expectsReply.";
const HOW_TO_PLAN: &str = "Read as much of the code as you need, and then turn the job into tasks, with one call of \
    add_tasks. Cut it so that workers can go side by side: each task is a change that passes the check by itself, with \
    its own tests. A small job is one task. A worker sees only its own task and not the job, so each text must say all \
    of what to do and how to tell that it works. In paths, list the files or folders that the task changes: tasks whose \
    paths overlap run one after the other. In needs, list the tasks whose code it builds on: it starts once they have \
    landed. Leave for out, unless only one worker can do it. Add no task for merging, reviewing or running the check. \
    Then end your turn.";

pub struct Situation<'a> {
    pub is_new_conversation: bool,
    pub is_planning: bool,
    pub assignment: Option<&'a Assignment>,
}

pub fn paragraphs(job: &Job, check: &Check, brief: &JobBrief, situation: &Situation) -> Vec<String> {
    let mut paragraphs = Vec::new();
    if job.run.role == Role::Lead {
        if situation.is_planning || situation.is_new_conversation {
            paragraphs.push(format!("{ABOUT_LEADING} The check is {:?}. {}", check.command, roster(brief)));
            paragraphs.push(ABOUT_TROUBLE.into());
            paragraphs.extend(job_text(brief));
        }
        if situation.is_planning {
            paragraphs.push(planning(brief));
        }
    } else if let Some(task) = situation.assignment {
        paragraphs.push(about_the_check(job, check, task.is_review));
        if situation.is_new_conversation && brief.whole_task.as_ref() == Some(&task.id) {
            paragraphs.extend(job_text(brief));
        }
    }
    // This is said in every turn, because a person may have granted more since the last.
    paragraphs.extend(wording::permissions(job));
    paragraphs
}

fn roster(brief: &JobBrief) -> String {
    let with_role =
        |role| Vec::from_iter(brief.agents.iter().filter(|agent| agent.role == role).map(|agent| &agent.name));
    let workers = format!("The workers are {}.", json!(with_role(Role::Worker)));
    let reviewers = with_role(Role::Reviewer);
    if reviewers.is_empty() {
        return format!("{workers} The team has no reviewer, so name none.");
    }
    format!("{workers} The reviewers are {}, and a task that names no reviewer gets one of them.", json!(reviewers))
}

fn job_text(brief: &JobBrief) -> Option<String> {
    Some(format!(
        "This is the whole job, in your user's words, as a JSON string:\n{}",
        quoted(&json!(brief.text.as_ref()?))
    ))
}

fn planning(brief: &JobBrief) -> String {
    let mut text = format!("{HOW_TO_PLAN} You can add up to {} tasks.", brief.tasks_left);
    if !brief.used_ids.is_empty() {
        text += &format!(" Earlier jobs have used these ids, so choose others: {}.", json!(brief.used_ids));
    }
    if !brief.tasks.is_empty() {
        let tasks = brief.tasks.iter().map(|task| json!({ "id": task.id, "state": task.state, "text": task.subject }));
        text += &format!(
            " The job has these tasks already. Do not plan their work again: add only what is missing, or nothing.\n{}",
            quoted(&Value::from_iter(tasks))
        );
    }
    text
}

fn about_the_check(job: &Job, check: &Check, is_review: bool) -> String {
    let command = &check.command;
    if is_review {
        return format!("This work has passed the team's check, {command:?}, so look for what that cannot show.");
    }
    let advice = if job.allowed().contains(command) {
        "Run it before you set the task to done"
    } else {
        "You are not permitted to run it as it stands, so test with the commands that you may run. It is"
    };
    format!(
        "Your work lands only if the team's check passes once it is merged with the others'. {advice}: {command:?}. If \
         it fails or conflicts later, the task comes back to you."
    )
}

/// On one line and without `<`, so that nothing in it can pass for our own words or for a frame of messages.
fn quoted(value: &Value) -> String {
    value.to_string().replace('<', r"\u003c")
}
