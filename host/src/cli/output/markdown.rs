//! Puts users' text into Markdown as code. Only there does a site such as GitHub leave it as text, and not turn it
//! into a link, a mention, or an order to close an issue.

use super::escape;

/// For use within a line.
pub fn code(text: &str) -> String {
    let text = escape::line(text);
    let ticks = backticks_around(&text, 1);
    let needs_padding = text.is_empty() || text.starts_with('`') || text.ends_with('`');
    let padding = if needs_padding { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

/// In a table, a bar ends the cell even within code.
pub fn code_in_table(text: &str) -> String {
    code(text).replace('|', r"\|")
}

/// For text that may have several lines. It must begin at the start of a line.
pub fn block(text: &str) -> String {
    let fence = backticks_around(text, 3);
    format!("{fence}text\n{}\n{fence}", escape::block(text, ""))
}

/// More backticks than the text has in a row.
fn backticks_around(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}
