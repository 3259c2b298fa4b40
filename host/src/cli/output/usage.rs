//! What an agent or a task has used, in words.

use jiff::SignedDuration;

use crate::types::Spending;

/// `cost` is in dollars.
pub fn describe(tokens: u64, cost: Option<f64>) -> String {
    match cost {
        Some(cost) => format!("{tokens} tokens, ${cost:.2}"),
        None => format!("{tokens} tokens"),
    }
}

/// What has been used of each limit of `whose` budget, if it has any.
pub fn against_limits(whose: &str, spending: &Spending) -> Option<String> {
    let time = |seconds: u64| format!("{:#}", SignedDuration::from_secs(seconds as i64));
    let parts = [
        spending.max_seconds.map(|limit| format!("{} of {}", time(spending.seconds), time(limit))),
        spending.max_tokens.map(|limit| format!("{} of {limit} tokens", spending.tokens)),
        spending.max_cost.map(|limit| format!("${:.2} of ${limit:.2}", spending.cost.unwrap_or(0.0))),
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    (!parts.is_empty()).then(|| format!("{whose}: {}", parts.join(", ")))
}
