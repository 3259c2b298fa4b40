//! What agents' turns have used for each task.
//!
//! A turn ends after its agent's last word on the task, and a line for its usage alone would crowd the history. So a
//! new total goes into the agent's run at first. It cannot stay there, because every hook reads all the members. The
//! agent's next line about any task therefore carries it into the task's facts, and the run then forgets it.
//!
//! Both places hold totals, and the later one counts. So no step can count a turn twice.

use crate::model::error::Result;
use crate::model::facts::Facts;
use crate::model::run::RunRecord;
use crate::model::task::{Plan, Task};
use crate::model::usage::Usage;
use crate::rules::live_runs;
use crate::store::Room;

fn total_in_facts(task: &Task, agent: &str) -> Usage {
    task.usage.get(agent).copied().unwrap_or_default()
}

fn latest_total(task: &Task, agent: &str, run: &RunRecord) -> Usage {
    total_in_facts(task, agent).or_later(run.task_usage.get(&task.id).copied().unwrap_or_default())
}

fn is_newer_in_run(task: &Task, agent: &str, run: &RunRecord) -> bool {
    latest_total(task, agent, run) != total_in_facts(task, agent)
}

/// Adds a turn's usage to the agent's total for a task.
pub fn add(plan: &Plan, task: &Task, agent: &str, run: &mut RunRecord, used: Usage) {
    run.task_usage.insert(task.id.clone(), latest_total(task, agent, run).plus(used));
    let is_still_needed = |id: &String| plan.get(id).is_some_and(|task| is_newer_in_run(task, agent, run));
    let needed = run.task_usage.iter().filter(|(id, _)| is_still_needed(id));
    run.task_usage = needed.map(|(id, total)| (id.clone(), *total)).collect();
}

/// The facts for the agent's next line, with the totals that only its run has so far.
pub fn facts_to_carry(room: &dyn Room, plan: &Plan, agent: &str) -> Result<Facts> {
    let Some(run) = live_runs::latest(room, agent)? else { return Ok(Facts::new()) };
    let tasks = run.task_usage.keys().filter_map(|id| plan.get(id));
    let fact = |task: &Task| {
        let mut totals = task.usage.clone();
        totals.insert(agent.into(), latest_total(task, agent, run));
        task.fact("usage", &totals)
    };
    Ok(tasks.filter(|task| is_newer_in_run(task, agent, run)).map(fact).collect())
}

/// What all agents have used for a task, reviews included.
pub fn of_task(room: &dyn Room, task: &Task) -> Result<Usage> {
    let mut totals = task.usage.clone();
    for (name, member) in room.members()? {
        if let Some(run) = &member.run {
            totals.insert(name.clone(), latest_total(task, name, run));
        }
    }
    Ok(totals.into_values().sum())
}
