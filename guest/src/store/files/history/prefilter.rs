//! Rules out most of a log without decoding it. It may pass what does not match, never the reverse.

use std::cell::RefCell;

use memchr::memmem::Finder;

/// The only characters outside ASCII that are a case of an ASCII letter.
const LOOKALIKES: [(char, &str); 2] = [('k', "\u{212a}"), ('s', "\u{17f}")];

pub struct Prefilter {
    /// Pieces of the words, in lower case. Text without escapes must hold them all.
    pieces: Vec<Finder<'static>>,
    /// Bytes that could hide a piece.
    disguises: Vec<Finder<'static>>,
    lowered: RefCell<Vec<u8>>,
}

impl Prefilter {
    /// `None` if no word has a piece whose bytes are predictable.
    pub fn new(words: &[String]) -> Option<Self> {
        let pieces = words.iter().flat_map(|word| word.split(|c| !is_predictable(c))).filter(|piece| !piece.is_empty());
        let mut pieces: Vec<_> = pieces.map(str::to_ascii_lowercase).collect();
        pieces.sort_unstable_by_key(|piece| std::cmp::Reverse(piece.len()));
        let lookalikes = LOOKALIKES.iter().filter(|(letter, _)| pieces.iter().any(|piece| piece.contains(*letter)));
        let disguises = lookalikes.map(|(_, other)| *other).chain(["\\u"]).map(finder).collect();
        let pieces: Vec<_> = pieces.iter().map(|piece| finder(piece)).collect();
        (!pieces.is_empty()).then(|| Self { pieces, disguises, lowered: RefCell::default() })
    }

    pub fn may_match(&self, json: &[u8]) -> bool {
        let mut lowered = self.lowered.borrow_mut();
        lowered.clear();
        lowered.extend(json.iter().map(u8::to_ascii_lowercase));
        self.pieces.iter().all(|piece| piece.find(&lowered).is_some())
            || self.disguises.iter().any(|disguise| disguise.find(json).is_some())
    }
}

/// Whether JSON spells a character as itself, `\u` aside, and its only other case is in ASCII.
fn is_predictable(c: char) -> bool {
    match c {
        '"' | '\\' | '/' => false,
        _ if c.is_ascii() => !c.is_ascii_control(),
        _ => c.to_lowercase().eq([c]) && c.to_uppercase().eq([c]),
    }
}

fn finder(needle: &str) -> Finder<'static> {
    Finder::new(needle).into_owned()
}
