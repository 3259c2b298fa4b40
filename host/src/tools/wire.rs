//! WIT values as the JSON that tools return: on one line, with no nulls, and with metadata as it was given.

use serde::ser::{Error, Serialize, SerializeMap, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

pub fn to_json(value: &Value) -> String {
    one_line(serde_json::to_string(&Wire(value)).expect("the guest returns metadata that is JSON"))
}

/// Escapes the Unicode line separators. JSON allows them in a string, but some readers split lines at them.
pub fn one_line(mut json: String) -> String {
    if !json.is_ascii() {
        for separator in ['\u{85}', '\u{2028}', '\u{2029}'] {
            json = json.replace(separator, &format!("\\u{:04x}", u32::from(separator)));
        }
    }
    json
}

pub fn to_value(record: impl Serialize) -> Value {
    serde_json::to_value(record).expect("WIT records have string keys")
}

/// `{"success": true}`, followed by the fields of a record.
pub fn success(record: impl Serialize) -> Value {
    let mut fields = Map::from_iter([("success".to_owned(), true.into())]);
    if let Value::Object(more) = to_value(record) {
        fields.extend(more);
    }
    fields.into()
}

/// A list whose paging is optional. It has `hasMore` only if the caller asked for a page.
pub fn maybe_paged(list: impl Serialize, has_more: bool, is_paged: bool) -> Value {
    let mut value = to_value(list);
    if is_paged {
        value["hasMore"] = has_more.into();
    }
    value
}

/// Serializes a value without its null fields, and with each `metadata` text as the JSON that it holds.
struct Wire<'a>(&'a Value);

impl Serialize for Wire<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = match self.0 {
            Value::Object(fields) => fields,
            Value::Array(items) => return serializer.collect_seq(items.iter().map(Wire)),
            scalar => return scalar.serialize(serializer),
        };
        let mut object = serializer.serialize_map(None)?;
        for (key, value) in fields {
            match value {
                Value::Null => {}
                Value::String(json) if key == "metadata" => {
                    object.serialize_entry(key, serde_json::from_str::<&RawValue>(json).map_err(S::Error::custom)?)?;
                }
                _ => object.serialize_entry(key, &Wire(value))?,
            }
        }
        object.end()
    }
}
