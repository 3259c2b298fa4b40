//! Signs of life, which are read once for each opening of a room.

use std::cell::RefCell;
use std::collections::HashMap;

use super::remote::Remote;
use crate::model::error::Result;
use crate::model::member::Members;

/// A call that asks about more agents than this probably asks about all members.
const ASKED_SINGLY: usize = 2;

pub type Numbers = (u64, u64, u64);

#[derive(Default)]
pub struct Signs(RefCell<HashMap<String, Numbers>>);

impl Signs {
    pub fn forget(&self) {
        self.0.borrow_mut().clear();
    }

    pub fn get(&self, remote: &dyn Remote, room: u64, agent: &str, members: Option<&Members>) -> Result<Numbers> {
        let mut read = self.0.borrow_mut();
        if !read.contains_key(agent) {
            let others = members.filter(|_| read.len() >= ASKED_SINGLY).into_iter().flat_map(Members::keys);
            let names = Vec::from_iter(others.filter(|name| !read.contains_key(*name)).cloned().chain([agent.into()]));
            let numbers = remote.signs(room, &names)?;
            read.extend(names.into_iter().zip(numbers));
        }
        Ok(read.get(agent).copied().unwrap_or_default())
    }
}
