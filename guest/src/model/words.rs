//! The parts of facts that users wrote. A search looks at them, and a redaction removes them.
//!
//! Facts are handled as plain JSON here, so that fields which this module does not know are left as they are.

use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::facts::{Facts, JOB_TEXT, PAUSE, TASK};
use super::record::REDACTED;

/// A kind of fact that holds users' words.
#[derive(Clone, Copy, PartialEq)]
pub enum Worded<'k> {
    /// A task as it was added, with its text and paths.
    Task(&'k str),
    TaskText(&'k str),
    TaskPaths(&'k str),
    /// The names of files that a task's commit changes.
    TaskChanges(&'k str),
    /// A note on a task, and the `seq` of the message that it came with.
    Note(&'k str, u64),
    Pause,
    Job,
}

impl<'k> Worded<'k> {
    /// Gives `None` if facts with this key hold no words.
    pub fn of(key: &'k str) -> Option<Self> {
        match key.split('/').collect::<Vec<_>>()[..] {
            [TASK, id] => Some(Self::Task(id)),
            [TASK, id, "text"] => Some(Self::TaskText(id)),
            [TASK, id, "paths"] => Some(Self::TaskPaths(id)),
            [TASK, id, "changes"] => Some(Self::TaskChanges(id)),
            [TASK, id, "note", seq] => Some(Self::Note(id, seq.parse().ok()?)),
            [PAUSE] => Some(Self::Pause),
            [JOB_TEXT] => Some(Self::Job),
            _ => None,
        }
    }

    pub fn task_id(self) -> Option<&'k str> {
        match self {
            Self::Task(id) | Self::TaskText(id) | Self::TaskPaths(id) | Self::TaskChanges(id) => Some(id),
            Self::Note(id, _) => Some(id),
            Self::Pause | Self::Job => None,
        }
    }

    /// Whether the message that sets this fact repeats its words, so that neither can be erased without the other.
    pub fn is_quoted_by_its_message(self) -> bool {
        matches!(self, Self::Note(..) | Self::Pause | Self::Job)
    }

    /// The fact's value without the texts for which `is_erased` is true. Gives `None` if that changes nothing.
    pub fn without(self, json: &RawValue, mut is_erased: impl FnMut(&str) -> bool) -> Option<Box<RawValue>> {
        let mut value: Value = serde_json::from_str(json.get()).ok()?;
        let mut has_changed = false;
        let mut erases = |text: &Value| {
            let erases = text.as_str().is_some_and(|text| text != REDACTED && is_erased(text));
            has_changed |= erases;
            erases
        };
        let (text, paths) = match (self, &mut value) {
            (Self::TaskText(_) | Self::Job, text) => (Some(text), None),
            (Self::TaskPaths(_), paths) => (None, Some(paths)),
            (Self::Task(_), Value::Object(fields)) => {
                let (mut text, mut paths) = (None, None);
                for (name, field) in fields {
                    match name.as_str() {
                        "text" => text = Some(field),
                        "paths" => paths = Some(field),
                        _ => {}
                    }
                }
                (text, paths)
            }
            (Self::TaskChanges(_), Value::Object(fields)) => {
                for files in fields.values_mut().filter_map(Value::as_array_mut) {
                    files.retain(|file| !erases(file));
                }
                (None, None)
            }
            (Self::Note(..) | Self::Pause, Value::Object(fields)) => {
                fields.retain(|name, field| !(["text", "note"].contains(&name.as_str()) && erases(field)));
                (None, None)
            }
            _ => (None, None),
        };
        if let Some(text) = text
            && erases(text)
        {
            *text = REDACTED.into();
        }
        if let Some(Value::Array(paths)) = paths {
            paths.retain(|path| !erases(path));
        }
        if has_changed { to_raw_value(&value).ok() } else { None }
    }

    /// The fact's value once its message has been erased, with its attachment. Gives `None` if that changes nothing.
    pub fn without_its_message(self, json: &RawValue) -> Option<Box<RawValue>> {
        let blank = self.without(json, |_| true);
        let mut value: Value = serde_json::from_str(blank.as_deref().unwrap_or(json).get()).ok()?;
        match value.as_object_mut().and_then(|fields| fields.remove("hasAttachment")) {
            Some(_) => to_raw_value(&value).ok(),
            None => blank,
        }
    }
}

/// All that users wrote in a fact.
pub fn of_fact(key: &str, json: &RawValue) -> Vec<String> {
    let mut texts = Vec::new();
    if let Some(worded) = Worded::of(key) {
        worded.without(json, |text| {
            texts.push(text.to_owned());
            false
        });
    }
    texts
}

pub fn of_facts(facts: &Facts) -> Vec<String> {
    facts.iter().flat_map(|(key, json)| of_fact(key, json)).collect()
}
