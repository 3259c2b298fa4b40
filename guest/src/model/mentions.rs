//! Finding the `@name` mentions in a message's text.

use std::collections::{HashMap, HashSet};
use std::ops::{Range, RangeInclusive};

/// The mention that addresses every member.
pub const EVERYONE: &str = "all";
/// What a Japanese keyboard types for `@`.
const WIDE_AT: char = '＠';
/// The signs that join the words of one name, as in `john.doe` or `team/review`.
const JOINERS: [char; 7] = ['.', '+', '/', '@', ':', '#', '・'];
/// The accents that are written as a character of their own, after their letter.
const ACCENTS: RangeInclusive<char> = '\u{300}'..='\u{36f}';

/// Every match of `@([a-zA-Z0-9_-]+)`, in order, without repeats.
pub fn extract(text: &str) -> Vec<&str> {
    let mut seen = HashSet::new();
    text.split('@').skip(1).map(ascii_name).filter(|name| !name.is_empty() && seen.insert(*name)).collect()
}

/// The start of `text` that the ASCII pattern matches.
pub fn ascii_name(text: &str) -> &str {
    &text[..text.bytes().take_while(|byte| is_name_byte(*byte)).count()]
}

/// A name that follows an `@`.
pub struct Mention<'a> {
    pub name: &'a str,
    pub intent: Intent,
    /// The text after the `@`, to the end of the message.
    pub rest: &'a str,
}

/// How surely the writer means to address a name, from least to most.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Intent {
    /// It is only the start of the name that is meant, as `john` is in `@john.doe`.
    StartOfName,
    /// It is probably not meant as a mention, as in `dev@example.com`, `@types/node` or anything in code.
    Incidental,
    Meant,
}

/// The mentions in a text, in order, without repeats. Only the names of the `members` can tell where a name ends.
/// Where the text runs on beyond any of those, it may name someone who has yet to join, so both readings are given.
pub fn find<'a>(text: &'a str, members: impl Iterator<Item = &'a str> + Clone) -> Vec<Mention<'a>> {
    if !text.contains(['@', WIDE_AT]) {
        return Vec::new();
    }
    let code = code_spans(text);
    let mut found = Vec::new();
    let mut end_of_name = 0;
    for (at, sign) in text.match_indices(['@', WIDE_AT]) {
        if at < end_of_name {
            // This sign is part of a member's name.
            continue;
        }
        let before = &text[..at];
        let rest = &text[at + sign.len()..];
        let plain = ascii_name(rest);
        let longer = name_longer_than_plain(rest, members.clone());
        let (name, len) = longer.unwrap_or((plain, plain.len()));
        end_of_name = at + sign.len() + len;

        let is_in_prose =
            !before.ends_with(|c: char| c.is_ascii_alphanumeric()) && !code.iter().any(|span| span.contains(&at));
        let mut intent = if is_in_prose && !rest[len..].starts_with('/') { Intent::Meant } else { Intent::Incidental };
        let word = whole_word(rest);
        // In a script without spaces, a word runs on after a member's name, and `会議＠東京` only names a place.
        let is_unspaced =
            word.starts_with(is_caseless) && (longer.is_some() || before.ends_with(char::is_alphanumeric));
        let mut absent = None;
        if is_in_prose && !is_unspaced && word.len() > len {
            let is_member = longer.is_some() || members.clone().any(|member| member.eq_ignore_ascii_case(name));
            let is_meant = !word.contains('/') && !is_everyone(name) && (!is_member || continues_name(rest, len));
            if is_meant {
                intent = Intent::StartOfName;
            }
            absent =
                Some(Mention { name: word, intent: if is_meant { Intent::Meant } else { Intent::Incidental }, rest });
        }
        if len > 0 {
            found.push(Mention { name, intent, rest });
        }
        found.extend(absent);
    }
    without_repeats(found)
}

/// Keeps each name where it first appears, with the strongest intent that it has anywhere.
fn without_repeats(found: Vec<Mention<'_>>) -> Vec<Mention<'_>> {
    let mut places = HashMap::new();
    let mut unique: Vec<Mention> = Vec::new();
    for mention in found {
        let place = *places.entry(mention.name).or_insert(unique.len());
        match unique.get_mut(place) {
            Some(first) if mention.intent > first.intent => *first = mention,
            Some(_) => {}
            None => unique.push(mention),
        }
    }
    unique
}

/// The longest name that `text` starts with and that the ASCII pattern misses, and how many bytes spell it.
fn name_longer_than_plain<'a>(text: &str, members: impl Iterator<Item = &'a str>) -> Option<(&'a str, usize)> {
    let plain = ascii_name(text);
    let next = text[plain.len()..].chars().next()?;
    // This test is cheap, and rules out nearly every member of a large room.
    let may_match =
        |name: &&str| !next.is_ascii() || !name.is_ascii() || name.as_bytes().get(plain.len()) == Some(&(next as u8));
    let spelled = members.filter(may_match).chain([EVERYONE]).filter_map(|name| Some((name, spelled_len(text, name)?)));
    // Of two names that differ only in case or width, the one that is spelled exactly wins.
    spelled.filter(|(_, len)| *len > plain.len()).max_by_key(|(name, len)| (*len, text.starts_with(name)))
}

/// Whether the text after an `@` starts with the whole of `name`, and not with a longer name.
pub fn starts_with_name(text: &str, name: &str) -> bool {
    spelled_len(text, name).is_some_and(|len| !continues_name(text, len))
}

/// Whether the name in `text` probably goes on after `len` bytes, although those are someone's name. It does in
/// `claude.1` and `José`, but not in `bob.`, `bob.Please` or `bob+ann`.
fn continues_name(text: &str, len: usize) -> bool {
    match text[len..].strip_prefix('.') {
        Some(more) if more.starts_with(char::is_uppercase) => text.starts_with(char::is_uppercase),
        Some(more) => more.starts_with(is_in_word),
        None => text[..len].ends_with(is_in_word) && text[len..].starts_with(is_in_word),
    }
}

/// The name that `text` seems to start with, judged without knowing any member: words, and the signs that join them.
pub fn whole_word(text: &str) -> &str {
    let takes_caseless = text.starts_with(is_caseless);
    let is_letter = |c: char| is_in_word(c) || (takes_caseless && is_caseless(c));
    let mut end = 0;
    for (at, c) in text.char_indices() {
        if is_letter(c) {
            end = at + c.len_utf8();
        } else if at == 0 || at > end || !JOINERS.contains(&c) {
            break;
        }
    }
    &text[..end]
}

/// How many bytes at the start of `text` spell `name` as a word, in any case and width.
fn spelled_len(text: &str, name: &str) -> Option<usize> {
    let mut rest = text.chars();
    for letter in name.chars() {
        rest.next().filter(|c| *c == letter || is_same_letter(narrow(*c), narrow(letter)))?;
    }
    let goes_on = name.ends_with(is_in_word) && rest.as_str().starts_with(is_in_word);
    if goes_on { None } else { Some(text.len() - rest.as_str().len()) }
}

/// Both cases are compared, because Greek has two small sigmas and one capital.
fn is_same_letter(a: char, b: char) -> bool {
    a.to_lowercase().eq(b.to_lowercase()) || a.to_uppercase().eq(b.to_uppercase())
}

/// The ASCII form of a full-width character.
fn narrow(c: char) -> char {
    if ('！'..='～').contains(&c) { char::from((u32::from(c) - 0xfee0) as u8) } else { c }
}

/// Whether a character belongs to a word in a script that has letter case, where words never run into each other.
fn is_in_word(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase() || ACCENTS.contains(&c) || u8::try_from(narrow(c)).is_ok_and(is_name_byte)
}

fn is_caseless(c: char) -> bool {
    c.is_alphanumeric() && !is_in_word(c)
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

/// The mentions that callers are shown. Delivery goes by a line's stored `mentions`, and who was a member cannot be
/// worked out later, so the line lists names in full: `john.doe`, `田中`, or `bob` for `＠bob`. The API promises the
/// matches of the pattern (see [`extract`]), so those are shown in place of such a list.
pub fn shown<'a>(text: &'a str, stored: Vec<&'a str>) -> Vec<&'a str> {
    let continues_beyond_ascii = |rest: &str| rest[ascii_name(rest).len()..].starts_with(|c: char| !c.is_ascii());
    let may_differ = !stored.iter().all(|name| is_plain(name))
        || text.contains(WIDE_AT)
        || text.split('@').skip(1).any(continues_beyond_ascii);
    if may_differ { extract(text) } else { stored }
}

/// Whether the ASCII pattern matches the whole of a name.
pub fn is_plain(name: &str) -> bool {
    name.bytes().all(is_name_byte)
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
