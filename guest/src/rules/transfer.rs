//! Export and import.

use std::collections::{HashMap, HashSet};

use crate::model::error::Result;
use crate::model::names::RoomName;
use crate::model::record::Record;
use crate::rules::context::Context;
use crate::rules::teamwork::attachments;
use crate::store::files::history::History;
use crate::store::files::index::entry::{Entry, id_hash};
use crate::store::files::log::{self as store, MAX_LINE_BYTES};
use crate::types::DamagedLine;
use crate::wit::transfer::{Exported, Imported};

const PIECE_BYTES: usize = 1 << 20;

pub fn export_lines(cx: &Context, room_name: String, after: u64) -> Result<Exported> {
    cx.in_room(&RoomName::parse(&room_name)?, |room| {
        room.read(|history| {
            let (mut places, mut lines, mut last_seq) =
                (history.place_after(after)?..history.count(), Vec::new(), after);
            while lines.len() < PIECE_BYTES
                && let Some(place) = places.next()
            {
                let entry = history.entry(place)?;
                lines.extend(history.with_record(&entry, |record| export(history, &entry, record))??);
                last_seq = entry.seq;
            }
            let lines = String::from_utf8(lines).expect("JSON is UTF-8");
            Ok(Exported { lines, last_seq, has_more: !places.is_empty(), warning: history.damage_warning()? })
        })
    })
}

/// A line that needs nothing else of its room.
fn export(history: &History, entry: &Entry, mut record: Record) -> Result<Vec<u8>> {
    record.seq = Some(entry.seq);
    if let Some(parent) = entry.parent().map(|seq| history.find_seq(seq)).transpose()?.flatten() {
        record.reply_to_id = Some(history.with_record(&parent, |parent| parent.id.into())?);
    }
    if let Some(attachment) = &mut record.attachment {
        record.attachment_text = attachments::load(history.room, attachment)?;
        attachment.file = None;
    }
    Ok(store::json_line(&record))
}

/// The hashes of a room's ids, kept between the pieces of an import.
#[derive(Default)]
pub struct KnownIds {
    index_build: u64,
    count: u32,
    hashes: HashSet<u64>,
}

impl KnownIds {
    fn catch_up(&mut self, history: &History) -> Result<()> {
        if self.index_build != history.summary().build || self.count > history.count() {
            *self = Self { index_build: history.summary().build, ..Self::default() };
        }
        while self.count < history.count() {
            self.hashes.insert(history.entry(self.count)?.id);
            self.count += 1;
        }
        Ok(())
    }
}

pub fn import_lines(cx: &Context, room_name: String, lines: Vec<u8>) -> Result<Imported> {
    let (mut records, mut damaged, mut first_damaged) = (Vec::new(), 0, None);
    for (line, number) in lines.split(|byte| *byte == b'\n').zip(1..) {
        match Record::parse((line.len() < MAX_LINE_BYTES).then_some(line)) {
            Ok(record) => records.extend(record),
            Err(reason) => {
                damaged += 1;
                first_damaged.get_or_insert(DamagedLine { line: number, reason });
            }
        }
    }
    name_parents(&mut records);
    let (added, missing_attachments) = cx.in_room(&RoomName::parse(&room_name)?, |room| {
        room.write(|history| {
            let (mut known, mut seen) = (room.cache.known_ids.borrow_mut(), HashSet::new());
            known.catch_up(history)?;
            let is_new =
                |record: &&Record| !known.hashes.contains(&id_hash(&record.id)) && seen.insert(id_hash(&record.id));
            let mut new: Vec<_> = records.iter().filter(is_new).cloned().collect();
            let missing =
                new.iter().filter(|record| record.attachment.is_some() && record.attachment_text.is_none()).count();
            adapt(history, &known, &mut new)?;
            Ok((new.is_empty() || history.append(&mut new)?).then_some((new.len(), missing as u32)))
        })
    })?;
    Ok(Imported {
        added: added as u32,
        missing_attachments,
        duplicates: (records.len() - added) as u32,
        damaged,
        first_damaged,
    })
}

/// A plain log names the message answered only by its `seq`.
fn name_parents(records: &mut [Record]) {
    let mut ids = HashMap::new();
    for record in records {
        record.reply_to_id = record.reply_to_id.take().or_else(|| ids.get(&record.reply_to?).map(ToString::to_string));
        ids.extend(record.seq.map(|seq| (seq, record.id.clone())));
    }
}

/// Points replies at the `seq`s that their messages have here, and readies attachments to be stored.
fn adapt(history: &History, known: &KnownIds, records: &mut [Record]) -> Result<()> {
    let parents = records.iter().filter_map(|record| record.reply_to_id.as_deref().map(id_hash));
    let mut sought: HashSet<_> = parents.filter(|id| known.hashes.contains(id)).collect();
    let (mut seqs, mut places) = (HashMap::new(), 0..history.count());
    while !sought.is_empty()
        && let Some(place) = places.next_back()
    {
        let entry = history.entry(place)?;
        seqs.extend(sought.take(&entry.id).map(|id| (id, entry.seq)));
    }
    for (record, seq) in records.iter_mut().zip(history.summary().next_seq()..) {
        record.reply_to = record.reply_to_id.take().and_then(|id| seqs.get(&id_hash(&id)).copied());
        seqs.insert(id_hash(&record.id), seq);
        // It tells of the members of another room.
        record.not_in_room = None;
        let text = record.attachment_text.take();
        if let Some(attachment) = &mut record.attachment {
            (attachment.file, attachment.text) = (None, text);
        }
    }
    Ok(())
}
