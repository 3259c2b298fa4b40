//! Adding tasks.

use super::in_jobs;
use super::needs::{MAX_ID_CHARS, check_needs, parse_needs};
use super::plans::plan;
use super::request::{check_roles, parse_name, parse_paths, parse_text};
use crate::model::error::{Error, Result};
use crate::model::facts::{TASK, fact};
use crate::model::names::{AgentName, RoomName};
use crate::model::record::Record;
use crate::model::task::{Definition, Plan};
use crate::model::{mentions, validate};
use crate::rules::facts::{announcement, some_of};
use crate::rules::{Context, current_job, members, pauses};
use crate::store::{Room, Write};
use crate::wit::tasks::{Added, NewTask};

const MAX_ADDED: usize = 200;
const MAX_TASKS: usize = 10_000;

pub fn add_tasks(
    cx: &Context,
    agent_name: String,
    room_name: String,
    tasks: Vec<NewTask>,
    person: bool,
) -> Result<Added> {
    let agent = AgentName::parse(&agent_name)?;
    validate::within("the number of tasks", tasks.len(), 1..=MAX_ADDED)?;
    let mut given = Vec::new();
    for (at, task) in tasks.into_iter().enumerate() {
        let parsed = parse(&agent, task);
        given.push(parsed.map_err(|error| Error::validation(format!("tasks[{at}]: {}", error.message)))?);
    }

    let decide = |room: &dyn Room| decide(cx, room, &agent, person, &given);
    cx.write(&RoomName::parse(&room_name)?, |room| {
        members::join_if_needed(cx, room, &agent, |room| decide(room).map(drop))?;
        room.read_members_first()?;
        let (line, added) = decide(room)?;
        if !added.added.is_empty() {
            room.commit(Write::Append(&mut [line]))?;
        }
        Ok(added)
    })
}

fn parse(author: &str, task: NewTask) -> Result<(String, Definition)> {
    validate::length("id", &task.id, 1..=MAX_ID_CHARS)?;
    if !task.id.bytes().all(|byte| mentions::is_name_byte(byte) || byte == b'.') {
        return Err(Error::validation(format!("id {:?} may hold only A-Z a-z 0-9 _ . -", task.id)));
    }
    let definition = Definition {
        number: 0,
        author: author.into(),
        text: parse_text(task.text)?,
        needs: parse_needs(task.needs.unwrap_or_default())?,
        paths: parse_paths(task.paths.unwrap_or_default())?,
        assignee: task.for_.as_deref().map_or(Ok(None), parse_name)?,
        reviewer: task.reviewer.as_deref().map_or(Ok(None), parse_name)?,
        counts_for_job: None,
    };
    check_roles(definition.assignee.as_deref(), definition.reviewer.as_deref())?;
    Ok((task.id, definition))
}

/// The line that adds the new tasks, and the reply.
fn decide<'a>(
    cx: &Context,
    room: &dyn Room,
    agent: &str,
    person: bool,
    given: &[(String, Definition)],
) -> Result<(Record<'a>, Added)> {
    if !person {
        pauses::refuse_if_paused(room)?;
    }
    let plan = plan(cx, room)?;
    let job = current_job::attended(room)?;
    if let Some(job) = &job {
        in_jobs::refuse_earlier_ids(job, &plan, given)?;
    }
    let mut new = new_among(&plan, given, job.is_some())?;
    if let Some(job) = &job {
        if !person {
            in_jobs::refuse_unknown_reviewers(room, job, &new)?;
        }
        in_jobs::admit(job, &plan, &mut new, person)?;
    }

    let mut added = Added { added: Vec::new(), ready: Vec::new() };
    for (id, task) in &new {
        added.added.push(id.to_string());
        if plan.are_done(&task.needs) {
            added.ready.push(id.to_string());
        }
    }
    let assignees = new.iter().filter_map(|(_, task)| task.assignee.clone()).collect();
    let sets = new.iter().map(|(id, task)| fact(format!("{TASK}/{id}"), task)).collect();
    let line = announcement(cx, agent, format!("added {}", some_of(&added.added)), assignees, sets);
    Ok((Record { person, ..line }, added))
}

/// The tasks that the plan lacks, numbered, if it can take them all.
fn new_among<'g>(
    plan: &Plan,
    given: &'g [(String, Definition)],
    is_in_job: bool,
) -> Result<Vec<(&'g str, Definition)>> {
    let mut new = Vec::<(&str, Definition)>::new();
    for (id, task) in given {
        let earlier_in_call = new.iter().find(|(other, _)| other == id).map(|(_, earlier)| earlier);
        let Some(known) = earlier_in_call.or(plan.get(id).map(|known| &known.definition)) else {
            let number = (plan.count() + new.len()) as u32;
            new.push((id, Definition { number, ..task.clone() }));
            continue;
        };
        let as_if_known = Definition {
            number: known.number,
            author: known.author.clone(),
            counts_for_job: known.counts_for_job,
            // A job gives its reviewer to a task that names none.
            reviewer: task.reviewer.clone().or_else(|| known.reviewer.clone().filter(|_| is_in_job)),
            ..task.clone()
        };
        if *known != as_if_known {
            return Err(Error::validation(format!("id {id} is already used by a different task; choose another")));
        }
    }
    if plan.count() + new.len() > MAX_TASKS {
        return Err(Error::validation(format!("a room holds {MAX_TASKS} tasks, and this one has {}", plan.count())));
    }
    // No task that is there needs a new one, so a cycle cannot lead through them.
    let new_needs = new.iter().map(|(id, task)| (*id, &task.needs[..])).collect();
    check_needs(plan, &new_needs, |_| &[])?;
    Ok(new)
}
