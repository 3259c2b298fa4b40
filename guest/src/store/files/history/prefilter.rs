//! A fast test on raw JSON that lets a search skip most of a log without parsing it.
//!
//! It may accept text that does not match, but it never rejects text that does.

/// The only characters outside ASCII that match an ASCII letter when case is ignored: the Kelvin sign and the long s.
const LOOKALIKES: [(char, &str); 2] = [('k', "\u{212a}"), ('s', "\u{17f}")];

pub struct Prefilter {
    /// Parts of the search words, in lower case. A matching line contains all of them, or else one of `escapes`.
    pieces: Vec<String>,
    /// Byte sequences by which a line could spell a piece differently.
    escapes: Vec<&'static str>,
}

impl Prefilter {
    /// Returns `None` if no part of any word has a predictable spelling, so that nothing can be ruled out.
    pub fn new(words: &[String]) -> Option<Self> {
        let pieces = words.iter().flat_map(|word| word.split(|c| !is_predictable(c))).filter(|piece| !piece.is_empty());
        let mut pieces: Vec<_> = pieces.map(str::to_ascii_lowercase).collect();
        if pieces.is_empty() {
            return None;
        }
        // The longest piece is likely to be the rarest, so it is tried first.
        pieces.sort_unstable_by_key(|piece| std::cmp::Reverse(piece.len()));
        let lookalikes = LOOKALIKES.iter().filter(|(letter, _)| pieces.iter().any(|piece| piece.contains(*letter)));
        let escapes = lookalikes.map(|(_, other)| *other).chain(["\\u"]).collect();
        Some(Self { pieces, escapes })
    }

    pub fn may_match(&self, json: &[u8]) -> bool {
        self.pieces.iter().all(|piece| contains_in_any_case(json, piece.as_bytes()))
            || self.escapes.iter().any(|escape| contains_in_any_case(json, escape.as_bytes()))
    }
}

/// Whether JSON spells a character as itself (apart from `\u` escapes), and it is ASCII or has no other letter case.
fn is_predictable(c: char) -> bool {
    match c {
        '"' | '\\' | '/' => false,
        _ if c.is_ascii() => !c.is_ascii_control(),
        _ => c.to_lowercase().eq([c]) && c.to_uppercase().eq([c]),
    }
}

/// Whether `text` contains `piece`, ignoring ASCII case. `memmem` would need a lower-case copy of the text.
///
/// The piece's first, middle and last bytes are compared at a whole block of positions, in a loop without branches
/// that compiles to SIMD. Only a block in which all three fit somewhere is searched properly.
fn contains_in_any_case(text: &[u8], piece: &[u8]) -> bool {
    const BLOCK: usize = 64;
    const CASE_BIT: u8 = 0x20;
    let Some(positions) = (text.len() + 1).checked_sub(piece.len()) else { return false };
    let is_at = |position: usize| text[position..][..piece.len()].eq_ignore_ascii_case(piece);
    let probes = [0, piece.len() / 2, piece.len() - 1];
    let [firsts, middles, lasts] = probes.map(|at| text[at..at + positions].as_chunks::<BLOCK>().0);
    let [first, middle, last] = probes.map(|at| piece[at] | CASE_BIT);
    let mut blocks = firsts.iter().zip(middles).zip(lasts).enumerate();
    let is_in_a_block = blocks.any(|(block, ((a, b), c))| {
        let fits = |n: usize| (a[n] | CASE_BIT == first) & (b[n] | CASE_BIT == middle) & (c[n] | CASE_BIT == last);
        let is_candidate = (0..BLOCK).fold(false, |any, n| any | fits(n));
        is_candidate && (block * BLOCK..(block + 1) * BLOCK).any(is_at)
    });
    is_in_a_block || (firsts.len() * BLOCK..positions).any(is_at)
}
