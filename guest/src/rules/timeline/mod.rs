//! A job's course, with a lane for each agent and one for the queue.
//!
//! An agent under `run` has a trail of its turns. All else follows from the times at which tasks changed their state.

mod from_tasks;

use from_tasks::{Course, Drawn};

use super::{Context, current_job, landing, pauses, tasks, trails};
use crate::model::error::Result;
use crate::model::job::Job;
use crate::model::names::RoomName;
use crate::model::spans::{self, Kind, Span};
use crate::store::Room;
use crate::wit::timeline::{JobTimeline, Lane, Sitting};

const MAX_AGENTS: usize = 40;
/// A lane is about a thousand pixels wide, so more could not be told apart.
const MAX_SPANS: usize = 100;
const MAX_MARKS_OF_A_KIND: usize = 25;

pub fn get_timeline(cx: &Context, room_name: String) -> Result<Option<JobTimeline>> {
    cx.read(&RoomName::parse(&room_name)?, |room| {
        room.read_members_first()?;
        current_job::read(room)?.map(|job| timeline(cx, room, &job)).transpose()
    })
}

fn timeline(cx: &Context, room: &dyn Room, job: &Job) -> Result<JobTimeline> {
    let is_running = job.running_since_ms.is_some() && landing::is_queue_alive(cx, room);
    let elapsed_ms =
        if is_running { current_job::elapsed_until_now(cx, job) } else { current_job::elapsed_ms(cx, room, job) };
    let sittings = job.sittings_until(elapsed_ms);
    let (from_ms, to_ms) = (job.began_ms(), sittings.last().map_or(0, |(_, to_ms)| *to_ms));

    let Course { mut agents, queue } = Course::of(&*tasks::plan(cx, room)?, from_ms, to_ms);
    for (name, member) in room.members()? {
        let Some(run) = member.run.as_deref() else { continue };
        let is_during_job = |span: &Span| span.to_ms >= from_ms && span.from_ms <= to_ms;
        let mut trail = trails::so_far(cx, room, Some(job), name, run)?;
        trail.retain(is_during_job);
        if job.has_teammate(name) || !trail.is_empty() {
            let drawn = agents.entry(name.clone()).or_default();
            // Its turns say more than the tasks that it holds, which may be waiting for it.
            drawn.spans = trail;
            let failures = run.failures_ms.iter().map(|at_ms| Span::new(Kind::Failure, *at_ms, *at_ms, None));
            drawn.marks.extend(failures.filter(is_during_job));
        }
    }

    let mut names = Vec::from_iter(job.agents.iter().map(|agent| agent.name.clone()));
    names.extend(agents.keys().filter(|name| !job.has_teammate(name)).cloned());
    let lanes_left_out = names.len().saturating_sub(MAX_AGENTS) as u32;
    names.truncate(MAX_AGENTS);

    let (pauses, breaks) = (pauses::spans_since(room, from_ms, to_ms)?, breaks_around(&sittings));
    let mut lanes = Vec::new();
    for name in names {
        // An agent finishes its turn in a pause.
        let Drawn { spans, marks } = agents.remove(&name).unwrap_or_default();
        lanes.push(lane(Some(name), spans::overlay(pauses.clone(), spans), marks, &breaks));
    }
    lanes.push(lane(None, spans::overlay(queue.spans, pauses), queue.marks, &breaks));
    let sittings = sittings.into_iter().map(|(from_ms, to_ms)| Sitting { from_ms, to_ms }).collect();
    Ok(JobTimeline { is_running, sittings, lanes, lanes_left_out })
}

/// All the times at which no team was at the job.
fn breaks_around(sittings: &[(u64, u64)]) -> Vec<Span> {
    let starts = [0].into_iter().chain(sittings.iter().map(|(_, to_ms)| *to_ms));
    let ends = sittings.iter().map(|(from_ms, _)| *from_ms).chain([u64::MAX]);
    starts.zip(ends).map(|(from_ms, to_ms)| Span::new(Kind::Waiting, from_ms, to_ms, None)).collect()
}

fn lane(agent_name: Option<String>, spans: Vec<Span>, mut marks: Vec<Span>, breaks: &[Span]) -> Lane {
    let mut spans = spans::without(spans, breaks);
    spans::coarsen(&mut spans, MAX_SPANS);

    marks.sort_by_key(|mark| mark.from_ms);
    let (mut marks, mut failures): (Vec<_>, Vec<_>) = marks.into_iter().partition(|mark| mark.kind == Kind::SentBack);
    spans::coarsen(&mut marks, MAX_MARKS_OF_A_KIND);
    spans::coarsen(&mut failures, MAX_MARKS_OF_A_KIND);
    marks.extend(failures);
    marks.sort_by_key(|mark| mark.from_ms);

    let to_wit = |spans: Vec<Span>| spans.into_iter().map(Into::into).collect();
    Lane { agent_name, spans: to_wit(spans), marks: to_wit(marks) }
}
