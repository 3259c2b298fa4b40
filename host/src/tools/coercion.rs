//! Converts arguments to the types that a schema asks for, since models often send them blank, quoted or in another
//! type. A value that cannot be converted is left as it is, and decoding then refuses it.

use std::collections::BTreeMap;

use rmcp::model::JsonObject;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::{schema, unknown_fields};
use crate::{Error, Result};

/// The guest refuses longer lists of any kind, but converting millions of items for it would take seconds.
const MAX_ITEMS: usize = 1000;

pub type Fields = BTreeMap<String, Box<RawValue>>;

/// The fields that `schema` knows, in the types that it asks for, without those that stand for "absent".
pub fn fields(given: BTreeMap<String, &RawValue>, schema: &JsonObject) -> Result<Fields> {
    let mut known = Fields::new();
    for (name, value) in given {
        let Some(property) = schema["properties"].get(&name) else {
            unknown_fields::check(&name, value, schema)?;
            continue;
        };
        if let Some(value) = coerce(&name, value, property)?
            && (schema::requires(schema, &name) || !is_blank(&value, property))
        {
            known.insert(name, value);
        }
    }
    Ok(known)
}

/// Some models fill every optional argument with the zero of its type.
fn is_blank(value: &RawValue, schema: &Value) -> bool {
    match value.get() {
        "0" => schema["minimum"] == 1,
        "{}" => schema.get("properties").is_some(),
        json => schema["verbatim"] != true && text(json).is_some_and(|text| text.trim().is_empty()),
    }
}

/// The content of a JSON string, and `None` for any other value.
fn text(json: &str) -> Option<String> {
    if json.starts_with('"') { serde_json::from_str(json).ok() } else { None }
}

/// Converts a value to the type of `schema` if it can. Returns `None` for a null, or for text that stands for one.
fn coerce(name: &str, value: &RawValue, schema: &Value) -> Result<Option<Box<RawValue>>> {
    let json = value.get();
    if json == "null" {
        return Ok(None);
    }
    let wanted = if schema["reference"] == true { "reference" } else { schema["type"].as_str().unwrap_or_default() };
    let whole = json.strip_suffix(".0").unwrap_or(json);
    let is_number = json.starts_with(|c: char| c.is_ascii_digit() || c == '-');
    let coerced = match (wanted, text(json)) {
        ("string", None) if is_number => to_raw_value(json).ok(),
        ("string", _) => None,
        ("reference", None) if is_number => to_raw_value(whole).ok(),
        (_, Some(text)) if ["null", "None", "undefined"].contains(&text.trim()) => return Ok(None),
        ("reference", text) => text.and_then(|text| to_raw_value(text.trim()).ok()),
        ("boolean", text) => boolean(text.as_deref().unwrap_or(whole)).and_then(|flag| to_raw_value(&flag).ok()),
        ("array", Some(text)) if text.trim().is_empty() => to_raw_value(&[(); 0]).ok(),
        (_, Some(text)) => match serde_json::from_str::<&RawValue>(&text) {
            Ok(inner) => return coerce(name, inner, schema),
            Err(_) if wanted == "array" && is_one_item(&text) => list(name, value, schema)?,
            Err(_) => None,
        },
        ("integer", None) => RawValue::from_string(whole.into()).ok(),
        ("array", None) => list(name, value, schema)?,
        ("object", None) => object(json, schema)?,
        _ => None,
    };
    Ok(Some(coerced.unwrap_or_else(|| value.to_owned())))
}

/// Coerces the fields of an object. One whose schema lists no properties, such as metadata, is left alone.
fn object(json: &str, schema: &Value) -> Result<Option<Box<RawValue>>> {
    if let Some(schema) = schema.as_object()
        && schema.contains_key("properties")
        && let Ok(given) = serde_json::from_str(json)
    {
        return Ok(to_raw_value(&fields(given, schema)?).ok());
    }
    Ok(None)
}

fn boolean(word: &str) -> Option<bool> {
    match &*word.trim().to_ascii_lowercase() {
        "true" | "yes" | "1" => Some(true),
        "false" | "no" | "0" => Some(false),
        _ => None,
    }
}

/// Coerces each item of a list. Models also send `"a"` for `["a"]`, and a quoted list as the only item of another.
fn list(name: &str, value: &RawValue, schema: &Value) -> Result<Option<Box<RawValue>>> {
    let count = serde_json::from_str::<Vec<IgnoredAny>>(value.get()).map_or(1, |items| items.len());
    if count > MAX_ITEMS {
        return Err(Error::validation(format!("{name} has {count} items, and no list may have more than {MAX_ITEMS}")));
    }
    let items = serde_json::from_str(value.get()).unwrap_or_else(|_| vec![value]);
    if let [only] = items[..]
        && let Some(text) = text(only.get()).filter(|text| text.starts_with('['))
        && let Ok(inner) = serde_json::from_str(&text)
    {
        return list(name, inner, schema);
    }
    let items = items.into_iter().map(|item| Ok(coerce(name, item, &schema["items"])?.unwrap_or_default()));
    Ok(to_raw_value(&items.collect::<Result<Vec<_>>>()?).ok())
}

/// Whether text that was given for a list is surely a single item, and not a list such as `a, b` or `(a b)`.
fn is_one_item(text: &str) -> bool {
    let text = text.trim();
    let is_wrapped = |[open, close]: [char; 2]| text.starts_with(open) && text.ends_with(close);
    !text.contains([',', ';', '"', '\'', '、'])
        && ![['[', ']'], ['(', ')'], ['{', '}'], ['<', '>']].into_iter().any(is_wrapped)
        && !text.contains(char::is_whitespace)
}
