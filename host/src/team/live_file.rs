//! The team's file as it is now, so that a person's edit needs no restart.

use std::fs;
use std::sync::{Arc, Mutex, PoisonError};

use super::event::{Event, EventSink};
use super::file::TeamFile;
use crate::runner::{Check, Terms};

pub struct LiveFile {
    /// As it was at the start. The room and the list of agents stay those of this one.
    pub first: Arc<TeamFile>,
    latest: Mutex<Reading>,
    events: EventSink,
}

struct Reading {
    /// What the file held when it was last parsed, if it could be read.
    bytes: Option<Vec<u8>>,
    last_good: Arc<TeamFile>,
    is_broken: bool,
}

impl LiveFile {
    pub fn new(file: TeamFile, events: EventSink) -> Self {
        let first = Arc::new(file);
        // No file that parses is empty, so the first look parses it again, and misses no edit since it was read.
        let latest = Mutex::new(Reading { bytes: Some(Vec::new()), last_good: first.clone(), is_broken: false });
        Self { first, latest, events }
    }

    /// While the file is broken or missing, this gives what it last said.
    pub fn current(&self) -> Arc<TeamFile> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = fs::read(&self.first.path).ok();
        // An editor empties the file for a moment when it saves.
        if bytes == latest.bytes || bytes.as_ref().is_some_and(Vec::is_empty) {
            return latest.last_good.clone();
        }
        latest.bytes = bytes;
        match TeamFile::read(&self.first.path) {
            Ok(file) => {
                latest.last_good = Arc::new(file);
                if std::mem::take(&mut latest.is_broken) {
                    (self.events)(Event::Notice("The team's file can be read again.".into()));
                }
            }
            Err(error) => {
                latest.is_broken = true;
                (self.events)(Event::Notice(format!("The team keeps its last good settings: {error:#}")));
            }
        }
        latest.last_good.clone()
    }

    /// For the agent at this place in the first file's list.
    pub fn terms(&self, place: usize) -> Terms {
        let file = self.current();
        let at_start = &self.first.agents[place];
        let agent = file.agents.iter().find(|agent| agent.name == at_start.name).unwrap_or(at_start);
        Terms {
            allow: file.allow_for(agent),
            own_budget: agent.budget,
            job_budget: file.budget,
            check: Check { command: file.commands.check.clone(), timeout: file.commands.check_timeout },
        }
    }
}
