//! What a job of `team run` means for tasks: they get a reviewer, and agents can add only so many.

use std::collections::BTreeSet;

use crate::model::error::{Error, Result};
use crate::model::facts::Facts;
use crate::model::job::{Job, MAX_ADDED_BY_AGENTS};
use crate::model::run::Role;
use crate::model::task::{Definition, Plan, State, Task};
use crate::rules::facts::some_of;
use crate::rules::turns::movement::Team;
use crate::rules::{Context, current_job};
use crate::store::Room;

pub fn has_reviewers(room: &dyn Room) -> Result<bool> {
    Ok(current_job::attended(room)?.is_some_and(|job| job.with_role(Role::Reviewer).next().is_some()))
}

/// A team's lead is not told that the last of its tasks has ended well, since that would only cost a turn.
pub fn is_lead(room: &dyn Room, agent: &str) -> Result<bool> {
    Ok(current_job::attended(room)?.is_some_and(|job| job.lead() == Some(agent)))
}

/// Whether a team has got stuck on a task although its state does not say so: its agent has given it back or has
/// stopped, or no agent is left for it.
pub fn is_stranded(cx: &Context, room: &dyn Room, plan: &Plan, task: &Task) -> Result<bool> {
    let Some(job) = current_job::attended(room)?.filter(|job| !job.agents.is_empty()) else { return Ok(false) };
    let team = Team::of(cx, room, plan)?;
    let has_stopped = |name: &str| team.run_of(name).is_none() && job.agents.iter().any(|agent| agent.name == name);
    Ok(match task.state {
        State::Ready => !task.status.history.given_back_by.is_empty() || !team.has_taker(task, &team.free_hands()),
        State::Working => task.status.stalled || has_stopped(task.holder()),
        State::Review => task.status.stalled || task.reviewer().is_some_and(has_stopped),
        _ => false,
    })
}

/// The team's reviewers take the tasks in turns. Nobody reviews a task that is for them, or that they hold.
pub fn reviewer_for(job: &Job, task: &Definition, holder: Option<&str>) -> Option<String> {
    let doers = [task.assignee.as_deref(), holder];
    let is_another = |name: &&str| !doers.iter().flatten().any(|doer| doer.eq_ignore_ascii_case(name));
    let reviewers = Vec::from_iter(job.with_role(Role::Reviewer).filter(is_another));
    let turn = (task.number as usize).checked_rem(reviewers.len())?;
    Some(reviewers[turn].into())
}

/// The facts that give a reviewer to each of the job's open tasks that has none, unless it is past its review.
pub fn give_reviewers(job: &Job, plan: &Plan) -> Facts {
    let is_due = |task: &&Task| task.reviewer().is_none() && !task.state.has_ended() && task.state != State::Landing;
    let fact = |task: &Task| {
        let reviewer = reviewer_for(job, &task.definition, task.status.holder.as_deref())?;
        Some(task.fact("reviewer", &reviewer))
    };
    job.tasks(plan).into_iter().filter(is_due).filter_map(fact).collect()
}

/// Adding a task again changes nothing, so a lead that uses an old id would believe that the work had been planned.
pub fn refuse_earlier_ids(job: &Job, plan: &Plan, given: &[(String, Definition)]) -> Result<()> {
    let is_used = |id: &&String| plan.get(id).is_some_and(|task| job.comes_after(task));
    let used = Vec::from_iter(given.iter().map(|(id, _)| id).filter(is_used));
    let Some(first) = used.first() else { return Ok(()) };
    Err(Error::validation(format!(
        "an earlier job in this room has used these ids, and an id is never used twice: {}. Nothing was added. Call \
         again with other ids, such as {first}-{}, and change the needs to match.",
        some_of(&used),
        job.number
    )))
}

/// A reviewer's name that an agent has made up would show only once the work is done, and then only a person can
/// change it.
pub fn refuse_unknown_reviewers(room: &dyn Room, job: &Job, new: &[(&str, Definition)]) -> Result<()> {
    if job.agents.is_empty() {
        return Ok(());
    }
    let members = room.members()?.iter().filter(|(_, member)| !member.left).map(|(name, _)| name);
    let mut known = BTreeSet::from_iter(job.agents.iter().map(|agent| &agent.name).chain(members).chain([&job.by]));
    known.retain(|name| job.lead() != Some(name.as_str()));
    for (id, task) in new {
        let Some(reviewer) = &task.reviewer else { continue };
        if !known.iter().any(|name| name.eq_ignore_ascii_case(reviewer)) {
            return Err(Error::validation(format!(
                "{id} names {reviewer} as its reviewer, who is not here to review. Nothing was added. Leave reviewer \
                 out, or name one of: {}.",
                some_of(&Vec::from_iter(known))
            )));
        }
    }
    Ok(())
}

/// Completes tasks that are new to the room, if the job can take them.
pub fn admit(job: &Job, plan: &Plan, new: &mut [(&str, Definition)], is_person: bool) -> Result<()> {
    // With no agents of its own, a team only lands what people have their agents do.
    let are_counted = !is_person && !job.agents.is_empty();
    let left = job.tasks_left(plan);
    if are_counted && new.len() > left {
        return Err(Error::validation(format!(
            "agents can add {MAX_ADDED_BY_AGENTS} tasks to a job, and this one takes {left} more, not {}. Nothing was \
             added. Make fewer and larger tasks, or ask a person to add the rest.",
            new.len()
        )));
    }
    for (_, task) in new {
        task.counts_for_job = are_counted.then_some(job.number);
        if task.reviewer.is_none() {
            task.reviewer = reviewer_for(job, task, None);
        }
    }
    Ok(())
}
