//! The words and the quoted phrases of a query.

/// Phones put in the curly ones by themselves.
const QUOTES: [char; 3] = ['"', '“', '”'];

/// Each term is one word, or the words of a phrase. Quotes make a phrase only if they enclose whole words. Any other
/// quote is a character like the rest, so that a query such as `"id":7` finds what it says.
pub fn terms_of<'a>(mut words: &[&'a str]) -> Vec<Vec<&'a str>> {
    let mut terms = Vec::new();
    while let Some(&first) = words.first() {
        let term = phrase_at_start(words).unwrap_or_else(|| vec![first]);
        words = &words[term.len()..];
        terms.push(term);
    }
    terms
}

fn phrase_at_start<'a>(words: &[&'a str]) -> Option<Vec<&'a str>> {
    let mut phrase = words.to_vec();
    phrase[0] = phrase[0].strip_prefix(QUOTES)?;
    let last = phrase.iter().position(|word| word.contains(QUOTES))?;
    phrase.truncate(last + 1);
    phrase[last] = phrase[last].strip_suffix(QUOTES)?;
    phrase.iter().all(|word| !word.is_empty() && !word.contains(QUOTES)).then_some(phrase)
}
