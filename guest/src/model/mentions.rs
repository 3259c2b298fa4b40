//! `@name` in a message.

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

/// The names that the writer means to address: unlike those in `dev@example.com`, `@types/node` or code.
/// Only `members` can tell where a name ends in a script without spaces.
pub fn deliberate<'a>(text: &'a str, members: impl Iterator<Item = &'a str> + Clone) -> Vec<&'a str> {
    let code = code_spans(text);
    let meant = text.match_indices(['@', WIDE_AT]).filter_map(|(at, sign)| {
        let rest = &text[at + sign.len()..];
        let (name, len) = name_at(rest, members.clone());
        let is_incidental = text[..at].ends_with(|c: char| c.is_ascii_alphanumeric())
            || rest[len..].starts_with('/')
            || code.iter().any(|span| span.contains(&at));
        (len > 0 && !is_incidental).then_some(name)
    });
    let mut seen = HashSet::new();
    meant.filter(|name| seen.insert(*name)).collect()
}

/// The name that `text` starts with, and how many of its bytes spell it.
fn name_at<'a>(text: &'a str, members: impl Iterator<Item = &'a str>) -> (&'a str, usize) {
    let plain = ascii_name(text);
    let longer = || {
        let names = members.filter(|name| can_name(name)).chain([EVERYONE]);
        names.filter_map(|name| Some((name, spelled_len(text, name)?))).max_by_key(|(_, len)| *len)
    };
    let may_go_on = text[plain.len()..].starts_with(|c: char| !c.is_ascii());
    may_go_on.then(longer).flatten().filter(|(_, len)| *len > plain.len()).unwrap_or((plain, plain.len()))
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
    (!goes_on).then(|| text.len() - rest.as_str().len())
}

/// From a run of backticks or a fence of tildes to the next one like it. Only a fence needs no end.
fn code_spans(text: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, mark) in text.match_indices(['`', '~']) {
        match runs.last_mut() {
            Some(run) if run.end == at && text[run.start..].starts_with(mark) => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    let (mut spans, mut runs) = (Vec::new(), runs.iter().cloned());
    while let Some(open) = runs.next() {
        let (mark, before) = (&text[open.clone()], text[..open.start].trim_end_matches([' ', '\t']));
        let is_fence = mark.len() >= 3 && (before.is_empty() || before.ends_with('\n'));
        if is_fence || mark.starts_with('`') {
            match runs.clone().position(|close| &text[close] == mark) {
                Some(later) => spans.extend(runs.nth(later).map(|close| open.start..close.end)),
                None => spans.extend(is_fence.then_some(open.start..text.len())),
            }
        }
    }
    spans
}

/// A line lists members addressed as `@田中` or `＠bob` among its mentions, so that every release delivers
/// it to them. Callers are shown only the matches of the pattern.
pub fn shown<'a>(text: &str, mut stored: Vec<&'a str>) -> Vec<&'a str> {
    if text.contains(WIDE_AT)
        || text.split('@').skip(1).any(|rest| rest[ascii_name(rest).len()..].starts_with(|c: char| !c.is_ascii()))
    {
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
