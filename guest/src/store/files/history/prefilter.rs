//! Rules out most of a log without decoding it. It may pass what does not match, never the reverse.

/// The only characters outside ASCII that are a case of an ASCII letter.
const LOOKALIKES: [(char, &str); 2] = [('k', "\u{212a}"), ('s', "\u{17f}")];

pub struct Prefilter {
    /// Pieces of the words, in lower case. Text without escapes must hold them all.
    pieces: Vec<String>,
    /// Bytes that could hide a piece.
    disguises: Vec<&'static str>,
}

impl Prefilter {
    /// `None` if no word has a piece whose bytes are predictable.
    pub fn new(words: &[String]) -> Option<Self> {
        let pieces = words.iter().flat_map(|word| word.split(|c| !is_predictable(c))).filter(|piece| !piece.is_empty());
        let mut pieces: Vec<_> = pieces.map(str::to_ascii_lowercase).collect();
        pieces.sort_unstable_by_key(|piece| std::cmp::Reverse(piece.len()));
        let lookalikes = LOOKALIKES.iter().filter(|(letter, _)| pieces.iter().any(|piece| piece.contains(*letter)));
        let disguises = lookalikes.map(|(_, other)| *other).chain(["\\u"]).collect();
        (!pieces.is_empty()).then_some(Self { pieces, disguises })
    }

    pub fn may_match(&self, json: &[u8]) -> bool {
        self.pieces.iter().all(|piece| holds_in_any_case(json, piece.as_bytes()))
            || self.disguises.iter().any(|disguise| holds_in_any_case(json, disguise.as_bytes()))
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

/// Compares three of the piece's bytes at a block of places at once, in a loop that compiles to SIMD. `memmem` would
/// need a lowered copy of the text.
fn holds_in_any_case(text: &[u8], piece: &[u8]) -> bool {
    const BLOCK: usize = 64;
    const CASE_BIT: u8 = 0x20;
    let Some(places) = (text.len() + 1).checked_sub(piece.len()) else { return false };
    let is_at = |place: usize| text[place..][..piece.len()].eq_ignore_ascii_case(piece);
    let probes = [0, piece.len() / 2, piece.len() - 1];
    let [first, middle, last] = probes.map(|at| text[at..at + places].as_chunks::<BLOCK>().0);
    let [x, y, z] = probes.map(|at| piece[at] | CASE_BIT);
    let mut blocks = first.iter().zip(middle).zip(last).enumerate();
    blocks.any(|(block, ((a, b), c))| {
        let fits = |n: usize| (a[n] | CASE_BIT == x) & (b[n] | CASE_BIT == y) & (c[n] | CASE_BIT == z);
        (0..BLOCK).fold(false, |any, n| any | fits(n)) && (block * BLOCK..(block + 1) * BLOCK).any(is_at)
    }) || (first.len() * BLOCK..places).any(is_at)
}
