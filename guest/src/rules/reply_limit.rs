//! Keeps replies small enough for a model's context.

use serde::Serialize;

pub const MAX_REPLY_BYTES: usize = 24_000;
/// Reserved for the fields around a reply's items, such as a warning.
const ENVELOPE_BYTES: usize = 600;

/// How many items a reply may hold, and how many bytes are left for them.
#[derive(Clone, Copy)]
pub struct ReplyLimit {
    items: usize,
    bytes: usize,
    taken: usize,
}

impl ReplyLimit {
    pub fn new(items: usize, reply_bytes: usize) -> Self {
        Self { items, bytes: reply_bytes.saturating_sub(ENVELOPE_BYTES), taken: 0 }
    }

    /// Counts an item against the limit if it fits. The first item may be of any size, so that paging always makes
    /// progress.
    pub fn admits(&mut self, item: &impl Serialize) -> bool {
        let bytes = json_bytes(item) + ",".len();
        let fits = self.taken < self.items && (bytes <= self.bytes || self.taken == 0);
        if fits {
            self.taken += 1;
            self.bytes = self.bytes.saturating_sub(bytes);
        }
        fits
    }

    /// Interleaves two lists. It keeps the order within each, because a room is ordered by `seq` and its timestamps may
    /// disagree. Gives the items that fit, and one more if there is one.
    pub fn merge<T: Serialize>(mut self, a: Vec<T>, b: Vec<T>, goes_first: impl Fn(&T, &T) -> bool) -> Vec<T> {
        if a.is_empty() || b.is_empty() {
            return if a.is_empty() { b } else { a };
        }
        let mut a = a.into_iter().peekable();
        let mut b = b.into_iter().peekable();
        let mut merged = Vec::new();
        loop {
            let next = match (a.peek(), b.peek()) {
                (Some(from_a), Some(from_b)) if goes_first(from_b, from_a) => b.next(),
                _ => a.next().or_else(|| b.next()),
            };
            let Some(item) = next else { return merged };
            let fits = self.admits(&item);
            merged.push(item);
            if !fits {
                return merged;
            }
        }
    }
}

/// An upper bound on the size of the value in a host's JSON, which leaves out the absent fields counted here.
pub fn json_bytes(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}
