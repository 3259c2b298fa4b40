//! Logs of JSON lines that many processes append to without locks.
//!
//! `docs/architecture.md` argues why this is safe, and `tests/simulation` tries to show otherwise.

pub mod disk;
mod generation;
mod lines;
mod log;
mod retry;
mod slot;
#[cfg(target_arch = "wasm32")]
pub mod wasi;
mod window;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use lines::{Line, MAX_LINE_BYTES};
pub use log::{End, Log, Memory, Paths};
pub use retry::retry;
pub use slot::link;
pub use window::Window;

use crate::model::error::Result;
use crate::rules::context::Context;

/// Drops what editors add around a JSON text.
pub fn trim(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii()
}

/// A small file of state. One that cannot be parsed counts as absent, so its room stays usable.
pub fn read_json<T: DeserializeOwned>(cx: &Context, path: &str) -> Result<Option<T>> {
    Ok(cx.disk.read_file(path)?.and_then(|bytes| serde_json::from_slice(trim(&bytes)).ok()))
}

pub fn json_line(value: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_string(value).expect("stored types have string keys");
    // JSON allows these in a string, but some readers end a line at them.
    for (separator, escape) in [("\u{85}", r"\u0085"), ("\u{2028}", r"\u2028"), ("\u{2029}", r"\u2029")] {
        if !line.is_ascii() {
            line = line.replace(separator, escape);
        }
    }
    (line + "\n").into()
}
