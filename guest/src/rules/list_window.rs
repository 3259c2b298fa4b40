//! Paging through a list by `limit` and `offset`.

use std::ops::Range;

use crate::model::error::Result;
use crate::model::validate;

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
