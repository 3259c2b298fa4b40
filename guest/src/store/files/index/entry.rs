//! What the index keeps about one message.

use bytemuck::{Pod, Zeroable, bytes_of};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Stands for the addressees of a message that has too many to list; its line must be read.
pub const MANY: u32 = 1;

/// A flag: the original wrote this line to say that someone was waiting.
pub const WAIT_NOTICE: u16 = 1;

/// A flag: the message expects a reply.
pub const REQUEST: u16 = 2;

/// *Places* count messages from 0. A *link* is a place plus one, or 0 for none.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub offset: u64,
    pub seq: u64,
    pub id: u64,
    pub len: u32,
    pub sender: u32,
    /// Hashes of the addressees; 0 for none.
    pub to: [u32; 2],
    /// For each of `to`, a link to the previous message on that name's chain.
    pub previous_to: [u32; 2],
    /// How far below its own `seq` is that of the message it replies to; 0 for none.
    pub parent_distance: u32,
    /// On a request or a reply, a link to the one before.
    pub previous_threaded: u32,
    /// The hash of its idempotency key; 0 for none.
    pub key: u32,
    pub flags: u16,
    pub check: u16,
}

impl Entry {
    /// The `seq` of the message that this one replies to.
    pub fn parent(&self) -> Option<u64> {
        (self.parent_distance != 0).then(|| self.seq - u64::from(self.parent_distance))
    }

    /// Never 0, so that a hole in the file does not pass for an entry.
    pub fn checksum(&self, place: u32) -> u16 {
        xxh3_64_with_seed(&bytes_of(self)[..size_of::<Self>() - 2], place.into()) as u16 | 1
    }
}

pub fn id_hash(id: &str) -> u64 {
    xxh3_64(id.as_bytes())
}

pub fn sender_hash(agent: &str) -> u32 {
    (xxh3_64(agent.as_bytes()) as u32).max(MANY + 1)
}

pub fn key_hash(key: &str) -> u32 {
    sender_hash(key)
}

pub fn addressee_hash(name: &str) -> u32 {
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        sender_hash(&name.to_ascii_lowercase())
    } else {
        sender_hash(name)
    }
}
