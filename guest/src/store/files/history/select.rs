//! Finding messages by tag, at a cost that follows what is found.

use std::ops::Range;

use super::History;
use crate::model::error::{Error, Result};
use crate::model::mentions::EVERYONE;
use crate::model::record::id_hash;
use crate::store::files::index::entry::{
    Entry, QUIET, WAIT_NOTICE, addressee_hash, family_hash, key_hash, person_hash, sender_hash,
};
use crate::store::{Row, Rows, Select, Tag};

const LINKS_PER_BURST: u32 = 64;
/// Looking at this many costs about as much.
const NEIGHBOURS_PER_BURST: u32 = 4096;

/// A tag, as entries hold it.
#[derive(Clone, Copy)]
enum Test {
    Id(u64),
    Key(u64),
    From(u64),
    For([u32; 2]),
    ReplyTo(u64),
    Threaded,
    WaitNotice,
    Bypasses([u32; 2]),
}

impl From<Tag<'_>> for Test {
    fn from(tag: Tag) -> Self {
        match tag {
            Tag::Id(id) => Self::Id(id_hash(id)),
            Tag::Key(agent, key) => Self::Key(key_hash(agent, key)),
            Tag::From(agent) => Self::From(sender_hash(agent)),
            Tag::For(agent) => Self::For([agent, EVERYONE].map(addressee_hash)),
            Tag::ReplyTo(seq) => Self::ReplyTo(seq),
            Tag::Threaded => Self::Threaded,
            Tag::WaitNotice => Self::WaitNotice,
            Tag::Sets(family) => Self::For([family_hash(family); 2]),
            Tag::Person => Self::For([person_hash(); 2]),
            Tag::Bypasses(agent) => Self::Bypasses([agent, EVERYONE].map(addressee_hash)),
        }
    }
}

/// Links that lead, newest first, past every message with some tag.
enum Chain {
    Threaded(u32),
    /// Each with the key of its chain.
    Addressed([(u32, u32); 2]),
}

impl Chain {
    fn link(&self) -> u32 {
        match self {
            Self::Threaded(link) => *link,
            Self::Addressed([(_, a), (_, b)]) => *a.max(b),
        }
    }

    /// Moves past the message that `link` names.
    fn step(&mut self, history: &History) -> Result<()> {
        let (newest, summary) = (self.link(), &history.index.summary);
        let entry = history.entry(newest - 1)?;
        match self {
            Self::Threaded(link) => *link = entry.previous_threaded,
            Self::Addressed(chains) => {
                let postings = history.index.postings(&entry)?;
                for (chain, link) in chains.iter_mut().filter(|(_, link)| *link == newest) {
                    *link =
                        postings.iter().find(|[name, _]| summary.chain_of(*name) == *chain).ok_or_else(Error::stale)?
                            [1];
                }
            }
        }
        if self.link() < newest { Ok(()) } else { Err(Error::stale()) }
    }
}

/// The places that may match. A chain can be entered only at its newest end, so until it has reached the places
/// that come next, their neighbours are looked at too; whichever way is shorter decides the cost.
struct Candidates {
    places: Range<u32>,
    newest_first: bool,
    chain: Option<Chain>,
    /// Oldest first: the places on the chain so far, of which the last is the oldest.
    passed: Vec<u32>,
    looked_at: u32,
}

impl Candidates {
    fn next(&mut self, history: &History) -> Result<Option<u32>> {
        if let Some(chain) = &mut self.chain {
            let has_arrived =
                |chain: &Chain| chain.link() <= if self.newest_first { self.places.end } else { self.places.start };
            // In bursts, so that each way keeps the benefit of reading ahead.
            for _ in 0..if self.looked_at == 0 { LINKS_PER_BURST } else { 0 } {
                if has_arrived(chain) {
                    break;
                }
                self.passed.extend((!self.newest_first).then(|| chain.link() - 1));
                chain.step(history)?;
            }
            if has_arrived(chain) {
                return self.next_on_chain(history);
            }
            self.looked_at = (self.looked_at + 1) % NEIGHBOURS_PER_BURST;
        }
        Ok(if self.newest_first { self.places.next_back() } else { self.places.next() })
    }

    fn next_on_chain(&mut self, history: &History) -> Result<Option<u32>> {
        match &mut self.chain {
            Some(chain) if self.newest_first => {
                let place = chain.link().checked_sub(1).filter(|place| self.places.contains(place));
                place.map(|place| chain.step(history).map(|()| place)).transpose()
            }
            _ => Ok(std::iter::from_fn(|| self.passed.pop()).find(|place| self.places.contains(place))),
        }
    }
}

impl History<'_> {
    pub fn select(&self, Select { seqs, all, none, newest_first, skip, .. }: Select) -> Result<Rows<'_>> {
        let [all, none] = [all, none].map(|tags| tags.into_iter().map(Test::from).collect::<Vec<_>>());
        let (mut places, mut skip) = (self.places(&seqs)?, skip);
        if all.is_empty() && none.is_empty() {
            let skipped = std::mem::take(&mut skip).min(places.len() as u64) as u32;
            places = if newest_first { places.start..places.end - skipped } else { places.start + skipped..places.end };
        } else if let Some(Test::Id(hash)) = all.iter().find(|test| matches!(test, Test::Id(_))) {
            places = self.find_id(*hash)?.filter(|place| places.contains(place)).map_or(0..0, |place| place..place + 1);
        }
        let chain = all.iter().find_map(|test| self.chain(*test));
        let mut candidates = Candidates { places, newest_first, chain, passed: Vec::new(), looked_at: 0 };
        let mut next = move || -> Result<Option<Row>> {
            while let Some(place) = candidates.next(self)? {
                let entry = self.entry(place)?;
                if !self.any_is(&entry, &all, false)? && !self.any_is(&entry, &none, true)? {
                    let Some(fewer) = skip.checked_sub(1) else { return Ok(Some(entry.row(place))) };
                    skip = fewer;
                }
            }
            Ok(None)
        };
        Ok(Box::new(std::iter::from_fn(move || next().transpose())))
    }

    pub fn has(&self, row: &Row, tag: Tag) -> Result<bool> {
        self.passes(&self.entry(row.locator.0)?, tag.into())
    }

    fn chain(&self, test: Test) -> Option<Chain> {
        let summary = &self.index.summary;
        match test {
            Test::For(names) => Some(Chain::Addressed(
                names.map(|name| summary.chain_of(name)).map(|chain| (chain, summary.head(chain))),
            )),
            Test::ReplyTo(_) | Test::Threaded => Some(Chain::Threaded(summary.totals.threaded_head)),
            _ => None,
        }
    }

    fn any_is(&self, entry: &Entry, tests: &[Test], outcome: bool) -> Result<bool> {
        for test in tests {
            if self.passes(entry, *test)? == outcome {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn passes(&self, entry: &Entry, test: Test) -> Result<bool> {
        Ok(match test {
            Test::Id(hash) => entry.id == hash,
            Test::Key(hash) => entry.key == hash,
            Test::From(hash) => entry.sender == hash,
            Test::For(names) => self.index.postings(entry)?.iter().any(|[name, _]| names.contains(name)),
            Test::ReplyTo(seq) => entry.parent() == Some(seq),
            Test::Threaded => entry.is_threaded(),
            Test::WaitNotice => entry.flags & WAIT_NOTICE != 0,
            Test::Bypasses(names) => entry.flags & QUIET != 0 && !self.passes(entry, Test::For(names))?,
        })
    }
}
