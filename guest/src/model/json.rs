//! Reading and writing JSON in files.

use serde::Serialize;

/// Drops the byte order mark and the white space that editors add around a JSON text.
pub fn trim(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii()
}

pub fn line(value: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_string(value).expect("stored types have string keys");
    // JSON allows these in a string, but some readers end a line at them.
    for (separator, escape) in [("\u{85}", r"\u0085"), ("\u{2028}", r"\u2028"), ("\u{2029}", r"\u2029")] {
        if !line.is_ascii() {
            line = line.replace(separator, escape);
        }
    }
    (line + "\n").into()
}
