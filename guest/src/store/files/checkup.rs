//! A thorough look at a room, for when the usual glance is not enough.

use std::ops::ControlFlow;

use crate::model::error::{Error, Result};
use crate::model::names::RoomName;
use crate::model::record::Record;
use crate::rules::context::Context;
use crate::store::files::history::History;
use crate::store::files::index::INDEX_FILE;
use crate::store::files::index::summary::line_digest;
use crate::types::DamagedLine;
use crate::wit::rooms::Checkup;

const LISTED_LINES: usize = 20;

pub fn check_room(cx: &Context, room_name: String) -> Result<Checkup> {
    cx.in_room(&RoomName::parse(&room_name)?, |room| {
        let outcome = room.read(compare);
        if outcome.as_ref().is_err_and(Error::is_stale_index) {
            cx.disk.discard(&room.path(INDEX_FILE));
            room.cache.index_was_wrong.set(true);
        }
        Ok(Checkup { index_rebuilt: outcome.is_ok() && room.cache.index_was_wrong.take(), ..outcome? })
    })
}

fn compare(history: &mut History) -> Result<Checkup> {
    let summary = *history.summary();
    (0..summary.count).try_for_each(|place| history.entry(place).map(drop))?;
    let (mut digest, mut number, mut damaged_lines) = (0_u64, 0, Vec::new());
    history.log.scan(0, |line| {
        if line.end > summary.end_offset {
            return ControlFlow::Break(());
        }
        (digest, number) = (digest.wrapping_add(line_digest(line)), number + 1);
        if damaged_lines.len() < LISTED_LINES.min(summary.damaged as usize) && number >= summary.first_damaged_line {
            damaged_lines.extend(Record::parse(line.bytes).err().map(|reason| DamagedLine { line: number, reason }));
        }
        ControlFlow::Continue(())
    })?;
    let checkup = Checkup { index_rebuilt: false, damaged_count: summary.damaged, damaged_lines };
    if digest == summary.digest { Ok(checkup) } else { Err(Error::stale_index()) }
}
