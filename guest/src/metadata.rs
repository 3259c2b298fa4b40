//! Users' JSON objects. They are never decoded, which keeps key order and every digit.

use serde_json::value::RawValue;

use crate::error::{Error, Result};

const MAX_BYTES: usize = 16 * 1024;
const MAX_DEPTH: usize = 32;

/// Checks an object and removes the white space that would break a line of the log.
pub fn parse(field: &str, json: &str) -> Result<Box<RawValue>> {
    let refuse = |why: String| Error::validation(format!("{field} {why}"));
    let mut compact = String::new();
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    for c in json.chars() {
        match c {
            _ if escaped => escaped = false,
            '\\' if in_string => escaped = true,
            '"' => in_string = !in_string,
            _ if in_string => {}
            ' ' | '\t' | '\r' | '\n' => continue,
            '{' | '[' => depth += 1,
            '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        compact.push(c);
        if depth > MAX_DEPTH {
            return Err(refuse(format!("is nested deeper than the limit of {MAX_DEPTH} levels")));
        } else if compact.len() > MAX_BYTES {
            return Err(refuse(format!("has {} bytes; the limit is 16 KiB ({MAX_BYTES} bytes)", json.len())));
        }
    }
    // The original is what must be valid: without its spaces, `1 2` would pass as `12`.
    let checked = serde_json::from_str::<&RawValue>(json).and_then(|_| RawValue::from_string(compact));
    match checked {
        Ok(object) if object.get().starts_with('{') => Ok(object),
        Ok(_) => Err(refuse("must be a JSON object".into())),
        Err(error) => Err(refuse(format!("must be a JSON object: {error}"))),
    }
}
