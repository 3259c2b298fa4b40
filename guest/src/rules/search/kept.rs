//! Searching the tasks whose words have outlasted their messages, after a prune or a clear.

use std::collections::BTreeSet;

use super::matcher::Matcher;
use crate::model::error::Result;
use crate::model::facts::TASK;
use crate::model::words::{self, Worded};
use crate::store::Room;

/// The ids of the tasks whose kept text, paths or one of whose kept notes match.
pub fn matching_tasks(room: &dyn Room, matcher: &Matcher) -> Result<Vec<String>> {
    if !matcher.asks_only_for_words() {
        return Ok(Vec::new());
    }
    let mut ids = BTreeSet::new();
    for (key, json) in room.kept(TASK)? {
        if let Some(id) = Worded::of(&key).and_then(Worded::task_id)
            && matcher.matches_texts(&words::of_fact(&key, &json))
        {
            ids.insert(id.to_owned());
        }
    }
    Ok(ids.into_iter().collect())
}
