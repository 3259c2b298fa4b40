//! A room's messages at one moment: the log, seen through its index.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::ControlFlow;

use crate::model::error::{Error, Result};
use crate::model::mentions::EVERYONE;
use crate::model::record::Record;
use crate::rules::teamwork::attachments;
use crate::store::files::index::Index;
use crate::store::files::index::entry::{Entry, MANY, addressee_hash, id_hash, sender_hash};
use crate::store::files::index::summary::{Summary, chain_of};
use crate::store::files::log::disk::Access;
use crate::store::files::log::{self as store, Log, Paths, Window};
use crate::store::files::room::Room;
use crate::types::{Attachment, Message};

pub struct History<'a> {
    pub room: &'a Room<'a>,
    pub log: Log<'a>,
    index: Index<'a>,
    window: RefCell<Window>,
}

fn paths(room: &Room) -> Paths {
    Paths::new(room.name, "messages", "messages.jsonl")
}

impl Room<'_> {
    pub fn read<T>(&self, read: impl FnOnce(&mut History) -> Result<T>) -> Result<T> {
        read(&mut History::open(self, &paths(self), Access::Read)?)
    }

    /// Calls `attempt` with the latest history until it gives a value.
    pub fn write<T>(&self, mut attempt: impl FnMut(&mut History) -> Result<Option<T>>) -> Result<T> {
        let paths = paths(self);
        store::retry(self.cx, &paths, || attempt(&mut History::open(self, &paths, Access::Write)?))
    }
}

impl<'a> History<'a> {
    fn open(room: &'a Room<'a>, paths: &'a Paths, access: Access) -> Result<Self> {
        let (index, log) = Index::open(room, || Log::open(room.cx, paths, &room.cache.messages, access))?;
        Ok(Self { room, log, index, window: RefCell::default() })
    }

    pub fn summary(&self) -> &Summary {
        &self.index.summary
    }

    pub fn count(&self) -> u32 {
        self.summary().count
    }

    pub fn entry(&self, place: u32) -> Result<Entry> {
        self.index.entry(place)
    }

    pub fn with_record<T>(&self, entry: &Entry, read: impl FnOnce(Record) -> T) -> Result<T> {
        // Taken out, so that `read` may read other records.
        let mut window = self.window.take();
        let result = match Record::parse(window.read(self.log.file()?, entry.offset, entry.len as usize)?) {
            Ok(Some(record)) if id_hash(&record.id) == entry.id => Ok(read(record)),
            _ => Err(Error::stale_index()),
        };
        self.window.replace(window);
        result
    }

    pub fn message(&self, entry: &Entry) -> Result<Message> {
        self.with_record(entry, |record| Message {
            mentions: record.shown_mentions(),
            id: record.id.into(),
            seq: entry.seq,
            agent_name: record.agent_name.into(),
            room_name: self.room.name.to_string(),
            message: record.message.into(),
            timestamp: record.timestamp.into(),
            metadata: record.metadata.map(|json| json.get()).filter(|json| json.starts_with('{')).map(Into::into),
            reply_to: entry.parent(),
            expects_reply: record.expects_reply.then_some(true),
            attachment: record.attachment.map(|stored| Attachment {
                name: stored.name,
                bytes: stored.bytes,
                lines: stored.lines,
            }),
        })
    }

    pub fn is_addressed_to(&self, entry: &Entry, agent: &Addressee) -> Result<bool> {
        if entry.to[0] == MANY {
            return self.with_record(entry, |record| record.is_addressed_to(agent.name));
        }
        Ok(entry.to.iter().any(|name| agent.hashes.contains(name)))
    }

    /// The messages addressed to an agent, newest first, at a cost that does not depend on the others.
    pub fn addressed_to<'h>(&'h self, agent: &'h Addressee) -> impl Iterator<Item = Result<Entry>> + 'h {
        let chains = [agent.hashes[0], agent.hashes[1], MANY].map(chain_of);
        let mut links = chains.map(|chain| self.summary().head(chain));
        let mut step = move || -> Result<Option<Entry>> {
            while let Some(newest) = links.into_iter().max().filter(|link| *link != 0) {
                let entry = self.entry(newest - 1)?;
                for (link, chain) in links.iter_mut().zip(chains).filter(|(link, _)| **link == newest) {
                    let side = usize::from(chain_of(entry.to[0]) != chain);
                    *link =
                        Some(entry.previous_to[side]).filter(|link| *link < newest).ok_or_else(Error::stale_index)?;
                }
                if self.is_addressed_to(&entry, agent)? {
                    return Ok(Some(entry));
                }
            }
            Ok(None)
        };
        std::iter::from_fn(move || step().transpose())
    }

    /// How many messages each agent sent. Only a room with very many senders needs its index read.
    pub fn count_sent_by<'n>(&self, agents: impl Iterator<Item = &'n String>) -> Result<Vec<u32>> {
        let senders: Vec<_> = agents.map(|agent| sender_hash(agent)).collect();
        if let Some(counts) = senders.iter().map(|sender| self.summary().sent_by(*sender)).collect() {
            return Ok(counts);
        }
        let mut counts: HashMap<_, _> = senders.iter().map(|sender| (*sender, 0)).collect();
        for place in 0..self.count() {
            counts.entry(self.entry(place)?.sender).and_modify(|count| *count += 1);
        }
        Ok(senders.iter().map(|sender| counts[sender]).collect())
    }

    /// Numbers the records and stores them all. False means that the log has moved on.
    pub fn append(&mut self, records: &mut [Record]) -> Result<bool> {
        for (record, seq) in records.iter_mut().zip(self.summary().next_seq()..) {
            record.seq = Some(seq);
            attachments::store(self, record)?;
        }
        let lines: Vec<_> = records.iter().map(store::json_line).collect();
        let stored = self.log.append(self.summary().end(), &lines)?;
        if stored {
            // The write stands whatever happens here, and the next call would catch up instead.
            let _ = self.log.look_again().and_then(|_| self.index.extend(&mut self.log));
        }
        Ok(stored)
    }

    /// False means that the log has moved on.
    pub fn clear(&mut self) -> Result<bool> {
        self.log.replace(self.summary().end(), b"", self.summary().next_seq() - 1)
    }

    pub fn damage_warning(&mut self) -> Result<Option<String>> {
        let &Summary { damaged, first_damaged_line, first_damaged_offset, .. } = self.summary();
        if damaged == 0 {
            return Ok(None);
        }
        let mut reason = String::new();
        self.log.scan(first_damaged_offset, |line| {
            reason = Record::parse(line.bytes).err().unwrap_or_default();
            ControlFlow::Break(())
        })?;
        let log = paths(self.room).log;
        Ok(Some(format!(
            "Skipped {damaged} damaged line(s) of {log}. The first is line {first_damaged_line}: {reason}."
        )))
    }
}

/// An agent, with the hashes under which the index files what is addressed to it.
pub struct Addressee<'a> {
    name: &'a str,
    hashes: [u32; 2],
}

impl<'a> Addressee<'a> {
    pub fn new(name: &'a str) -> Self {
        Self { name, hashes: [name, EVERYONE].map(addressee_hash) }
    }
}
