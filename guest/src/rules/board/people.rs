//! Which names are people's, and which agents are there to act.

use std::collections::BTreeSet;

use crate::model::error::Result;
use crate::rules::{Context, presence};
use crate::store::{Room, Select, Tag};

/// A name counts as a person's if it sent one of this many latest messages from people.
const MESSAGES_LOOKED_AT: usize = 200;

/// The names are in lower case, since a mention matches in any.
pub struct People {
    persons: BTreeSet<String>,
    online: BTreeSet<String>,
}

impl People {
    pub fn of(cx: &Context, room: &dyn Room, viewer: Option<&str>) -> Result<Self> {
        let mut online = BTreeSet::new();
        for (name, member) in room.members()? {
            if !member.left && presence::is_online(cx, name) {
                online.insert(name.to_ascii_lowercase());
            }
        }
        let mut persons = BTreeSet::from_iter(viewer.map(str::to_ascii_lowercase));
        for row in room.select(Select::newest(Select::EVERY_SEQ).with([Tag::Person]))?.take(MESSAGES_LOOKED_AT) {
            persons.insert(room.with_record(&row?, |record| record.agent_name.to_ascii_lowercase())?);
        }
        Ok(Self { persons, online })
    }

    pub fn is_person(&self, name: &str) -> bool {
        self.persons.contains(&name.to_ascii_lowercase())
    }

    pub fn is_away(&self, name: &str) -> bool {
        !self.online.contains(&name.to_ascii_lowercase())
    }

    pub fn agents_online(&self) -> impl Iterator<Item = &String> {
        self.online.difference(&self.persons)
    }
}
