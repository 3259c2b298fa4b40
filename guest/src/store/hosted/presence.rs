//! Reading agents' presence and waiting from the database, in few round trips.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};

use super::remote::Remote;
use crate::model::error::Result;
use crate::model::member::Members;

/// A call that asks about more agents than this will probably ask about all members, so they are read at once.
const ASKED_SINGLY: usize = 2;
const MAX_RECENTLY_ASKED: usize = 16;

pub type Numbers = (u64, u64, u64);

/// Remembers each agent's numbers until `forget` is called, which happens whenever a room is fetched.
#[derive(Default)]
pub struct PresenceReader(RefCell<HashMap<String, Numbers>>);

impl PresenceReader {
    pub fn forget(&self) {
        self.0.borrow_mut().clear();
    }

    /// Takes in numbers that came with the answer to another question.
    pub fn add(&self, names: Vec<String>, numbers: Vec<Numbers>) {
        self.0.borrow_mut().extend(names.into_iter().zip(numbers));
    }

    pub fn get(&self, remote: &dyn Remote, room: u64, agent: &str, members: Option<&Members>) -> Result<Numbers> {
        let mut read = self.0.borrow_mut();
        if !read.contains_key(agent) {
            let mut names = Vec::new();
            if read.len() >= ASKED_SINGLY
                && let Some(members) = members
            {
                names.extend(members.keys().filter(|name| !read.contains_key(*name)).cloned());
            }
            names.push(agent.into());
            let numbers = remote.signs(room, &names)?;
            read.extend(names.into_iter().zip(numbers));
        }
        Ok(read.get(agent).copied().unwrap_or_default())
    }
}

/// The last few agents whose presence was asked for. The next call will probably ask about them too, as each hook does
/// about the holders of claims.
#[derive(Default)]
pub struct RecentlyAsked(RefCell<VecDeque<String>>);

impl RecentlyAsked {
    pub fn note(&self, agent: &str) {
        let mut names = self.0.borrow_mut();
        if !names.iter().any(|name| name == agent) {
            names.push_front(agent.into());
            names.truncate(MAX_RECENTLY_ASKED);
        }
    }

    pub fn names(&self) -> Vec<String> {
        self.0.borrow().iter().cloned().collect()
    }
}
