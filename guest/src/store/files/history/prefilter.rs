//! A fast test on raw JSON that lets a search skip most of a log without parsing it.
//!
//! It may accept text that does not match, but it never rejects text that does.

use crate::model::sought::{Clue, Sought, in_any_case};

/// How many positions are tried at once. A loop of this length without branches compiles to SIMD.
const LANES: usize = 32;

pub struct Prefilter {
    /// A matching line passes this, or else has one of `escapes`.
    test: Test,
    /// Byte sequences by which a line could have a text without spelling it as `test` expects.
    escapes: Vec<Piece>,
}

/// A [`Clue`] as it is spelt in JSON.
enum Test {
    Has(Piece),
    All(Vec<Test>),
    Any(Vec<Test>),
}

/// A sequence of bytes in any letter case. Each is given as a value, and the bits in which its cases differ, which are
/// set in the value too.
#[derive(PartialEq)]
struct Piece(Vec<(u8, u8)>);

impl Prefilter {
    pub fn new(sought: &Sought) -> Self {
        let mut escapes = vec![Piece::exactly(b"\\u")];
        if sought.in_attachments {
            escapes.push(Piece::exactly(b"\"attachment\""));
        }
        Self { test: Test::of(&sought.clue_with_sender(), &mut escapes), escapes }
    }

    pub fn may_match(&self, json: &[u8]) -> bool {
        self.test.passes(json) || self.escapes.iter().any(|escape| escape.is_in(json))
    }
}

impl Test {
    fn of(clue: &Clue, escapes: &mut Vec<Piece>) -> Self {
        match clue {
            Clue::Text(text) => {
                let pieces = text.split(may_be_escaped).filter(|piece| !piece.is_empty());
                Self::All(pieces.map(|piece| Self::Has(Piece::of(piece, escapes))).collect())
            }
            Clue::All(parts) => Self::All(parts.iter().map(|part| Self::of(part, escapes)).collect()),
            Clue::Any(parts) => Self::Any(parts.iter().map(|part| Self::of(part, escapes)).collect()),
        }
    }

    fn passes(&self, json: &[u8]) -> bool {
        match self {
            Self::Has(piece) => piece.is_in(json),
            Self::All(tests) => tests.iter().all(|test| test.passes(json)),
            Self::Any(tests) => tests.iter().any(|test| test.passes(json)),
        }
    }
}

/// Whether JSON has a short escape for a character. Any character can also be written with `\u`.
fn may_be_escaped(character: char) -> bool {
    matches!(character, '"' | '\\' | '/') || character.is_ascii_control()
}

impl Piece {
    fn exactly(bytes: &[u8]) -> Self {
        Self(bytes.iter().map(|byte| (*byte, 0)).collect())
    }

    /// A case that is longer than its letter's first, as the Kelvin sign is for `K`, is added to `escapes`.
    fn of(text: &str, escapes: &mut Vec<Self>) -> Self {
        let mut bytes = Vec::new();
        for letter in text.chars() {
            let cases = Vec::from_iter(in_any_case(letter).into_iter().map(|case| case.to_string().into_bytes()));
            let mut spelling = Self::exactly(&cases[0]).0;
            for case in &cases[1..] {
                if case.len() == spelling.len() {
                    for ((value, differing), byte) in spelling.iter_mut().zip(case) {
                        *differing |= *value ^ byte;
                        *value |= byte;
                    }
                } else {
                    // Several old forms of Cyrillic letters start alike, so two bytes find them all in one pass.
                    let escape = Self::exactly(&case[..2]);
                    if !escapes.contains(&escape) {
                        escapes.push(escape);
                    }
                }
            }
            bytes.extend(spelling);
        }
        Self(bytes)
    }

    /// Three of the piece's bytes are compared at many positions at once. Only where all three fit is the rest tried.
    fn is_in(&self, json: &[u8]) -> bool {
        let Some(positions) = (json.len() + 1).checked_sub(self.0.len()) else { return false };
        let fits = |byte: u8, (value, differing): (u8, u8)| byte | differing == value;
        let is_at = |at: usize| json[at..].iter().zip(&self.0).all(|(byte, wanted)| fits(*byte, *wanted));
        let Some(last_start) = positions.checked_sub(LANES) else { return (0..positions).any(is_at) };

        let probes = [0, self.0.len() / 2, self.0.len() - 1].map(|at| self.end_of_character(at));
        let [first, middle, last] = probes.map(|at| self.0[at]);
        let is_near = |start: usize, [a, b, c]: [&[u8; LANES]; 3]| {
            let may_be_at = |lane: usize| fits(a[lane], first) & fits(b[lane], middle) & fits(c[lane], last);
            (0..LANES).fold(false, |any, lane| any | may_be_at(lane)) && (start..start + LANES).any(is_at)
        };
        let [firsts, middles, lasts] = probes.map(|at| json[at..at + positions].as_chunks::<LANES>().0);
        let mut groups = firsts.iter().zip(middles).zip(lasts).enumerate();
        // The last group overlaps the one before it, so that no position is left to be tried alone.
        groups.any(|(group, ((a, b), c))| is_near(group * LANES, [a, b, c]))
            || is_near(last_start, probes.map(|at| &json[at + last_start..].as_chunks().0[0]))
    }

    /// The letters of one script start with the same byte, so the last byte of a character tells the most.
    fn end_of_character(&self, at: usize) -> usize {
        let is_continuation = |(value, _): &&(u8, u8)| value & 0xc0 == 0x80;
        at + self.0[at + 1..].iter().take_while(is_continuation).count()
    }
}
