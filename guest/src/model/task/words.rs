//! The parts of a task's facts that users wrote, and that erasing removes.

use serde_json::value::RawValue;

use super::definition::{Definition, Note};
use crate::model::facts::{TASK, fact};
use crate::model::record::REDACTED;

/// A fact without the words that a redacted message gave it. `None` if it has none.
pub fn without_words(key: &str, json: &str) -> Option<Box<RawValue>> {
    let (_, blank) = match key.split('/').collect::<Vec<_>>()[..] {
        [TASK, _] => fact(key, &Definition { text: REDACTED.into(), ..serde_json::from_str(json).ok()? }),
        [TASK, _, "text"] => fact(key, &REDACTED),
        [TASK, _, "note", _] => {
            fact(key, &Note { text: None, has_attachment: false, ..serde_json::from_str(json).ok()? })
        }
        _ => return None,
    };
    Some(blank)
}
