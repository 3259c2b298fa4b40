//! What an agent or a task has used, in words.

/// `cost` is in dollars.
pub fn describe(tokens: u64, cost: Option<f64>) -> String {
    match cost {
        Some(cost) => format!("{tokens} tokens, ${cost:.2}"),
        None => format!("{tokens} tokens"),
    }
}
