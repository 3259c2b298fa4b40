//! Quoting the command of a hook on Windows, where we cannot know which shell will read it.
//!
//! Claude Code uses Git Bash if that is installed, and otherwise PowerShell. Codex, Gemini and Copilot use PowerShell,
//! and Copilot also runs the hooks in Claude Code's settings. So one line has to mean the same to both.
//!
//! Both shells join the quoted and the bare parts of a word, but PowerShell does so only if the word begins bare. Such
//! a word is also one that it runs as a program, where it would take a quoted one for text.

/// PowerShell takes the typographic quotes for plain ones.
const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
/// Windows PowerShell drops a plain double quote from an argument, however it is written.
const DROPPED: char = '"';
const SPECIAL_IN_DOUBLE_QUOTES: [char; 6] = ['$', '`', '\\', '“', '”', '„'];

/// The first word is the program's absolute path.
pub fn for_bash_and_powershell(words: &[&str]) -> Result<String, String> {
    let mut spellings = Vec::new();
    for (index, &word) in words.iter().enumerate() {
        let is_path = index == 0 || words[index - 1] == "--data-dir";
        let spelling = if is_path { spell(&with_forward_slashes(word)) } else { spell(word) };
        let refusal = || format!("a hook on Windows cannot be given {word:?}; leave out its quotes or backslashes");
        spellings.push(spelling.ok_or_else(refusal)?);
    }
    Ok(spellings.join(" "))
}

/// Windows takes either slash, and only this one passes through every shell unchanged.
pub fn with_forward_slashes(path: &str) -> String {
    match path.strip_prefix(r"\\?\") {
        Some(rest) => with_forward_slashes(&rest.strip_prefix("UNC").map_or(rest.into(), |share| format!("/{share}"))),
        None => path.replace('\\', "/"),
    }
}

fn spell(word: &str) -> Option<String> {
    // Windows PowerShell puts a word with a space in double quotes, and a final backslash would escape the second.
    if word.is_empty() || word.contains(DROPPED) || (word.ends_with('\\') && word.contains(char::is_whitespace)) {
        return None;
    }
    let is_flag = word.starts_with("--") && word.chars().all(|c| c.is_ascii_alphabetic() || c == '-');
    if is_flag {
        return Some(word.into());
    }
    if !word.starts_with(|c: char| c.is_alphanumeric() || c == '/') {
        return quote_whole(word);
    }
    let (bare, rest) = word.split_at(word.find(|c| !is_plain(c)).unwrap_or(word.len()));
    let mut spelling = String::from(bare);
    let rest = Vec::from_iter(rest.chars());
    for run in rest.chunk_by(|a, b| SINGLE_QUOTES.contains(a) == SINGLE_QUOTES.contains(b)) {
        spelling += &quote_whole(&String::from_iter(run))?;
    }
    Some(spelling)
}

fn is_plain(c: char) -> bool {
    c.is_alphanumeric() || "/:._-".contains(c)
}

fn quote_whole(text: &str) -> Option<String> {
    if !text.contains(SINGLE_QUOTES) {
        return Some(format!("'{text}'"));
    }
    (!text.contains(SPECIAL_IN_DOUBLE_QUOTES)).then(|| format!("\"{text}\""))
}
