//! WIT values as the JSON that tools return: on one line, with no nulls, and with metadata as it was given.

use serde::ser::{Error, Serialize, SerializeMap, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

pub fn to_json(value: &Value) -> String {
    one_line(serde_json::to_string(&Wire(value)).expect("the guest returns metadata that is JSON"))
}

/// JSON allows some characters in a string at which some readers end a line.
pub fn one_line(json: String) -> String {
    let escape = |json: String, c: char| json.replace(c, &format!("\\u{:04x}", u32::from(c)));
    if json.is_ascii() { json } else { ['\u{85}', '\u{2028}', '\u{2029}'].into_iter().fold(json, escape) }
}

pub fn to_value(record: impl Serialize) -> Value {
    serde_json::to_value(record).expect("WIT records have string keys")
}

/// A list that has pages only if the caller asks for them, and only then says whether more follow.
pub fn maybe_paged(list: impl Serialize, has_more: bool, is_paged: bool) -> Value {
    let mut value = to_value(list);
    if is_paged {
        value["hasMore"] = has_more.into();
    }
    value
}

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
