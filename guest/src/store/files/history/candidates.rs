//! Narrowing a select to the messages that may match, by following the index's chains.

use std::ops::Range;

use super::History;
use crate::model::error::{Error, Result};

/// How many links are followed before it is the plain scan's turn.
const LINKS_PER_TURN: u32 = 64;
/// How many consecutive entries the plain scan reads in its turn. That costs about as much as the links do.
const ENTRIES_PER_TURN: u32 = 4096;

/// A position on a chain, which leads from the newest to the oldest message with some tag.
pub enum Chain {
    /// A link to the next request or reply.
    Threaded(u32),
    /// Two chains that are followed together, as for an agent and for everyone. Each is a key and its next link.
    Addressed([(u32, u32); 2]),
}

impl Chain {
    /// A link to the next message, or 0 at the end of the chain.
    fn link(&self) -> u32 {
        match self {
            Self::Threaded(link) => *link,
            Self::Addressed([(_, a), (_, b)]) => *a.max(b),
        }
    }

    /// Moves past the next message.
    fn step(&mut self, history: &History) -> Result<()> {
        let current = self.link();
        let entry = history.entry(current - 1)?;
        match self {
            Self::Threaded(link) => *link = entry.previous_threaded,
            Self::Addressed(chains) => {
                let summary = &history.index.summary;
                let postings = history.index.postings(&entry)?;
                for (key, link) in chains.iter_mut().filter(|(_, link)| *link == current) {
                    let posting = postings.iter().find(|[name, _]| summary.chain_of(*name) == *key);
                    let [_, previous] = posting.ok_or_else(Error::stale)?;
                    *link = *previous;
                }
            }
        }
        // A link that does not lead backwards would loop for ever.
        if self.link() < current { Ok(()) } else { Err(Error::stale()) }
    }
}

/// The ordinals in a range that may match a select.
///
/// Following a chain skips the messages that cannot match, but a chain can be entered only at its newest end, which
/// may be far from the range. So until the chain gets there, it takes turns with a plain scan of the range. A select
/// then costs about twice the cheaper of the two ways at most.
pub struct Candidates {
    /// The part of the range that the plain scan has not returned yet.
    ordinals: Range<u32>,
    newest_first: bool,
    chain: Option<Chain>,
    /// The ordinals met on the chain so far, newest first. Only an oldest-first select needs them.
    passed: Vec<u32>,
    /// How many entries the plain scan has returned in its current turn.
    scanned: u32,
}

impl Candidates {
    pub fn new(ordinals: Range<u32>, newest_first: bool, chain: Option<Chain>) -> Self {
        Self { ordinals, newest_first, chain, passed: Vec::new(), scanned: 0 }
    }

    pub fn next(&mut self, history: &History) -> Result<Option<u32>> {
        if let Some(chain) = &mut self.chain {
            let target = if self.newest_first { self.ordinals.end } else { self.ordinals.start };
            // The turns are long, so that each way keeps the benefit of reading ahead.
            if self.scanned == 0 {
                for _ in 0..LINKS_PER_TURN {
                    if chain.link() <= target {
                        break;
                    }
                    if !self.newest_first {
                        self.passed.push(chain.link() - 1);
                    }
                    chain.step(history)?;
                }
            }
            if chain.link() <= target {
                return self.next_on_chain(history);
            }
            self.scanned = (self.scanned + 1) % ENTRIES_PER_TURN;
        }
        Ok(if self.newest_first { self.ordinals.next_back() } else { self.ordinals.next() })
    }

    fn next_on_chain(&mut self, history: &History) -> Result<Option<u32>> {
        if self.newest_first
            && let Some(chain) = &mut self.chain
        {
            let next = chain.link().checked_sub(1).filter(|ordinal| self.ordinals.contains(ordinal));
            if next.is_some() {
                chain.step(history)?;
            }
            return Ok(next);
        }
        while let Some(ordinal) = self.passed.pop() {
            if self.ordinals.contains(&ordinal) {
                return Ok(Some(ordinal));
            }
        }
        Ok(None)
    }
}
