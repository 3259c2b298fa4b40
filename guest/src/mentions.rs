//! `@name` in a message.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

/// The mention that addresses every member.
pub const EVERYONE: &str = "all";

static MENTION: LazyLock<Regex> = LazyLock::new(|| Regex::new("@[a-zA-Z0-9_-]+").expect("the pattern is valid"));

pub fn extract(text: &str) -> Vec<&str> {
    let mut seen = HashSet::new();
    MENTION.find_iter(text).map(|mention| &mention.as_str()[1..]).filter(|name| seen.insert(*name)).collect()
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// Whether `@mention` reaches `agent`.
pub fn reaches(mention: &str, agent: &str) -> bool {
    mention.eq_ignore_ascii_case(agent) || mention.eq_ignore_ascii_case(EVERYONE)
}

/// Whether a mention can single out `agent`.
pub fn can_name(agent: &str) -> bool {
    agent.bytes().all(is_name_byte) && !agent.eq_ignore_ascii_case(EVERYONE)
}
