//! Refusing a key that would be granted, and yet protect nothing of what its writer meant.

use super::braces::{self, MAX_ALTERNATIVES};
use super::name::extension;
use super::path;
use crate::model::error::{Error, Result};

/// Agents have their checkouts in different places, so only a path within one can be compared.
pub fn require_relative(field: &str, key: &str) -> Result<()> {
    let alternatives = braces::expand(key).unwrap_or_default();
    if is_outside(key) || alternatives.iter().any(|alternative| is_outside(alternative)) {
        let message = format!("{field}: give {key:?} relative to the repository's root, like src/lib.rs");
        return Err(Error::validation(message));
    }
    Ok(())
}

fn is_outside(key: &str) -> bool {
    let first = path::split(key).first().copied().unwrap_or_default();
    let is_drive = first.len() == 2 && first.ends_with(':');
    key.starts_with(['/', '\\']) || is_drive || ["..", "~", "file:"].contains(&first)
}

pub fn require_clear_meaning(field: &str, key: &str) -> Result<()> {
    let refusal = |mistake: &str| Err(Error::validation(format!("{field}: {key:?} {mistake}")));
    let Some(mut alternatives) = braces::expand(key) else {
        return refusal(&format!("has more than {MAX_ALTERNATIVES} alternatives. Use * or a directory in its place."));
    };
    if alternatives.is_empty() {
        alternatives.push(key.into());
    }
    match alternatives.iter().find_map(|alternative| mistake_in(alternative)) {
        Some(mistake) => refusal(mistake),
        None => Ok(()),
    }
}

/// What is wrong with a key that has no alternatives, and the cure.
fn mistake_in(key: &str) -> Option<&'static str> {
    let contains_any = |parts: &[&str]| parts.iter().any(|part| key.contains(part));
    if key.is_empty() {
        Some("has an empty alternative, which would cover everything. Take it out of the braces.")
    } else if key.matches('{').count() > key.matches('}').count() && !key.contains("[{]") {
        Some("has a { that is never closed. Close it, or write [{] if it is part of a name.")
    } else if ['"', '\'', '`'].iter().any(|quote| key.starts_with(*quote) && key.ends_with(*quote)) {
        Some("is in quotes. Leave them out.")
    } else if key.starts_with('!') || contains_any(&["!(", "/!"]) {
        Some("excludes paths, which a key cannot do. Name what you want, or write ? for a ! in a name.")
    } else if contains_any(&[r"\]", r"\)", r"\}", r"\ ", r".*\."]) {
        Some("has a backslash that escapes, but here a backslash separates directories. Write it without.")
    } else if key.contains("[[:") || has_range_in_braces(key) {
        Some("has a kind of range that keys do not have. Write it like [0-9] or {1,2,3}.")
    } else if is_list(key) {
        Some(
            "looks like a list. Give each as a key of its own, like [\"a.py\", \"b.py\"]. If it is one name, put \
             its separator in brackets, like a[,]b.csv.",
        )
    } else {
        None
    }
}

/// Whether the key has a shell's sequence, such as `{1..3}`.
fn has_range_in_braces(key: &str) -> bool {
    let mut groups = key.split('{').skip(1).filter_map(|rest| rest.split_once('}'));
    groups.any(|(inside, _)| inside.split_once("..").is_some_and(|(from, _)| !from.is_empty()))
}

fn is_list(key: &str) -> bool {
    let mut key = key.to_owned();
    for in_brackets in ["[,]", "[;]", "[|]", "[ ]"] {
        key = key.replace(in_brackets, "_");
    }
    key.contains([',', ';', '|']) || is_list_with_spaces(&key)
}

/// Spaces are common in names. So a key is taken for a list only if a whole path ends at one, and another follows.
fn is_list_with_spaces(key: &str) -> bool {
    let words = Vec::from_iter(key.split_whitespace());
    let [first, .., last] = words[..] else { return false };
    let ends_a_path = |word: &str| extension(word).is_some() || word.ends_with(['/', '*']);
    if ends_a_path(first) && (ends_a_path(last) || last.contains('/')) {
        return true;
    }
    match (first.split_once('/'), last.split_once('/')) {
        (Some((first_directory, _)), Some((last_directory, _))) => first_directory == last_directory,
        _ => false,
    }
}
