//! Values as models spell them: blank, quoted, or in another type. Each is understood or left to be refused.

use std::collections::BTreeMap;

use rmcp::model::JsonObject;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::schema;

pub type Fields = BTreeMap<String, Box<RawValue>>;

/// The fields that `schema` knows, in the types that it asks for, without those that stand for "absent".
pub fn fields(given: BTreeMap<String, &RawValue>, schema: &JsonObject) -> Fields {
    let known = given.into_iter().filter_map(|(name, value)| {
        let property = schema["properties"].get(&name)?;
        let value = respell(value, property)?;
        (schema::requires(schema, &name) || !is_blank(&value, property)).then_some((name, value))
    });
    known.collect()
}

/// Some models fill every optional argument with the zero of its type.
fn is_blank(value: &RawValue, schema: &Value) -> bool {
    match value.get() {
        "0" => schema["minimum"] == 1,
        "{}" => schema.get("properties").is_some(),
        json => schema["verbatim"] != true && text(json).is_some_and(|text| text.trim().is_empty()),
    }
}

fn text(json: &str) -> Option<String> {
    json.starts_with('"').then(|| serde_json::from_str(json).ok())?
}

/// `None` for a null.
fn respell(value: &RawValue, schema: &Value) -> Option<Box<RawValue>> {
    let (json, wanted) = (value.get(), schema["type"].as_str().unwrap_or("reference"));
    let whole = json.strip_suffix(".0").unwrap_or(json);
    let is_number = json.starts_with(|c: char| c.is_ascii_digit() || c == '-');
    let respelled = match (wanted, text(json)) {
        _ if json == "null" => return None,
        ("string", None) if is_number => to_raw_value(json).ok(),
        ("string", _) => None,
        ("reference", None) if is_number => to_raw_value(whole).ok(),
        (_, Some(text)) if ["null", "None", "undefined"].contains(&text.trim()) => return None,
        ("reference", text) => text.and_then(|text| to_raw_value(text.trim()).ok()),
        ("boolean", text) => boolean(text.as_deref().unwrap_or(whole)).and_then(|flag| to_raw_value(&flag).ok()),
        ("array", Some(text)) if text.trim().is_empty() => to_raw_value(&[(); 0]).ok(),
        (_, Some(text)) => match serde_json::from_str::<&RawValue>(&text) {
            Ok(inner) => return respell(inner, schema),
            Err(_) if wanted == "array" && is_one_item(&text) => list(&[value], schema),
            Err(_) => None,
        },
        ("integer", None) => RawValue::from_string(whole.into()).ok(),
        ("array", None) => list(&serde_json::from_str(json).unwrap_or_else(|_| vec![value]), schema),
        ("object", None) => schema
            .as_object()
            .filter(|schema| schema.contains_key("properties"))
            .and_then(|schema| to_raw_value(&fields(serde_json::from_str(json).ok()?, schema)).ok()),
        _ => None,
    };
    Some(respelled.unwrap_or_else(|| value.to_owned()))
}

fn boolean(word: &str) -> Option<bool> {
    match &*word.trim().to_ascii_lowercase() {
        "true" | "yes" | "1" => Some(true),
        "false" | "no" | "0" => Some(false),
        _ => None,
    }
}

/// A list is sometimes quoted whole and then wrapped in another.
fn list(items: &[&RawValue], schema: &Value) -> Option<Box<RawValue>> {
    if let [only] = items
        && let Some(text) = text(only.get())
        && let Ok(inner) = serde_json::from_str::<Vec<&RawValue>>(&text)
    {
        return list(&inner, schema);
    }
    to_raw_value(&items.iter().map(|item| respell(item, &schema["items"]).unwrap_or_default()).collect::<Vec<_>>()).ok()
}

/// Whether text that was given for a list cannot be a list in some other notation.
fn is_one_item(text: &str) -> bool {
    let text = text.trim();
    let is_wrapped = |[open, close]: [char; 2]| text.starts_with(open) && text.ends_with(close);
    !text.contains([',', ';', '"', '\'', '、'])
        && ![['[', ']'], ['(', ')'], ['{', '}'], ['<', '>']].into_iter().any(is_wrapped)
        && !text.contains(char::is_whitespace)
}
