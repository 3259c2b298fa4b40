//! What an instance has seen of one room, and bringing that up to date.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use super::remote::{self, Known, View};
use super::row_cache::Rows;
use crate::model::error::{Error, Result};
use crate::model::facts::Facts;
use crate::model::member::{Change, Members};
use crate::store::{Head, Info};

#[derive(Clone)]
pub struct Seen {
    pub known: Known,
    pub info: Info,
    pub head: Head,
    pub members: Members,
    /// As they are stored, which is the premise of a change to one.
    pub stored: HashMap<String, remote::Member>,
    pub lasting: Rc<Lasting>,
}

/// What holds for as long as the epoch does.
#[derive(Default)]
pub struct Lasting {
    pub rows: RefCell<Rows>,
    /// By family.
    pub kept: RefCell<HashMap<String, Facts>>,
}

impl Seen {
    /// `before` is what the database was told is known.
    pub fn new(before: Option<Self>, view: View) -> Result<Self> {
        let View { known, info, cleared_seq, count, size, members: changed, news, .. } = view;
        let before = before.filter(|seen| (seen.known.at.room, seen.known.lineage) == (known.at.room, known.lineage));
        let same_epoch = before.as_ref().filter(|seen| seen.known.at.epoch == known.at.epoch);
        let lasting = same_epoch.map(|seen| seen.lasting.clone()).unwrap_or_default();
        if let Some((seen, news)) = same_epoch.zip(news).filter(|(_, news)| !news.is_empty()) {
            lasting.rows.borrow_mut().add(&[], seen.head.last_seq + 1..known.at.last_seq + 1, news)?;
        }
        let (mut members, mut stored) = before.map(|seen| (seen.members, seen.stored)).unwrap_or_default();
        for member in changed {
            let remote::Member { name, details, position } = &member;
            let mut change = details.as_ref().map_or(Ok(Change::to(name)), |json| parse("a member", json))?;
            change.position = position.as_ref().map(|json| parse("a read position", json)).transpose()?;
            change.apply(&mut members);
            stored.insert(name.clone(), member);
        }
        let epoch = xxh3_64(bytemuck::cast_slice(&[known.lineage, known.at.room, known.at.epoch]));
        let head = Head { epoch, count: count as u32, bytes: size, last_seq: known.at.last_seq, cleared_seq };
        Ok(Self { known, info: parse("a room's description", &info)?, head, members, stored, lasting })
    }

    /// Roughly.
    pub fn bytes(&self) -> usize {
        self.lasting.rows.borrow().bytes + 512 * (self.members.len() + 1)
    }
}

pub fn parse<T: DeserializeOwned>(what: &str, json: &[u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(|error| Error::storage(format!("{what} was changed in the database: {error}")))
}
