//! Whether a message is one that a search asks for.

use regex::{Regex, RegexBuilder};

use super::outline::Outline;
use super::terms::terms_of;
use crate::model::error::{Error, Result};
use crate::model::names::AgentName;
use crate::model::record::Record;
use crate::model::sought::{Clue, Sought};
use crate::model::{validate, words};
use crate::store::Room;
use crate::wit::search::SearchQuery;

const MAX_QUERY_CHARS: usize = 1000;
const MAX_WORDS: usize = 32;
/// Limits the size of a compiled pattern, and with it the worst time that matching can take.
const MAX_COMPILED_BYTES: usize = 1 << 20;
const DAY_MS: i64 = 86_400_000;

pub struct Matcher {
    patterns: Vec<Regex>,
    pub sought: Sought,
}

impl Matcher {
    pub fn new(query: &SearchQuery) -> Result<Self> {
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

        let sources = if query.regex == Some(true) {
            vec![query.query.clone()]
        } else {
            let words: Vec<_> = query.query.split_whitespace().collect();
            validate::within("the number of words in query", words.len(), 0..=MAX_WORDS)?;
            terms_of(&words).iter().map(|term| pattern_of(term)).collect()
        };
        let patterns: Vec<_> = sources.iter().map(|source| compile(source)).collect::<Result<_>>()?;

        let mut clues = Vec::new();
        let mut quick_patterns = Vec::new();
        for pattern in &patterns {
            let outline = Outline::of(pattern.as_str());
            clues.push(outline.clue());
            let looser = outline.without_word_boundaries().and_then(|source| compile(&source).ok());
            quick_patterns.push(looser.unwrap_or_else(|| pattern.clone()));
        }
        let sought = Sought {
            clue: Clue::All(clues),
            in_attachments: query.attachments == Some(true),
            sender: query.sender.clone(),
            period,
            patterns: quick_patterns,
            ..Sought::default()
        };
        Ok(Self { patterns, sought })
    }

    /// Whether the search says nothing about a sender or a time, which words without a message do not have.
    pub fn asks_only_for_words(&self) -> bool {
        self.sought.sender.is_none() && self.sought.period.is_none()
    }

    pub fn matches_texts(&self, texts: &[String]) -> bool {
        self.patterns.iter().all(|pattern| is_in_any(pattern, texts))
    }

    pub fn matches(&self, room: &dyn Room, record: &Record) -> Result<bool> {
        if !self.sought.admits_sender(&record.agent_name) || !self.sought.admits_time(&record.timestamp) {
            return Ok(false);
        }
        let missing = self.missing_in(record);
        match &record.attachment {
            Some(attachment) if self.sought.in_attachments && !missing.is_empty() => {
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
fn pattern_of(term: &[&str]) -> String {
    Vec::from_iter(term.iter().map(|word| regex::escape(word))).join(r"\s+")
}

fn compile(pattern: &str) -> Result<Regex> {
    let compiled = RegexBuilder::new(pattern).case_insensitive(true).size_limit(MAX_COMPILED_BYTES).build();
    compiled.map_err(|error| Error::validation(format!("query is not a usable regular expression: {error}")))
}
