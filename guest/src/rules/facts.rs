//! Reading a room's facts, and the lines that set them.

use serde::de::DeserializeOwned;

use super::Context;
use crate::model::error::Result;
use crate::model::facts::{Facts, family};
use crate::model::record::Record;
use crate::model::time;
use crate::store::{Room, Row, Select, Tag};

pub fn all(room: &dyn Room, families: &[&str]) -> Result<Facts> {
    let mut facts = Facts::new();
    for wanted in families {
        facts.extend(room.kept(wanted)?);
        for row in room.select(Select::oldest(Select::EVERY_SEQ).with([Tag::Sets(wanted)]))? {
            let sets = room.with_record(&row?, |record| record.sets)?;
            facts.extend(sets.into_iter().filter(|(key, _)| family(key) == *wanted));
        }
    }
    Ok(facts)
}

/// The newest line that sets a fact of this family.
pub fn last_line(room: &dyn Room, family: &str) -> Result<Option<Row>> {
    room.first(Select::newest(Select::EVERY_SEQ).with([Tag::Sets(family)]))
}

/// The value of a fact that is the only one in its family, such as the pause or the pins.
pub fn single<T: DeserializeOwned + Default>(room: &dyn Room, key: &str) -> Result<T> {
    let facts = match last_line(room, key)? {
        Some(row) => room.with_record(&row, |record| record.sets)?,
        None => room.kept(key)?,
    };
    Ok(value(facts, key))
}

pub fn value<T: DeserializeOwned + Default>(facts: Facts, key: &str) -> T {
    facts.get(key).and_then(|json| serde_json::from_str(json.get()).ok()).unwrap_or_default()
}

/// A line that says what `agent` did and sets the resulting facts. It is in the history for everyone, but is delivered
/// only to the agents in `concerns`.
pub fn announcement<'a>(cx: &Context, agent: &str, did: String, concerns: Vec<String>, sets: Facts) -> Record<'a> {
    let mut concerns = Vec::from_iter(concerns.into_iter().filter(|name| name != agent));
    concerns.sort();
    concerns.dedup();
    Record {
        id: cx.runtime.new_id().into(),
        agent_name: agent.to_owned().into(),
        message: concerns.iter().fold(did, |text, name| format!("{text} @{name}")).into(),
        timestamp: time::format(cx.now_ms()).into(),
        mentions: concerns.into_iter().map(Into::into).collect(),
        quiet: true,
        sets,
        ..Record::default()
    }
}

/// The first few ids, and how many more there are.
pub fn some_of(ids: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 8;
    let shown = Vec::from_iter(ids.iter().take(SHOWN).map(AsRef::as_ref)).join(", ");
    if ids.len() > SHOWN { format!("{shown} and {} more", ids.len() - SHOWN) } else { shown }
}
