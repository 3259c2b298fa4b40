//! The arguments of a call, and the types that several tools share.
//!
//! Values stay JSON text until a tool's type decodes them, so metadata keeps its every digit.

use std::collections::BTreeMap;

use rmcp::model::JsonObject;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;
use serde_json::value::{RawValue, to_raw_value};

use super::coercion;
use crate::{Error, Result};

/// serde quotes the offending value, which can be of any length.
const MAX_REASON_CHARS: usize = 200;

pub struct Arguments(coercion::Fields);

impl Arguments {
    pub fn parse(json: &str, schema: &JsonObject) -> Result<Self> {
        let given: Option<BTreeMap<String, &RawValue>> = serde_json::from_str(json)
            .map_err(|error| Error::validation(format!("the arguments must be a JSON object: {}", reason(&error))))?;
        coercion::fields(given.unwrap_or_default(), schema).map(Self)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn text(&self, name: &str) -> Option<String> {
        serde_json::from_str(self.0.get(name)?.get()).ok()
    }

    pub fn set(&mut self, name: &str, text: &str) {
        let value = to_raw_value(text).expect("any text can be JSON");
        self.0.insert(name.into(), value);
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        let fields = MapDeserializer::new(self.0.iter().map(|(name, value)| (name.as_str(), &**value)));
        serde_path_to_error::deserialize(fields).map_err(|error| match error.path().iter().next() {
            Some(_) => Error::validation(format!("{}: {}", error.path(), reason(error.inner()))),
            None => Error::validation(reason(error.inner())),
        })
    }
}

/// serde's message, without Rust's type names, and without the line and column, which refer to coerced text.
fn reason(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let without_position = text.rsplit_once(" at line ").map_or(&*text, |(text, _)| text);
    let text: String = without_position.chars().take(MAX_REASON_CHARS).collect();
    let whole = "expected a whole number, 0 or more";
    text.replace("expected u32", whole)
        .replace("expected u64", whole)
        .replace("expected f64", "expected a number")
        .replace("expected a sequence", r#"expected a JSON list, like ["a", "b"]"#)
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

/// A `seq` or an id.
#[derive(Deserialize)]
pub struct MessageRef(pub String);

impl MessageRef {
    /// Treats 0 as absent. No message has that `seq`, and some models fill unused arguments with it.
    pub fn unless_zero(given: Option<Self>) -> Option<String> {
        given.map(|reference| reference.0).filter(|reference| reference != "0")
    }
}

/// Text that is passed on even if it is blank. Any other blank optional text counts as absent.
#[derive(Deserialize)]
pub struct Verbatim(pub String);

macro_rules! schemas {
    ($($name:ident: $schema:tt,)*) => {$(
        impl JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

schemas! {
    Metadata: { "type": "object" },
    // `references` chooses the type that a client is shown.
    MessageRef: { "type": "string", "reference": true },
    Verbatim: { "type": "string", "verbatim": true },
}
