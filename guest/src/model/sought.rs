//! What a search tells a store about its matches, so that the store can skip messages that cannot be among them.

use std::cell::Cell;
use std::ops::RangeInclusive;

use regex::Regex;
use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use super::record::Glance;
use super::time;

/// Each field is a condition that every match meets. A store may use any of them, or none.
#[derive(Default)]
pub struct Sought {
    /// What a match has in its text and in the words of its facts.
    pub clue: Clue,
    /// Whether any part of the clue may be in the message's attachment instead.
    pub in_attachments: bool,
    /// A name in any letter case.
    pub sender: Option<String>,
    pub period: Option<RangeInclusive<i64>>,
    /// All of these match the text of a match that has no facts and no attachment.
    pub patterns: Vec<Regex>,
    /// The store notes here what it has verified, so that the next step of this search need not do so again.
    pub verified: Cell<u64>,
}

/// Texts that must occur, in any letter case.
#[derive(Clone, Debug, PartialEq)]
pub enum Clue {
    Text(String),
    /// With no parts, this says nothing.
    All(Vec<Clue>),
    Any(Vec<Clue>),
}

impl Default for Clue {
    fn default() -> Self {
        Self::All(Vec::new())
    }
}

impl Clue {
    /// Whether every way to satisfy the clue needs a text for which `is_telling` is true.
    pub fn depends_on(&self, is_telling: &dyn Fn(&str) -> bool) -> bool {
        match self {
            Self::Text(text) => is_telling(text),
            Self::All(parts) => parts.iter().any(|part| part.depends_on(is_telling)),
            Self::Any(parts) => parts.iter().all(|part| part.depends_on(is_telling)),
        }
    }

    /// The texts to which there is no alternative.
    fn required(&self) -> Vec<String> {
        match self {
            Self::Text(text) => vec![text.clone()],
            Self::All(parts) => parts.iter().flat_map(Self::required).collect(),
            Self::Any(_) => Vec::new(),
        }
    }
}

impl Sought {
    /// The clue, and the sender's name as a part of it.
    pub fn clue_with_sender(&self) -> Clue {
        Clue::All([self.clue.clone()].into_iter().chain(self.sender.clone().map(Clue::Text)).collect())
    }

    /// Texts that every match has in its sender's name, its text or its facts, in any letter case.
    pub fn needles(&self) -> Vec<String> {
        let mut needles = if self.in_attachments { Vec::new() } else { self.clue.required() };
        needles.extend(self.sender.clone());
        needles
    }

    pub fn admits_sender(&self, name: &str) -> bool {
        self.sender.as_ref().is_none_or(|sender| sender.eq_ignore_ascii_case(name))
    }

    pub fn admits_time(&self, timestamp: &str) -> bool {
        self.period.as_ref().is_none_or(|period| time::parse(timestamp).is_some_and(|ms| period.contains(&ms)))
    }

    pub fn admits(&self, message: &Glance) -> bool {
        self.admits_sender(&message.agent_name)
            && self.admits_time(&message.timestamp)
            && self.patterns.iter().all(|pattern| pattern.is_match(&message.message))
    }
}

/// The characters that a search takes for `letter`, in ascending order. The letter itself is among them.
pub fn in_any_case(letter: char) -> Vec<char> {
    let mut class = ClassUnicode::new([ClassUnicodeRange::new(letter, letter)]);
    class.case_fold_simple();
    class.iter().flat_map(|range| range.start()..=range.end()).collect()
}
