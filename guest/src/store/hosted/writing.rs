//! Translating a [`Write`] into a write of the host's `store` interface.

use super::encoding::{self, encode, hashes_of};
use super::remote::{self, Append, NewRow, Remote, Replace};
use super::state::RoomState;
use crate::model::error::Result;
use crate::model::facts::{self, Facts};
use crate::model::json;
use crate::model::member::{Change, Members};
use crate::model::record::{self, Record};
use crate::model::releases;
use crate::model::runtime::Runtime;
use crate::store::{Edit, Rewrite, Write};

pub fn commit(remote: &dyn Remote, runtime: &Runtime, room: &str, state: &RoomState, write: Write) -> Result<()> {
    let head = state.head;
    let send = |write| remote.commit(state.known.at, room, &write);
    let append = |records: &mut [Record], unless| {
        let rows = new_rows(runtime, records)?;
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
        Write::Clear { keep, last_seq } => {
            let everything = [Edit { seqs: 0..last_seq + 1, line: None }];
            let rewrite = Rewrite { edits: &everything, keep, cleared_seq: last_seq, unless: &[] };
            remote::Write::Replace(Replace { unless: None, ..replace(&rewrite, last_seq)? })
        }
        Write::Rewrite(rewrite) => remote::Write::Replace(replace(&rewrite, head.last_seq)?),
        // The database holds no earlier versions.
        Write::Purge(info) => remote::Write::Info(json::line(info)),
        Write::Members(changes) => remote::Write::Members(remote::Changes {
            releases: releases::concern_a_waiter(&state.members, &changes, runtime.now_ms()),
            members: members(&state.members, changes),
        }),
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

/// Gives the attachments of numbered records their names, and encodes the records.
pub fn new_rows(runtime: &Runtime, records: &mut [Record]) -> Result<Vec<NewRow>> {
    for attachment in records.iter_mut().filter_map(|record| record.attachment.as_mut()) {
        attachment.file = attachment.text.as_ref().map(|_| runtime.new_id());
    }
    records.iter().map(encode).collect()
}

fn replace(rewrite: &Rewrite, last_seq: u64) -> Result<Replace> {
    let mut rows = Vec::new();
    for Edit { seqs, line } in rewrite.edits {
        if let Some(line) = line {
            let mut record = encoding::record(seqs.start, line)?;
            record.keep_unknown_keys();
            rows.push(encode(&record)?);
        }
    }
    let added_seq = rewrite.added_seq(last_seq);
    Ok(Replace {
        removed: rewrite.edits.iter().map(|edit| (edit.seqs.start, edit.seqs.end)).collect(),
        rows,
        kept: encode_kept(rewrite.keep)?,
        cleared_seq: rewrite.cleared_seq,
        last_seq: added_seq.unwrap_or(last_seq),
        unless: if added_seq.is_some() { None } else { Some(hashes_of(rewrite.unless.iter().copied())) },
    })
}

fn encode_kept(keep: &Facts) -> Result<Vec<(String, Vec<u8>)>> {
    let mut kept = Vec::new();
    for (family, facts) in facts::by_family(keep) {
        // A family can fill much of the memory, and a buffer that grew by doubling would waste as much again.
        let size: usize = facts.iter().map(|(key, json)| key.len() + json.get().len() + r#""":,"#.len()).sum();
        let mut bytes = Vec::with_capacity(size + "{}\n".len());
        facts::write_family(&mut bytes, &facts)?;
        kept.push((family.into(), bytes));
    }
    Ok(kept)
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
