//! The type that a schema gives to a reference to a message, which is a `seq` or an id.
//!
//! We take both whatever the schema says. But a schema must say something: Vertex AI and Moonshot refuse every request
//! while one property of one tool has no type.

use rmcp::model::JsonObject;
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub enum ReferenceType {
    /// A string, which every model API takes, and in which a model can write both.
    Text,
    /// A number, for an agent whose mail shows no ids.
    Seq,
    /// A number or a string, for a client that refuses a call whose arguments do not fit the schema. It is not for all
    /// clients, because it is longer, and not every API that they can be pointed at knows `anyOf`.
    Either,
}

impl ReferenceType {
    /// Rewrites the schema of a reference, which begins as that of a string.
    pub(super) fn apply_to(self, schema: &mut JsonObject) {
        match self {
            Self::Text => {}
            Self::Seq => {
                schema["type"] = "integer".into();
                if let Some(Value::String(description)) = schema.get_mut("description") {
                    *description = description.replace("seq or id", "seq");
                }
            }
            Self::Either => {
                // Vertex AI refuses a list of types, and any keyword beside `anyOf`. So the description moves inside.
                let mut number = std::mem::take(schema);
                number["type"] = "integer".into();
                schema.insert("anyOf".into(), json!([number, { "type": "string" }]));
            }
        }
    }
}
