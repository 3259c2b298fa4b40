//! Paging through a list by `limit` and `offset`.

use std::ops::Range;

use crate::model::error::Result;
use crate::model::validate;

/// The part of a list that `limit` and `offset` ask for. Without either it is the whole list.
pub struct ListWindow {
    wanted: Option<Range<usize>>,
    seen: usize,
}

impl ListWindow {
    pub fn new(limit: Option<u32>, offset: Option<u32>) -> Result<Self> {
        let start = offset.unwrap_or(0) as usize;
        let end = start.saturating_add(validate::page_limit(limit)?);
        let wanted = if limit.is_some() || offset.is_some() { Some(start..end) } else { None };
        Ok(Self { wanted, seen: 0 })
    }

    /// Whether the next item of the list is in the window.
    pub fn wants_next(&self) -> bool {
        self.wanted.as_ref().is_none_or(|wanted| wanted.contains(&self.seen))
    }

    /// Moves past the next item, and says whether it was in the window.
    pub fn takes_next(&mut self) -> bool {
        let is_wanted = self.wants_next();
        self.seen += 1;
        is_wanted
    }

    pub fn has_more(&self) -> bool {
        self.wanted.as_ref().is_some_and(|wanted| self.seen > wanted.end)
    }
}
