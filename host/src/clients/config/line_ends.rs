//! Keeps a file's line ends through an edit that knows only line feeds.

pub fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// Gives each line of `edited` the end that it had in `original`. New lines get CRLF if the original has any.
pub fn restore(original: &str, edited: &str) -> String {
    if !original.contains("\r\n") {
        return edited.into();
    }
    let old: Vec<_> = original.split_inclusive('\n').collect();
    let new: Vec<_> = edited.split_inclusive('\n').collect();
    let is_same = |(old, new): &(&&str, &&str)| with_line_feeds(old) == **new;
    let same_at_start = old.iter().zip(&new).take_while(is_same).count();
    let old_rest = &old[same_at_start..];
    let new_rest = &new[same_at_start..];
    let same_at_end = old_rest.iter().rev().zip(new_rest.iter().rev()).take_while(is_same).count();

    let start = old[..same_at_start].concat();
    let changed = new_rest[..new_rest.len() - same_at_end].concat().replace('\n', "\r\n");
    let end = old_rest[old_rest.len() - same_at_end..].concat();
    start + &changed + &end
}
