//! Adding tasks, and checking what they need.

use std::collections::BTreeMap;

use super::{MAX_TEXT_CHARS, plan};
use crate::model::error::{Error, Result};
use crate::model::facts::{TASK, fact};
use crate::model::keys::Key;
use crate::model::names::{AgentName, RoomName};
use crate::model::record::Record;
use crate::model::task::{Definition, Plan};
use crate::model::{mentions, validate};
use crate::rules::facts::{announcement, some_of};
use crate::rules::pauses;
use crate::rules::{Context, members};
use crate::store::{Room, Write};
use crate::wit::tasks::{Added, NewTask};

const MAX_ADDED: usize = 200;
const MAX_TASKS: usize = 10_000;
const MAX_ID_CHARS: usize = 50;
const MAX_NEEDS: usize = 1000;

pub fn add_tasks(
    cx: &Context,
    agent_name: String,
    room_name: String,
    tasks: Vec<NewTask>,
    person: bool,
) -> Result<Added> {
    let agent = AgentName::parse(&agent_name)?;
    validate::within("the number of tasks", tasks.len(), 1..=MAX_ADDED)?;
    let parse =
        |(at, task)| parse(&agent, task).map_err(|error| Error::validation(format!("tasks[{at}]: {}", error.message)));
    let given = tasks.into_iter().enumerate().map(parse).collect::<Result<Vec<_>>>()?;
    let decide = |room: &dyn Room| {
        (!person).then(|| pauses::refuse_if_paused(room)).transpose()?;
        let plan = plan(cx, room)?;
        let new = new_among(&plan, &given)?;
        let ids = |is_wanted: &dyn Fn(&Definition) -> bool| {
            Vec::from_iter(new.iter().filter(|(_, task)| is_wanted(task)).map(|(id, _)| id.to_string()))
        };
        let added =
            Added { added: ids(&|_| true), ready: ids(&|task| task.needs.iter().all(|need| plan.is_done(need))) };
        let concerns = new.iter().filter_map(|(_, task)| task.assignee.clone()).collect();
        let sets = new.iter().map(|(id, task)| fact(format!("{TASK}/{id}"), task)).collect();
        Ok((
            Record { person, ..announcement(cx, &agent, format!("added {}", some_of(&added.added)), concerns, sets) },
            added,
        ))
    };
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
    validate::length("text", &task.text, 1..=MAX_TEXT_CHARS)?;
    let paths = task.paths.unwrap_or_default();
    (!paths.is_empty()).then(|| Key::parse_all("paths", &paths)).transpose()?;
    let [assignee, reviewer] = [task.for_, task.reviewer].map(|name| name.as_deref().map(parse_name).transpose());
    let (assignee, reviewer) = (assignee?.flatten(), reviewer?.flatten());
    check_roles(assignee.as_deref(), reviewer.as_deref())?;
    let (author, needs) = (author.into(), parse_needs(task.needs.unwrap_or_default())?);
    Ok((task.id, Definition { number: 0, author, text: task.text, needs, paths, assignee, reviewer }))
}

/// `None` for anyone.
pub fn parse_name(name: &str) -> Result<Option<String>> {
    let name = AgentName::parse(name.strip_prefix('@').unwrap_or(name))?;
    Ok((!mentions::is_everyone(&name)).then(|| name.to_string()))
}

pub fn check_roles(assignee: Option<&str>, reviewer: Option<&str>) -> Result<()> {
    match assignee.zip(reviewer).filter(|(assignee, reviewer)| assignee.eq_ignore_ascii_case(reviewer)) {
        Some((name, _)) => Err(Error::validation(format!("{name} cannot both do a task and be its reviewer"))),
        None => Ok(()),
    }
}

pub fn parse_needs(needs: Vec<String>) -> Result<Vec<String>> {
    validate::within("the number of needs", needs.len(), 0..=MAX_NEEDS)?;
    needs.iter().try_for_each(|need| validate::length("each of needs", need, 1..=MAX_ID_CHARS))?;
    let mut seen = std::collections::BTreeSet::new();
    Ok(needs.into_iter().filter(|need| seen.insert(need.clone())).collect())
}

/// The tasks that the plan lacks, numbered, if it can take them all.
fn new_among<'g>(plan: &Plan, given: &'g [(String, Definition)]) -> Result<Vec<(&'g str, Definition)>> {
    let mut new = Vec::<(&str, Definition)>::new();
    for (id, task) in given {
        let earlier = new.iter().find(|(other, _)| other == id).map(|(_, earlier)| earlier);
        match earlier.or(plan.get(id).map(|known| &known.definition)) {
            None => new.push((id, Definition { number: (plan.count() + new.len()) as u32, ..task.clone() })),
            Some(known)
                if *known == Definition { number: known.number, author: known.author.clone(), ..task.clone() } => {}
            Some(_) => {
                return Err(Error::validation(format!("id {id} is already used by a different task; choose another")));
            }
        }
    }
    if plan.count() + new.len() > MAX_TASKS {
        return Err(Error::validation(format!("a room holds {MAX_TASKS} tasks, and this one has {}", plan.count())));
    }
    // No task that is there needs a new one, so a cycle cannot lead through them.
    check_needs(plan, &new.iter().map(|(id, task)| (*id, &task.needs[..])).collect(), |_| &[])?;
    Ok(new)
}

/// Refuses needs that are unknown, or lead in a circle when they replace those that `others` gives.
pub fn check_needs<'a>(
    plan: &Plan,
    changed: &BTreeMap<&'a str, &'a [String]>,
    others: impl Fn(&str) -> &'a [String],
) -> Result<()> {
    let is_unknown = |need: &&String| !changed.contains_key(need.as_str()) && plan.get(need).is_none();
    let unknown = changed
        .iter()
        .flat_map(|(id, needs)| needs.iter().filter(is_unknown).map(move |need| format!("{id} needs {need}")));
    if let unknown @ [_, ..] = &Vec::from_iter(unknown)[..] {
        return Err(Error::validation(format!("unknown need: {}. There is no such task.", some_of(unknown))));
    }
    let needs_of = |id: &str| changed.get(id).copied().unwrap_or_else(|| others(id)).iter();
    let mut is_on_path = BTreeMap::new();
    for start in changed.keys() {
        let mut path = vec![(*start, needs_of(start))];
        while let Some((id, needs)) = path.last_mut() {
            let need = needs.next().map(String::as_str);
            is_on_path.insert(*id, need.is_some());
            match need.map(|need| (need, is_on_path.get(need))) {
                None => drop(path.pop()),
                Some((need, None)) => path.push((need, needs_of(need))),
                Some((_, Some(false))) => {}
                Some((need, Some(true))) => {
                    let cycle = Vec::from_iter(path.iter().map(|(id, _)| *id).skip_while(|id| *id != need));
                    return Err(Error::validation(format!(
                        "needs form a cycle: {}, and back to {need}",
                        some_of(&cycle)
                    )));
                }
            }
        }
    }
    Ok(())
}
