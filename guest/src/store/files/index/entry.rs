//! What the index keeps about one message.
//!
//! An *ordinal* counts messages from 0. A *link* refers to a message: it is the ordinal plus one, or 0 for none.
//! Links join all messages for one addressee into a *chain*, from the newest to the oldest, so that they can be
//! found without reading the others. Requests and replies form one more chain.

use bytemuck::{Pod, Zeroable, bytes_of};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::store::Row;

/// Stands in for the first addressee of a message that has more than two. Its postings are then in a separate file.
pub const SPILLED: u32 = 1;
/// The keys above [`SPILLED`] and up to this one name the chains that addressees share once the summary's table is
/// full. The hash of a name is always above this.
pub const LAST_SHARED_CHAIN: u32 = 65;

/// A flag: agent-communication-mcp wrote this line to say that an agent was waiting.
pub const WAIT_NOTICE: u16 = 1;
/// A flag: the message expects a reply.
pub const REQUEST: u16 = 2;
/// A flag: the message is delivered only to its addressees.
pub const QUIET: u16 = 4;

/// The hash of an addressee, or 0 for none, and a link to the previous message on that name's chain.
pub type Posting = [u32; 2];

/// This is stored as it lies in memory, so its fields must not change without a new `MAGIC` in the summary.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    /// Where the message's line starts in the log.
    pub offset: u64,
    pub seq: u64,
    /// The hash of the message's id.
    pub id: u64,
    /// The hash of the sender's name.
    pub sender: u64,
    /// The hash of its sender and idempotency key; 0 for none.
    pub key: u64,
    /// Up to two postings. With more, this is `[[SPILLED, their checksum], [the index of the first, their count]]`.
    pub to: [Posting; 2],
    /// The length of the message's line.
    pub len: u32,
    /// Its own `seq` minus that of the message it replies to, or 0 if it is not a reply.
    pub parent_distance: u32,
    /// A link to the newest request or reply before this message.
    pub previous_threaded: u32,
    pub flags: u16,
    pub check: u16,
}

impl Entry {
    /// The `seq` of the message that this one replies to.
    pub fn parent(&self) -> Option<u64> {
        (self.parent_distance != 0).then(|| self.seq - u64::from(self.parent_distance))
    }

    pub fn is_threaded(&self) -> bool {
        self.parent_distance != 0 || self.flags & REQUEST != 0
    }

    pub fn row(&self, ordinal: u32) -> Row {
        Row {
            seq: self.seq,
            id_hash: self.id,
            reply_to: self.parent(),
            expects_reply: self.flags & REQUEST != 0,
            bytes: self.len,
            locator: (ordinal, self.offset),
        }
    }

    /// The checksum is never 0, so that a stretch of zeros in the file is not taken for an entry.
    pub fn checksum(&self, ordinal: u32) -> u16 {
        xxh3_64_with_seed(&bytes_of(self)[..size_of::<Self>() - 2], ordinal.into()) as u16 | 1
    }
}

pub fn postings_checksum(postings: &[Posting]) -> u32 {
    xxh3_64(bytemuck::cast_slice(postings)) as u32
}

pub fn sender_hash(agent: &str) -> u64 {
    xxh3_64(agent.as_bytes())
}

pub fn key_hash(agent: &str, key: &str) -> u64 {
    xxh3_64_with_seed(key.as_bytes(), sender_hash(agent)).max(1)
}

pub fn addressee_hash(name: &str) -> u32 {
    let has_capitals = name.bytes().any(|byte| byte.is_ascii_uppercase());
    let hash = if has_capitals { sender_hash(&name.to_ascii_lowercase()) } else { sender_hash(name) };
    (hash as u32).max(LAST_SHARED_CHAIN + 1)
}

/// The messages that set a family of facts are chained as if addressed to a name that no agent can have.
pub fn family_hash(family: &str) -> u32 {
    addressee_hash(&format!("\0{family}"))
}

/// The messages that people sent are chained in the same way.
pub fn person_hash() -> u32 {
    addressee_hash("\0/")
}
