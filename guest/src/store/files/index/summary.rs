//! The head of the index: all that is known about the log up to some line.

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, pod_read_unaligned};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::entry::{
    Entry, LAST_SHARED_CHAIN, MANY, Posting, QUIET, REQUEST, WAIT_NOTICE, addressee_hash, family_hash, key_hash,
    person_hash, postings_checksum, sender_hash,
};
use crate::model::facts::family;
use crate::model::record::{Record, id_hash};
use crate::store::files::log::{End, Line, Log};

/// Changes whenever the layout or the meaning of the index does.
const MAGIC: [u8; 8] = *b"arindex2";
/// This many addressees get a chain of their own, and this many senders a count.
const TABLE_ROWS: usize = 4000;
/// The room that a file leaves for its summary, most of it a hole.
pub const MAX_BYTES: usize = 64 << 10;
const _: () =
    assert!(size_of::<Totals>() + (2 * TABLE_ROWS + LAST_SHARED_CHAIN as usize) * size_of::<Posting>() <= MAX_BYTES);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Totals {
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
    pub first_damaged_span: [u64; 2],
    pub count: u32,
    pub postings: u32,
    /// A link to the newest request or reply.
    pub threaded_head: u32,
    table_rows: [u16; 2],
}

/// Keys and values, by key.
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
    senders: Table,
}

/// The last entries and postings, which the files lack.
#[derive(Clone, Default)]
pub struct Tail {
    pub entries: Vec<Entry>,
    pub postings: Vec<Posting>,
}

pub fn line_digest(line: &Line) -> u64 {
    xxh3_64_with_seed(line.bytes.unwrap_or_default(), line.offset)
}

/// By the stored numbers, so that a reply and its message stay together when both are renumbered.
fn parent_distance(record: &Record, seq: u64) -> Option<u32> {
    record.seq.unwrap_or(seq).checked_sub(record.reply_to?).filter(|distance| *distance < seq)?.try_into().ok()
}

impl Totals {
    pub fn end(&self) -> End {
        End { offset: self.end_offset, fingerprint: self.end_fingerprint }
    }

    pub fn next_seq(&self) -> u64 {
        self.last_seq.max(self.cleared_seq) + 1
    }
}

impl Summary {
    pub fn empty(log: &Log, build: u64) -> Self {
        let (generation, cleared_seq) = (log.generation(), log.cleared_seq());
        let totals = Totals { magic: MAGIC, build, generation, cleared_seq, ..Totals::zeroed() };
        Self { totals, heads: Table::default(), senders: Table::default() }
    }

    /// How many bytes the summary takes that starts with these.
    pub fn len(start: &[u8]) -> Option<usize> {
        let [heads, senders] =
            pod_read_unaligned::<Totals>(start.get(..size_of::<Totals>())?).table_rows.map(usize::from);
        Some(size_of::<Totals>() + (heads + senders) * size_of::<Posting>())
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let bytes = bytes.get(..Self::len(bytes)?)?;
        let (totals, rows) = bytes.split_at(size_of::<Totals>());
        let totals: Totals = pod_read_unaligned(totals);
        (totals.magic == MAGIC && totals.checksum == xxh3_64(&bytes[8..])).then(|| {
            let mut heads: Vec<_> = rows.chunks_exact(size_of::<Posting>()).map(pod_read_unaligned).collect();
            let senders = Table(heads.split_off(totals.table_rows[0].into()));
            Self { totals, heads: Table(heads), senders }
        })
    }

    pub fn encode(&self) -> Vec<u8> {
        let totals =
            Totals { table_rows: [&self.heads, &self.senders].map(|table| table.0.len() as u16), ..self.totals };
        let mut bytes = [bytes_of(&totals), cast_slice(&self.heads.0), cast_slice(&self.senders.0)].concat();
        let checksum = xxh3_64(&bytes[8..]);
        bytes[..8].copy_from_slice(bytes_of(&checksum));
        bytes
    }

    /// The chain that an addressee's messages are on: its own, unless it came when the table was full.
    pub fn chain_of(&self, addressee: u32) -> u32 {
        if self.heads.has_room_for(addressee) { addressee } else { MANY + 1 + addressee % (LAST_SHARED_CHAIN - MANY) }
    }

    pub fn head(&self, chain: u32) -> u32 {
        self.heads.get(chain).unwrap_or(0)
    }

    /// `None` for a sender that may have come too late to be counted.
    pub fn sent_by(&self, sender: u64) -> Option<u32> {
        self.senders.has_room_for(sender as u32).then(|| self.senders.get(sender as u32).unwrap_or(0))
    }

    /// Takes in the next line.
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
                    (totals.first_damaged_line, totals.first_damaged_span) = (totals.lines, [line.offset, line.end]);
                }
            }
        }
    }

    fn add_message(&mut self, line: &Line, record: &Record, tail: &mut Tail) {
        // Stored numbers are kept, so that deleting a line renumbers nothing.
        let seq = record.seq.unwrap_or(0).max(self.totals.next_seq());
        let mut entry = Entry {
            offset: line.offset,
            seq,
            id: id_hash(&record.id),
            sender: sender_hash(&record.agent_name),
            key: record.idempotency_key.as_deref().map_or(0, |key| key_hash(&record.agent_name, key)),
            to: self.post(record, &mut tail.postings),
            len: (line.end - line.offset) as u32,
            parent_distance: parent_distance(record, seq).unwrap_or(0),
            previous_threaded: self.totals.threaded_head,
            flags: (u16::from(record.is_wait_notice()) * WAIT_NOTICE)
                | (u16::from(record.expects_reply) * REQUEST)
                | (u16::from(record.quiet) * QUIET),
            check: 0,
        };
        entry.check = entry.checksum(self.totals.count);
        (self.totals.count, self.totals.last_seq) = (self.totals.count + 1, seq);
        if entry.is_threaded() {
            self.totals.threaded_head = self.totals.count;
        }
        if let Some(count) = self.sent_by(entry.sender) {
            self.senders.set(entry.sender as u32, count + 1);
        }
        tail.entries.push(entry);
    }

    /// Puts the next message on the chains of its addressees.
    fn post(&mut self, record: &Record, postings: &mut Vec<Posting>) -> [Posting; 2] {
        let (start, link) = (postings.len(), self.totals.count + 1);
        let mut families = Vec::from_iter(record.sets.keys().map(|key| family(key)));
        families.dedup();
        let kinds = families.into_iter().map(family_hash).chain(record.person.then(person_hash));
        for addressee in record.addressees().map(addressee_hash).chain(kinds) {
            let chain = self.chain_of(addressee);
            // Only the first posting on a chain leads further back.
            postings.push([addressee, self.head(chain)]);
            self.heads.set(chain, link);
        }
        let own = &postings[start..];
        if own.len() > 2 {
            let first = self.totals.postings;
            self.totals.postings += own.len() as u32;
            return [[MANY, postings_checksum(own)], [first, own.len() as u32]];
        }
        let inline = [0, 1].map(|at| own.get(at).copied().unwrap_or_default());
        postings.truncate(start);
        inline
    }
}
