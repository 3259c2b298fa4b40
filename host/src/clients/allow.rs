//! What `--allow` permits, before it is put in a client's own syntax.

use anyhow::{Context, Result, anyhow, ensure};

use super::shell::{self, SimpleCommand};

/// An agent with a worktree may read git's state with these commands of git.
const GIT_READS: [&str; 7] = ["status", "diff", "log", "show", "blame", "ls-files", "rev-parse"];
/// With this option, several of those write to any file that it names.
pub const GIT_OUTPUT_OPTION: &str = "--output";

/// The beginnings of the commands that read git's state, in both of the ways in which models write them.
pub fn git_reads() -> Vec<String> {
    GIT_READS.iter().flat_map(|read| [format!("git {read}"), format!("git --no-pager {read}")]).collect()
}

pub fn reads_git(command: &SimpleCommand) -> bool {
    let begins_with = |read: &String| command.words.iter().take(read.split(' ').count()).eq(read.split(' '));
    // The shell makes any words of `{a,b}`, and of `{a..b}`.
    let is_expanded =
        |word: &String| word.contains('{') && (word.contains(',') || (word.starts_with('-') && word.contains("..")));
    let may_write = |word: &String| word.starts_with(GIT_OUTPUT_OPTION) || is_expanded(word);
    git_reads().iter().any(begins_with) && !command.words.iter().any(may_write)
}

/// The beginnings of the commands that may run. A line such as `npm test && npm run lint` permits each of its parts.
pub fn prefixes(lines: &[String]) -> Result<Vec<SimpleCommand>> {
    let mut prefixes = Vec::new();
    for line in lines {
        for part in parts(line).with_context(|| format!("cannot allow {line:?}"))? {
            if !prefixes.contains(&part) {
                prefixes.push(part);
            }
        }
    }
    Ok(prefixes)
}

fn parts(line: &str) -> Result<Vec<SimpleCommand>> {
    let parts = shell::split(line).map_err(|cause| {
        anyhow!("{cause}. Give only the words that the command begins with, or put it in a script and allow that.")
    })?;
    ensure!(!parts.is_empty(), "it is empty. Give the words that a command begins with, such as \"npm test\".");
    for part in &parts {
        let program = part.program().unwrap_or_default();
        ensure!(!program.is_empty(), "{:?} names no program", part.text());
        ensure!(!part.text().contains(char::is_control), "it has a line break or a control character inside a word");
        let is_pattern = |word: &String| word == "*" || word.ends_with(":*");
        ensure!(
            !program.contains(['*', '?']) && !part.spellings.iter().any(is_pattern),
            "it is not a pattern. Leave out the wildcard: further arguments are always allowed."
        );
    }
    Ok(parts)
}

/// Puts a backslash before each of the `special` characters.
pub fn escape(text: &str, special: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if special.contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
