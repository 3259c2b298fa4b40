//! Where a member's position is in the log as it now is, which another program may have edited.

use crate::model::error::Result;
use crate::model::facts::PRUNED;
use crate::model::member::Member;
use crate::model::position::{Mark, Position};
use crate::model::record::id_hash;
use crate::model::time;
use crate::rules::{facts, lookup};
use crate::store::{Room, Row, Select};

/// How many earlier messages a new member finds unread.
pub const BACKLOG: u32 = 50;

/// The position of a member that joins before the message `seq`.
pub fn on_joining(room: &dyn Room, seq: u64) -> Result<Position> {
    let last_read = room.first(Select { skip: BACKLOG.into(), ..Select::newest(0..seq) })?;
    Ok(Position { all: last_read.map(|row| mark(room, &row)).transpose()?, ..Position::default() })
}

pub fn position_of(room: &dyn Room, member: &Member) -> Result<Position> {
    let Some(stored) = &member.position else { return on_joining(room, seq_since(room, &member.joined_at)?) };
    let rebase = |mark: &Option<Mark>| mark.as_ref().map_or(Ok(None), |mark| rebased(room, mark));
    Ok(Position { all: rebase(&stored.all)?, addressed: rebase(&stored.addressed)?, singles: stored.singles.clone() })
}

pub fn mark(room: &dyn Room, row: &Row) -> Result<Mark> {
    room.with_record(row, |record| Mark { seq: row.seq, id: record.id.into(), at: record.timestamp.into() })
}

fn rebased(room: &dyn Room, stored: &Mark) -> Result<Option<Mark>> {
    let was_cleared = (1..=room.head()?.cleared_seq).contains(&stored.seq);
    if was_cleared
        || room.row(stored.seq)?.is_some_and(|row| row.id_hash == id_hash(&stored.id))
        || (1..facts::single(room, PRUNED)?).contains(&stored.seq)
    {
        return Ok(Some(stored.clone()));
    }
    match lookup::by_id(room, &stored.id)? {
        Some(row) => Ok(Some(Mark { seq: row.seq, ..stored.clone() })),
        None => last_surely_read(room, stored)?.map(|row| mark(room, &row)).transpose(),
    }
}

/// For a mark whose message is gone. An older message that we did not number may be new to the log,
/// so as many of those count as unread as would for a new member.
fn last_surely_read(room: &dyn Room, gone: &Mark) -> Result<Option<Row>> {
    let end = seq_since(room, &gone.at)?.min(if gone.seq == 0 { u64::MAX } else { gone.seq });
    for (row, passed) in room.select(Select::newest(0..end))?.zip(0..) {
        let row = row?;
        if passed == BACKLOG || room.with_record(&row, |record| record.seq.is_some_and(|seq| seq < gone.seq))? {
            return Ok(Some(row));
        }
    }
    Ok(None)
}

/// Where the last run of messages starts that are not known to be older than `timestamp`.
fn seq_since(room: &dyn Room, timestamp: &str) -> Result<u64> {
    let Some(limit) = time::parse(timestamp) else { return Ok(0) };
    for row in room.select(Select::newest(Select::EVERY_SEQ))? {
        let row = row?;
        if room.with_record(&row, |record| time::parse(&record.timestamp))?.is_some_and(|sent| sent < limit) {
            return Ok(row.seq + 1);
        }
    }
    Ok(0)
}
