//! A thorough look at a room, for when the usual glance is not enough.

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
        (0..totals.count).try_for_each(|place| self.index.postings(&self.entry(place)?).map(drop))?;
        let (mut digest, mut number, mut damaged_lines) = (0_u64, 0, Vec::new());
        self.log.scan(0, |line| {
            if line.end > totals.end_offset {
                return ControlFlow::Break(());
            }
            (digest, number) = (digest.wrapping_add(line_digest(line)), number + 1);
            if damaged_lines.len() < LISTED_LINES.min(totals.damaged as usize) && number >= totals.first_damaged_line {
                damaged_lines
                    .extend(Record::parse(line.bytes).err().map(|reason| DamagedLine { line: number, reason }));
            }
            ControlFlow::Continue(())
        })?;
        let checkup = Checkup { index_rebuilt: false, damaged_count: totals.damaged, damaged_lines };
        if digest == totals.digest { Ok(checkup) } else { Err(Error::stale()) }
    }
}
