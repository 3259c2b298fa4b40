//! Alternatives in braces, as in `*.{ts,tsx}`.

pub const MAX_ALTERNATIVES: usize = 256;

/// Every text that the braces stand for, or an empty list if there are no alternatives. `None` if there are too many.
///
/// As in a shell, braces with no comma between them are plain text, so `{{name}}/a.py` is one path.
pub fn expand(text: &str) -> Option<Vec<String>> {
    let Some(mut to_expand) = expand_one_group(text) else { return Some(Vec::new()) };
    let mut expanded = Vec::new();
    while let Some(next) = to_expand.pop() {
        match expand_one_group(&next) {
            Some(alternatives) => to_expand.extend(alternatives),
            None => expanded.push(next),
        }
        if expanded.len() + to_expand.len() > MAX_ALTERNATIVES {
            return None;
        }
    }
    Some(expanded)
}

/// Expands the first outermost pair of braces that has a comma of its own.
fn expand_one_group(text: &str) -> Option<Vec<String>> {
    text.match_indices('{').find_map(|(open, _)| {
        let (choices, after) = split_group(&text[open + 1..])?;
        let before = &text[..open];
        Some(choices.iter().map(|choice| format!("{before}{}{after}", choice.trim())).collect())
    })
}

/// Splits the text after a `{` into the choices and what follows the matching `}`. `None` if there is no choice.
fn split_group(text: &str) -> Option<(Vec<&str>, &str)> {
    let mut choices = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (at, character) in text.char_indices() {
        match character {
            '{' => depth += 1,
            '}' if depth > 0 => depth -= 1,
            '}' if choices.is_empty() => return None,
            '}' => {
                choices.push(&text[start..at]);
                return Some((choices, &text[at + 1..]));
            }
            ',' if depth == 0 => {
                choices.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    None
}
