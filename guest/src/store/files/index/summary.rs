//! The summary at the start of the index: totals for the indexed part of the log, and where each chain begins.

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, pod_read_unaligned};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::entry::{
    Entry, LAST_SHARED_CHAIN, Posting, QUIET, REQUEST, SPILLED, WAIT_NOTICE, addressee_hash, family_hash, key_hash,
    person_hash, postings_checksum, sender_hash,
};
use crate::model::facts::family;
use crate::model::record::{Record, id_hash};
use crate::store::files::log::{Line, Log, LogEnd};

/// This must change whenever the layout or the meaning of the index does.
const MAGIC: [u8; 8] = *b"arindex2";
/// This many addressees get a chain of their own, and this many senders a count.
const TABLE_ROWS: usize = 4000;
/// The space that the index's file reserves for the summary. Most of it is usually never written.
pub const MAX_BYTES: usize = 64 << 10;
const _: () =
    assert!(size_of::<Totals>() + (2 * TABLE_ROWS + LAST_SHARED_CHAIN as usize) * size_of::<Posting>() <= MAX_BYTES);

/// The part of the summary that has a fixed size. It is stored as it lies in memory.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Totals {
    checksum: u64,
    magic: [u8; 8],
    /// A random number that changes each time the index is rebuilt.
    pub build: u64,
    pub generation: u64,
    pub cleared_seq: u64,
    /// How far the log has been indexed.
    pub end_offset: u64,
    pub end_fingerprint: u64,
    /// The log's size and modification time when it was last known to match the index.
    pub size: u64,
    pub modified_ns: u64,
    /// The sum of [`line_digest`] over the indexed lines.
    pub digest: u64,
    pub lines: u64,
    pub last_seq: u64,
    /// How many lines are not messages, and the number and the offsets of the first such line.
    pub damaged: u64,
    pub first_damaged_line: u64,
    pub first_damaged_span: [u64; 2],
    /// How many messages there are.
    pub count: u32,
    /// How many postings are in the file of postings.
    pub postings: u32,
    /// A link to the newest request or reply.
    pub threaded_head: u32,
    /// The lengths of the two tables that follow: `heads` and `senders`.
    table_rows: [u16; 2],
}

/// A map that is stored as a list of `[key, value]` pairs, sorted by key.
#[derive(Clone, Default)]
struct Table(Vec<[u32; 2]>);

impl Table {
    fn get(&self, key: u32) -> Option<u32> {
        self.0.binary_search_by_key(&key, |row| row[0]).ok().map(|at| self.0[at][1])
    }

    fn set(&mut self, key: u32, value: u32) {
        match self.0.binary_search_by_key(&key, |row| row[0]) {
            Ok(at) => self.0[at][1] = value,
            Err(at) => self.0.insert(at, [key, value]),
        }
    }

    fn has_room_for(&self, key: u32) -> bool {
        self.0.len() < TABLE_ROWS || self.get(key).is_some()
    }
}

#[derive(Clone)]
pub struct Summary {
    pub totals: Totals,
    /// A link to the newest message of each chain.
    heads: Table,
    /// How many messages each sender has sent.
    senders: Table,
}

/// The newest entries and postings, which have not been written to the files yet.
#[derive(Clone, Default)]
pub struct Tail {
    pub entries: Vec<Entry>,
    pub postings: Vec<Posting>,
}

pub fn line_digest(line: &Line) -> u64 {
    xxh3_64_with_seed(line.bytes.unwrap_or_default(), line.offset)
}

/// Uses the `seq` in the line rather than the one that the index gives it. A reply then still finds its parent when
/// an inserted line has renumbered both.
fn parent_distance(record: &Record, seq: u64) -> Option<u32> {
    let distance = record.seq.unwrap_or(seq).checked_sub(record.reply_to?)?;
    if distance < seq { distance.try_into().ok() } else { None }
}

impl Totals {
    pub fn end(&self) -> LogEnd {
        LogEnd { offset: self.end_offset, fingerprint: self.end_fingerprint }
    }

    pub fn next_seq(&self) -> u64 {
        self.last_seq.max(self.cleared_seq) + 1
    }
}

impl Summary {
    pub fn empty(log: &Log, build: u64) -> Self {
        let totals = Totals {
            magic: MAGIC,
            build,
            generation: log.generation(),
            cleared_seq: log.cleared_seq(),
            ..Totals::zeroed()
        };
        Self { totals, heads: Table::default(), senders: Table::default() }
    }

    /// The size of a stored summary, given its first bytes.
    pub fn len(start: &[u8]) -> Option<usize> {
        let totals: Totals = pod_read_unaligned(start.get(..size_of::<Totals>())?);
        let [heads, senders] = totals.table_rows.map(usize::from);
        Some(size_of::<Totals>() + (heads + senders) * size_of::<Posting>())
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let bytes = bytes.get(..Self::len(bytes)?)?;
        let (totals, rows) = bytes.split_at(size_of::<Totals>());
        let totals: Totals = pod_read_unaligned(totals);
        if totals.magic != MAGIC || totals.checksum != xxh3_64(&bytes[8..]) {
            return None;
        }
        let mut heads: Vec<_> = rows.chunks_exact(size_of::<Posting>()).map(pod_read_unaligned).collect();
        let senders = heads.split_off(totals.table_rows[0].into());
        Some(Self { totals, heads: Table(heads), senders: Table(senders) })
    }

    pub fn encode(&self) -> Vec<u8> {
        let totals =
            Totals { table_rows: [&self.heads, &self.senders].map(|table| table.0.len() as u16), ..self.totals };
        let mut bytes = [bytes_of(&totals), cast_slice(&self.heads.0), cast_slice(&self.senders.0)].concat();
        let checksum = xxh3_64(&bytes[8..]);
        bytes[..8].copy_from_slice(bytes_of(&checksum));
        bytes
    }

    /// The key of an addressee's chain. One that first appeared when the table was full shares a chain with others.
    pub fn chain_of(&self, addressee: u32) -> u32 {
        if self.heads.has_room_for(addressee) {
            addressee
        } else {
            SPILLED + 1 + addressee % (LAST_SHARED_CHAIN - SPILLED)
        }
    }

    /// A link to the newest message of a chain.
    pub fn head(&self, chain: u32) -> u32 {
        self.heads.get(chain).unwrap_or(0)
    }

    /// Returns `None` if the table is full and lacks this sender, so that its count is unknown.
    pub fn sent_by(&self, sender: u64) -> Option<u32> {
        self.senders.has_room_for(sender as u32).then(|| self.senders.get(sender as u32).unwrap_or(0))
    }

    /// Indexes the next line of the log.
    pub fn add(&mut self, line: &Line, tail: &mut Tail) {
        let totals = &mut self.totals;
        totals.lines += 1;
        totals.end_offset = line.end;
        totals.digest = totals.digest.wrapping_add(line_digest(line));
        match Record::parse(line.bytes) {
            Ok(Some(record)) => self.add_message(line, &record, tail),
            Ok(None) => {}
            Err(_) => {
                totals.damaged += 1;
                if totals.damaged == 1 {
                    totals.first_damaged_line = totals.lines;
                    totals.first_damaged_span = [line.offset, line.end];
                }
            }
        }
    }

    fn add_message(&mut self, line: &Line, record: &Record, tail: &mut Tail) {
        // A line keeps its stored `seq` if that is high enough, so that deleting a line renumbers nothing.
        let seq = record.seq.unwrap_or(0).max(self.totals.next_seq());
        let mut entry = Entry {
            offset: line.offset,
            seq,
            id: id_hash(&record.id),
            sender: sender_hash(&record.agent_name),
            key: record.idempotency_key.as_deref().map_or(0, |key| key_hash(&record.agent_name, key)),
            to: self.add_to_chains(record, &mut tail.postings),
            len: (line.end - line.offset) as u32,
            parent_distance: parent_distance(record, seq).unwrap_or(0),
            previous_threaded: self.totals.threaded_head,
            flags: (u16::from(record.is_wait_notice()) * WAIT_NOTICE)
                | (u16::from(record.expects_reply) * REQUEST)
                | (u16::from(record.quiet) * QUIET),
            check: 0,
        };
        entry.check = entry.checksum(self.totals.count);
        self.totals.count += 1;
        self.totals.last_seq = seq;
        if entry.is_threaded() {
            self.totals.threaded_head = self.totals.count;
        }
        if let Some(count) = self.sent_by(entry.sender) {
            self.senders.set(entry.sender as u32, count + 1);
        }
        tail.entries.push(entry);
    }

    /// Puts the next message on the chains of its addressees, and returns the value for [`Entry::to`]. Postings that
    /// do not fit in there are added to `postings`.
    fn add_to_chains(&mut self, record: &Record, postings: &mut Vec<Posting>) -> [Posting; 2] {
        let start = postings.len();
        let link = self.totals.count + 1;
        let mut families = Vec::from_iter(record.sets.keys().map(|key| family(key)));
        families.dedup();
        let kinds = families.into_iter().map(family_hash).chain(record.person.then(person_hash));
        for addressee in record.addressees().map(addressee_hash).chain(kinds) {
            let chain = self.chain_of(addressee);
            // If two addressees share a chain, only the first posting links to an earlier message, and readers use
            // only that one.
            postings.push([addressee, self.head(chain)]);
            self.heads.set(chain, link);
        }
        let own = &postings[start..];
        if own.len() > 2 {
            let first = self.totals.postings;
            self.totals.postings += own.len() as u32;
            return [[SPILLED, postings_checksum(own)], [first, own.len() as u32]];
        }
        let inline = [0, 1].map(|at| own.get(at).copied().unwrap_or_default());
        postings.truncate(start);
        inline
    }
}
