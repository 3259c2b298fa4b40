//! The *grams* of a text: numbers that stand for short runs of its characters.
//!
//! If one text contains another in any letter case, it has all of the other's grams. So a text that lacks one of a
//! query's grams cannot match. Grams do not cross white space, because the pairs of words would outnumber all others.

use std::sync::atomic::{AtomicU8, Ordering};

/// From here on, as in Japanese, one character says as much as several letters of an alphabet do.
const FIRST_WIDE: u32 = 0x2e80;
/// A filter keeps one bit for each gram. Two wide characters are often a whole query, so they get this many grams.
const GRAMS_PER_PAIR: u64 = 3;
/// Smaller values stand for one or two letters. They are given only at the start of a word, and so are not grams.
const SMALLEST_GRAM: u64 = 1 << 16;

/// The grams that every text which contains `query` has.
pub fn of_query(query: &str) -> Vec<u64> {
    let mut grams = Vec::new();
    each(query, |gram| grams.push(gram));
    grams.retain(|gram| *gram >= SMALLEST_GRAM);
    grams
}

/// Calls `add` with each run of three, four and five letters, each wide character, and each pair of those. It also
/// gives repeats and a few other numbers, since leaving those out would cost more than they do.
#[inline]
pub fn each(text: &str, mut add: impl FnMut(u64)) {
    // The letters of the word so far, one to a byte.
    let mut letters = 0_u64;
    let mut previous_wide = 0;
    for character in text.chars() {
        let symbol = symbol(character);
        if symbol < FIRST_WIDE {
            letters = if symbol == 0 { 0 } else { letters << 8 | u64::from(symbol) };
            previous_wide = 0;
            add(letters & 0xff_ffff);
            add(letters & 0xffff_ffff);
            add(letters & 0xff_ffff_ffff);
        } else {
            let wide = u64::from(symbol);
            add(1 << 48 | wide);
            if previous_wide != 0 {
                (2..2 + GRAMS_PER_PAIR).for_each(|kind| add(kind << 48 | previous_wide << 24 | wide));
            }
            letters = 0;
            previous_wide = wide;
        }
    }
}

/// The same number for all cases of a character: 0 for white space, a byte for a letter, and more for a wide one.
#[inline]
fn symbol(character: char) -> u32 {
    const ASCII: [u8; 128] = {
        let mut symbols = [0; 128];
        let mut byte = b'!';
        while byte < 128 {
            symbols[byte as usize] = byte.to_ascii_lowercase();
            byte += 1;
        }
        symbols
    };
    match ASCII.get(character as usize) {
        Some(symbol) => u32::from(*symbol),
        None => symbol_beyond_ascii(character),
    }
}

fn symbol_beyond_ascii(character: char) -> u32 {
    /// Folding a letter takes three searches of a table, so the result is kept. Those not yet folded have 0.
    static KNOWN: [AtomicU8; FIRST_WIDE as usize] = [const { AtomicU8::new(0) }; FIRST_WIDE as usize];
    // The scripts of China, Japan and Korea have no letter case.
    if matches!(u32::from(character), FIRST_WIDE..0xa640 | 0xac00..0xd800) {
        return character.into();
    }
    let known = KNOWN.get(character as usize);
    if let Some(symbol @ 1..) = known.map(|known| known.load(Ordering::Relaxed)) {
        return symbol.into();
    }
    let symbol = match u32::from(fold(character)) {
        wide @ FIRST_WIDE.. => return wide,
        ascii @ ..128 => ascii as u8,
        // The letters of one alphabet lie together, so they get different bytes.
        letter => letter as u8 | 0x80,
    };
    known.inspect(|known| known.store(symbol, Ordering::Relaxed));
    symbol.into()
}

/// Lower case alone would keep `ς` from `σ`, and going through upper case alone would keep `ẞ` from `ß`.
fn fold(character: char) -> char {
    let lower = |character: char| character.to_lowercase().next().unwrap_or(character);
    lower(lower(character).to_uppercase().next().unwrap_or(character))
}
