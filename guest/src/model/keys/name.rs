//! One step of a path: the name of a file or a directory, or a pattern for such names.

use glob::Pattern;
use unicode_normalization::UnicodeNormalization;

/// Extensions that directories usually have.
const DIRECTORY_EXTENSIONS: &[&str] =
    &["app", "bundle", "d", "framework", "git", "lproj", "tests", "xcassets", "xcodeproj", "xcworkspace"];

/// Common files whose names have no extension.
const FILES_WITHOUT_EXTENSION: &[&str] = &[
    ".dockerignore",
    ".editorconfig",
    ".gitattributes",
    ".gitignore",
    ".gitmodules",
    ".npmrc",
    "codeowners",
    "dockerfile",
    "gemfile",
    "justfile",
    "license",
    "makefile",
    "rakefile",
    "readme",
];

/// The text is the same for all spellings that some file system takes for one name.
#[derive(PartialEq)]
pub enum Name {
    Literal(String),
    /// Has `*`, `?` or `[`. It comes with its [`readings`].
    Pattern(String, Vec<Pattern>),
}

impl Name {
    pub fn literal(text: &str) -> Self {
        Self::Literal(fold(text))
    }

    pub fn literal_or_pattern(text: &str) -> Self {
        let mut text = fold(text);
        if !text.contains(['*', '?', '[']) {
            return Self::Literal(text);
        }
        while text.contains("**") {
            text = text.replace("**", "*");
        }
        let readings = readings(&text);
        Self::Pattern(text, readings)
    }

    pub fn any() -> Self {
        Self::literal_or_pattern("*")
    }

    pub fn is_any(&self) -> bool {
        matches!(self, Self::Pattern(text, _) if text == "*")
    }

    pub fn has_wildcard(&self) -> bool {
        matches!(self, Self::Pattern(text, _) if text.contains(['*', '?']))
    }

    /// Whether some name matches both.
    pub fn shares_a_match(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Literal(ours), Self::Literal(theirs)) => ours == theirs,
            (Self::Literal(name), Self::Pattern(_, readings)) | (Self::Pattern(_, readings), Self::Literal(name)) => {
                readings.iter().any(|reading| reading.matches(name))
            }
            (Self::Pattern(_, ours), Self::Pattern(_, theirs)) => {
                ours.iter().any(|ours| theirs.iter().any(|theirs| patterns_share_a_match(ours, theirs)))
            }
        }
    }
}

pub fn looks_like_file(name: &str) -> bool {
    let name = name.trim_end_matches(['.', ' ']);
    let is_among = |names: &[&str], text: &str| names.iter().any(|name| name.eq_ignore_ascii_case(text));
    let Some(extension) = extension(name) else { return is_among(FILES_WITHOUT_EXTENSION, name) };
    // Projects of .NET have directories like `Shop.Web`.
    let is_capitalised = extension.starts_with(char::is_uppercase) && extension.contains(char::is_lowercase);
    !is_capitalised && !is_among(DIRECTORY_EXTENSIONS, extension)
}

/// What follows the last dot, if it is a word. `.github` and `v1.2` have no extension.
pub fn extension(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    let is_word = extension.starts_with(|first: char| !first.is_ascii_digit())
        && extension.chars().all(|character| character.is_ascii_alphanumeric() || "*?[]".contains(character));
    if is_word && !stem.is_empty() { Some(extension) } else { None }
}

/// Removes the differences that macOS or Windows ignores: letter case, Unicode normal forms, invisible formatting
/// characters, and dots or spaces at the end. Teammates may be on either, so this is done everywhere.
fn fold(name: &str) -> String {
    let trimmed = name.trim_end_matches(['.', ' ']);
    let name = if trimmed.is_empty() { name } else { trimmed };
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    let visible = name.nfd().filter(|character| !is_invisible(*character));
    // Passing through upper case also joins the letters that share a capital, such as σ and ς, or ß and ss.
    visible.flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc().collect()
}

fn is_invisible(character: char) -> bool {
    matches!(character, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}')
}

/// Brackets are a set of characters in `[ab].rs`, but part of the name in `[id].tsx`. Nothing tells the two apart, so
/// a pattern covers what it matches in either reading.
fn readings(pattern: &str) -> Vec<Pattern> {
    let mut readings = Vec::from_iter(Pattern::new(&pattern.replace("[^", "[!")));
    if pattern.contains('[') {
        readings.extend(Pattern::new(&pattern.replace('[', "[[]")));
    }
    readings
}

/// The `glob` crate matches a name against a pattern, but cannot compare two patterns.
fn patterns_share_a_match(ours: &Pattern, theirs: &Pattern) -> bool {
    let ours = parts(ours);
    let theirs = parts(theirs);
    // `reached[i][j]` says whether some text brings our pattern to its part `i`, and theirs to its part `j`.
    let mut reached = vec![vec![false; theirs.len() + 2]; ours.len() + 2];
    reached[0][0] = true;
    for i in 0..=ours.len() {
        for j in 0..=theirs.len() {
            if !reached[i][j] {
                continue;
            }
            match (ours.get(i), theirs.get(j)) {
                // A star either ends here, or takes in what the other pattern's part matches.
                (Some(&"*"), _) | (_, Some(&"*")) => {
                    reached[i + 1][j] = true;
                    reached[i][j + 1] = true;
                }
                (Some(ours), Some(theirs)) if share_a_character(ours, theirs) => reached[i + 1][j + 1] = true,
                _ => {}
            }
        }
    }
    reached[ours.len()][theirs.len()]
}

/// Splits a pattern into stars and parts that match one character: `?`, a set in brackets, or the character itself.
fn parts(pattern: &Pattern) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut rest = pattern.as_str();
    while let Some(first) = rest.chars().next() {
        let mut end = first.len_utf8();
        if first == '[' {
            // The first member of a set may itself be `]`.
            let skipped = if rest.starts_with("[!") { 3 } else { 2 };
            let closing = rest.char_indices().skip(skipped).find(|(_, character)| *character == ']');
            end = closing.map_or(rest.len(), |(at, _)| at + 1);
        }
        parts.push(&rest[..end]);
        rest = &rest[end..];
    }
    parts
}

fn share_a_character(ours: &str, theirs: &str) -> bool {
    if ours == theirs || ours == "?" || theirs == "?" {
        return true;
    }
    if !ours.starts_with('[') && !theirs.starts_with('[') {
        return false;
    }
    let (Ok(our_set), Ok(their_set)) = (Pattern::new(ours), Pattern::new(theirs)) else { return false };
    // Whether a character is in a set changes only at or next to the characters that the set names.
    let named = ours.chars().chain(theirs.chars()).map(u32::from);
    let candidates = named.flat_map(|code| code.saturating_sub(1)..=code + 1).filter_map(char::from_u32);
    candidates.map(String::from).any(|candidate| our_set.matches(&candidate) && their_set.matches(&candidate))
}
