//! Finding the `@name` mentions in a message's text.

use std::collections::HashSet;
use std::ops::Range;

/// The mention that addresses every member.
pub const EVERYONE: &str = "all";
/// What a Japanese keyboard types for `@`.
const WIDE_AT: char = '＠';

/// Every match of `@([a-zA-Z0-9_-]+)`, in order, without repeats.
pub fn extract(text: &str) -> Vec<&str> {
    let mut seen = HashSet::new();
    text.split('@').skip(1).map(ascii_name).filter(|name| !name.is_empty() && seen.insert(*name)).collect()
}

fn ascii_name(text: &str) -> &str {
    &text[..text.bytes().take_while(|byte| is_name_byte(*byte)).count()]
}

/// The names that the writer means to address, which leaves out `dev@example.com`, `@types/node` and anything in code.
/// It needs the names of the `members` to tell where a name ends in a script without spaces.
pub fn intended<'a>(text: &'a str, members: impl Iterator<Item = &'a str> + Clone) -> Vec<&'a str> {
    let code = code_spans(text);
    let mut seen = HashSet::new();
    let mut names = Vec::new();
    for (at, sign) in text.match_indices(['@', WIDE_AT]) {
        let rest = &text[at + sign.len()..];
        let (name, len) = name_at(rest, members.clone());
        let is_incidental = text[..at].ends_with(|c: char| c.is_ascii_alphanumeric())
            || rest[len..].starts_with('/')
            || code.iter().any(|span| span.contains(&at));
        if len > 0 && !is_incidental && seen.insert(name) {
            names.push(name);
        }
    }
    names
}

/// The name that `text` starts with, and how many of its bytes spell it.
fn name_at<'a>(text: &'a str, members: impl Iterator<Item = &'a str>) -> (&'a str, usize) {
    let plain = ascii_name(text);
    let may_continue = text[plain.len()..].starts_with(|c: char| !c.is_ascii());
    if may_continue {
        let names = members.filter(|name| can_name(name)).chain([EVERYONE]);
        let longest = names.filter_map(|name| Some((name, spelled_len(text, name)?))).max_by_key(|(_, len)| *len);
        if let Some((name, len)) = longest
            && len > plain.len()
        {
            return (name, len);
        }
    }
    (plain, plain.len())
}

/// How many bytes at the start of `text` spell `name` as a word, in any case and width.
fn spelled_len(text: &str, name: &str) -> Option<usize> {
    let narrow = |c: char| if ('！'..='～').contains(&c) { char::from((u32::from(c) - 0xfee0) as u8) } else { c };
    let mut rest = text.chars();
    for letter in name.chars() {
        rest.next().filter(|c| narrow(*c).to_lowercase().eq(narrow(letter).to_lowercase()))?;
    }
    let is_in_word = |c: char| c.is_lowercase() || c.is_uppercase() || u8::try_from(narrow(c)).is_ok_and(is_name_byte);
    let goes_on = name.ends_with(is_in_word) && rest.as_str().starts_with(is_in_word);
    if goes_on { None } else { Some(text.len() - rest.as_str().len()) }
}

/// The parts of a text that Markdown shows as code. Each reaches from a run of backticks, or a fence of tildes, to the
/// next identical run. A fence that is never closed reaches to the end of the text.
fn code_spans(text: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, mark) in text.match_indices(['`', '~']) {
        match runs.last_mut() {
            Some(run) if run.end == at && text[run.start..].starts_with(mark) => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    let mut spans = Vec::new();
    let mut runs = runs.iter().cloned();
    while let Some(open) = runs.next() {
        let mark = &text[open.clone()];
        let before = text[..open.start].trim_end_matches([' ', '\t']);
        let is_fence = mark.len() >= 3 && (before.is_empty() || before.ends_with('\n'));
        if is_fence || mark.starts_with('`') {
            match runs.clone().position(|close| &text[close] == mark) {
                Some(later) => spans.extend(runs.nth(later).map(|close| open.start..close.end)),
                None if is_fence => spans.push(open.start..text.len()),
                None => {}
            }
        }
    }
    spans
}

/// The stored mentions that callers are shown. Delivery goes by a line's stored `mentions`, and who was a member cannot
/// be worked out later, so the line also lists those addressed as `@田中` or `＠bob`. The API promises only the matches of
/// the pattern (see [`extract`]), so such names are left out here.
pub fn shown<'a>(text: &str, mut stored: Vec<&'a str>) -> Vec<&'a str> {
    let continues_beyond_ascii = |rest: &str| rest[ascii_name(rest).len()..].starts_with(|c: char| !c.is_ascii());
    if text.contains(WIDE_AT) || text.split('@').skip(1).any(continues_beyond_ascii) {
        let matches = extract(text);
        stored.retain(|name| matches.contains(name));
    }
    stored
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

pub fn is_everyone(mention: &str) -> bool {
    mention.eq_ignore_ascii_case(EVERYONE)
}

/// Whether `@mention` reaches `agent`.
pub fn reaches(mention: &str, agent: &str) -> bool {
    mention.eq_ignore_ascii_case(agent) || is_everyone(mention)
}

/// Whether a mention can single out `agent`.
pub fn can_name(agent: &str) -> bool {
    let fits = |c: char| if c.is_ascii() { is_name_byte(c as u8) } else { !c.is_whitespace() && c != WIDE_AT };
    agent.chars().all(fits) && !is_everyone(agent)
}
