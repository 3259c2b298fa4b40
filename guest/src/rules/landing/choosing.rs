//! What the queue does next.

use super::memory::{Doubt, Entry, Memory, Test};
use crate::model::error::Result;
use crate::model::task::{Plan, State, Task};
use crate::rules::pauses;
use crate::store::Room;
use crate::wit::landing::{Candidate, OpenPledges, Pledge, QueueStep, Trial};
use crate::wit::turns::TaskCommit;

/// More would save few checks, and cost more of them when one task is bad.
const MAX_TOGETHER: usize = 4;

/// Records in `memory` which trial it asks for.
pub fn choose(room: &dyn Room, plan: &Plan, memory: &mut Memory, has_obstacle: bool) -> Result<QueueStep> {
    memory.trial = None;
    memory.apart.retain(|entry| entry.task(plan).is_some());
    memory.doubt.take_if(|doubt| doubt.suspect.task(plan).is_none());

    let waiting = in_order(plan.queued());
    let pledges = Vec::from_iter(waiting.iter().filter_map(|task| Some(pledge_of(task, task.status.pledge.as_ref()?))));
    if !pledges.is_empty() {
        return Ok(QueueStep::Recover(OpenPledges { pledges }));
    }
    let Some(tasks) = next_trial(plan, memory, waiting, has_obstacle) else { return Ok(QueueStep::Rest) };
    if pauses::notice(room)?.is_some() {
        return Ok(QueueStep::Rest);
    }
    memory.trial = Some(tasks.iter().copied().map(Entry::of).collect());
    let is_alone = tasks.is_empty();
    let is_second_try = memory.doubt.as_ref().is_some_and(|doubt| match doubt.next {
        Test::SuspectAgain => tasks.iter().any(|task| task.id == doubt.suspect.id),
        Test::BranchAlone => false,
        Test::BranchAgain => is_alone,
    });
    Ok(QueueStep::Check(Trial {
        candidates: tasks.into_iter().map(candidate).collect(),
        is_afresh: is_alone,
        is_second_try,
        unlanded: if is_alone { Vec::new() } else { unlanded(plan) },
    }))
}

/// The oldest hand-in comes first. An approval keeps a task's place, so tasks that were checked together land on the
/// tree that has passed.
pub fn in_order<'p>(tasks: impl Iterator<Item = &'p Task>) -> Vec<&'p Task> {
    let mut tasks = Vec::from_iter(tasks);
    tasks.sort_by_key(|task| task.status.place);
    tasks
}

/// The tasks to try, which are none if the branch is to be tried alone.
fn next_trial<'p>(
    plan: &'p Plan,
    memory: &Memory,
    mut waiting: Vec<&'p Task>,
    has_obstacle: bool,
) -> Option<Vec<&'p Task>> {
    if let Some(halt) = &plan.queue()?.halt {
        return (halt.cause != memory.conditions).then(Vec::new);
    }
    waiting.retain(|task| !has_obstacle || task.state == State::Checking);
    if let Some(Doubt { suspect, next, .. }) = &memory.doubt
        && let Some(task) = waiting.iter().find(|task| task.id == suspect.id)
    {
        return Some(if *next == Test::SuspectAgain { vec![task] } else { Vec::new() });
    }

    let first = *waiting.first()?;
    let is_apart = |task: &Task| memory.apart.iter().any(|entry| entry.id == task.id);
    if is_apart(first) {
        return Some(vec![first]);
    }
    // Only the very tree that has passed can land, so what is approved is never tried with what is not.
    waiting.retain(|task| task.state == first.state && !is_apart(task));
    waiting.truncate(MAX_TOGETHER);
    Some(waiting)
}

fn candidate(task: &Task) -> Candidate {
    let status = &task.status;
    // A task that a person has put in the queue may have no holder.
    let agent = status.holder.as_ref().or(status.handed_over_from.as_ref()).or(status.approved_by.as_ref());
    Candidate {
        id: task.id.clone(),
        commit: status.commit.clone().unwrap_or_default(),
        agent_name: agent.cloned().unwrap_or_default(),
        approved_by: status.approved_by.clone(),
        subject: task.definition.text.trim().lines().next().unwrap_or_default().trim().into(),
        needs_diff: status.handed_in.is_none(),
    }
}

fn unlanded(plan: &Plan) -> Vec<TaskCommit> {
    let mut commits = Vec::new();
    for task in plan.all() {
        let of_task = |commit: &String| TaskCommit { id: task.id.clone(), commit: commit.clone() };
        commits.extend(task.unlanded_commits().iter().map(of_task));
    }
    commits
}

pub fn pledge_of(task: &Task, merge: &str) -> Pledge {
    Pledge { id: task.id.clone(), commit: task.status.commit.clone().unwrap_or_default(), merge: merge.into() }
}
