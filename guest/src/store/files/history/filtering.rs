//! Narrowing a search to the blocks that may match, and building the filters that are missing for that.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use super::History;
use super::chunks::ChunkReader;
use crate::model::error::{Error, Result};
use crate::model::sought::{Clue, Sought};
use crate::store::files::filter::{self, BLOCKS, Blocks, Draft, Filter, Segment, Source};

/// If a filter could not be stored, as in a read-only directory, searches build no other for this long.
const REST_MS: u64 = 2000;

/// What is remembered about a room's filters between calls.
#[derive(Default)]
pub struct FilterCache {
    /// The filter that a step has left unfinished. There is only one, however many searches are under way.
    draft: RefCell<Option<Box<Draft>>>,
    /// When a filter last could not be stored.
    failed_ms: Cell<Option<u64>>,
}

/// The messages from `start` to the end of what a search has left. Only those in `runs` may match.
pub struct Stretch {
    pub start: u32,
    /// In ascending order.
    pub runs: Vec<Range<u32>>,
}

impl Stretch {
    fn unfiltered(ordinals: Range<u32>) -> Self {
        Self { start: ordinals.start, runs: vec![ordinals] }
    }

    fn of_blocks(filter: &Filter, blocks: Blocks, left: &Range<u32>) -> Self {
        let mut runs: Vec<Range<u32>> = Vec::new();
        for block in (0..BLOCKS).filter(|block| blocks >> block & 1 == 1) {
            let Range { start, end } = filter.ordinals(block);
            let ordinals = start.max(left.start)..end.min(left.end);
            match runs.last_mut() {
                Some(run) if run.end == ordinals.start => run.end = run.end.max(ordinals.end),
                _ => runs.push(ordinals),
            }
        }
        Self { start: filter.ordinals(0).start.max(left.start), runs }
    }
}

/// The filters as one step of a search uses them.
pub struct Sieve<'s> {
    history: &'s History<'s>,
    sought: &'s Sought,
    clue: Clue,
    /// The filters that can rule something out for this search.
    sources: &'static [Source],
    last_message_offset: u64,
}

impl<'s> Sieve<'s> {
    /// The room must have a message.
    pub fn new(history: &'s History<'s>, sought: &'s Sought) -> Result<Self> {
        let clue = sought.clue_with_sender();
        let sources: &[_] = if sought.in_attachments && filter::can_use(&sought.clue) {
            &[Source::Lines, Source::Attachments]
        } else if filter::can_use(&clue) || sought.period.is_some() {
            &[Source::Lines]
        } else {
            &[]
        };
        let last_message_offset = history.entry(history.count() - 1)?.offset;
        Ok(Self { history, sought, clue, sources, last_message_offset })
    }

    /// Narrows the newest part of `left`, which must not be empty. It fails as busy while it builds a filter.
    pub fn last_stretch(&self, left: &Range<u32>) -> Result<Stretch> {
        if self.sources.is_empty() {
            return Ok(Stretch::unfiltered(left.clone()));
        }
        let totals = self.history.totals();
        let offset = self.history.entry(left.end - 1)?.offset;
        let segment = Segment::near(offset, self.last_message_offset, totals.build, totals.generation);
        let is_in_segment = offset < segment.end;
        if is_in_segment && let Some(stretch) = self.narrow(&segment, left)? {
            return Ok(stretch);
        }
        let start = self.first_from(if is_in_segment { segment.start } else { segment.end })?;
        Ok(Stretch::unfiltered(start.max(left.start)..left.end))
    }

    /// The ordinal of the first message that starts at `offset` or later.
    fn first_from(&self, offset: u64) -> Result<u32> {
        if offset == 0 { Ok(0) } else { self.history.first_ordinal(|entry| entry.offset >= offset) }
    }

    /// Gives `None` if the segment's filters cannot be had.
    fn narrow(&self, segment: &Segment, left: &Range<u32>) -> Result<Option<Stretch>> {
        let mut filters = Vec::new();
        let mut blocks = Blocks::MAX;
        for source in self.sources {
            let Some(filter) = self.open_or_build(segment, *source, left)? else { return Ok(None) };
            if let (Source::Lines, Some(period)) = (source, &self.sought.period) {
                blocks = filter.during(period);
            }
            filters.push(filter);
            if blocks == 0 {
                break;
            }
        }
        let Some(blocks) = filter::narrow(blocks, &self.clue, &filters) else {
            for (filter, source) in filters.into_iter().zip(self.sources) {
                filter.discard(self.history.folder, *source);
            }
            return Ok(None);
        };
        let stretch = Stretch::of_blocks(&filters[0], blocks, left);
        // An empty stretch would mean that the filter and the index disagree, and the search would never end.
        if stretch.start < left.end { Ok(Some(stretch)) } else { Err(Error::stale()) }
    }

    fn open(&self, segment: &Segment, source: Source) -> Option<Filter> {
        let filter = Filter::open(self.history.folder, segment, source)?;
        if source == Source::Attachments && self.sought.verified.get() != filter.id() {
            if !filter.attachments_are_unchanged(self.history.folder) {
                return None;
            }
            self.sought.verified.set(filter.id());
        }
        Some(filter)
    }

    fn open_or_build(&self, segment: &Segment, source: Source, left: &Range<u32>) -> Result<Option<Filter>> {
        let cache = &self.history.cache.filters;
        let runtime = self.history.folder.runtime;
        loop {
            // While its replacement is being built, a filter is not worth verifying again at each step.
            let is_ours = |draft: &Draft| draft.segment() == segment && draft.source == source;
            if !cache.draft.borrow().as_deref().is_some_and(is_ours)
                && let Some(filter) = self.open(segment, source)
            {
                return Ok(Some(filter));
            }
            if cache.failed_ms.get().is_some_and(|failed_ms| runtime.now_ms().abs_diff(failed_ms) < REST_MS) {
                return Ok(None);
            }
            // Another search's draft is finished first. Dropping it could keep both searches from ever finishing one.
            let mut draft = match cache.draft.take().filter(|draft| draft.segment().is_of_same_build(segment)) {
                Some(draft) => draft,
                None => {
                    let ordinals = self.first_from(segment.start)?..self.first_from(segment.end)?;
                    Box::new(Draft::new(*segment, source, ordinals))
                }
            };
            if let Err(error) = self.complete(&mut draft, left) {
                cache.draft.replace(Some(draft));
                return Err(error);
            }
            let (built, built_source) = (*draft.segment(), draft.source);
            draft.save(self.history.folder, &self.history.log);
            match self.open(&built, built_source) {
                Some(filter) if (built, built_source) == (*segment, source) => return Ok(Some(filter)),
                Some(_) => {}
                None => cache.failed_ms.set(Some(runtime.now_ms())),
            }
        }
    }

    /// Adds to a draft all that it lacks, unless the step ends first.
    fn complete(&self, draft: &mut Draft, left: &Range<u32>) -> Result<()> {
        let mut reader = ChunkReader::new(self.history);
        while !draft.left.is_empty() {
            let chunk = reader.last_of(&draft.left)?;
            for ordinal in chunk.ordinals.clone().rev() {
                let entry = self.history.entry(ordinal)?;
                draft.add_line(ordinal, entry.offset, chunk.line(&entry)?).ok_or_else(Error::stale)?;
            }
            self.history.end_step_if_due(left)?;
        }
        while draft.has_unread_attachments() {
            draft.add_attachment(self.history.folder);
            self.history.end_step_if_due(left)?;
        }
        Ok(())
    }
}
