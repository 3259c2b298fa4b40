//! Comparing the whole index with the whole log, for `doctor`. Other calls compare only the end of the log.

use std::ops::ControlFlow;

use super::History;
use crate::model::error::{Error, Result};
use crate::model::record::Record;
use crate::store::files::index::summary::line_digest;
use crate::types::DamagedLine;
use crate::wit::upkeep::Checkup;

const LISTED_LINES: usize = 20;

impl History<'_> {
    /// Fails as stale if the index and the log differ.
    pub fn check(&mut self) -> Result<Checkup> {
        let totals = *self.totals();
        // Reading an entry and its postings verifies their checksums.
        for ordinal in 0..totals.count {
            self.index.postings(&self.entry(ordinal)?)?;
        }

        let lines_to_list = LISTED_LINES.min(totals.damaged as usize);
        let mut digest = 0_u64;
        let mut line_number = 0;
        let mut damaged_lines = Vec::new();
        self.log.scan(0, |line| {
            if line.end > totals.end_offset {
                return ControlFlow::Break(());
            }
            digest = digest.wrapping_add(line_digest(line));
            line_number += 1;
            if damaged_lines.len() < lines_to_list
                && line_number >= totals.first_damaged_line
                && let Err(reason) = Record::parse(line.bytes)
            {
                damaged_lines.push(DamagedLine { line: line_number, reason });
            }
            ControlFlow::Continue(())
        })?;
        if digest != totals.digest {
            return Err(Error::stale());
        }
        Ok(Checkup { index_rebuilt: false, damaged_count: totals.damaged, damaged_lines })
    }
}
