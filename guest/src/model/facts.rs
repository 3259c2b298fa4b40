//! Facts are a room's state, such as its tasks and pins. A message sets them, so that one write makes a change,
//! announces it and wakes those who wait for it.

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;
use serde_json::value::RawValue;

/// JSON values by key. The last line that sets a key gives its value.
pub type Facts = BTreeMap<String, Box<RawValue>>;

// A key's family is the part before its first `/`. These are the families.
pub const TASK: &str = "task";
pub const APPROVAL: &str = "approval";
pub const PAUSE: &str = "pause";
pub const PINS: &str = "pins";
/// The room's last job of `team run`, and the words that it was given in.
pub const JOB: &str = "job";
pub const JOB_TEXT: &str = "job-text";
/// The `seq` below which messages may be missing because they were pruned.
pub const PRUNED: &str = "pruned";
pub const WITHDRAWN: &str = "withdrawn";
/// Who last cleared the room, and when.
pub const CLEARED: &str = "cleared";
/// For each member, the mail that a clear removed before it was read.
pub const MISSED: &str = "missed";
/// Digests of the idempotency keys of erased messages.
pub const ERASED_KEYS: &str = "erased-keys";
/// For each kept fact that holds users' words, the `seq` of the message that set it.
pub const ORIGIN: &str = "origin";
/// The families whose facts are kept when a rewrite of the log removes the lines that set them.
pub const LASTING: [&str; 11] =
    [JOB, JOB_TEXT, TASK, APPROVAL, PAUSE, PINS, PRUNED, CLEARED, MISSED, ERASED_KEYS, ORIGIN];

pub fn family(key: &str) -> &str {
    key.split('/').next().unwrap_or(key)
}

pub fn fact(key: impl Into<String>, value: &impl Serialize) -> (String, Box<RawValue>) {
    (key.into(), serde_json::value::to_raw_value(value).expect("stored types have string keys"))
}

/// The facts of one family, borrowed.
pub type Family<'f> = BTreeMap<&'f str, &'f RawValue>;

pub fn by_family(facts: &Facts) -> BTreeMap<&str, Family<'_>> {
    let mut families = BTreeMap::<_, Family>::new();
    for (key, value) in facts {
        families.entry(family(key)).or_default().insert(key, value);
    }
    families
}

/// Writes facts as they are stored when they are kept: as one JSON object on one line.
pub fn write_family(writer: &mut impl io::Write, facts: &Family) -> io::Result<()> {
    serde_json::to_writer(&mut *writer, facts)?;
    writer.write_all(b"\n")
}
