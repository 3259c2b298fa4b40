//! Users' JSON objects. They are never decoded, which keeps key order and every digit.

use serde_json::value::RawValue;

use crate::model::error::{Error, Result};

const MAX_BYTES: usize = 16 * 1024;
const MAX_DEPTH: usize = 32;

pub fn parse(field: &str, json: &str) -> Result<Box<RawValue>> {
    let refuse = |why: String| Err(Error::validation(format!("{field} {why}")));
    match serde_json::from_str(json).map(compact) {
        Err(error) => refuse(format!("must be a JSON object: {error}")),
        Ok((value, _)) if !value.get().starts_with('{') => refuse("must be a JSON object".into()),
        Ok((_, depth)) if depth > MAX_DEPTH => refuse(format!("is nested deeper than the limit of {MAX_DEPTH} levels")),
        Ok((object, _)) if object.get().len() > MAX_BYTES => {
            refuse(format!("has {} bytes; the limit is 16 KiB ({MAX_BYTES} bytes)", object.get().len()))
        }
        Ok((object, _)) => Ok(object),
    }
}

/// Removes the white space that would break a line of a log. Also gives the depth of nesting.
pub fn compact(value: &RawValue) -> (Box<RawValue>, usize) {
    let mut compact = String::new();
    let mut depth = 0;
    let mut deepest = 0;
    let mut in_string = false;
    let mut escaped = false;
    for c in value.get().chars() {
        match c {
            _ if escaped => escaped = false,
            '\\' if in_string => escaped = true,
            '"' => in_string = !in_string,
            _ if in_string => {}
            ' ' | '\t' | '\r' | '\n' => continue,
            '{' | '[' => depth += 1,
            '}' | ']' => {
                deepest = deepest.max(depth);
                depth -= 1;
            }
            _ => {}
        }
        compact.push(c);
    }
    (RawValue::from_string(compact).expect("valid JSON needs no white space"), deepest)
}
