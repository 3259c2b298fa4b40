//! Finding a member's read position in a log that another program may have edited since the position was stored.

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
    Ok(Position { all: rebase(&stored.all)?, addressed: rebase(&stored.addressed)?, ..stored.clone() })
}

/// A mark on the newest message, if the room has any.
pub fn newest_mark(room: &dyn Room) -> Result<Option<Mark>> {
    match room.first(Select::newest(Select::EVERY_SEQ))? {
        Some(row) => Ok(Some(mark(room, &row)?)),
        None => Ok(None),
    }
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

/// The message to use for a mark whose own message is gone. An older line without a `seq` of ours may have been added
/// by the edit, so up to [`BACKLOG`] such lines count as unread, as they would for a new member.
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

/// The `seq` after the newest message that is known to be older than `timestamp`, or 0 if there is none.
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
