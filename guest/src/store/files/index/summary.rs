//! The head of the index: all that is known about the log up to some line.

use bytemuck::{Pod, Zeroable, bytes_of, pod_read_unaligned};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::entry::{Entry, MANY, REQUEST, WAIT_NOTICE, addressee_hash, id_hash, key_hash, sender_hash};
use crate::model::record::Record;
use crate::store::files::log::{End, Line, Log};
use crate::store::files::original;

/// Changes whenever the layout or the meaning of the index does.
const MAGIC: [u8; 8] = *b"arindex1";
const CHAINS: usize = 512;
const COUNTED_SENDERS: usize = 128;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Summary {
    checksum: u64,
    magic: [u8; 8],
    /// Tells this index from one that was rebuilt.
    pub build: u64,
    pub generation: u64,
    pub cleared_seq: u64,
    /// How far the log has been indexed.
    pub end_offset: u64,
    pub end_fingerprint: u64,
    /// The log's size and time when it was last seen to agree.
    pub size: u64,
    pub modified_ns: u64,
    /// The sum of [`line_digest`] over the indexed lines.
    pub digest: u64,
    pub lines: u64,
    pub last_seq: u64,
    pub damaged: u64,
    pub first_damaged_line: u64,
    pub first_damaged_offset: u64,
    pub count: u32,
    /// A link to the newest request or reply.
    pub threaded_head: u32,
    /// Links to the newest message of each chain. Names share a chain when their hashes collide.
    heads: [u32; CHAINS],
    /// Hash and message count of the first senders.
    senders: [[u32; 2]; COUNTED_SENDERS],
}

pub fn line_digest(line: &Line) -> u64 {
    xxh3_64_with_seed(line.bytes.unwrap_or_default(), line.offset)
}

pub fn chain_of(addressee: u32) -> usize {
    addressee as usize % CHAINS
}

/// By the stored numbers, so that a reply and its message stay together when both are renumbered.
fn parent_distance(record: &Record, seq: u64) -> Option<u32> {
    record.seq.unwrap_or(seq).checked_sub(record.reply_to?).filter(|distance| *distance < seq)?.try_into().ok()
}

impl Summary {
    pub fn empty(log: &Log, build: u64) -> Self {
        Self { magic: MAGIC, build, generation: log.generation(), cleared_seq: log.cleared_seq(), ..Self::zeroed() }
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let summary: Self = (bytes.len() == size_of::<Self>()).then(|| pod_read_unaligned(bytes))?;
        (summary.magic == MAGIC && summary.checksum == xxh3_64(&bytes[8..])).then_some(summary)
    }

    pub fn encode(&mut self) -> &[u8] {
        self.checksum = xxh3_64(&bytes_of(self)[8..]);
        bytes_of(self)
    }

    pub fn end(&self) -> End {
        End { offset: self.end_offset, fingerprint: self.end_fingerprint }
    }

    pub fn next_seq(&self) -> u64 {
        self.last_seq.max(self.cleared_seq) + 1
    }

    pub fn head(&self, chain: usize) -> u32 {
        self.heads[chain]
    }

    /// `None` for a sender that may have come too late to be counted.
    pub fn sent_by(&self, sender: u32) -> Option<u32> {
        self.sender_row(sender).map(|row| self.senders[row][1])
    }

    fn sender_row(&self, sender: u32) -> Option<usize> {
        self.senders.iter().position(|[hash, _]| *hash == sender || *hash == 0)
    }

    /// Takes in the next line. Also tells whether it looks like one that we wrote.
    pub fn add(&mut self, line: &Line) -> (Option<Entry>, bool) {
        self.lines += 1;
        self.end_offset = line.end;
        self.digest = self.digest.wrapping_add(line_digest(line));
        match Record::parse(line.bytes) {
            Ok(Some(record)) => {
                let ours = record.seq == Some(self.next_seq());
                return (Some(self.add_message(line, &record)), ours);
            }
            Ok(None) => {}
            Err(_) => {
                self.damaged += 1;
                if self.damaged == 1 {
                    (self.first_damaged_line, self.first_damaged_offset) = (self.lines, line.offset);
                }
            }
        }
        (None, false)
    }

    fn add_message(&mut self, line: &Line, record: &Record) -> Entry {
        // Stored numbers are kept, so that deleting a line renumbers nothing.
        self.last_seq = record.seq.filter(|seq| *seq >= self.next_seq()).unwrap_or(self.next_seq());
        let mut addressees = record.addressees().map(addressee_hash);
        let to = match [addressees.next(), addressees.next(), addressees.next()] {
            [first, second, None] => [first.unwrap_or(0), second.unwrap_or(0)],
            _ => [MANY, 0],
        };
        let mut entry = Entry {
            offset: line.offset,
            seq: self.last_seq,
            id: id_hash(&record.id),
            len: (line.end - line.offset) as u32,
            sender: sender_hash(&record.agent_name),
            to,
            previous_to: to.map(|name| self.heads[chain_of(name)]),
            parent_distance: parent_distance(record, self.last_seq).unwrap_or(0),
            previous_threaded: self.threaded_head,
            key: record.idempotency_key.as_deref().map_or(0, key_hash),
            flags: (u16::from(original::is_wait_notice(record)) * WAIT_NOTICE)
                | (u16::from(record.expects_reply) * REQUEST),
            check: 0,
        };
        entry.check = entry.checksum(self.count);
        self.count += 1;
        if entry.parent_distance != 0 || record.expects_reply {
            self.threaded_head = self.count;
        }
        for name in to.into_iter().filter(|name| *name != 0) {
            self.heads[chain_of(name)] = self.count;
        }
        if let Some(row) = self.sender_row(entry.sender) {
            self.senders[row] = [entry.sender, self.senders[row][1] + 1];
        }
        entry
    }
}
