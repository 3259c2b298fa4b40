//! The keys of claims: names, paths and patterns. A task's paths are keys too.
//!
//! Keys are compared as text, because the rules see no checkout, and a file may be claimed before it exists.

mod braces;
mod checking;
mod name;
mod path;
mod set;

use super::error::Result;
use super::validate;
use path::Path;
pub use set::KeySet;

const MAX_KEYS: usize = 100;
const MAX_KEY_CHARS: usize = 300;

/// What a key covers: one path for each alternative in its braces.
pub struct Key(Vec<Path>);

impl Key {
    /// Reads any text as a key, so that those which were stored under older rules keep working.
    pub fn of(text: &str) -> Self {
        let text = text.trim();
        let alternatives = braces::expand(text).unwrap_or_default();
        if alternatives.is_empty() {
            return Self(vec![Path::of_key(text)]);
        }
        let mut paths = Vec::from_iter(alternatives.iter().map(|alternative| Path::of_key(alternative)));
        // A file can also have the braces in its name.
        paths.push(Path::of_file(text));
        Self(paths)
    }

    /// The key of one real file. No character in its path has a special meaning.
    pub fn of_file(path: &str) -> Self {
        Self(vec![Path::of_file(path)])
    }

    /// Reads keys that are to be held, and refuses any that would not cover what its writer expects.
    pub fn parse_all(field: &str, keys: &[String]) -> Result<Vec<Self>> {
        let parsed = Self::parse_references(field, keys)?;
        for key in keys {
            checking::require_clear_meaning(field, key.trim())?;
        }
        Ok(parsed)
    }

    /// Reads keys that refer to held ones, which may have been accepted under older rules.
    pub fn parse_references(field: &str, keys: &[String]) -> Result<Vec<Self>> {
        validate::within(&format!("the number of {field}"), keys.len(), 1..=MAX_KEYS)?;
        for key in keys {
            validate::label(&format!("each of {field}"), key.trim(), MAX_KEY_CHARS)?;
            checking::require_relative(field, key.trim())?;
        }
        Ok(Self::all_of(keys))
    }

    pub fn all_of(keys: &[String]) -> Vec<Self> {
        keys.iter().map(|key| Self::of(key)).collect()
    }

    /// Whether this is `other` in any spelling, or lies below it.
    pub fn is_within(&self, other: &Self) -> bool {
        self.0.iter().all(|path| other.0.iter().any(|outer| path.is_within(outer)))
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.is_within(other) && other.is_within(self)
    }

    /// Whether some path is covered by both.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().any(|ours| other.0.iter().any(|theirs| ours.overlaps(theirs)))
    }

    pub fn overlaps_any(&self, others: &[Self]) -> bool {
        others.iter().any(|other| self.overlaps(other))
    }
}

/// The files or directories in which lies all that a key covers, as its writer spelled them. The root is `""`.
pub fn places_of(key: &str) -> Vec<String> {
    let mut alternatives = braces::expand(key).unwrap_or_default();
    if alternatives.is_empty() {
        alternatives.push(key.into());
    }
    let before_wildcards = |text: &String| {
        let names = path::split(text.trim()).into_iter().take_while(|name| !name.contains(['*', '?']));
        Vec::from_iter(names).join("/")
    };
    alternatives.iter().map(before_wildcards).collect()
}
