//! What has become of a job and of each of its tasks.

use super::threads::shorten;
use super::{Context, current_job, jobs, landing, tasks};
use crate::model::error::Result;
use crate::model::names::RoomName;
use crate::model::task::{MAX_SETBACKS, Plan, State, Task};
use crate::store::Room;
use crate::wit::reports::{JobReport, ReportQuery, TaskReport};

const JOB_CHARS: usize = 2000;
const SUBJECT_CHARS: usize = 100;
const NOTE_CHARS: usize = 1000;

pub fn get_report(cx: &Context, ReportQuery { room_name, budget }: ReportQuery) -> Result<Option<JobReport>> {
    cx.read(&RoomName::parse(&room_name)?, |room| {
        let Some(job) = current_job::read(room)? else { return Ok(None) };
        let plan = tasks::plan(cx, room)?;
        let mut summary = jobs::summarize(cx, room, &job, &plan, &budget)?;
        // A team that was killed has not stopped the job's clock.
        summary.elapsed_ms = current_job::elapsed_ms(cx, room, &job);
        let is_running = job.is_attended && job.end.is_none() && landing::is_queue_alive(cx, room);
        if is_running {
            summary.problems.clear();
        }
        Ok(Some(JobReport {
            job: current_job::text(room, &job)?.map(|text| start_of(&text, JOB_CHARS)),
            is_running,
            summary,
            tasks: job.tasks(&plan).into_iter().map(|task| describe(room, &plan, task)).collect::<Result<_>>()?,
        }))
    })
}

fn describe(room: &dyn Room, plan: &Plan, task: &Task) -> Result<TaskReport> {
    let status = &task.status;
    let used = tasks::usage::of_task(room, task)?;
    let changes = task.changes().cloned().unwrap_or_default();
    let landed = status.landed.clone().filter(|_| task.state == State::Done);
    let last_note = task.notes.values().rev().find_map(|note| note.text.as_deref()).filter(|_| landed.is_none());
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
        reason: landed.is_none().then(|| why_not_landed(task)),
        note: last_note.map(|note| start_of(note, NOTE_CHARS)),
        waits_for: task.needs().iter().filter(is_awaited).cloned().collect(),
        outside_paths: changes.outside_paths,
        changed_tests: changes.changed_tests,
        landed,
    })
}

fn why_not_landed(task: &Task) -> String {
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
        State::Done if task.status.is_unchanged => "It is done, and has changed nothing.".into(),
        State::Done => "It was set to done without a merge.".into(),
    }
}

fn start_of(text: &str, max_chars: usize) -> String {
    let mut start = text.to_owned();
    shorten(&mut start, max_chars);
    start
}
