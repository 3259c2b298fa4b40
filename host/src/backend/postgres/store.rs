//! Implements the `store` interface that the component imports, with one SQL statement for each function.

use std::sync::Arc;

use tokio_postgres::types::FromSql;

use super::answers::{self, Answer, MAX_INLINE_BYTES, MAX_NEW_ROWS, number, signed};
use super::clock::{self, Clock};
use super::columns::Columns;
use super::notice::Notice;
use super::notifier::Notifier;
use super::pool::{Parameter, Pool, Statement, sql};
use super::posting::Poster;
use super::schema;
use super::tokens::TokenTable;
use crate::backend::presumed_token::{PresumedToken, Standing};
use crate::bindings::hosted::{
    BlobKey, Changes, Failure, Host, Join, Known, Member, Memberships, Posted, Posting, Query, Row, Snapshot, View,
    Write,
};

/// The room id under which the component stores agents' presence.
const NO_ROOM: u64 = 0;

pub struct StoreHost {
    pub(super) pool: Arc<Pool>,
    pub(super) notifier: Arc<Notifier>,
    pub(super) tokens: TokenTable,
    pub(super) clock: Clock,
}

/// A LIKE pattern that matches any text which contains `needle`.
fn pattern_containing(needle: &str) -> String {
    let escaped = needle.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_");
    format!("%{escaped}%")
}

impl StoreHost {
    /// Fails if the call is made with a token that has been revoked.
    async fn confirm_token(&self) -> Answer<()> {
        let Some(token) = PresumedToken::unconfirmed() else { return Ok(()) };
        self.tokens.confirm(&token).await.map_err(|error| Failure::Failed(error.message))?;
        if token.standing() == Standing::Valid { Ok(()) } else { Err(Failure::Failed("the token is revoked".into())) }
    }

    /// Runs a statement that is safe to repeat.
    async fn query(&self, statement: Statement<'_>) -> Answer<Vec<tokio_postgres::Row>> {
        self.confirm_token().await?;
        self.pool.run_with_retry(statement).await.map_err(|error| Failure::Failed(self.pool.describe(&error)))
    }

    /// Runs a statement that must not be repeated, and returns the single value that it selects.
    async fn write<T: for<'r> FromSql<'r>>(&self, statement: Statement<'_>, notice: Option<Notice<'_>>) -> Answer<T> {
        self.confirm_token().await?;
        match self.notifier.write_and_notify(statement, notice).await {
            Ok(rows) => Ok(rows[0].get(0)),
            Err(error) => Err(answers::write_failure(&self.pool, &error)),
        }
    }
}

impl Host for StoreHost {
    async fn create(&mut self, name: String, info: Vec<u8>) -> Answer<Option<String>> {
        let create = "select agent_rooms.create_room($1, $2, $3)";
        self.write(sql(create, &[&schema::VERSION, &&*name, &&*info]), Some(Notice::Listing(&name))).await
    }

    async fn delete(&mut self, room: u64) -> Answer<bool> {
        let name: Option<String> =
            self.write(sql("select agent_rooms.delete_room($1)", &[&(room as i64)]).with_long_timeout(), None).await?;
        if let Some(name) = &name {
            self.notifier.notify(Notice::Listing(name)).await;
        }
        Ok(name.is_some())
    }

    async fn list_rooms(&mut self) -> Answer<Vec<String>> {
        let rows = self.query(sql("select name from agent_rooms.rooms order by lower(name)", &[])).await?;
        Ok(rows.iter().map(|row| row.get(0)).collect())
    }

    async fn rooms_of(&mut self, member: String, known: Vec<Known>, signs_of: Vec<String>) -> Answer<Memberships> {
        let column = |at: usize| Vec::from_iter(known.iter().map(|known| answers::versions(*known)[at]));
        let [rooms, lineages, epochs, last_seqs, since] = std::array::from_fn(column);
        let member = member.as_bytes();
        let signs_of = Vec::from_iter(signs_of.iter().map(String::as_bytes));
        let select =
            "select listed, (state).*, signs from agent_rooms.rooms_of($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)";
        let whose: [&dyn Parameter; 2] = [&schema::VERSION, &member];
        let known: [&dyn Parameter; 5] = [&rooms, &lineages, &epochs, &last_seqs, &since];
        let parameters = [&whose[..], &known, &[&MAX_NEW_ROWS, &MAX_INLINE_BYTES, &signs_of]].concat();
        let asked_us = clock::local_us();
        let rows = self.query(sql(select, &parameters)).await?;
        let (signs, rooms) = rows.split_last().expect("the last row is always there");
        let rooms = rooms
            .iter()
            .map(|row| (row.get("listed"), answers::view(row, &self.pool, &self.clock, asked_us)))
            .collect();
        Ok(Memberships { rooms, signs: answers::signs(signs) })
    }

    async fn open(&mut self, name: String, known: Option<Known>) -> Answer<Option<View>> {
        let [room, lineage, epoch, last_seq, since] = known.map(answers::versions).unwrap_or_default();
        let open = "select * from agent_rooms.open($1, $2, $3, $4, $5, $6, $7, $8, $9)";
        let asked_us = clock::local_us();
        let rows = self
            .query(sql(
                open,
                &[
                    &schema::VERSION,
                    &&*name,
                    &room,
                    &lineage,
                    &epoch,
                    &last_seq,
                    &since,
                    &MAX_NEW_ROWS,
                    &MAX_INLINE_BYTES,
                ],
            ))
            .await?;
        Ok(rows.first().and_then(|row| answers::view(row, &self.pool, &self.clock, asked_us)))
    }

    async fn select(&mut self, at: Snapshot, query: Query) -> Answer<Vec<Row>> {
        let [room, epoch, start, end, limit] =
            [at.room, at.epoch, query.start, query.end, query.limit.into()].map(|number| number as i64);
        let rows = if query.needles.is_empty() {
            let select = "select * from agent_rooms.select_rows($1, $2, $3, $4, $5, $6, $7, $8)";
            let tags = signed(&query.tags);
            self.query(sql(
                select,
                &[&room, &epoch, &start, &end, &tags, &query.newest_first, &limit, &MAX_INLINE_BYTES],
            ))
            .await
        } else {
            let patterns = Vec::from_iter(query.needles.iter().map(|needle| pattern_containing(needle)));
            let search = "select * from agent_rooms.search($1, $2, $3, $4, $5, $6, $7)";
            self.query(
                sql(search, &[&room, &epoch, &start, &end, &patterns, &limit, &MAX_INLINE_BYTES]).with_long_timeout(),
            )
            .await
        };
        let row = |row: &tokio_postgres::Row| {
            // A row of nulls says that the room's epoch has changed.
            let seq = row.get::<_, Option<i64>>(0).ok_or(Failure::Overtaken)? as u64;
            Ok(Row { seq, summary: row.get(1), size: row.get::<_, i32>(2) as u32, line: row.get(3) })
        };
        rows?.iter().map(row).collect()
    }

    async fn blob(&mut self, at: Snapshot, key: BlobKey) -> Answer<Option<Vec<u8>>> {
        // Wraps a select so that it gives no row at all if the room's epoch has changed.
        macro_rules! in_epoch {
            ($select:literal, $key:expr) => {{
                let select = concat!("select (", $select, ") from agent_rooms.rooms where id = $1 and epoch = $2");
                self.query(sql(select, &[&(at.room as i64), &(at.epoch as i64), &$key])).await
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
        // Each function gives by how much appended rows have moved up, or null if another writer came first.
        let moved: Option<i64> = match write {
            Write::Append(append) => {
                let columns = Columns::of(&append.rows);
                let unless = append.unless.as_deref().map(signed);
                let call =
                    "select agent_rooms.append($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)";
                self.write(
                    sql(call, &columns.parameters_after(&[&room, &epoch, &last_seq, &unless])),
                    Some(Notice::Log(&name)),
                )
                .await
            }
            Write::Replace(new) => {
                let [cleared, last] = [new.cleared_seq, new.last_seq].map(|seq| seq as i64);
                let (starts, ends): (Vec<_>, Vec<_>) =
                    new.removed.iter().map(|(start, end)| (*start as i64, *end as i64)).unzip();
                let unless = new.unless.as_deref().map(signed);
                let (families, facts): (Vec<_>, Vec<_>) =
                    new.kept.iter().map(|(family, facts)| (&**family, &**facts)).unzip();
                let columns = Columns::of(&new.rows);
                let parameters = columns.parameters_after(&[
                    &room, &epoch, &last_seq, &unless, &starts, &ends, &cleared, &last, &families, &facts,
                ]);
                let call = "select agent_rooms.replace($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, \
                            $16, $17, $18, $19, $20, $21)";
                self.write(sql(call, &parameters).with_long_timeout(), Some(Notice::Log(&name))).await
            }
            Write::Info(info) => {
                self.write(sql("select agent_rooms.set_info($1, $2)", &[&room, &&*info]), Some(Notice::Listing(&name)))
                    .await
            }
            Write::Members(Changes { members, releases }) => {
                let changed = members
                    .iter()
                    .map(|member| (member.name.as_bytes(), member.details.as_deref(), member.position.as_deref()));
                let (names, details, places): (Vec<_>, Vec<_>, Vec<_>) = changed.collect();
                let call = "select agent_rooms.change_members($1, $2, $3, $4, $5)";
                self.write(
                    sql(call, &[&room, &roster, &names, &details, &places]),
                    releases.then_some(Notice::Released(&name)),
                )
                .await
            }
            Write::Join(Join { before, after: Member { name, details, position } }) => {
                let [before, details, place] = [&before, &details, &position].map(Option::as_deref);
                let call = "select agent_rooms.join_room($1, $2, $3, $4, $5)";
                self.write(sql(call, &[&room, &name.as_bytes(), &before, &details, &place]), Some(Notice::Listing("")))
                    .await
            }
            Write::Position(position) => {
                let call = "select agent_rooms.move_place($1, $2, $3, $4)";
                self.write(
                    sql(call, &[&room, &position.name.as_bytes(), &position.before.as_deref(), &&*position.after]),
                    None,
                )
                .await
            }
        }?;
        Ok(moved.ok_or(Failure::Overtaken)? as u64)
    }

    async fn post(&mut self, name: String, post: Posting) -> Answer<Posted> {
        Poster { pool: &self.pool, notifier: &self.notifier, clock: &self.clock }.post(&name, &post).await
    }

    async fn keep(&mut self, at: Snapshot, family: String, content: Vec<u8>) -> Answer<()> {
        // The lock puts this before or after a `replace`, which must leave nothing of the old epoch. Nobody needs this
        // write, so it waits neither long for that lock nor for the disk.
        let keep = "insert into agent_rooms.kept \
                    select id, $3, $4 from agent_rooms.rooms where id = $1 and epoch = $2 \
                      and set_config('lock_timeout', '200ms', true) || set_config('synchronous_commit', 'off', true) <> '' \
                    for share \
                    on conflict (room, family) do update set facts = excluded.facts";
        self.query(sql(keep, &[&(at.room as i64), &(at.epoch as i64), &&*family, &&*content])).await?;
        Ok(())
    }

    async fn sent_by(&mut self, room: u64, senders: Vec<u64>) -> Answer<Vec<u64>> {
        let counts = "select coalesce(count, 0) count from unnest($2) with ordinality wanted (sender, place) \
                      left join agent_rooms.senders s on s.room = $1 and s.sender = wanted.sender order by place";
        let rows = self.query(sql(counts, &[&(room as i64), &signed(&senders)])).await?;
        Ok(rows.iter().map(|row| number(row, "count")).collect())
    }

    async fn recount(&mut self, room: u64) -> Answer<bool> {
        self.write(sql("select agent_rooms.recount($1)", &[&(room as i64)]).with_long_timeout(), None).await
    }

    async fn signs(&mut self, room: u64, names: Vec<String>) -> Answer<Vec<(u64, u64, u64)>> {
        let signs = "select coalesce(a, 0) a, coalesce(b, 0) b, coalesce(c, 0) c \
                     from unnest($2) with ordinality wanted (name, place) \
                     left join agent_rooms.signs s on s.room = $1 and s.name = wanted.name order by place";
        let rows =
            self.query(sql(signs, &[&(room as i64), &Vec::from_iter(names.iter().map(String::as_bytes))])).await?;
        Ok(rows.iter().map(|row| (number(row, "a"), number(row, "b"), number(row, "c"))).collect())
    }

    async fn set_signs(
        &mut self,
        room: u64,
        name: String,
        numbers: (Option<u64>, Option<u64>, Option<u64>),
    ) -> Answer<()> {
        let [a, b, c] = <[_; 3]>::from(numbers).map(|number| number.map(|number| number as i64));
        let set = "select from agent_rooms.set_signs($1, $2, $3, $4, $5, $6)";
        self.query(sql(set, &[&schema::VERSION, &(room as i64), &name.as_bytes(), &a, &b, &c])).await?;
        // In an agent's presence, the second number is the time of a heartbeat, and the third that of a sign-off.
        if room == NO_ROOM && (b.is_some() || c.is_some()) {
            self.pool.contact.set_sends_heartbeats(b.is_some());
        }
        Ok(())
    }
}
