//! Facts are a room's state, such as its tasks and pins. A message sets them, so that one write makes a change,
//! announces it and wakes those who wait for it.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::value::RawValue;

/// JSON values by key. The last line that sets a key gives its value.
pub type Facts = BTreeMap<String, Box<RawValue>>;

// A key's family is the part before its first `/`. These are the families.
pub const TASK: &str = "task";
pub const APPROVAL: &str = "approval";
pub const PAUSE: &str = "pause";
pub const PINS: &str = "pins";
/// The `seq` below which messages may be missing because they were pruned.
pub const PRUNED: &str = "pruned";
pub const WITHDRAWN: &str = "withdrawn";
/// The families whose facts are kept when a rewrite of the log removes the lines that set them.
pub const LASTING: [&str; 5] = [TASK, APPROVAL, PAUSE, PINS, PRUNED];

pub fn family(key: &str) -> &str {
    key.split('/').next().unwrap_or(key)
}

pub fn fact(key: impl Into<String>, value: &impl Serialize) -> (String, Box<RawValue>) {
    (key.into(), serde_json::value::to_raw_value(value).expect("stored types have string keys"))
}

pub fn by_family(facts: &Facts) -> BTreeMap<&str, Facts> {
    let mut families = BTreeMap::<_, Facts>::new();
    for (key, value) in facts {
        families.entry(family(key)).or_default().insert(key.clone(), value.clone());
    }
    families
}
