//! A filter while it is being built, which takes several steps.

use std::ops::Range;

use bytemuck::Zeroable;

use super::file::{self, AFTER_NAME, Header, PAGE_ROWS, add_stamp};
use super::{BLOCKS, Blocks, Segment, Source, hash, row_of};
use crate::model::record::{Glance, Record};
use crate::model::{grams, time, words};
use crate::store::files::attachments;
use crate::store::files::log::{Folder, Log};

/// A row takes a little over 8 bytes, so a filter takes 12% of the size of its text.
const TEXT_BYTES_PER_ROW: u64 = 68;
/// A few attachments fill only a few blocks, and so use few bits of each row. They may have 2% of the log instead.
const LOG_BYTES_PER_SPARE_ROW: u64 = 400;
/// This bounds the memory of a draft. More text than these rows can describe makes a search read more of it.
const MOST_ROWS: u64 = 1 << 18;

pub struct Draft {
    pub source: Source,
    header: Header,
    rows: Vec<Blocks>,
    /// The ordinals of the messages that have not been added yet.
    pub left: Range<u32>,
    /// The attachments that have been met and not read yet, each with its block.
    unread: Vec<(usize, String)>,
    /// The names of the attachments that have been read.
    names: String,
    /// How many bytes of attachments each block has.
    attached_bytes: [u64; BLOCKS],
}

impl Draft {
    pub fn new(segment: Segment, source: Source, ordinals: Range<u32>) -> Self {
        let mut header = Header::zeroed();
        header.segment = segment;
        header.times = [[i64::MAX, i64::MIN]; BLOCKS];
        header.bounds = [ordinals.end; BLOCKS + 1];
        let rows = empty_rows(if source == Source::Lines { segment.len() / TEXT_BYTES_PER_ROW } else { 0 });
        Self { source, header, rows, left: ordinals, unread: Vec::new(), names: String::new(), attached_bytes: [0; _] }
    }

    pub fn segment(&self) -> &Segment {
        &self.header.segment
    }

    /// Adds the newest message that is left. Gives `None` if its line is not a message.
    pub fn add_line(&mut self, ordinal: u32, offset: u64, line: &[u8]) -> Option<()> {
        let block = self.segment().block_at(offset);
        self.header.bounds[block] = ordinal;
        match (self.source, Glance::at(line)) {
            (Source::Lines, Some(glance)) => self.add_message(block, &glance),
            (Source::Lines, None) => {
                let Record { agent_name, message, timestamp, sets, .. } = Record::parse(Some(line)).ok()??;
                self.add_message(block, &Glance { agent_name, message, timestamp });
                words::of_facts(&sets).iter().for_each(|text| self.add_text(block, text));
            }
            (Source::Attachments, Some(_)) => {}
            (Source::Attachments, None) => {
                if let Some(attachment) = Record::parse(Some(line)).ok()??.attachment
                    && let Some(file) = attachments::file_of(&attachment)
                {
                    self.attached_bytes[block] += u64::from(attachment.bytes.max(1));
                    self.unread.push((block, file.into()));
                }
            }
        }
        self.left.end = ordinal;
        Some(())
    }

    fn add_message(&mut self, block: usize, message: &Glance) {
        self.add_text(block, &message.agent_name);
        self.add_text(block, &message.message);
        if let Some(ms) = time::parse(&message.timestamp) {
            let [earliest, latest] = self.header.times[block];
            self.header.times[block] = [earliest.min(ms), latest.max(ms)];
        }
    }

    fn add_text(&mut self, block: usize, text: &str) {
        let rows = &mut self.rows[..];
        let bit = 1 << block;
        grams::each(text, |gram| rows[row_of(hash(gram), rows.len())] |= bit);
    }

    pub fn has_unread_attachments(&self) -> bool {
        !self.unread.is_empty()
    }

    /// Reads one attachment. All lines must have been added, since the number of rows depends on them.
    pub fn add_attachment(&mut self, folder: Folder) {
        let Some((block, file)) = self.unread.pop() else { return };
        if self.rows.is_empty() {
            self.rows = empty_rows(self.rows_for_attachments());
        }
        // The stamp is taken first, so that an edit during the read is noticed later.
        let stamps = attachments::stamps(folder, [file.as_str()].into_iter());
        self.header.stamps_digest = stamps.iter().fold(self.header.stamps_digest, add_stamp);
        match attachments::read(folder, &file) {
            Ok(text) => self.add_text(block, &text.unwrap_or_default()),
            // Every search must then try to read it, and so report the failure.
            Err(_) => self.rows.iter_mut().for_each(|row| *row |= 1 << block),
        }
        self.names.push_str(&file);
        self.names.push(AFTER_NAME);
    }

    fn rows_for_attachments(&self) -> u64 {
        let total: u64 = self.attached_bytes.iter().sum();
        let allowed = (total / TEXT_BYTES_PER_ROW).max(self.segment().len() / LOG_BYTES_PER_SPARE_ROW);
        // A byte gives three grams at most, and most of those are repeats.
        let useful = self.attached_bytes.iter().max().map_or(0, |bytes| bytes * 4);
        allowed.min(useful).min(MOST_ROWS)
    }

    pub fn save(mut self, folder: Folder, log: &Log) {
        // A block in which no line starts is empty.
        for block in (0..BLOCKS).rev() {
            self.header.bounds[block] = self.header.bounds[block].min(self.header.bounds[block + 1]);
        }
        file::save(folder, log, self.source, self.header, &self.names, &self.rows);
    }
}

fn empty_rows(count: u64) -> Vec<Blocks> {
    vec![0; (count as usize).next_multiple_of(PAGE_ROWS)]
}
