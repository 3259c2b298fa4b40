//! Which names are people's, and which agents are there to act.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::error::Result;
use crate::model::run::RunRecord;
use crate::rules::{Context, live_runs, presence};
use crate::store::{Room, Select, Tag};

/// A name counts as a person's if it sent one of this many latest messages from people.
const MESSAGES_LOOKED_AT: usize = 200;

/// The names are in lower case, since a mention matches in any.
pub struct People {
    viewer: Option<String>,
    persons: BTreeSet<String>,
    online: BTreeSet<String>,
    running: BTreeMap<String, RunRecord>,
}

impl People {
    pub fn of(cx: &Context, room: &dyn Room, viewer: Option<&str>) -> Result<Self> {
        let mut online = BTreeSet::new();
        let mut running = BTreeMap::new();
        for (name, _) in room.members()?.iter().filter(|(_, member)| !member.left) {
            if presence::is_online(cx, name) {
                online.insert(name.to_ascii_lowercase());
            }
            running.extend(live_runs::of(cx, room, name)?.map(|run| (name.to_ascii_lowercase(), run.clone())));
        }
        let viewer = viewer.map(str::to_ascii_lowercase);
        let mut persons = BTreeSet::from_iter(viewer.clone());
        for row in room.select(Select::newest(Select::EVERY_SEQ).with([Tag::Person]))?.take(MESSAGES_LOOKED_AT) {
            persons.insert(room.with_record(&row?, |record| record.agent_name.to_ascii_lowercase())?);
        }
        Ok(Self { viewer, persons, online, running })
    }

    pub fn is_person(&self, name: &str) -> bool {
        self.persons.contains(&name.to_ascii_lowercase())
    }

    pub fn viewer(&self) -> Option<&str> {
        self.viewer.as_deref()
    }

    /// A viewer whose name is unknown could be any of the people.
    pub fn is_viewer(&self, name: &str) -> bool {
        self.viewer().map_or_else(|| self.is_person(name), |viewer| viewer.eq_ignore_ascii_case(name))
    }

    pub fn is_away(&self, name: &str) -> bool {
        !self.online.contains(&name.to_ascii_lowercase())
    }

    /// The run of an agent, if it is alive.
    pub fn run_of(&self, name: &str) -> Option<&RunRecord> {
        self.running.get(&name.to_ascii_lowercase())
    }

    pub fn agents_online(&self) -> impl Iterator<Item = &String> {
        self.online.difference(&self.persons)
    }
}
