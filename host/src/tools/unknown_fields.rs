//! Fields that a tool does not have. Most tools ignore them. But where a schema is `strict`, dropping a field such as
//! `dependsOn` would store another plan than the caller meant, so that is refused. The value `all` refuses any unknown
//! field, and `recognised` only one that stands for a field of ours.

use rmcp::model::JsonObject;
use serde_json::value::RawValue;

use crate::{Error, Result};

/// Gemini CLI adds this to every call.
const ADDED_BY_A_CLIENT: &str = "wait_for_previous";

/// Values that say nothing, and that some models fill in for every field that they can think of.
const EMPTY: [&str; 5] = ["null", "\"\"", "[]", "{}", "false"];

/// The fields of a task. Beside the list of tasks to add, they would be taken to apply to all of them.
const PLANNED: [&str; 4] = ["needs", "paths", "for", "reviewer"];

/// Our names, each with the words by which a field of another tracker is recognised as meaning the same.
const OTHER_NAMES: [(&str, &[&str]); 9] = [
    ("needs", &["need", "dep", "block", "requir", "after", "parent", "predecessor"]),
    ("reviewer", &["review", "approver"]),
    ("state", &["stat", "verdict", "done", "complete", "approve", "action", "resolution"]),
    ("for", &["assign", "owner", "worker", "holder"]),
    ("attachment", &["attach", "diff", "patch"]),
    ("paths", &["path", "file"]),
    ("text", &["text", "description", "title", "body", "content", "subject", "detail", "prompt"]),
    ("note", &["note", "comment", "message", "summary", "result", "reason"]),
    ("id", &["taskid", "key"]),
];

pub fn check(name: &str, value: &RawValue, schema: &JsonObject) -> Result<()> {
    let Some(strictness) = schema.get("strict") else { return Ok(()) };
    if name == ADDED_BY_A_CLIENT || name.starts_with('_') || EMPTY.contains(&value.get()) {
        return Ok(());
    }
    let shown: String = name.chars().take(60).collect();
    let plain = shown.replace(['_', '-'], "").to_ascii_lowercase();
    let properties = schema["properties"].as_object().into_iter().flatten();
    let fields = Vec::from_iter(properties.map(|(field, _)| field.as_str()));

    let advice = if let Some(right) = right_name(&plain, &fields) {
        format!("use {right}")
    } else if let Some(right) = right_name(&plain, &PLANNED) {
        format!("give {right} in each of tasks")
    } else if strictness == "all" {
        format!("the fields are {}", fields.join(", "))
    } else {
        return Ok(());
    };
    Err(Error::validation(format!("there is no field {shown:?}, and nothing was changed: {advice}")))
}

/// The field that a name is a misspelling of, or another word for.
fn right_name<'f>(plain: &str, fields: &[&'f str]) -> Option<&'f str> {
    let is_misspelled = |field: &&str| strsim::damerau_levenshtein(plain, &field.to_ascii_lowercase()) <= 1;
    let mut recognised = OTHER_NAMES.iter().filter(|(_, words)| words.iter().any(|word| plain.contains(word)));
    let other_name = recognised.find_map(|(ours, _)| fields.iter().copied().find(|field| field == ours));
    fields.iter().copied().find(is_misspelled).or(other_name)
}
