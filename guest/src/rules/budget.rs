//! Keeps replies small enough for a model's context.

use std::ops::Range;

use serde::Serialize;

use crate::model::error::Result;
use crate::model::validate;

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

/// The part of a list that `limit` and `offset` ask for. Without either it is the whole list.
pub struct Slice {
    wanted: Option<Range<usize>>,
    seen: usize,
}

impl Slice {
    pub fn new(limit: Option<u32>, offset: Option<u32>) -> Result<Self> {
        let (start, len) = (offset.unwrap_or(0) as usize, validate::page_limit(limit)?);
        Ok(Self { wanted: limit.or(offset).map(|_| start..start.saturating_add(len)), seen: 0 })
    }

    pub fn wants_next(&self) -> bool {
        self.wanted.as_ref().is_none_or(|wanted| wanted.contains(&self.seen))
    }

    pub fn takes_next(&mut self) -> bool {
        let is_wanted = self.wants_next();
        self.seen += 1;
        is_wanted
    }

    pub fn has_more(&self) -> bool {
        self.wanted.as_ref().is_some_and(|wanted| self.seen > wanted.end)
    }
}

/// No less than a host's JSON for the value takes, since this spells out absent fields.
pub fn json_bytes(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}
