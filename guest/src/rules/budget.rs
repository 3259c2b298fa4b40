//! Keeps replies small enough for a model's context.

use serde::Serialize;

pub const MAX_REPLY_BYTES: usize = 24_000;
/// For the fields around a reply's items, a warning among them.
const ENVELOPE_BYTES: usize = 600;

#[derive(Clone, Copy)]
pub struct Budget {
    items: usize,
    bytes: usize,
    taken: usize,
}

impl Budget {
    pub fn new(items: usize, reply_bytes: usize) -> Self {
        Self { items, bytes: reply_bytes.saturating_sub(ENVELOPE_BYTES), taken: 0 }
    }

    /// Takes an item if it fits. The first always does.
    pub fn admits(&mut self, item: &impl Serialize) -> bool {
        let bytes = json_bytes(item) + ",".len();
        let fits = self.taken < self.items && (bytes <= self.bytes || self.taken == 0);
        if fits {
            (self.taken, self.bytes) = (self.taken + 1, self.bytes.saturating_sub(bytes));
        }
        fits
    }

    /// Interleaves two lists, keeping the order within each, since a room's order is never the clock's.
    /// Gives what fits, and one more if there is one.
    pub fn merge<T: Serialize>(mut self, a: Vec<T>, b: Vec<T>, goes_first: impl Fn(&T, &T) -> bool) -> Vec<T> {
        if a.is_empty() || b.is_empty() {
            return if a.is_empty() { b } else { a };
        }
        let (mut a, mut b, mut fitted) = (a.into_iter().peekable(), b.into_iter().peekable(), true);
        let merged = std::iter::from_fn(|| match (a.peek(), b.peek()) {
            (Some(ours), Some(theirs)) if goes_first(theirs, ours) => b.next(),
            _ => a.next().or_else(|| b.next()),
        });
        merged.take_while(|item| std::mem::replace(&mut fitted, self.admits(item))).collect()
    }
}

/// No less than a host's JSON for the value takes, since this spells out absent fields.
pub fn json_bytes(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}
