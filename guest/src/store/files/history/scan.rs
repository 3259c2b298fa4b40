//! Searching a log backwards, with three tests that each cost more and spare the next.
//!
//! The filters rule out blocks without reading them. The prefilter rules out chunks and lines by their raw bytes. A
//! glance rules out a line by its text. Only what is left is parsed and shown to the caller.

use std::ops::{ControlFlow, Range};

use super::History;
use super::chunks::{Chunk, ChunkReader};
use super::filtering::Sieve;
use super::prefilter::Prefilter;
use crate::model::error::{Error, Result};
use crate::model::record::{Glance, Record};
use crate::model::sought::Sought;
use crate::store::Row;

type Visit<'v> = dyn FnMut(&Row, Record) -> ControlFlow<()> + 'v;

impl History<'_> {
    pub fn scan(&self, sought: &Sought, seqs: &mut Range<u64>, visit: &mut Visit) -> Result<()> {
        let mut left = self.ordinals(seqs)?;
        if left.is_empty() {
            return Ok(());
        }
        let sieve = Sieve::new(self, sought)?;
        let prefilter = Prefilter::new(sought);
        let mut reader = ChunkReader::new(self);
        while !left.is_empty() {
            let stretch = sieve.last_stretch(&left)?;
            for mut run in stretch.runs.into_iter().rev() {
                while !run.is_empty() {
                    let chunk = reader.last_of(&run)?;
                    if self.scan_chunk(&chunk, sought, &prefilter, seqs, visit)?.is_break() {
                        return Ok(());
                    }
                    run.end = chunk.ordinals.start;
                    left.end = run.end;
                    seqs.end = chunk.first_seq;
                    self.end_step_if_due(&left)?;
                }
            }
            left.end = stretch.start;
            seqs.end = self.entry(stretch.start)?.seq;
            self.end_step_if_due(&left)?;
        }
        Ok(())
    }

    fn scan_chunk(
        &self,
        chunk: &Chunk,
        sought: &Sought,
        prefilter: &Prefilter,
        seqs: &mut Range<u64>,
        visit: &mut Visit,
    ) -> Result<ControlFlow<()>> {
        if !prefilter.may_match(&chunk.bytes) {
            return Ok(ControlFlow::Continue(()));
        }
        for ordinal in chunk.ordinals.clone().rev() {
            let entry = self.entry(ordinal)?;
            let line = chunk.line(&entry)?;
            if prefilter.may_match(line) && Glance::at(line).is_none_or(|glance| sought.admits(&glance)) {
                let record = Record::parse(Some(line)).ok().flatten().ok_or_else(Error::stale)?;
                seqs.end = entry.seq;
                if visit(&entry.row(ordinal), record).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Fails as busy if the step is over and a search still has messages `left`.
    pub(super) fn end_step_if_due(&self, left: &Range<u32>) -> Result<()> {
        if left.is_empty() || !self.folder.runtime.step_is_over() {
            return Ok(());
        }
        let percent = 100 - u64::from(left.end) * 100 / u64::from(self.count());
        Err(Error::busy(format!("searching room '{}': {percent}%", self.folder.name)))
    }
}
