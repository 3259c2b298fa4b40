//! Naming the causes of mistakes that a person cannot see, or that the TOML parser describes only by their effect.

use anyhow::{Error, anyhow};
use toml_edit::TomlError;

const NO_BREAK_SPACE: char = '\u{a0}';
const BACKSLASH_CURE: &str = "Put a text that has a backslash in single quotes.";

pub fn describe(source: &str, error: &TomlError) -> Error {
    let number = line_at(source, error.span().map_or(0, |span| span.start));
    let line = source.lines().nth(number - 1).unwrap_or_default();
    let cure = if line.contains('\r') {
        "Save the file with the line ends of Unix or Windows."
    } else if line.trim_start().starts_with("```") {
        "Delete the lines of backticks, which are Markdown's."
    } else if line.contains(['“', '”', '‘', '’']) {
        "Use straight quotes."
    } else if line.contains(NO_BREAK_SPACE) {
        "The line has a no-break space. Type a plain one."
    } else if line.contains('\\') {
        BACKSLASH_CURE
    } else {
        ""
    };
    anyhow!("line {number}: {}", format!("{}. {cure}", error.message().trim()).trim_end())
}

/// Words that follow the name of a key whose text is not what it seems to be.
pub fn hidden_character(text: &str) -> Option<String> {
    if text.contains(NO_BREAK_SPACE) {
        return Some("has a no-break space. Type a plain one.".into());
    }
    let control = text.chars().find(|c| c.is_control() && !matches!(c, '\n' | '\t'))?;
    Some(format!("has the control character {control:?}. {BACKSLASH_CURE}"))
}

/// The number of the line that holds this byte.
pub fn line_at(source: &str, offset: usize) -> usize {
    source.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}
