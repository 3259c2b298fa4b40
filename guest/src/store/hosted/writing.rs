//! Translating a [`Write`] into a write of the host's `store` interface.

use std::ops::Range;

use super::encoding::{encode, hashes_of};
use super::remote::{self, Append, Remote, Replace};
use super::state::RoomState;
use crate::model::error::Result;
use crate::model::facts::{self, Facts};
use crate::model::json;
use crate::model::member::{Change, Members};
use crate::model::record::{self, Record};
use crate::model::runtime::Runtime;
use crate::store::{Select, Write};

pub fn commit(remote: &dyn Remote, runtime: &Runtime, room: &str, state: &RoomState, write: Write) -> Result<()> {
    let head = state.head;
    let send = |write| remote.commit(state.known.at, room, &write);
    let append = |records: &mut [Record], unless| {
        for attachment in records.iter_mut().filter_map(|record| record.attachment.as_mut()) {
            attachment.file = attachment.text.as_ref().map(|_| runtime.new_id());
        }
        let rows = records.iter().map(encode).collect::<Result<_>>()?;
        // The database moves the rows up if other messages came first.
        let moved_by = send(remote::Write::Append(Append { rows, unless }))?;
        for seq in records.iter_mut().filter_map(|record| record.seq.as_mut()) {
            *seq += moved_by;
        }
        Ok(())
    };
    let write = match write {
        Write::Append(records) => {
            record::number(records, head.last_seq + 1);
            return append(records, None);
        }
        Write::Post { records, unless } => {
            record::number(records, head.last_seq + 1);
            return append(records, Some(hashes_of(unless.iter().copied())));
        }
        Write::Restore(records) => return append(records, None),
        Write::Clear { keep, last_seq } => replace(Select::EVERY_SEQ, &[], keep, last_seq, last_seq)?,
        Write::Rewrite { seqs, records, keep } => {
            let first = records.first().and_then(|record| record.seq);
            let last = records.last().and_then(|record| record.seq);
            let cleared_seq = if seqs.start == 0 { first.unwrap_or(seqs.end) - 1 } else { head.cleared_seq };
            replace(seqs, records, keep, cleared_seq, head.last_seq.max(last.unwrap_or(0)))?
        }
        Write::Members(changes) => remote::Write::Members(members(&state.members, changes)),
        Write::Join(change) => remote::Write::Join(remote::Join {
            before: state.stored.get(&change.name).and_then(|member| member.details.clone()),
            after: members(&state.members, vec![change]).remove(0),
        }),
        Write::Position(name, position) => remote::Write::Position(remote::Position {
            name: name.into(),
            before: state.stored.get(name).and_then(|member| member.position.clone()),
            after: json::line(&position),
        }),
    };
    send(write)?;
    Ok(())
}

fn replace(
    seqs: Range<u64>,
    records: &[Record],
    keep: &Facts,
    cleared_seq: u64,
    last_seq: u64,
) -> Result<remote::Write> {
    let kept = facts::by_family(keep).into_iter().map(|(family, facts)| (family.into(), json::line(&facts))).collect();
    let rows = records.iter().map(encode).collect::<Result<_>>()?;
    let end = seqs.end.min(last_seq + 1);
    Ok(remote::Write::Replace(Replace { start: seqs.start, end, rows, kept, cleared_seq, last_seq }))
}

/// The changed members, as the database stores them. A read position is included only if one of `changes` sets it,
/// because another process may be moving it at the same time.
fn members(before: &Members, changes: Vec<Change>) -> Vec<remote::Member> {
    let mut after = Members::new();
    let mut with_new_position = Vec::new();
    for change in changes {
        after.entry(change.name.clone()).or_insert_with(|| before.get(&change.name).cloned().unwrap_or_default());
        if change.position.is_some() {
            with_new_position.push(change.name.clone());
        }
        change.apply(&mut after);
    }
    let mut changed = Vec::new();
    for (name, member) in after {
        let details = json::line(&Change { position: None, ..Change::whole(&name, &member) });
        let position = if with_new_position.contains(&name) { member.position.as_ref().map(json::line) } else { None };
        changed.push(remote::Member { name, details: Some(details), position });
    }
    changed
}
