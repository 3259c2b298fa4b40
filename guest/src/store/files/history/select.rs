//! Selecting messages by tag, using only the index.

use super::History;
use super::candidates::{Candidates, Chain};
use crate::model::error::Result;
use crate::model::mentions::EVERYONE;
use crate::model::record::id_hash;
use crate::store::files::index::entry::{
    Entry, QUIET, WAIT_NOTICE, addressee_hash, family_hash, key_hash, person_hash, sender_hash,
};
use crate::store::{Row, Rows, Select, Tag};

/// A [`Tag`] with its names hashed, as the index's entries hold them.
#[derive(Clone, Copy)]
enum TagFilter {
    Id(u64),
    Key(u64),
    From(u64),
    For([u32; 2]),
    ReplyTo(u64),
    Threaded,
    WaitNotice,
    Bypasses([u32; 2]),
}

impl From<Tag<'_>> for TagFilter {
    fn from(tag: Tag) -> Self {
        match tag {
            Tag::Id(id) => Self::Id(id_hash(id)),
            Tag::Key(agent, key) => Self::Key(key_hash(agent, key)),
            Tag::From(agent) => Self::From(sender_hash(agent)),
            Tag::For(agent) => Self::For([agent, EVERYONE].map(addressee_hash)),
            Tag::Names(agent) => Self::For([addressee_hash(agent); 2]),
            Tag::ReplyTo(seq) => Self::ReplyTo(seq),
            Tag::Threaded => Self::Threaded,
            Tag::WaitNotice => Self::WaitNotice,
            Tag::Sets(family) => Self::For([family_hash(family); 2]),
            Tag::Person => Self::For([person_hash(); 2]),
            Tag::Bypasses(agent) => Self::Bypasses([agent, EVERYONE].map(addressee_hash)),
        }
    }
}

impl History<'_> {
    pub fn select(&self, Select { seqs, all, none, newest_first, mut skip, .. }: Select) -> Result<Rows<'_>> {
        let all: Vec<_> = all.into_iter().map(TagFilter::from).collect();
        let none: Vec<_> = none.into_iter().map(TagFilter::from).collect();
        let mut ordinals = self.ordinals(&seqs)?;
        if all.is_empty() && none.is_empty() {
            // Every message matches, so the skipped ones need not be read.
            let skipped = skip.min(ordinals.len() as u64) as u32;
            skip = 0;
            if newest_first {
                ordinals.end -= skipped;
            } else {
                ordinals.start += skipped;
            }
        } else if let Some(TagFilter::Id(hash)) = all.iter().find(|filter| matches!(filter, TagFilter::Id(_))) {
            ordinals = match self.find_id(*hash)? {
                Some(ordinal) if ordinals.contains(&ordinal) => ordinal..ordinal + 1,
                _ => 0..0,
            };
        }
        let chain = all.iter().find_map(|filter| self.chain(*filter));
        let mut candidates = Candidates::new(ordinals, newest_first, chain);
        let mut next = move || -> Result<Option<Row>> {
            while let Some(ordinal) = candidates.next(self)? {
                let entry = self.entry(ordinal)?;
                if self.passes_all(&entry, &all)? && !self.passes_any(&entry, &none)? {
                    if skip == 0 {
                        return Ok(Some(entry.row(ordinal)));
                    }
                    skip -= 1;
                }
            }
            Ok(None)
        };
        Ok(Box::new(std::iter::from_fn(move || next().transpose())))
    }

    pub fn has(&self, row: &Row, tag: Tag) -> Result<bool> {
        let (ordinal, _) = row.locator;
        self.passes(&self.entry(ordinal)?, tag.into())
    }

    /// The chain that includes every message which passes a filter, if the index has one.
    fn chain(&self, filter: TagFilter) -> Option<Chain> {
        let summary = &self.index.summary;
        match filter {
            TagFilter::For(names) => {
                let keys = names.map(|name| summary.chain_of(name));
                Some(Chain::Addressed(keys.map(|key| (key, summary.head(key)))))
            }
            TagFilter::ReplyTo(_) | TagFilter::Threaded => Some(Chain::Threaded(summary.totals.threaded_head)),
            _ => None,
        }
    }

    fn passes_all(&self, entry: &Entry, filters: &[TagFilter]) -> Result<bool> {
        for filter in filters {
            if !self.passes(entry, *filter)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn passes_any(&self, entry: &Entry, filters: &[TagFilter]) -> Result<bool> {
        for filter in filters {
            if self.passes(entry, *filter)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn passes(&self, entry: &Entry, filter: TagFilter) -> Result<bool> {
        Ok(match filter {
            TagFilter::Id(hash) => entry.id == hash,
            TagFilter::Key(hash) => entry.key == hash,
            TagFilter::From(hash) => entry.sender == hash,
            TagFilter::For(names) => self.index.postings(entry)?.iter().any(|[name, _]| names.contains(name)),
            TagFilter::ReplyTo(seq) => entry.parent() == Some(seq),
            TagFilter::Threaded => entry.is_threaded(),
            TagFilter::WaitNotice => entry.flags & WAIT_NOTICE != 0,
            TagFilter::Bypasses(names) => entry.flags & QUIET != 0 && !self.passes(entry, TagFilter::For(names))?,
        })
    }
}
