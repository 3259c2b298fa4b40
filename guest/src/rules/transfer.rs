//! Export and import.

use std::collections::HashMap;
use std::ops::Range;

use super::{Context, facts, lookup, pauses, pins};
use crate::model::error::Result;
use crate::model::facts::{APPROVAL, TASK};
use crate::model::json;
use crate::model::names::RoomName;
use crate::model::record::{MAX_LINE_BYTES, Record};
use crate::store::{Room, Row, Select, Write};
use crate::types::DamagedLine;
use crate::wit::transfer::{Exported, Imported};

const PIECE_BYTES: usize = 1 << 20;
/// The families of facts that an import does not take over, with what users call them.
const FACTS_LEFT_OUT: [(&str, &str); 2] = [(TASK, "tasks"), (APPROVAL, "approvals")];

pub fn export_lines(cx: &Context, room_name: String, after: u64) -> Result<Exported> {
    cx.read(&RoomName::parse(&room_name)?, |room| {
        // This comes first because it reads the members, which a store may not be able to give after the messages.
        let left_out = left_out_warning(room)?;
        let mut rows = room.select(Select::oldest(after.saturating_add(1)..u64::MAX))?;
        let mut lines = Vec::new();
        let mut last_seq = after;
        while lines.len() < PIECE_BYTES
            && let Some(row) = rows.next().transpose()?
        {
            lines.extend(room.with_record(&row, |record| export(room, &row, record))??);
            last_seq = row.seq;
        }
        let lines = String::from_utf8(lines).expect("JSON is UTF-8");
        let warning = match (lookup::damage_warning(room)?, left_out) {
            (Some(damage), Some(left_out)) => Some(format!("{damage} {left_out}")),
            (damage, left_out) => damage.or(left_out),
        };
        Ok(Exported { lines, last_seq, has_more: rows.next().is_some(), warning })
    })
}

/// Names all that the room has and that an import of its export would lack.
fn left_out_warning(room: &dyn Room) -> Result<Option<String>> {
    let mut left_out = Vec::new();
    if room.info()?.description.is_some() {
        left_out.push("description");
    }
    let members = room.members()?;
    if !members.is_empty() {
        left_out.extend(["members", "read positions"]);
    }
    if members.values().any(|member| !member.claims.is_empty()) {
        left_out.push("claims");
    }
    for (family, name) in FACTS_LEFT_OUT {
        if facts::last_line(room, family)?.is_some() || !room.kept(family)?.is_empty() {
            left_out.push(name);
        }
    }
    if !pins::rows(room)?.is_empty() {
        left_out.push("pins");
    }
    if pauses::is_set(room)? {
        left_out.push("pause");
    }
    if left_out.is_empty() {
        return Ok(None);
    }
    let left_out = left_out.join(", ");
    Ok(Some(format!(
        "An export holds only messages, and leaves out this room's {left_out}. To move everything, use agent-rooms copy."
    )))
}

/// A message as a self-contained line, with its attachment's text and the id of the message that it answers.
fn export(room: &dyn Room, row: &Row, mut record: Record) -> Result<Vec<u8>> {
    record.seq = Some(row.seq);
    record.reply_to = row.reply_to;
    record.keep_unknown_keys();
    if let Some(seq) = row.reply_to
        && let Some(parent) = room.row(seq)?
    {
        record.reply_to_id = Some(room.with_record(&parent, |parent| parent.id.into())?);
    }
    if let Some(attachment) = &mut record.attachment {
        record.attachment_text = room.attachment(attachment)?;
        attachment.file = None;
    }
    Ok(json::line(&record))
}

/// Maps the `seq`s of an imported file to those in this room. A reply in a plain log names its parent only by `seq`,
/// and the parent may have come in an earlier piece of the import, so the map is kept between calls.
#[derive(Clone, Default)]
pub struct Renumbering {
    room: Option<RoomName>,
    /// Ranges of consecutive `seq`s in the file, each with the `seq` that its first message has here.
    runs: Vec<(Range<u64>, u64)>,
}

impl Renumbering {
    fn note(&mut self, source: u64, here: u64) {
        match self.runs.last_mut() {
            Some((run, first)) if run.end == source && *first + (source - run.start) == here => run.end += 1,
            // Another file has begun.
            Some((run, _)) if source < run.end => self.runs = vec![(source..source + 1, here)],
            _ => self.runs.push((source..source + 1, here)),
        }
    }

    fn get(&self, source: u64) -> Option<u64> {
        let (run, first) = self.runs.get(self.runs.partition_point(|(run, _)| run.end <= source))?;
        run.contains(&source).then(|| first + (source - run.start))
    }
}

pub fn import_lines(cx: &Context, room_name: String, lines: Vec<u8>) -> Result<Imported> {
    let mut records = Vec::new();
    let mut damaged = 0;
    let mut first_damaged = None;
    for (line, number) in lines.split(|byte| *byte == b'\n').zip(1..) {
        match Record::parse((line.len() < MAX_LINE_BYTES).then_some(line)) {
            Ok(record) => records.extend(record),
            Err(reason) => {
                damaged += 1;
                first_damaged.get_or_insert(DamagedLine { line: number, reason });
            }
        }
    }
    records.iter_mut().for_each(Record::keep_unknown_keys);
    let name = RoomName::parse(&room_name)?;
    let (added, missing_attachments, without_facts) = cx.write(&name, |room| {
        let earlier = cx.renumbering.borrow().clone();
        let mut renumbering = if earlier.room.as_ref() == Some(&name) { earlier } else { Renumbering::default() };
        let mut new = adapt(room, &records, &mut renumbering)?;
        let missing =
            new.iter().filter_map(|record| record.attachment.as_ref()).filter(|file| file.text.is_none()).count();
        let without_facts =
            new.iter_mut().map(|record| std::mem::take(&mut record.sets)).filter(|sets| !sets.is_empty()).count();
        if !new.is_empty() {
            room.commit(Write::Append(&mut new))?;
        }
        // An empty piece ends an import.
        cx.renumbering.replace(Renumbering { room: (!lines.is_empty()).then(|| name.clone()), ..renumbering });
        Ok((new.len() as u32, missing as u32, without_facts as u32))
    })?;
    let duplicates = records.len() as u32 - added;
    Ok(Imported { added, missing_attachments, duplicates, damaged, first_damaged, without_facts })
}

/// The records that the room lacks, with replies pointed at the `seq`s that their messages have here.
fn adapt<'a>(room: &dyn Room, records: &[Record<'a>], renumbering: &mut Renumbering) -> Result<Vec<Record<'a>>> {
    let ids: Vec<_> =
        records.iter().flat_map(|record| [Some(&*record.id), record.reply_to_id.as_deref()]).flatten().collect();
    let known = ids.iter().zip(room.seqs_of(&ids)?).filter_map(|(id, seq)| Some((*id, seq?)));
    let mut seqs: HashMap<_, _> = known.collect();
    let mut new = Vec::new();
    let first_seq = room.head()?.last_seq + 1;
    for record in records {
        let next_seq = first_seq + new.len() as u64;
        let here = *seqs.entry(&record.id).or_insert(next_seq);
        if let Some(source) = record.seq {
            renumbering.note(source, here);
        }
        if here == next_seq {
            let parent = match &record.reply_to_id {
                Some(id) => seqs.get(&**id).copied(),
                None => record.reply_to.and_then(|source| renumbering.get(source)),
            };
            // `not_in_room` is dropped, because it describes the members of the room that the line came from.
            let mut copy = Record { reply_to: parent, reply_to_id: None, not_in_room: None, ..record.clone() };
            copy.restore_attachment_text();
            new.push(copy);
        }
    }
    Ok(new)
}
