//! Removing a message's words, old messages, or a whole room.

use std::collections::BTreeMap;

use super::{pauses, pins};
use crate::model::error::{Error, Result};
use crate::model::facts::{Facts, LASTING, PAUSE, PRUNED, fact};
use crate::model::mentions::EVERYONE;
use crate::model::names::RoomName;
use crate::model::record::{REDACTED, Record};
use crate::model::{task, time, validate};
use crate::rules::threads;
use crate::rules::{Context, facts, lookup, tasks};
use crate::store::{Room, Row, Select, Write};

fn source(room: &dyn Room, row: &Row) -> Result<(Row, String)> {
    room.with_record(row, |record| (*row, record.source.into()))
}

/// With the numbers that it has now, and without a mark of the batch that it began.
fn restored((row, line): &(Row, String)) -> Result<Record<'_>> {
    let mut record = Record::parse(Some(line.as_bytes())).ok().flatten().ok_or_else(Error::stale)?;
    record.keep_unknown_keys();
    Ok(Record { seq: Some(row.seq), reply_to: row.reply_to, ..record })
}

pub fn redact_message(cx: &Context, room_name: String, message: String) -> Result<()> {
    cx.write(&RoomName::parse(&room_name)?, |room| {
        room.read_members_first()?;
        let found = source(room, &lookup::find(room, "message", &message)?)?;
        let (mut record, mut keep) = (restored(&found)?, facts::all(room, &LASTING)?);
        for (key, json) in &mut record.sets {
            if let Some(blank) =
                if key == PAUSE { pauses::without_note(json.get()) } else { task::without_words(key, json.get()) }
            {
                keep.get_mut(key)
                    .filter(|kept| kept.get() == json.get())
                    .into_iter()
                    .for_each(|kept| *kept = blank.clone());
                *json = blank;
            }
        }
        let (message, unknown) = (REDACTED.into(), BTreeMap::new());
        let blank = Record { message, metadata: None, attachment: None, idempotency_key: None, unknown, ..record };
        // A mention is part of the text, unless it names a member.
        let is_member = |name: &str| room.members().is_ok_and(|members| members.contains_key(name)) || name == EVERYONE;
        let mentions = blank.mentions.iter().filter(|name| is_member(name)).cloned().collect();
        let (seq, records) = (found.0.seq, [Record { mentions, not_in_room: None, ..blank }]);
        room.commit(Write::Rewrite { seqs: seq..seq + 1, records: &records, keep: &keep })
    })
}

pub fn prune_room(cx: &Context, room_name: String, before: String, confirm: bool) -> Result<u64> {
    let (before_ms, mut passed) = (validate::instant("before", &before)?, (0, 0, 0));
    cx.write(&RoomName::parse(&room_name)?, |room| {
        if !confirm {
            return Err(Error::unconfirmed("pruning a room"));
        }
        room.read_members_first()?;
        let epoch = room.head()?.epoch;
        // A run that was overtaken has already found the old ones.
        let (_, mut end, mut count) = if passed.0 == epoch { passed } else { (epoch, 0, 0) };
        let mut first_kept = None;
        for row in room.select(Select::oldest(end..u64::MAX))? {
            let row = row?;
            if room.with_record(&row, |record| time::parse(&record.timestamp))?.is_none_or(|sent| sent >= before_ms) {
                first_kept = Some(row);
                break;
            }
            (end, count) = (row.seq + 1, count + 1);
        }
        passed = (epoch, end, count);
        let mut kept = survivors(cx, room, end)?;
        let dropped = count - kept.len() as u64;
        if dropped == 0 {
            return Ok(0);
        }
        // Its number is written out, in case the lines after it have none.
        kept.extend(first_kept.map(|row| source(room, &row)).transpose()?);
        let mut records = kept.iter().map(restored).collect::<Result<Vec<_>>>()?;
        if records.last().is_some_and(|last| last.seq < Some(end - 1)) {
            // Without a last line, the `seq`s after those that stay would be given out again.
            let line = facts::announcement(
                cx,
                pauses::ROOM_ITSELF,
                format!("pruned {dropped} messages"),
                Vec::new(),
                Facts::new(),
            );
            records.push(Record { seq: Some(end), ..line });
        }
        let (seqs, mut keep) = (0..first_kept.map_or(end, |row| row.seq + 1), facts::all(room, &LASTING)?);
        keep.extend([fact(PRUNED, &end.max(facts::single(room, PRUNED)?))]);
        room.commit(Write::Rewrite { seqs, records: &records, keep: &keep }).map(|()| dropped)
    })
}

/// The pins, the open requests with their replies, and what waits for a review, as far as they are before `end`.
fn survivors(cx: &Context, room: &dyn Room, end: u64) -> Result<Vec<(Row, String)>> {
    let mut rows = pins::rows(room)?;
    for request in threads::requests(room)? {
        let request = request?;
        if request.row.seq < end && request.excerpt_if_open(room, None, 1, 0)?.is_some() {
            rows.extend(request.replies.into_iter().chain([request.row]));
        }
    }
    for (seq, _) in tasks::plan(cx, room)?.held().flat_map(|task| &task.status.handed_in) {
        rows.extend(room.row(*seq)?);
    }
    let by_seq = BTreeMap::from_iter(rows.into_iter().filter(|row| row.seq < end).map(|row| (row.seq, row)));
    by_seq.values().map(|row| source(room, row)).collect()
}

pub fn delete_room(cx: &Context, room_name: String, confirm: bool) -> Result<()> {
    let name = RoomName::parse(&room_name)?;
    cx.read(&name, |_| if confirm { Ok(()) } else { Err(Error::unconfirmed("deleting a room")) })?;
    cx.store.delete(&name)
}
