//! Arguments as clients really send them: with nulls, quoted numbers and objects, and extra fields.
//!
//! Values stay JSON text until a tool's type decodes them, so metadata keeps its every digit.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rmcp::model::JsonObject;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::{Error, Result};

pub struct Arguments(BTreeMap<String, Box<RawValue>>);

impl Arguments {
    pub fn parse(json: &str, schema: &JsonObject) -> Result<Self> {
        let given: Option<BTreeMap<String, &RawValue>> = serde_json::from_str(json)
            .map_err(|error| Error::validation(format!("the arguments must be a JSON object: {}", reason(&error))))?;
        let known = given.into_iter().flatten().filter_map(|(name, value)| {
            let value = coerce(value, schema["properties"].get(&name)?)?;
            Some((name, value))
        });
        Ok(Self(known.collect()))
    }

    pub fn text(&self, name: &str) -> Option<String> {
        serde_json::from_str(self.0.get(name)?.get()).ok()
    }

    pub fn set(&mut self, name: &str, text: &str) {
        self.0.extend(to_raw_value(text).map(|value| (name.into(), value)));
    }

    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        let fields = MapDeserializer::new(self.0.iter().map(|(name, value)| (name.as_str(), &**value)));
        serde_path_to_error::deserialize(fields).map_err(|error| match error.path().iter().next() {
            Some(_) => Error::validation(format!("{}: {}", error.path(), reason(error.inner()))),
            None => Error::validation(reason(error.inner())),
        })
    }
}

/// The value in the type that the schema asks for, or `None` for a spelling of "absent".
fn coerce(value: &RawValue, schema: &Value) -> Option<Box<RawValue>> {
    let (json, wanted) = (value.get(), schema["type"].as_str().unwrap_or_default());
    if json == "null" {
        return None;
    } else if wanted == "string" {
        let is_number = json.starts_with(|c: char| c.is_ascii_digit() || c == '-');
        return if is_number { to_raw_value(json).ok() } else { Some(value.to_owned()) };
    } else if let Ok(quoted) = serde_json::from_str::<String>(json) {
        return match serde_json::from_str::<&RawValue>(&quoted) {
            Ok(inner) => coerce(inner, schema),
            Err(_) if quoted.is_empty() => None,
            Err(_) if schema["items"]["type"] == "string" && !quoted.contains(',') => to_raw_value(&[quoted]).ok(),
            Err(_) => Some(value.to_owned()),
        };
    }
    let reshaped = match (wanted, schema.get("properties")) {
        ("integer", _) => json.strip_suffix(".0").and_then(|whole| RawValue::from_string(whole.into()).ok()),
        ("array", _) => serde_json::from_str::<Vec<&RawValue>>(json).ok().and_then(|items| {
            let coerced = items.iter().map(|item| coerce(item, &schema["items"]).unwrap_or_default());
            to_raw_value(&coerced.collect::<Vec<_>>()).ok()
        }),
        ("object", Some(known)) => serde_json::from_str::<BTreeMap<String, &RawValue>>(json).ok().and_then(|fields| {
            let coerced = fields.iter().filter_map(|(name, field)| Some((name, coerce(field, &known[name])?)));
            to_raw_value(&coerced.collect::<BTreeMap<_, _>>()).ok()
        }),
        _ => None,
    };
    Some(reshaped.unwrap_or_else(|| value.to_owned()))
}

/// serde's words, without Rust's type names or a position in text that the caller never saw.
fn reason(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let text: String = text.rsplit_once(" at line ").map_or(&*text, |(text, _)| text).chars().take(200).collect();
    let whole = "expected a whole number, 0 or more";
    text.replace("expected u32", whole)
        .replace("expected u64", whole)
        .replace("expected f64", "expected a number")
        .replace("expected struct", "expected an object of type")
}

/// A user's JSON object, undecoded.
#[derive(Deserialize)]
pub struct Metadata(Box<RawValue>);

impl From<Metadata> for String {
    fn from(metadata: Metadata) -> Self {
        Box::<str>::from(metadata.0).into()
    }
}

impl JsonSchema for Metadata {
    fn schema_name() -> Cow<'static, str> {
        "Metadata".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "object" })
    }
}
