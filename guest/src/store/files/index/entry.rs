//! What the index keeps about one message.

use bytemuck::{Pod, Zeroable, bytes_of};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::store::Row;

/// In place of the first addressee of a message that has more than two. They are in the file of postings.
pub const MANY: u32 = 1;
/// Hashes of names are above this, and what lies between stands for the chains that late names share.
pub const LAST_SHARED_CHAIN: u32 = 65;

/// A flag: the original wrote this line to say that someone was waiting.
pub const WAIT_NOTICE: u16 = 1;
/// A flag: the message expects a reply.
pub const REQUEST: u16 = 2;
/// A flag: the message is delivered only to its addressees.
pub const QUIET: u16 = 4;

/// The hash of an addressee, or 0 for none, and a link to the previous message on that name's chain.
pub type Posting = [u32; 2];

/// *Places* count messages from 0. A *link* is a place plus one, or 0 for none.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub offset: u64,
    pub seq: u64,
    pub id: u64,
    pub sender: u64,
    /// The hash of its sender and idempotency key; 0 for none.
    pub key: u64,
    /// Or else `[[MANY, their checksum], [the first in the file of postings, how many]]`.
    pub to: [Posting; 2],
    pub len: u32,
    /// How far below its own `seq` is that of the message it replies to; 0 for none.
    pub parent_distance: u32,
    /// On a request or a reply, a link to the one before.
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

    pub fn row(&self, place: u32) -> Row {
        Row {
            seq: self.seq,
            id_hash: self.id,
            reply_to: self.parent(),
            expects_reply: self.flags & REQUEST != 0,
            bytes: self.len,
            locator: (place, self.offset),
        }
    }

    /// Never 0, so that a hole in the file does not pass for an entry.
    pub fn checksum(&self, place: u32) -> u16 {
        xxh3_64_with_seed(&bytes_of(self)[..size_of::<Self>() - 2], place.into()) as u16 | 1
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

/// The lines that set a family of facts, and those of people, are chained as if for a name that nobody can have.
pub fn family_hash(family: &str) -> u32 {
    addressee_hash(&format!("\0{family}"))
}

pub fn person_hash() -> u32 {
    addressee_hash("\0/")
}
