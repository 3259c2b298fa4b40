//! Noticing that another program has changed the part of the log that is already indexed.
//!
//! Every call compares the log's size, modification time and last bytes with the summary. If those suggest an edit,
//! an *audit* compares a digest of every line.

use std::ops::ControlFlow;

use super::summary::line_digest;
use super::{Index, STRIDE_BYTES};
use crate::model::error::Result;
use crate::model::record::Record;
use crate::store::files::log::Log;

/// Another program that appended to the log may also have edited it. Up to this size, an audit is cheap enough to
/// run after every such append.
const AUDIT_AFTER_APPEND_BYTES: u64 = 8 << 20;

/// The progress of an audit.
#[derive(Clone, Copy)]
pub struct Audit {
    /// The build of the index that is being audited.
    build: u64,
    offset: u64,
    /// The digest of the lines before `offset`.
    digest: u64,
}

impl Index<'_> {
    /// Whether the indexed part of the log is unchanged. `unfinished` is the audit that an earlier call began.
    pub(super) fn agrees_with(&self, log: &mut Log, unfinished: Option<Audit>) -> Result<bool> {
        let totals = self.totals();
        if totals.generation != log.generation()
            || totals.cleared_seq != log.cleared_seq()
            || !log.still_contains(totals.end())?
        {
            return Ok(false);
        }
        let unfinished = unfinished.filter(|audit| audit.build == totals.build && audit.offset <= totals.end_offset);
        if unfinished.is_some() || self.may_have_been_edited(log)? { self.audit(log, unfinished) } else { Ok(true) }
    }

    fn may_have_been_edited(&self, log: &mut Log) -> Result<bool> {
        let totals = self.totals();
        if totals.end_offset == 0 {
            return Ok(false);
        }
        if log.stat.size == totals.size {
            // A write in progress can change the modification time before it changes the size.
            return Ok(log.stat.modified_ns != totals.modified_ns && !log.is_being_written(totals.end())?);
        }
        Ok(totals.end_offset <= AUDIT_AFTER_APPEND_BYTES && !self.next_line_is_ours(log)?)
    }

    /// Whether agent-rooms wrote the first line that is not indexed, judging by its `seq`. If it did, that writer
    /// verified the log before writing.
    fn next_line_is_ours(&self, log: &mut Log) -> Result<bool> {
        let mut is_ours = true;
        log.scan(self.totals().end_offset, |line| {
            let seq = Record::parse(line.bytes).ok().flatten().and_then(|record| record.seq);
            is_ours = seq == Some(self.totals().next_seq());
            ControlFlow::Break(())
        })?;
        Ok(is_ours)
    }

    /// Whether the indexed lines still have the summary's digest. This is several times faster than indexing them.
    fn audit(&self, log: &mut Log, unfinished: Option<Audit>) -> Result<bool> {
        let end = self.totals().end_offset;
        let mut audit = unfinished.unwrap_or(Audit { build: self.totals().build, offset: 0, digest: 0 });
        while audit.offset < end {
            let from = audit.offset;
            let stop = end.min(from + STRIDE_BYTES);
            log.scan(from, |line| {
                audit.offset = line.end;
                audit.digest = audit.digest.wrapping_add(line_digest(line));
                if line.end < stop { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            if audit.offset == from {
                break;
            }
            if audit.offset < end && self.folder.runtime.step_is_over() {
                self.cache.borrow_mut().audit = Some(audit);
                return Err(self.busy("checking", audit.offset, end));
            }
        }
        Ok(audit.offset == end && audit.digest == self.totals().digest)
    }
}
