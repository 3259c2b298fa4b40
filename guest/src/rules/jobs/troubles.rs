//! The tasks that will get nowhere unless the lead acts.

use std::collections::BTreeMap;

use crate::model::job::Job;
use crate::model::task::{Plan, State, Task};
use crate::rules::turns::movement::{self, Team};

/// Words for each trouble, by a key that changes when the task gets into trouble anew.
pub fn for_lead(job: &Job, plan: &Plan, team: &Team) -> BTreeMap<String, String> {
    let free_hands = team.free_hands();
    let mut troubles = BTreeMap::new();
    for task in job.tasks(plan) {
        // A task's author is told of these two by the line that makes the change.
        let is_its_own = job.lead() == Some(&task.definition.author);
        let words = match task.state {
            State::Failed | State::Stuck if !is_its_own => movement::describe(task),
            State::Ready if !team.has_taker(task, &free_hands) => movement::describe(task),
            State::Review if has_lost_its_reviewer(job, task, team) => {
                format!("{}, who has stopped", movement::describe(task))
            }
            State::Blocked => match cancelled_need(plan, task) {
                Some(need) => format!("{} needs {need}, which was cancelled", task.id),
                None => continue,
            },
            _ => continue,
        };
        let assignee = task.assignee().unwrap_or_default();
        let key = format!("{} {} {} {assignee}", task.id, task.state.name(), task.status.history.setbacks);
        troubles.insert(key, words);
    }
    troubles
}

fn has_lost_its_reviewer(job: &Job, task: &Task, team: &Team) -> bool {
    job.agents.iter().any(|agent| task.is_reviewed_by(&agent.name) && team.run_of(&agent.name).is_none())
}

fn cancelled_need<'t>(plan: &Plan, task: &'t Task) -> Option<&'t String> {
    task.needs().iter().find(|id| plan.get(id).is_some_and(|need| need.state == State::Cancelled))
}
