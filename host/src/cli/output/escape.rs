//! Makes users' text safe to print on a terminal.

/// Escapes text for use within one line.
pub fn line(text: &str) -> String {
    replace_controls(text, |c| c.escape_default().to_string())
}

/// Escapes text that may have several lines. All but the first are indented, so that none looks like another message.
pub fn block(text: &str, indent: &str) -> String {
    let lines: Vec<_> = text.lines().map(|part| line(&part.replace('\t', "    "))).collect();
    lines.join(&format!("\n{indent}"))
}

/// Escapes JSON without changing its value. JSON allows some control characters in strings, but a terminal obeys them.
pub fn json(text: &str) -> String {
    replace_controls(text, |c| if c.is_ascii_whitespace() { " ".into() } else { format!("\\u{:04x}", u32::from(c)) })
}

fn replace_controls(text: &str, replacement: impl Fn(char) -> String) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_control(c) {
            escaped += &replacement(c);
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// The ranges are Unicode's line separators and the characters that change the direction of text.
fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
