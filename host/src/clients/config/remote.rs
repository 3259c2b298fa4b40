//! An entry under our server's name that points to a server over HTTP. The user wrote it, so we leave it alone.

/// The keys under which clients keep the address of such a server.
pub const URL_KEYS: [&str; 3] = ["url", "httpUrl", "serverUrl"];

pub const REFUSAL: &str =
    "its agent-rooms entry has a URL, which setup did not write; remove or rename that entry first";
