//! Making a client's words fit to be shown and stored: short, and with nothing that would steer a terminal.

use anstream::adapter::strip_str;

const MAX_LINE_CHARS: usize = 400;
const MAX_PASSAGE_CHARS: usize = 4000;

pub fn one_line(text: &str) -> String {
    let plain = without_controls(text);
    shorten(Vec::from_iter(plain.split_whitespace()).join(" "), MAX_LINE_CHARS)
}

/// This keeps line breaks.
pub fn passage(text: &str) -> String {
    shorten(without_controls(text).trim().into(), MAX_PASSAGE_CHARS)
}

fn without_controls(text: &str) -> String {
    strip_str(text).to_string().replace(|c: char| c.is_control() && c != '\n' && c != '\t', "")
}

fn shorten(mut text: String, max_chars: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(max_chars) {
        text.truncate(end);
        text.push('…');
    }
    text
}
