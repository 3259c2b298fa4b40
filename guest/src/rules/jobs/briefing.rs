//! What agents are told of a job, and when the lead has planned it.

use crate::model::error::Result;
use crate::model::names::{AgentName, RoomName};
use crate::model::task::Task;
use crate::rules::threads::shorten;
use crate::rules::{Context, current_job, pauses, tasks};
use crate::store::Write;
use crate::wit::jobs::{JobBrief, JobTask, Teammate};
use crate::wit::turns::Run;

const MAX_LISTED: usize = 200;
const SUBJECT_CHARS: usize = 100;

pub fn get_job(cx: &Context, room_name: String) -> Result<Option<JobBrief>> {
    cx.read(&RoomName::parse(&room_name)?, |room| {
        let Some(job) = current_job::read(room)? else { return Ok(None) };
        let plan = tasks::plan(cx, room)?;
        let earlier = plan.all().into_iter().rev().filter(|task| job.comes_after(task));
        let agents = job.agents.iter().map(|agent| Teammate { name: agent.name.clone(), role: agent.role.into() });
        Ok(Some(JobBrief {
            text: current_job::text(room, &job)?,
            whole_task: job.whole_task.clone(),
            agents: agents.collect(),
            tasks: job.tasks(&plan).into_iter().take(MAX_LISTED).map(describe).collect(),
            used_ids: earlier.take(MAX_LISTED).map(|task| task.id.clone()).collect(),
            tasks_left: job.tasks_left(&plan) as u32,
        }))
    })
}

fn describe(task: &Task) -> JobTask {
    let mut subject = task.definition.text.clone();
    shorten(&mut subject, SUBJECT_CHARS);
    JobTask { id: task.id.clone(), state: task.state.into(), subject }
}

pub fn end_planning(cx: &Context, run: Run) -> Result<()> {
    let lead = AgentName::parse(&run.agent_name)?;
    cx.write(&RoomName::parse(&run.room_name)?, |room| {
        let Some(mut job) = current_job::attended(room)?.filter(|job| job.is_to_be_planned_by(&lead)) else {
            return Ok(());
        };
        // In a pause, some or all of its tasks may have been refused.
        if pauses::notice(room)?.is_some() {
            return Ok(());
        }
        let has_tasks = tasks::plan(cx, room)?.count() as u32 > job.first_task;
        job.planning_turns_left = if has_tasks { 0 } else { job.planning_turns_left - 1 };
        let did = format!("{} job {}", if has_tasks { "has planned" } else { "has added no task to" }, job.number);
        room.commit(Write::Append(&mut [current_job::line(cx, &job, &lead, did, Vec::new())]))
    })
}
