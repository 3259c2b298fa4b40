//! Following a job: it goes on while anything can move, and has ended once nothing can.

use super::beginning::is_under_way;
use super::events::{self, CallScope};
use super::memory::Memory;
use super::{ending, troubles};
use crate::model::error::Result;
use crate::model::job::{End, Job};
use crate::model::names::RoomName;
use crate::model::record::Record;
use crate::model::task::{Plan, State};
use crate::rules::facts::some_of;
use crate::rules::pauses::{self, ROOM_ITSELF};
use crate::rules::turns::budgets;
use crate::rules::turns::movement::Team;
use crate::rules::{Context, current_job, landing, tasks};
use crate::store::{Room, Write};
use crate::wit::jobs::{JobProgress, JobQuery};

pub fn poll_job(cx: &Context, query: JobQuery) -> Result<JobProgress> {
    let room_name = RoomName::parse(&query.room_name)?;
    let earlier = Memory::read(&query.memory)?;
    let (mut progress, mut memory, scope) = cx.write(&room_name, |room| {
        room.read_members_first()?;
        let mut job = current_job::read(room)?.ok_or_else(|| ending::no_job(room))?;
        current_job::record_pulse(cx, room);
        let plan = tasks::plan(cx, room)?;
        let mut memory = earlier.clone();
        let events = events::of_tasks(room, &job, &plan, &mut memory)?;

        let look = Look { cx, room: &*room, plan: &plan, query: &query };
        let line = look.advance(&mut job)?;
        let summary = job.end.map(|_| ending::summarize(cx, room, &job, &plan)).transpose()?;
        let has_lost_its_agents = !job.agents.is_empty() && query.running.is_empty();
        let is_over = job.end.is_some() && (!query.stays || has_lost_its_agents || look.is_spent(&job)?);
        let scope = (memory.seq != earlier.seq).then(|| CallScope {
            person: job.by.clone(),
            task_ids: job.tasks(&plan).into_iter().map(|task| task.id.clone()).collect(),
        });
        drop(plan);
        if let Some(line) = line {
            room.commit(Write::Append(&mut [line]))?;
        }
        Ok((JobProgress { events, needs_person: Vec::new(), summary, is_over, memory: String::new() }, memory, scope))
    })?;
    if let Some(scope) = scope {
        progress.needs_person = events::calls_for_a_person(cx, &room_name, &scope, &mut memory)?;
    }
    Ok(JobProgress { memory: memory.write(), ..progress })
}

/// The room at one moment.
struct Look<'l> {
    cx: &'l Context,
    room: &'l dyn Room,
    plan: &'l Plan,
    query: &'l JobQuery,
}

impl Look<'_> {
    /// Takes the job one step on, and gives the line that stores that. The line wakes the host for the next step.
    fn advance<'a>(&self, job: &mut Job) -> Result<Option<Record<'a>>> {
        let Self { cx, room, plan, query } = *self;
        let number = job.number;
        let store = |job: &Job, did, concerns| Ok(Some(current_job::line(cx, job, ROOM_ITSELF, did, concerns)));

        if job.budget != query.budget.into() {
            job.budget = query.budget.into();
            return store(job, format!("job {number} has a new budget"), Vec::new());
        }
        let reopened = plan.held().chain(plan.in_state(State::Ready)).filter(|task| job.comes_after(task));
        let reopened = Vec::from_iter(reopened.map(|task| task.id.clone()));
        if !reopened.is_empty() {
            let did = format!("job {number} takes over {}", some_of(&reopened));
            job.adopted.extend(reopened);
            return store(job, did, Vec::new());
        }
        if query.is_changing {
            return Ok(None);
        }

        let team = Team::of(cx, room, plan)?;
        if let Some(end) = job.end {
            // Mail that may or may not start a turn is not enough, or the job would end and go on for ever.
            let has_new_tasks = plan.count() as u32 > end.next_task;
            if self.is_spent(job)? || !(has_new_tasks || team.is_anyone_busy() || self.can_move_a_task(job, &team)?) {
                return Ok(None);
            }
            job.end = None;
            job.running_since_ms = Some(cx.now_ms());
            return store(job, format!("job {number} goes on"), Vec::new());
        }

        if let Some(news) = self.news_for_lead(job, &team)? {
            return store(job, news, Vec::from_iter(job.lead().map(String::from)));
        }
        if self.goes_on(job, &team)? {
            return Ok(None);
        }
        let is_success = ending::has_succeeded(job, &job.tasks(plan));
        current_job::stop_clock(room, job, current_job::elapsed_until_now(cx, job))?;
        job.end = Some(End { is_success, next_task: plan.count() as u32 });
        store(job, format!("job {number} has ended"), Vec::new())
    }

    fn has_lead(&self, job: &Job) -> bool {
        self.query.running.iter().any(|name| job.lead() == Some(name))
    }

    fn is_spent(&self, job: &Job) -> Result<bool> {
        Ok(budgets::spent_by_job(self.cx, self.room, &job.budget, job)?.is_some())
    }

    /// Notes in the job what the lead is about to be told.
    fn news_for_lead(&self, job: &mut Job, team: &Team) -> Result<Option<String>> {
        if !self.has_lead(job) || !job.is_planned() || !self.is_accounted_for(team) || self.is_spent(job)? {
            return Ok(None);
        }
        let troubles = troubles::for_lead(job, self.plan, team);
        let new = Vec::from_iter(troubles.iter().filter(|(key, _)| !job.told.contains(*key)).map(|(_, words)| words));
        if new.is_empty() {
            return Ok(None);
        }
        let news = some_of(&new);
        job.told = troubles.into_keys().collect();
        Ok(Some(news))
    }

    /// False while a run that the host knows to be alive does not show as such, as after a stall of the machine.
    fn is_accounted_for(&self, team: &Team) -> bool {
        self.query.running.iter().all(|name| team.run_of(name).is_some())
    }

    fn goes_on(&self, job: &Job, team: &Team) -> Result<bool> {
        let Self { cx, room, plan, query } = *self;
        if self.is_spent(job)? {
            // Each agent is about to stop, once it has had its work committed. The queue costs nothing but time.
            let elapsed_ms = current_job::elapsed_until_now(cx, job);
            let has_time = job.budget.max_time_ms.is_none_or(|limit| elapsed_ms < limit);
            return Ok(!query.running.is_empty() || (has_time && self.has_moving_queue()?));
        }
        // Whoever has paused the room may be about to put things right.
        let is_held_up = pauses::notice(room)?.is_some() && !job.tasks(plan).into_iter().all(ending::is_well_ended);
        Ok(is_held_up
            || (!job.is_planned() && self.has_lead(job))
            || !self.is_accounted_for(team)
            || team.is_at_work(ROOM_ITSELF)?
            || self.can_move_a_task(job, team)?)
    }

    fn can_move_a_task(&self, job: &Job, team: &Team) -> Result<bool> {
        if self.has_moving_queue()? {
            return Ok(true);
        }
        if job.agents.is_empty() {
            // Agents at terminals come and go as their people please.
            return Ok(self.plan.all().into_iter().any(|task| is_under_way(task) && !task.state.is_queued()));
        }
        team.can_move_a_task()
    }

    fn has_moving_queue(&self) -> Result<bool> {
        Ok(self.plan.queued().next().is_some() && landing::halt(self.cx, self.room)?.is_none())
    }
}
