//! The `store` interface that the component imports. Each function is one statement.
//!
//! PostgreSQL has no unsigned numbers, so they pass as their bits.

use std::sync::Arc;

use tokio_postgres::error::SqlState;
use tokio_postgres::types::FromSql;

use super::columns::Columns;
use super::failure::Trouble;
use super::notices::Notice;
use super::pool::{Statement, sql};
use super::{Database, clock, schema};
use crate::bindings::hosted::{BlobKey, Failure, Host, Join, Known, Member, Query, Row, Snapshot, View, Write};

/// Rows that `open` brings along, and the longest line that comes with its row.
const MOST_NEWS: i64 = 64;
const LONGEST_LINE: i64 = 2048;

type Answer<T> = Result<T, Failure>;

/// One instance's way to the database.
pub struct Access(pub(super) Arc<Database>);

fn signed(numbers: &[u64]) -> Vec<i64> {
    numbers.iter().map(|number| *number as i64).collect()
}

fn number(row: &tokio_postgres::Row, column: &str) -> u64 {
    row.get::<_, i64>(column) as u64
}

/// An aggregate of no rows is null.
fn list<'r, T: FromSql<'r>>(row: &'r tokio_postgres::Row, column: &str) -> std::vec::IntoIter<T> {
    row.get::<_, Option<Vec<T>>>(column).unwrap_or_default().into_iter()
}

fn view(row: &tokio_postgres::Row) -> View {
    let [room, epoch, last_seq, roster, lineage, members_since, cleared_seq, count, size, up_since_ms] = [
        "room",
        "epoch",
        "last_seq",
        "roster",
        "lineage",
        "members_since",
        "cleared_seq",
        "count",
        "size",
        "up_since_ms",
    ]
    .map(|column| number(row, column));
    let members = list(row, "member_names").zip(list(row, "member_details")).zip(list(row, "member_places"));
    let members = members.map(|((name, details), position)| Member {
        name: String::from_utf8_lossy(name).into(),
        details,
        position,
    });
    let news =
        list::<i64>(row, "seqs").zip(list(row, "summaries")).zip(list::<i32>(row, "sizes").zip(list(row, "lines")));
    let news = news.map(|((seq, summary), (size, line))| Row { seq: seq as u64, summary, size: size as u32, line });
    View {
        known: Known { at: Snapshot { room, epoch, last_seq, roster }, lineage, members_since },
        name: row.get("name"),
        info: row.get("info"),
        cleared_seq,
        count,
        size,
        up_since_ms,
        members: members.collect(),
        news: row.get::<_, bool>("has_news").then(|| news.collect()),
    }
}

impl Access {
    async fn ask(&self, statement: Statement<'_>) -> Answer<Vec<tokio_postgres::Row>> {
        self.0.pool.ask(statement).await.map_err(|trouble| Failure::Failed(self.0.pool.describe(&trouble)))
    }

    /// Gives the one value of the statement's answer.
    async fn write<T: for<'r> FromSql<'r>>(&self, statement: Statement<'_>, notice: Option<String>) -> Answer<T> {
        let failure = |trouble: Trouble| match self.0.pool.describe(&trouble) {
            _ if trouble.is(&[SqlState::T_R_SERIALIZATION_FAILURE, SqlState::T_R_DEADLOCK_DETECTED]) => {
                Failure::Overtaken
            }
            cause if trouble.may_have_taken_effect() => Failure::OutcomeOpen(cause),
            cause => Failure::Failed(format!("{cause}. Nothing was written.")),
        };
        Ok(self.0.crier.write(statement, notice).await.map_err(failure)?[0].get(0))
    }
}

impl Host for Access {
    async fn create(&mut self, name: String, info: Vec<u8>) -> Answer<Option<String>> {
        let create = "select agent_rooms.create_room($1, $2, $3)";
        self.write(sql(create, &[&schema::VERSION, &&*name, &&*info]), Some(Notice::Listing.of(&name))).await
    }

    async fn delete(&mut self, room: u64) -> Answer<bool> {
        let name: Option<String> =
            self.write(sql("select agent_rooms.delete_room($1)", &[&(room as i64)]).long(), None).await?;
        if let Some(name) = &name {
            self.0.crier.announce(Notice::Listing.of(name)).await;
        }
        Ok(name.is_some())
    }

    async fn list_rooms(&mut self, member: Option<String>) -> Answer<Vec<String>> {
        let list = "select name from agent_rooms.rooms order by lower(name)";
        let of_member = "select r.name from agent_rooms.rooms r join agent_rooms.members m on m.room = r.id \
                         where m.name = $1 order by lower(r.name)";
        let rows = match &member {
            Some(member) => self.ask(sql(of_member, &[&member.as_bytes()])).await,
            None => self.ask(sql(list, &[])).await,
        };
        Ok(rows?.iter().map(|row| row.get(0)).collect())
    }

    async fn open(&mut self, name: String, known: Option<Known>) -> Answer<Option<View>> {
        let numbers =
            known.map(|Known { at, lineage, members_since }| [at.room, lineage, at.epoch, at.last_seq, members_since]);
        let [room, lineage, epoch, last_seq, since] = numbers.unwrap_or_default().map(|number| number as i64);
        let (open, asked_us) = ("select * from agent_rooms.open($1, $2, $3, $4, $5, $6, $7, $8, $9)", clock::own_us());
        let rows = self
            .ask(sql(
                open,
                &[&schema::VERSION, &&*name, &room, &lineage, &epoch, &last_seq, &since, &MOST_NEWS, &LONGEST_LINE],
            ))
            .await?;
        Ok(rows.first().inspect(|row| self.0.clock.set(asked_us, row.get("now_us"))).map(view))
    }

    async fn select(&mut self, at: Snapshot, query: Query) -> Answer<Vec<Row>> {
        let [room, epoch, start, end, limit] =
            [at.room, at.epoch, query.start, query.end, query.limit.into()].map(|number| number as i64);
        let rows = if query.needles.is_empty() {
            let (select, tags) =
                ("select * from agent_rooms.select_rows($1, $2, $3, $4, $5, $6, $7, $8)", signed(&query.tags));
            self.ask(sql(select, &[&room, &epoch, &start, &end, &tags, &query.newest_first, &limit, &LONGEST_LINE]))
                .await
        } else {
            let holding =
                |text: &String| format!("%{}%", text.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_"));
            let patterns = Vec::from_iter(query.needles.iter().map(holding));
            let search = "select * from agent_rooms.search($1, $2, $3, $4, $5, $6, $7)";
            self.ask(sql(search, &[&room, &epoch, &start, &end, &patterns, &limit, &LONGEST_LINE]).long()).await
        };
        let row = |row: &tokio_postgres::Row| {
            let seq = row.get::<_, Option<i64>>(0).ok_or(Failure::Overtaken)? as u64;
            Ok(Row { seq, summary: row.get(1), size: row.get::<_, i32>(2) as u32, line: row.get(3) })
        };
        rows?.iter().map(row).collect()
    }

    async fn blob(&mut self, at: Snapshot, key: BlobKey) -> Answer<Option<Vec<u8>>> {
        macro_rules! in_epoch {
            ($select:literal, $key:expr) => {{
                let select = concat!("select (", $select, ") from agent_rooms.rooms where id = $1 and epoch = $2");
                self.ask(sql(select, &[&(at.room as i64), &(at.epoch as i64), &$key])).await
            }};
        }
        let rows = match key {
            BlobKey::Line(seq) => {
                in_epoch!("select line from agent_rooms.messages where room = $1 and seq = $3", seq as i64)
            }
            BlobKey::Attachment(name) => {
                in_epoch!("select content from agent_rooms.attachments where room = $1 and name = $3", &*name)
            }
            BlobKey::Kept(family) => {
                in_epoch!("select facts from agent_rooms.kept where room = $1 and family = $3", &*family)
            }
        };
        Ok(rows?.first().ok_or(Failure::Overtaken)?.get(0))
    }

    async fn commit(&mut self, at: Snapshot, name: String, write: Write) -> Answer<u64> {
        let [room, epoch, last_seq, roster] = [at.room, at.epoch, at.last_seq, at.roster].map(|number| number as i64);
        let moved: Option<i64> = match write {
            Write::Append(append) => {
                let (columns, unless) = (Columns::of(&append.rows), append.unless.as_deref().map(signed));
                let call =
                    "select agent_rooms.append($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)";
                self.write(sql(call, &columns.after(&[&room, &epoch, &last_seq, &unless])), Some(Notice::Log.of(&name)))
                    .await
            }
            Write::Replace(new) => {
                let [start, end, cleared, last] =
                    [new.start, new.end, new.cleared_seq, new.last_seq].map(|seq| seq as i64);
                let (families, facts): (Vec<_>, Vec<_>) =
                    new.kept.iter().map(|(family, facts)| (&**family, &**facts)).unzip();
                let columns = Columns::of(&new.rows);
                let parameters =
                    columns.after(&[&room, &epoch, &last_seq, &start, &end, &cleared, &last, &families, &facts]);
                let call = "select agent_rooms.replace($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, \
                            $16, $17, $18, $19, $20)";
                self.write(sql(call, &parameters).long(), Some(Notice::Log.of(&name))).await
            }
            Write::Members(members) => {
                let changed =
                    members.iter().map(|it| (it.name.as_bytes(), it.details.as_deref(), it.position.as_deref()));
                let (names, details, places): (Vec<_>, Vec<_>, Vec<_>) = changed.collect();
                let call = "select agent_rooms.change_members($1, $2, $3, $4, $5)";
                self.write(sql(call, &[&room, &roster, &names, &details, &places]), None).await
            }
            Write::Join(Join { before, after: Member { name, details, position } }) => {
                let [before, details, place] = [&before, &details, &position].map(Option::as_deref);
                let call = "select agent_rooms.join_room($1, $2, $3, $4, $5)";
                self.write(
                    sql(call, &[&room, &name.as_bytes(), &before, &details, &place]),
                    Some(Notice::Listing.of("")),
                )
                .await
            }
            Write::Position(it) => {
                let call = "select agent_rooms.move_place($1, $2, $3, $4)";
                self.write(sql(call, &[&room, &it.name.as_bytes(), &it.before.as_deref(), &&*it.after]), None).await
            }
        }?;
        Ok(moved.ok_or(Failure::Overtaken)? as u64)
    }

    async fn sent_by(&mut self, room: u64, senders: Vec<u64>) -> Answer<Vec<u64>> {
        let counts = "select coalesce(count, 0) count from unnest($2) with ordinality wanted (sender, place) \
                      left join agent_rooms.senders s on s.room = $1 and s.sender = wanted.sender order by place";
        Ok(self
            .ask(sql(counts, &[&(room as i64), &signed(&senders)]))
            .await?
            .iter()
            .map(|row| number(row, "count"))
            .collect())
    }

    async fn recount(&mut self, room: u64) -> Answer<bool> {
        self.write(sql("select agent_rooms.recount($1)", &[&(room as i64)]).long(), None).await
    }

    async fn signs(&mut self, room: u64, names: Vec<String>) -> Answer<Vec<(u64, u64, u64)>> {
        let signs = "select coalesce(a, 0) a, coalesce(b, 0) b, coalesce(c, 0) c \
                     from unnest($2) with ordinality wanted (name, place) \
                     left join agent_rooms.signs s on s.room = $1 and s.name = wanted.name order by place";
        let rows = self.ask(sql(signs, &[&(room as i64), &Vec::from_iter(names.iter().map(String::as_bytes))])).await?;
        Ok(rows.iter().map(|row| (number(row, "a"), number(row, "b"), number(row, "c"))).collect())
    }

    async fn set_signs(
        &mut self,
        room: u64,
        name: String,
        numbers: (Option<u64>, Option<u64>, Option<u64>),
    ) -> Answer<()> {
        let [a, b, c] = <[_; 3]>::from(numbers).map(|number| number.map(|number| number as i64));
        let set = "select from agent_rooms.set_signs($1, $2, $3, $4, $5)";
        self.ask(sql(set, &[&(room as i64), &name.as_bytes(), &a, &b, &c])).await.map(drop)
    }
}
