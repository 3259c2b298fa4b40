//! What a job has come to, and the team's leaving it.

use crate::model::error::{Error, Result};
use crate::model::job::Job;
use crate::model::names::RoomName;
use crate::model::task::{Plan, State, Task};
use crate::rules::facts::some_of;
use crate::rules::pauses::ROOM_ITSELF;
use crate::rules::turns::{budgets, movement};
use crate::rules::{Context, current_job, landing, tasks};
use crate::store::{Room, Write};
use crate::wit::jobs::{Departure, JobSummary};

/// The summary names this many of the tasks whose work is lost.
const LOSSES_NAMED: usize = 8;

pub fn leave_job(cx: &Context, Departure { room_name, budget }: Departure) -> Result<JobSummary> {
    cx.write(&RoomName::parse(&room_name)?, |room| {
        room.read_members_first()?;
        let mut job = current_job::read(room)?.ok_or_else(|| no_job(room))?;
        job.budget = budget.into();
        let summary = summarize(cx, room, &job, &*tasks::plan(cx, room)?)?;
        if job.is_attended {
            current_job::stop_clock(room, &mut job, summary.elapsed_ms)?;
            job.is_attended = false;
            let line = current_job::line(cx, &job, ROOM_ITSELF, "the team has stopped".into(), Vec::new());
            room.commit(Write::Append(&mut [line]))?;
        }
        Ok(summary)
    })
}

pub fn no_job(room: &dyn Room) -> Error {
    Error::other("JOB_NOT_FOUND", format!("Room '{}' has no job. It may have been made anew.", room.name()))
}

pub fn is_well_ended(task: &Task) -> bool {
    matches!(task.state, State::Done | State::Cancelled) && !task.was_abandoned()
}

pub fn has_succeeded(job: &Job, tasks: &[&Task]) -> bool {
    job.is_planned()
        && tasks.iter().all(|task| is_well_ended(task) && job.lost_merge(task).is_none())
        && tasks.iter().any(|task| job.landed_merge(task).is_some())
}

pub fn summarize(cx: &Context, room: &dyn Room, job: &Job, plan: &Plan) -> Result<JobSummary> {
    let tasks = job.tasks(plan);
    let is_success = job.end.is_some() && has_succeeded(job, &tasks);
    let used = current_job::used(room, job)?;
    Ok(JobSummary {
        tasks: tasks.iter().filter(|task| task.state != State::Cancelled || task.was_abandoned()).count() as u32,
        landed: tasks.iter().filter_map(|task| job.landed_merge(task)).count() as u32,
        elapsed_ms: current_job::elapsed_until_now(cx, job),
        tokens: used.tokens(),
        cost: used.dollars(),
        problems: if is_success { Vec::new() } else { problems(cx, room, job, &tasks)? },
        is_success,
    })
}

fn losses(room: &dyn Room, job: &Job, tasks: &[&Task]) -> Vec<String> {
    let mut lost = tasks.iter().filter_map(|task| Some((&task.id, job.lost_merge(task)?)));
    let branch = format!("team/{}", room.name());
    let mut sentences = Vec::new();
    for (id, merge) in lost.by_ref().take(LOSSES_NAMED) {
        let cure = "Merge that, or reopen the task.";
        sentences.push(format!("{id} has landed as {merge}, which is no longer on {branch}. {cure}"));
    }
    let more = lost.count();
    if more > 0 {
        sentences.push(format!("{branch} has lost the work of {more} more."));
    }
    sentences
}

fn problems(cx: &Context, room: &dyn Room, job: &Job, tasks: &[&Task]) -> Result<Vec<String>> {
    let left = Vec::from_iter(tasks.iter().filter(|task| !is_well_ended(task)));
    if job.end.is_none() {
        let ids = Vec::from_iter(left.iter().map(|task| &task.id));
        let open = if ids.is_empty() { String::new() } else { format!(", with {} unfinished", some_of(&ids)) };
        let interruption = format!("The job was interrupted{open}. To go on: agent-rooms team run");
        return Ok([vec![interruption], losses(room, job, tasks)].concat());
    }
    let mut problems = Vec::new();
    let spent = budgets::spent_by_job(cx, room, &job.budget, job)?;
    if let Some(spent) = &spent {
        let cure = "To go on, raise it in the team's file, and start the team again.";
        problems.push(format!("The team has stopped, since {spent}. {cure}"));
    } else if !left.is_empty() {
        problems.extend(landing::halt(cx, room)?);
    }
    let lead = job.lead().unwrap_or("the lead");
    if !job.is_planned() {
        problems.push(format!("{lead} has not finished planning the job."));
    } else if job.has_text && tasks.is_empty() {
        problems.push(format!("{lead} has added no task. To see what it said: agent-rooms log {lead}"));
    }
    if !left.is_empty() {
        let words = Vec::from_iter(left.into_iter().map(|task| describe(task, spent.is_some())));
        problems.push(format!("{}.", some_of(&words)));
    }
    problems.extend(losses(room, job, tasks));
    if problems.is_empty() {
        let why = if tasks.iter().all(|task| task.state == State::Cancelled) {
            "The room has no open task"
        } else {
            "No task has changed anything"
        };
        problems.push(format!("{why}, so nothing has landed."));
    }
    Ok(problems)
}

fn describe(task: &Task, is_budget_spent: bool) -> String {
    if is_budget_spent && task.state == State::Ready {
        return format!("{} is still to do", task.id);
    }
    if task.was_abandoned() {
        return format!("{} was cancelled after it had failed or got stuck", task.id);
    }
    movement::describe(task)
}
