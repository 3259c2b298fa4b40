//! The keys of claims: task names, paths and patterns.

use super::error::{Error, Result};
use super::validate;

const MAX_KEYS: usize = 100;
const MAX_KEY_CHARS: usize = 300;

/// The same for every spelling of a path: `./src//a/`, `src\a`, `src/a/**` and, as on macOS, `SRC/a`.
#[derive(Clone, PartialEq)]
pub struct Key(Vec<String>);

impl Key {
    pub fn of(text: &str) -> Self {
        let mut segments = Vec::new();
        for segment in text.trim().split(['/', '\\']) {
            match segment {
                "" | "." => {}
                "*" | "**" => break,
                ".." if segments.last().is_some_and(|last| last != "..") => drop(segments.pop()),
                _ => segments.push(segment.to_ascii_lowercase()),
            }
        }
        Self(segments)
    }

    pub fn parse_all(field: &str, keys: &[String]) -> Result<Vec<Self>> {
        validate::within(&format!("the number of {field}"), keys.len(), 1..=MAX_KEYS)?;
        keys.iter().map(|key| Self::parse(field, key.trim())).collect()
    }

    /// Agents have their checkouts in different places, so only a path within one can be compared.
    fn parse(field: &str, text: &str) -> Result<Self> {
        validate::label(&format!("each of {field}"), text, MAX_KEY_CHARS)?;
        let key = Self::of(text);
        let is_outside =
            |first: &String| ["..", "~"].contains(&first.as_str()) || (first.len() == 2 && first.ends_with(':'));
        if text.starts_with(['/', '\\']) || key.0.first().is_some_and(is_outside) {
            return Err(Error::validation(format!(
                "{field}: give {text:?} relative to the repository's root, like src/lib.rs"
            )));
        }
        Ok(key)
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }

    /// Whether some path is covered by both.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| a == b || share_a_match(a, b))
    }
}

/// Whether some name matches two patterns with `*` and `?`.
fn share_a_match(a: &str, b: &str) -> bool {
    if !a.contains(['*', '?']) && !b.contains(['*', '?']) {
        return false;
    }
    let [a, b] = [a, b].map(|pattern| Vec::from_iter(pattern.chars()));
    // For each start of `a`, which starts of `b` can have matched the same text.
    let mut above = Vec::new();
    for i in 0..=a.len() {
        let mut row = vec![i == 0; b.len() + 1];
        for j in usize::from(i == 0)..=b.len() {
            let is_star = |pattern: &[char], at: usize| pattern.get(at) == Some(&'*');
            row[j] = (i > 0 && above[j] && (is_star(&a, i - 1) || is_star(&b, j)))
                || (j > 0 && row[j - 1] && (is_star(&b, j - 1) || is_star(&a, i)))
                || (i > 0 && j > 0 && above[j - 1] && (a[i - 1] == b[j - 1] || a[i - 1] == '?' || b[j - 1] == '?'));
        }
        above = row;
    }
    above[b.len()]
}
