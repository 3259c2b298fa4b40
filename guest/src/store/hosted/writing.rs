//! A write, as the imported interface takes it.

use std::ops::Range;

use super::encoding::{encode, marks_of};
use super::remote::{self, Append, Remote, Replace};
use super::state::Seen;
use crate::model::error::Result;
use crate::model::facts::{self, Facts};
use crate::model::json;
use crate::model::member::{Change, Members};
use crate::model::record::{self, Record};
use crate::model::runtime::Runtime;
use crate::store::{Select, Write};

pub fn commit(remote: &dyn Remote, runtime: &Runtime, room: &str, seen: &Seen, write: Write) -> Result<()> {
    let (head, send) = (seen.head, |write| remote.commit(seen.known.at, room, &write));
    let append = |records: &mut [Record], unless| {
        for attachment in records.iter_mut().filter_map(|record| record.attachment.as_mut()) {
            attachment.file = attachment.text.as_ref().map(|_| runtime.new_id());
        }
        let rows = records.iter().map(encode).collect::<Result<_>>()?;
        let moved = send(remote::Write::Append(Append { rows, unless }))?;
        records.iter_mut().flat_map(|record| &mut record.seq).for_each(|seq| *seq += moved);
        Ok(())
    };
    let write = match write {
        Write::Append(records) => {
            record::number(records, head.last_seq + 1);
            return append(records, None);
        }
        Write::Post { records, unless } => {
            record::number(records, head.last_seq + 1);
            return append(records, Some(marks_of(unless.iter().copied())));
        }
        Write::Restore(records) => return append(records, None),
        Write::Clear { keep, last_seq } => replace(Select::EVERY_SEQ, &[], keep, last_seq, last_seq)?,
        Write::Rewrite { seqs, records, keep } => {
            let [first, last] = [records.first(), records.last()].map(|record| record.and_then(|record| record.seq));
            let cleared_seq = if seqs.start == 0 { first.unwrap_or(seqs.end) - 1 } else { head.cleared_seq };
            replace(seqs, records, keep, cleared_seq, head.last_seq.max(last.unwrap_or(0)))?
        }
        Write::Members(changes) => remote::Write::Members(members(&seen.members, changes)),
        Write::Join(change) => remote::Write::Join(remote::Join {
            before: seen.stored.get(&change.name).and_then(|member| member.details.clone()),
            after: members(&seen.members, vec![change]).remove(0),
        }),
        Write::Position(name, position) => remote::Write::Position(remote::Position {
            name: name.into(),
            before: seen.stored.get(name).and_then(|member| member.position.clone()),
            after: json::line(&position),
        }),
    };
    Ok(send(write).map(drop)?)
}

fn replace(
    seqs: Range<u64>,
    records: &[Record],
    keep: &Facts,
    cleared_seq: u64,
    last_seq: u64,
) -> Result<remote::Write> {
    let kept = facts::by_family(keep).into_iter().map(|(family, facts)| (family.into(), json::line(&facts))).collect();
    let (rows, end) = (records.iter().map(encode).collect::<Result<_>>()?, seqs.end.min(last_seq + 1));
    Ok(remote::Write::Replace(Replace { start: seqs.start, end, rows, kept, cleared_seq, last_seq }))
}

/// A position is written only if it changes here, because another reader may be moving it.
fn members(before: &Members, changes: Vec<Change>) -> Vec<remote::Member> {
    let (mut after, mut moved) = (Members::new(), Vec::new());
    for change in changes {
        after.entry(change.name.clone()).or_insert_with(|| before.get(&change.name).cloned().unwrap_or_default());
        moved.extend(change.position.is_some().then(|| change.name.clone()));
        change.apply(&mut after);
    }
    let changed = after.into_iter().map(|(name, member)| remote::Member {
        details: Some(json::line(&Change { position: None, ..Change::whole(&name, &member) })),
        position: member.position.filter(|_| moved.contains(&name)).map(|position| json::line(&position)),
        name,
    });
    changed.collect()
}
