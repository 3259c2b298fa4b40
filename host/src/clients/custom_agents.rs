//! The custom agents that `--agent` selects in Claude Code and Copilot. One that lists its tools has no others.
//!
//! Each is a Markdown file that begins with fields in YAML, between two lines of `---`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::headless::NO_TOOLS;
use super::launch::SERVER_NAME;

/// Fails if the agent's list of tools leaves out ours, which the client would write as `our_tools`.
/// Of the definitions in `folders`, the first counts.
pub fn check(name: &str, folders: &[PathBuf], our_tools: &str) -> Result<()> {
    let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    for file in entries.map(|entry| entry.path()) {
        let text = fs::read_to_string(&file).unwrap_or_default();
        let fields = text.split("---").nth(1).unwrap_or_default();
        let is_named_by_field = items(fields, "name").is_some_and(|items| items == [name]);
        if is_named_by_field || file.file_prefix().is_some_and(|prefix| prefix == name) {
            return items(fields, "tools")
                .map_or(Ok(()), |tools| check_tools(&tools, &file.display().to_string(), our_tools));
        }
    }
    Ok(())
}

/// The same for a list of tools that has been read from `source`.
pub fn check_tools(tools: &[&str], source: &str, our_tools: &str) -> Result<()> {
    ensure!(
        tools.iter().any(|tool| *tool == "*" || tool.contains(SERVER_NAME)),
        "add {our_tools} to the tools of the custom agent in {source}. Without it, {NO_TOOLS}."
    );
    Ok(())
}

/// The items of a field, whether they are on its line or on those below it.
fn items<'a>(fields: &'a str, key: &str) -> Option<Vec<&'a str>> {
    let mut lines = fields.lines();
    let first = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?;
    let below = lines.take_while(|line| line.starts_with([' ', '-']));
    let items = [first].into_iter().chain(below).flat_map(|line| line.split(','));
    Some(items.map(|item| item.trim_matches([' ', '-', '[', ']', '"', '\''])).collect())
}
