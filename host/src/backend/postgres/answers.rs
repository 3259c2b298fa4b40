//! Converts between the types of the `store` interface and the columns and errors of SQL.
//!
//! PostgreSQL has no unsigned numbers, so each `u64` is stored as the `i64` with the same bits.

use tokio_postgres::error::SqlState;
use tokio_postgres::types::FromSql;

use super::clock::Clock;
use super::failure::StatementError;
use super::pool::Pool;
use crate::bindings::hosted::{Failure, Known, Member, Row, Snapshot, View};

/// `open` also returns the rows that its caller lacks, if there are no more than this.
pub const MAX_NEW_ROWS: i64 = 64;
/// A line of up to this many bytes is returned with its row. A longer one is fetched only if it is needed.
pub const MAX_INLINE_BYTES: i64 = 2048;

pub type Answer<T> = Result<T, Failure>;

pub fn signed(numbers: &[u64]) -> Vec<i64> {
    numbers.iter().map(|number| *number as i64).collect()
}

pub fn number(row: &tokio_postgres::Row, column: &str) -> u64 {
    row.get::<_, i64>(column) as u64
}

/// The items of an array column. `array_agg` gives null for no rows, which counts as an empty array.
fn list<'r, T: FromSql<'r>>(row: &'r tokio_postgres::Row, column: &str) -> std::vec::IntoIter<T> {
    row.get::<_, Option<Vec<T>>>(column).unwrap_or_default().into_iter()
}

/// The room's state in an answer, if it has one. The answer also serves to adjust the clock.
pub fn view(row: &tokio_postgres::Row, pool: &Pool, clock: &Clock, asked_us: i64) -> Option<View> {
    row.get::<_, Option<i64>>("room")?;
    let now_us: i64 = row.get("now_us");
    clock.adjust(asked_us, now_us);
    let mut view = stored_view(row);
    if let Some(back_for_us) = pool.contact.back_for_us() {
        view.up_since_ms = view.up_since_ms.max((now_us - back_for_us.max(0)) as u64 / 1000);
    }
    Some(view)
}

fn stored_view(row: &tokio_postgres::Row) -> View {
    let members = list(row, "member_names").zip(list(row, "member_details")).zip(list(row, "member_places"));
    let members = members.map(|((name, details), position)| Member {
        name: String::from_utf8_lossy(name).into(),
        details,
        position,
    });
    let news =
        list::<i64>(row, "seqs").zip(list(row, "summaries")).zip(list::<i32>(row, "sizes").zip(list(row, "lines")));
    let news = news.map(|((seq, summary), (size, line))| Row { seq: seq as u64, summary, size: size as u32, line });
    let at = Snapshot {
        room: number(row, "room"),
        epoch: number(row, "epoch"),
        last_seq: number(row, "last_seq"),
        roster: number(row, "roster"),
    };
    View {
        known: Known { at, lineage: number(row, "lineage"), members_since: number(row, "members_since") },
        name: row.get("name"),
        info: row.get("info"),
        cleared_seq: number(row, "cleared_seq"),
        count: number(row, "count"),
        size: number(row, "size"),
        up_since_ms: number(row, "up_since_ms"),
        members: members.collect(),
        news: row.get::<_, bool>("has_news").then(|| news.collect()),
    }
}

/// The column `signs`, which has three numbers for each agent.
pub fn signs(row: &tokio_postgres::Row) -> Vec<(u64, u64, u64)> {
    let numbers = Vec::from_iter(list::<i64>(row, "signs").map(|number| number as u64));
    numbers.as_chunks().0.iter().copied().map(<(_, _, _)>::from).collect()
}

/// What a caller knows of a room, in the order in which the schema's functions take it.
pub fn versions(Known { at, lineage, members_since }: Known) -> [i64; 5] {
    [at.room, lineage, at.epoch, at.last_seq, members_since].map(|number| number as i64)
}

pub fn write_failure(pool: &Pool, error: &StatementError) -> Failure {
    if error.has_state(&[SqlState::T_R_SERIALIZATION_FAILURE, SqlState::T_R_DEADLOCK_DETECTED]) {
        Failure::Overtaken
    } else if error.may_have_taken_effect() {
        Failure::OutcomeOpen(pool.describe(error))
    } else {
        Failure::Failed(format!("{}. Nothing was written.", pool.describe(error)))
    }
}
