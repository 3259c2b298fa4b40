//! Converts between the numbers and records of the `store` interface and the columns of SQL.
//!
//! PostgreSQL has no unsigned numbers, so each `u64` is stored as the `i64` with the same bits.

use tokio_postgres::types::FromSql;

use crate::bindings::hosted::{Known, Member, Row, Snapshot, View};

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

pub fn view(row: &tokio_postgres::Row) -> View {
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
