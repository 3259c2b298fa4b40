//! A room's job and its agents at a glance, in an answer that does not grow with the job.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::{describe, has_live_team, summarize, text_of};
use crate::model::error::Result;
use crate::model::job::Job;
use crate::model::names::RoomName;
use crate::model::task::{Plan, State, Task};
use crate::rules::tasks::{self, holding};
use crate::rules::turns::movement::Team;
use crate::rules::{Context, agent_rows, current_job};
use crate::store::Room;
use crate::wit::board::{AgentState, BoardAgent};
use crate::wit::reports::{JobOverview, JobPhase, Overview, TaskGroup};

const MAX_TASKS_IN_GROUP: usize = 20;
const MAX_AGENTS: usize = 200;

pub fn get_overview(cx: &Context, room_name: String) -> Result<Overview> {
    cx.read(&RoomName::parse(&room_name)?, |room| {
        room.read_members_first()?;
        let job = current_job::read(room)?;
        let is_stopped = |agent: &BoardAgent| agent.state == AgentState::Stopped;
        let mut agents = agent_rows::all(cx, room)?;
        agents.retain(|agent| job.is_none() || agent.job_budget.is_some() || !is_stopped(agent));
        agents.sort_by_key(is_stopped);
        agents.truncate(MAX_AGENTS);
        Ok(Overview { job: job.map(|job| describe_job(cx, room, &job)).transpose()?, agents })
    })
}

fn describe_job(cx: &Context, room: &dyn Room, job: &Job) -> Result<JobOverview> {
    let plan = tasks::plan(cx, room)?;
    let phase = match (job.end, has_live_team(cx, room, job)) {
        (None, true) if job.is_planned() => JobPhase::Running,
        (None, true) => JobPhase::Planning,
        (None, false) => JobPhase::Interrupted,
        (Some(_), true) => JobPhase::Resting,
        (Some(_), false) => JobPhase::Ended,
    };
    let is_running = matches!(phase, JobPhase::Planning | JobPhase::Running);
    let summary = summarize(cx, room, job, &plan, is_running)?;
    let Groups { stuck, under_way, done } = Groups::of(cx, room, job, &plan, is_running)?;
    let list = |tasks: &[Cow<Task>], skipped: usize| -> Result<TaskGroup> {
        let listed = tasks.iter().skip(skipped).take(MAX_TASKS_IN_GROUP).map(|task| describe(room, job, &plan, task));
        Ok(TaskGroup { tasks: listed.collect::<Result<_>>()?, count: tasks.len() as u32 })
    };
    Ok(JobOverview {
        number: job.number,
        text: text_of(room, job)?,
        phase,
        budget: job.budget.spending(summary.elapsed_ms, current_job::used(room, job)?),
        summary,
        stuck: list(&stuck, 0)?,
        under_way: list(&under_way, 0)?,
        done: list(&done, done.len().saturating_sub(MAX_TASKS_IN_GROUP))?,
    })
}

/// A task that was simply cancelled is in none of these.
#[derive(Default)]
struct Groups<'p> {
    stuck: Vec<Cow<'p, Task>>,
    under_way: Vec<Cow<'p, Task>>,
    done: Vec<Cow<'p, Task>>,
}

impl<'p> Groups<'p> {
    fn of(cx: &Context, room: &dyn Room, job: &Job, plan: &'p Plan, is_running: bool) -> Result<Self> {
        let team = Team::of(cx, room, plan)?;
        let free_hands = team.free_hands();
        // The agents are started only once the base has passed its check.
        let is_starting = !job.agents.is_empty() && !team.has_running_agents();
        let mut groups = Self::default();
        let mut blocked = Vec::new();
        for task in job.tasks(plan) {
            let task = holding::as_of_now(cx, room.members()?, task);
            let group = match task.state {
                State::Cancelled if !task.was_abandoned() => continue,
                State::Done if job.lost_merge(&task).is_none() => &mut groups.done,
                State::Done | State::Cancelled | State::Failed | State::Stuck => &mut groups.stuck,
                State::Blocked => &mut blocked,
                _ if is_running && (is_starting || team.will_see_to(&task, &free_hands)) => &mut groups.under_way,
                _ => &mut groups.stuck,
            };
            group.push(task);
        }
        groups.under_way.sort_by_key(|task| !task.state.is_held());
        groups.add_blocked(plan, blocked);
        Ok(groups)
    }

    /// A blocked task is stuck if it needs a dead end, directly or through others. The causes stay first in the list.
    fn add_blocked(&mut self, plan: &Plan, blocked: Vec<Cow<'p, Task>>) {
        let ended_badly = [State::Cancelled, State::Failed, State::Stuck].into_iter().flat_map(|s| plan.in_state(s));
        let not_done = self.stuck.iter().map(Cow::as_ref).filter(|task| task.state != State::Done);
        let mut to_visit = Vec::from_iter(ended_badly.chain(not_done).map(|task| task.id.clone()));
        let mut behind_dead_end = BTreeSet::new();
        while let Some(id) = to_visit.pop() {
            for task in plan.dependents(&id).filter(|task| task.state == State::Blocked) {
                if behind_dead_end.insert(task.id.clone()) {
                    to_visit.push(task.id.clone());
                }
            }
        }
        for task in blocked {
            let group = if behind_dead_end.contains(&task.id) { &mut self.stuck } else { &mut self.under_way };
            group.push(task);
        }
    }
}
