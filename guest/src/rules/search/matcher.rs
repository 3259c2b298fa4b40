//! Whether a message is one that a search asks for.

use std::ops::RangeInclusive;

use regex::{Regex, RegexBuilder};

use super::terms::terms_of;
use crate::model::error::{Error, Result};
use crate::model::names::AgentName;
use crate::model::record::Record;
use crate::model::{time, validate, words};
use crate::store::Room;
use crate::wit::search::SearchQuery;

const MAX_QUERY_CHARS: usize = 1000;
const MAX_WORDS: usize = 32;
/// Limits the size of a compiled pattern, and with it the worst time that matching can take.
const MAX_COMPILED_BYTES: usize = 1 << 20;
const DAY_MS: i64 = 86_400_000;

pub struct Matcher {
    searches_attachments: bool,
    patterns: Vec<Regex>,
    sender: Option<String>,
    period: Option<RangeInclusive<i64>>,
    /// Texts that the stored line of every match contains, so that a store can skip other lines unparsed.
    pub needles: Vec<String>,
}

impl Matcher {
    pub fn new(query: &SearchQuery) -> Result<Self> {
        let searches_attachments = query.attachments == Some(true);
        let sender = query.sender.as_ref().map(|name| AgentName::parse_as("from", name)).transpose()?;
        let since = query.since.as_ref().map(|time| validate::instant("since", time)).transpose()?;
        let until = query.until.as_ref().map(|time| validate::instant("until", time)).transpose()?;
        let whole_day = query.until.as_ref().is_some_and(|time| time.len() == "2024-01-01".len() && time.contains('-'));
        let until = until.map(|ms| if whole_day { ms + DAY_MS - 1 } else { ms });
        let mut period = None;
        if since.is_some() || until.is_some() {
            period = Some(since.unwrap_or(i64::MIN)..=until.unwrap_or(i64::MAX));
        }
        let filtered = sender.is_some() || period.is_some();
        validate::length("query", query.query.trim(), usize::from(!filtered)..=MAX_QUERY_CHARS)?;

        let (patterns, literals) = if query.regex == Some(true) {
            (vec![compile(&query.query)?], Vec::new())
        } else {
            let words: Vec<_> = query.query.split_whitespace().collect();
            validate::within("the number of words in query", words.len(), 0..=MAX_WORDS)?;
            let terms = terms_of(&words);
            (terms.iter().map(|term| compile_term(term)).collect::<Result<_>>()?, terms.concat())
        };
        // A word that may be in an attachment need not be in the line.
        let in_the_line = if searches_attachments { Vec::new() } else { literals };
        let needles = in_the_line.into_iter().chain(query.sender.as_deref()).map(Into::into).collect();
        Ok(Self { searches_attachments, patterns, sender: query.sender.clone(), period, needles })
    }

    /// Whether the search says nothing about a sender or a time, which words without a message do not have.
    pub fn asks_only_for_words(&self) -> bool {
        self.sender.is_none() && self.period.is_none()
    }

    pub fn matches_texts(&self, texts: &[String]) -> bool {
        self.patterns.iter().all(|pattern| is_in_any(pattern, texts))
    }

    pub fn matches(&self, room: &dyn Room, record: &Record) -> Result<bool> {
        let is_within =
            |period: &RangeInclusive<i64>| time::parse(&record.timestamp).is_some_and(|ms| period.contains(&ms));
        let is_sender = |sender: &String| sender.eq_ignore_ascii_case(&record.agent_name);
        if !self.sender.as_ref().is_none_or(is_sender) || !self.period.as_ref().is_none_or(is_within) {
            return Ok(false);
        }
        let missing = self.missing_in(record);
        match &record.attachment {
            Some(attachment) if self.searches_attachments && !missing.is_empty() => {
                let text = room.attachment(attachment)?;
                Ok(text.is_some_and(|text| missing.iter().all(|pattern| pattern.is_match(&text))))
            }
            _ => Ok(missing.is_empty()),
        }
    }

    /// The patterns that are neither in a message's text nor in what it set.
    pub fn missing_in(&self, record: &Record) -> Vec<&Regex> {
        let in_facts = words::of_facts(&record.sets);
        let is_found = |pattern: &Regex| pattern.is_match(&record.message) || is_in_any(pattern, &in_facts);
        self.patterns.iter().filter(|pattern| !is_found(pattern)).collect()
    }
}

fn is_in_any(pattern: &Regex, texts: &[String]) -> bool {
    texts.iter().any(|text| pattern.is_match(text))
}

/// Any white space may stand between the words of a phrase, so that it is found across the end of a line.
fn compile_term(words: &[&str]) -> Result<Regex> {
    compile(&Vec::from_iter(words.iter().map(|word| regex::escape(word))).join(r"\s+"))
}

fn compile(pattern: &str) -> Result<Regex> {
    let compiled = RegexBuilder::new(pattern).case_insensitive(true).size_limit(MAX_COMPILED_BYTES).build();
    compiled.map_err(|error| Error::validation(format!("query is not a usable regular expression: {error}")))
}
