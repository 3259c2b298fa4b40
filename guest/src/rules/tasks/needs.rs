//! Checking what a task needs.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::error::{Error, Result};
use crate::model::task::Plan;
use crate::model::validate;
use crate::rules::facts::some_of;

pub const MAX_ID_CHARS: usize = 50;
const MAX_NEEDS: usize = 1000;

/// Drops repeats.
pub fn parse_needs(mut needs: Vec<String>) -> Result<Vec<String>> {
    validate::within("the number of needs", needs.len(), 0..=MAX_NEEDS)?;
    for need in &needs {
        validate::length("each of needs", need, 1..=MAX_ID_CHARS)?;
    }
    let mut seen = BTreeSet::new();
    needs.retain(|need| seen.insert(need.clone()));
    Ok(needs)
}

/// Refuses needs that name no task, or that lead in a circle. `changed` has the new needs by id, and `needs_of_others`
/// gives those of any other task.
pub fn check_needs<'a>(
    plan: &Plan,
    changed: &BTreeMap<&'a str, &'a [String]>,
    needs_of_others: impl Fn(&str) -> &'a [String],
) -> Result<()> {
    let mut unknown = Vec::new();
    for (id, needs) in changed {
        for need in *needs {
            if !changed.contains_key(need.as_str()) && plan.get(need).is_none() {
                unknown.push(format!("{id} needs {need}"));
            }
        }
    }
    if !unknown.is_empty() {
        return Err(Error::validation(format!("unknown need: {}. There is no such task.", some_of(&unknown))));
    }
    let needs_of = |id: &str| changed.get(id).copied().unwrap_or_else(|| needs_of_others(id));
    refuse_cycles(changed.keys().copied(), needs_of)
}

/// A depth-first search. It keeps its own stack, since a chain of needs can be ten thousand tasks long.
fn refuse_cycles<'a>(starts: impl Iterator<Item = &'a str>, needs_of: impl Fn(&str) -> &'a [String]) -> Result<()> {
    // A task that has been visited is in here, with whether the search is still below it.
    let mut is_on_path = BTreeMap::new();
    for start in starts {
        let mut path = vec![(start, needs_of(start).iter())];
        while let Some((id, needs)) = path.last_mut() {
            let next = needs.next();
            is_on_path.insert(*id, next.is_some());
            let Some(need) = next else {
                path.pop();
                continue;
            };
            match is_on_path.get(need.as_str()) {
                None => path.push((need, needs_of(need).iter())),
                Some(false) => {}
                Some(true) => {
                    let cycle = Vec::from_iter(path.iter().map(|(id, _)| *id).skip_while(|id| id != need));
                    let message = format!("needs form a cycle: {}, and back to {need}", some_of(&cycle));
                    return Err(Error::validation(message));
                }
            }
        }
    }
    Ok(())
}
