//! What has become of a job and of each of its tasks.

mod overview;

use std::collections::BTreeSet;

pub use overview::get_overview;

use super::pauses::ROOM_ITSELF;
use super::threads::shorten;
use super::{Context, current_job, jobs, landing, tasks};
use crate::model::error::Result;
use crate::model::job::Job;
use crate::model::names::RoomName;
use crate::model::task::{MAX_SETBACKS, Plan, State, Task};
use crate::store::{Room, Write};
use crate::wit::jobs::JobSummary;
use crate::wit::reports::{JobReport, TaskReport};

const JOB_CHARS: usize = 2000;
const SUBJECT_CHARS: usize = 100;
const NOTE_CHARS: usize = 1000;

pub fn get_report(cx: &Context, room_name: String) -> Result<Option<JobReport>> {
    cx.read(&RoomName::parse(&room_name)?, |room| {
        let Some(job) = current_job::read(room)? else { return Ok(None) };
        let plan = tasks::plan(cx, room)?;
        let is_running = job.end.is_none() && has_live_team(cx, room, &job);
        let tasks = job.tasks(&plan).into_iter().map(|task| describe(room, &job, &plan, task));
        Ok(Some(JobReport {
            job: text_of(room, &job)?,
            is_running,
            summary: summarize(cx, room, &job, &plan, is_running)?,
            tasks: tasks.collect::<Result<_>>()?,
        }))
    })
}

pub fn record_losses(cx: &Context, room_name: String, merges: Vec<String>) -> Result<bool> {
    let lost = BTreeSet::from_iter(merges);
    cx.write(&RoomName::parse(&room_name)?, |room| {
        let mut job = current_job::read(room)?.ok_or_else(|| jobs::no_job(room))?;
        if job.lost == lost {
            return Ok(false);
        }
        job.lost.clone_from(&lost);
        let did = match lost.len() {
            0 => "the team's branch has all that has landed again".into(),
            count => format!("the team's branch has lost {count} of the job's merges"),
        };
        room.commit(Write::Append(&mut [current_job::line(cx, &job, ROOM_ITSELF, did, Vec::new())]))?;
        Ok(true)
    })
}

fn has_live_team(cx: &Context, room: &dyn Room, job: &Job) -> bool {
    job.is_attended && landing::is_queue_alive(cx, room)
}

fn text_of(room: &dyn Room, job: &Job) -> Result<Option<String>> {
    Ok(current_job::text(room, job)?.map(|text| start_of(&text, JOB_CHARS)))
}

fn summarize(cx: &Context, room: &dyn Room, job: &Job, plan: &Plan, is_running: bool) -> Result<JobSummary> {
    let mut summary = jobs::summarize(cx, room, job, plan)?;
    // A team that was killed has not stopped the job's clock.
    summary.elapsed_ms = current_job::elapsed_ms(cx, room, job);
    if is_running {
        summary.problems.clear();
    }
    Ok(summary)
}

fn describe(room: &dyn Room, job: &Job, plan: &Plan, task: &Task) -> Result<TaskReport> {
    let status = &task.status;
    let used = tasks::usage::of_task(room, task)?;
    let changes = task.changes().cloned().unwrap_or_default();
    let landed = job.landed_merge(task).cloned();
    let lost = job.lost_merge(task).cloned();
    let has_no_merge = landed.is_none() && lost.is_none();
    let last_note = task.notes.values().rev().find_map(|note| note.text.as_deref()).filter(|_| has_no_merge);
    let is_awaited =
        |id: &&String| task.state == State::Blocked && plan.get(id).is_none_or(|need| need.state != State::Done);
    Ok(TaskReport {
        id: task.id.clone(),
        subject: start_of(task.definition.text.trim().lines().next().unwrap_or_default(), SUBJECT_CHARS),
        state: task.state.into(),
        agent: status.holder.clone().or_else(|| status.handed_over_from.clone()),
        reviewer: task.reviewer().map(String::from),
        approved_by: status.approved_by.clone(),
        rounds: status.history.hand_ins,
        tokens: used.tokens(),
        cost: used.dollars(),
        is_flaky: status.is_flaky,
        is_unchanged: status.is_unchanged,
        reason: landed.is_none().then(|| why_not_landed(job, task)),
        note: last_note.map(|note| start_of(note, NOTE_CHARS)),
        waits_for: task.needs().iter().filter(is_awaited).cloned().collect(),
        outside_paths: changes.outside_paths,
        changed_tests: changes.changed_tests,
        landed,
        lost,
    })
}

fn why_not_landed(job: &Job, task: &Task) -> String {
    match task.state {
        State::Blocked => "It needs a task that is not done.".into(),
        State::Ready if task.status.handed_over_from.is_some() => {
            "Its agent has left it, and no other has taken it.".into()
        }
        State::Ready => "No agent has taken it.".into(),
        State::Working => "Its agent has not finished it.".into(),
        State::Checking | State::Landing => "It waits for the merge queue.".into(),
        State::Review => "It waits for its review.".into(),
        State::Stuck => format!("It is stuck after {MAX_SETBACKS} setbacks."),
        State::Failed => "It has failed.".into(),
        State::Cancelled if task.was_abandoned() => "An agent cancelled it after it had failed or got stuck.".into(),
        State::Cancelled => "It was cancelled.".into(),
        State::Done if job.lost_merge(task).is_some() => "It had landed, but the team's branch has lost it.".into(),
        State::Done if task.status.is_unchanged => "It is done, and has changed nothing.".into(),
        State::Done => "It was set to done without a merge.".into(),
    }
}

fn start_of(text: &str, max_chars: usize) -> String {
    let mut start = text.to_owned();
    shorten(&mut start, max_chars);
    start
}
