//! What can be said of a pattern's matches from its form alone.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Capture, Class, ClassUnicode, Hir, HirKind, Literal, Repetition};

use crate::model::sought::{Clue, in_any_case};

/// No letter has more cases than this.
const MOST_CASES: usize = 4;

pub struct Outline(Hir);

impl Outline {
    pub fn of(pattern: &str) -> Self {
        // A pattern that cannot be parsed has been refused already. The empty one rules nothing out.
        Self(ParserBuilder::new().case_insensitive(true).build().parse(pattern).unwrap_or_else(|_| Hir::empty()))
    }

    /// The texts that every match contains.
    pub fn clue(&self) -> Clue {
        clue_of(&self.0)
    }

    /// If the pattern asks for word boundaries, returns one that does not, and so matches at least as much. The fast
    /// engine cannot find a boundary in a text with characters beyond ASCII, and the other is far slower.
    pub fn without_word_boundaries(&self) -> Option<String> {
        has_word_boundary(&self.0).then(|| without_word_boundaries(&self.0).to_string())
    }
}

fn clue_of(pattern: &Hir) -> Clue {
    match pattern.kind() {
        HirKind::Capture(group) => clue_of(&group.sub),
        HirKind::Repetition(Repetition { min: 0, .. }) => Clue::default(),
        HirKind::Repetition(repetition) => clue_of(&repetition.sub),
        HirKind::Alternation(choices) => Clue::Any(choices.iter().map(clue_of).collect()),
        HirKind::Concat(parts) => clue_of_sequence(parts),
        _ => fixed_text(pattern).map(Clue::Text).unwrap_or_default(),
    }
}

/// Fixed texts that follow each other make one longer text, which rules out more.
fn clue_of_sequence(parts: &[Hir]) -> Clue {
    let mut clues = Vec::new();
    let mut run = String::new();
    for part in parts {
        match fixed_text(part) {
            Some(text) => run += &text,
            None => clues.extend([Clue::Text(std::mem::take(&mut run)), clue_of(part)]),
        }
    }
    clues.push(Clue::Text(run));
    clues.retain(|clue| clue.depends_on(&|text| !text.is_empty()));
    Clue::All(clues)
}

/// The one text that a pattern matches, apart from letter case.
fn fixed_text(pattern: &Hir) -> Option<String> {
    match pattern.kind() {
        HirKind::Literal(Literal(bytes)) => str::from_utf8(bytes).ok().map(Into::into),
        HirKind::Class(Class::Unicode(class)) => only_letter(class).map(Into::into),
        _ => None,
    }
}

fn only_letter(class: &ClassUnicode) -> Option<char> {
    let members = Vec::from_iter(class.iter().flat_map(|range| range.start()..=range.end()).take(MOST_CASES + 1));
    let first = *members.first()?;
    (members == in_any_case(first)).then_some(first)
}

fn has_word_boundary(pattern: &Hir) -> bool {
    pattern.properties().look_set().contains_word_unicode()
}

fn without_word_boundaries(pattern: &Hir) -> Hir {
    match pattern.kind() {
        HirKind::Look(_) if has_word_boundary(pattern) => Hir::empty(),
        HirKind::Repetition(repetition) => {
            // Without a group, `(a+)?` would be printed as `a+?`, which means something else.
            let group = Capture { index: 1, name: None, sub: without_word_boundaries(&repetition.sub).into() };
            Hir::repetition(repetition.with(Hir::capture(group)))
        }
        HirKind::Capture(capture) => without_word_boundaries(&capture.sub),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(without_word_boundaries).collect()),
        HirKind::Alternation(choices) => Hir::alternation(choices.iter().map(without_word_boundaries).collect()),
        _ => pattern.clone(),
    }
}
