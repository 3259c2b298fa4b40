//! Schemas that every client accepts: flat, with one type for each property.

use rmcp::model::JsonObject;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

use super::references::ReferenceType;

pub fn of<T: JsonSchema>() -> JsonObject {
    let settings = SchemaSettings::default().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let generator = settings.with_transform(RecursiveTransform(simplify)).into_generator();
    let mut schema = std::mem::take(generator.into_root_schema_for::<T>().ensure_object());
    schema.entry("properties").or_insert(json!({}));
    schema
}

fn simplify(schema: &mut Schema) {
    // `true` is a valid schema that allows anything, but some clients accept only an object.
    let schema = schema.ensure_object();
    schema.retain(|key, _| !["title", "format", "default"].contains(&key.as_str()));
    if let Some(Value::Array(types)) = schema.get("type") {
        schema["type"] = types[0].clone();
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

/// The schema for clients. It lacks the hidden properties, and the keywords that only guide `coercion`.
pub fn published(schema: &JsonObject, references: ReferenceType) -> JsonObject {
    let mut schema = Schema::from(schema.clone());
    RecursiveTransform(|schema: &mut Schema| {
        let Some(schema) = schema.as_object_mut() else { return };
        if schema.shift_remove("reference").is_some() {
            references.apply_to(schema);
        }
        schema.retain(|key, _| !["minimum", "strict", "verbatim"].contains(&key.as_str()));
        if let Some(Value::Object(properties)) = schema.get_mut("properties") {
            properties.retain(|_, property| property["hidden"] != true);
        }
    })
    .transform(&mut schema);
    std::mem::take(schema.ensure_object())
}

pub fn requires(schema: &JsonObject, property: &str) -> bool {
    schema.get("required").and_then(Value::as_array).is_some_and(|names| names.iter().any(|name| name == property))
}

/// Shows the message limit in force, and that a pinned caller need not give its name.
pub fn show_settings(schema: &mut JsonObject, max_message_chars: u64, pinned: bool) {
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.retain(|name| !pinned || name != "agentName");
    }
    for path in ["/message/maxLength", "/messages/items/properties/message/maxLength"] {
        if let Some(limit) = schema["properties"].pointer_mut(path) {
            *limit = max_message_chars.into();
        }
    }
}
