//! An instance's copy of one room's state, and how it is updated from the database.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use super::remote::{self, Known, View};
use super::row_cache::RowCache;
use crate::model::error::{Error, Result};
use crate::model::facts::Facts;
use crate::model::json;
use crate::model::member::{Change, Members};
use crate::model::position::Position;
use crate::store::{Head, Info};

#[derive(Clone)]
pub struct RoomState {
    pub known: Known,
    pub info: Info,
    pub head: Head,
    pub members: Members,
    /// The members' bytes as the database holds them. A write sends them back, to be refused if they have changed.
    pub stored: HashMap<String, remote::Member>,
    pub epoch_cache: Rc<EpochCache>,
}

/// What has been read of a room and cannot change until its epoch does.
#[derive(Default)]
pub struct EpochCache {
    pub rows: RefCell<RowCache>,
    /// The kept facts, by family.
    pub kept: RefCell<HashMap<String, Facts>>,
}

impl RoomState {
    /// Applies `view` to `before`, which must be the state whose versions were given to the database's `open`.
    pub fn new(before: Option<Self>, view: View) -> Result<Self> {
        let View { known, info, cleared_seq, count, size, members: changed, news, .. } = view;
        let before =
            before.filter(|state| (state.known.at.room, state.known.lineage) == (known.at.room, known.lineage));
        let same_epoch = before.as_ref().filter(|state| state.known.at.epoch == known.at.epoch);
        let epoch_cache = same_epoch.map(|state| state.epoch_cache.clone()).unwrap_or_default();
        if let Some(state) = same_epoch
            && let Some(news) = news
            && !news.is_empty()
        {
            epoch_cache.rows.borrow_mut().add(&[], state.head.last_seq + 1..known.at.last_seq + 1, news)?;
        }
        let (mut members, mut stored) = before.map(|state| (state.members, state.stored)).unwrap_or_default();
        for member in changed {
            let remote::Member { name, details, position } = &member;
            let mut change = match details {
                Some(json) => parse("a member", json)?,
                None => Change::to(name),
            };
            change.position = match position {
                Some(json) => Some(parse("a read position", json)?),
                None => None,
            };
            change.apply(&mut members);
            stored.insert(name.clone(), member);
        }
        let epoch = xxh3_64(bytemuck::cast_slice(&[known.lineage, known.at.room, known.at.epoch]));
        let rewrites = known.at.epoch;
        let head = Head { epoch, rewrites, count: count as u32, bytes: size, last_seq: known.at.last_seq, cleared_seq };
        Ok(Self { known, info: parse("a room's description", &info)?, head, members, stored, epoch_cache })
    }

    /// Adds the rows that this instance has just stored, unless messages that it has not seen came before them.
    pub fn add_own_rows(&mut self, first_seq: u64, rows: Vec<remote::Row>) -> Result<()> {
        if first_seq != self.head.last_seq + 1 {
            return Ok(());
        }
        self.head.count += rows.len() as u32;
        self.head.bytes += rows.iter().map(|row| u64::from(row.size)).sum::<u64>();
        self.head.last_seq += rows.len() as u64;
        self.known.at.last_seq = self.head.last_seq;
        self.epoch_cache.rows.borrow_mut().add(&[], first_seq..self.head.last_seq + 1, rows)
    }

    /// Sets a read position that this instance has just stored, so that the member's next send does not guess wrong.
    pub fn set_own_position(&mut self, name: &str, position: Position) {
        if let (Some(member), Some(stored)) = (self.members.get_mut(name), self.stored.get_mut(name)) {
            stored.position = Some(json::line(&position));
            member.position = Some(position);
        }
    }

    /// An estimate of the memory that this takes.
    pub fn bytes(&self) -> usize {
        self.epoch_cache.rows.borrow().bytes + 512 * (self.members.len() + 1)
    }
}

pub fn parse<T: DeserializeOwned>(what: &str, json: &[u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(|error| Error::storage(format!("{what} in the database is damaged: {error}")))
}
