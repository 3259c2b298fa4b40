//! Making a client's words fit to be shown and stored, with nothing that would steer a terminal.

use anstream::adapter::strip_str;

const MAX_LINE_CHARS: usize = 400;

pub fn one_line(text: &str) -> String {
    let mut line = Vec::from_iter(passage(text).split_whitespace()).join(" ");
    if let Some((end, _)) = line.char_indices().nth(MAX_LINE_CHARS) {
        line.truncate(end);
        line.push('…');
    }
    line
}

/// This keeps line breaks. Its length was bounded when the client's line was read.
pub fn passage(text: &str) -> String {
    strip_str(text.trim()).to_string().replace(|c: char| c.is_control() && c != '\n' && c != '\t', "")
}
