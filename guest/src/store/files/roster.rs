//! A room's members, kept as a log of changes that is rewritten whenever most of it is out of date.

use std::ops::ControlFlow;

use super::log::disk::{Access, Stat, found};
use super::log::{Content, Contest, End, Folder, Inheritance, Layout, Log, LogCache};
use super::original;
use crate::model::error::{Error, Kind, Result};
use crate::model::json;
use crate::model::member::{Change, Members};

pub static MEMBERS: Layout = Layout {
    name: "members",
    log: ".state/members.jsonl",
    generation: ".state/members.generation",
    right_of_way: ".pending/members.turn",
};
const REWRITE_ABOVE_BYTES: u64 = 64 << 10;

#[derive(Default)]
pub struct Roster {
    pub members: Members,
    /// Rises with every change but those of positions.
    pub version: u64,
    stat: Option<Stat>,
    generation: u64,
    end: End,
    /// How long the log would be if it were rewritten, when that was last worked out.
    live_bytes: u64,
}

impl Roster {
    pub fn refresh(&mut self, folder: Folder, cache: &LogCache) -> Result<()> {
        if self.stat.is_none() || self.stat != found(folder.disk.stat(MEMBERS.log))? {
            self.catch_up(folder, &mut Log::open(folder, &MEMBERS, cache, Access::Read)?)?;
        }
        Ok(())
    }

    /// Stores all `changes` if `premise` holds of the latest members, and is overtaken if not.
    pub fn commit(
        &mut self,
        folder: Folder,
        cache: &LogCache,
        contest: &Contest,
        changes: &[Change],
        premise: impl Fn(&Self) -> bool,
    ) -> Result<()> {
        loop {
            contest.give_way();
            let mut log = Log::open(folder, &MEMBERS, cache, Access::Update)?;
            self.catch_up(folder, &mut log)?;
            if !premise(self) {
                return contest.lose().and(Err(Error::overtaken()));
            }
            match self.append(&mut log, changes) {
                Err(error) if error.kind == Kind::Overtaken => contest.lose()?,
                outcome => return outcome,
            }
        }
    }

    fn catch_up(&mut self, folder: Folder, log: &mut Log) -> Result<()> {
        if self.end.offset == 0 || self.generation != log.generation() || !log.reaches(self.end)? {
            let version = self.version + u64::from(self.end.offset > 0);
            *self = Self { generation: log.generation(), version, ..Self::default() };
        }
        let mut end = self.end.offset;
        log.scan(end, |line| {
            if let Some(change) = line.bytes.and_then(|bytes| serde_json::from_slice::<Change>(json::trim(bytes)).ok())
            {
                self.version += u64::from(!change.moves_only_position() && line.terminated);
                change.apply(&mut self.members);
            }
            end = if line.terminated { line.end } else { line.offset };
            ControlFlow::Continue(())
        })?;
        if end != self.end.offset {
            self.end = log.end_at(end)?;
        } else if end == 0 && self.members.is_empty() {
            self.members = original::members(folder)?;
        }
        self.stat = (end > 0).then_some(log.stat);
        Ok(())
    }

    fn lines(&self) -> Vec<Vec<u8>> {
        self.members.iter().map(|(name, member)| json::line(&Change::whole(name, member))).collect()
    }

    fn append(&mut self, log: &mut Log, changes: &[Change]) -> Result<()> {
        if self.end.offset > REWRITE_ABOVE_BYTES.max(self.live_bytes * 4) {
            let content = self.lines().concat();
            self.live_bytes = content.len() as u64;
            if self.end.offset > self.live_bytes * 2 {
                // A rewrite changes no member, so whether it took effect does not matter.
                return Err(log
                    .replace(self.end, Content::Bytes(&content), 0, Inheritance::default())
                    .err()
                    .filter(|error| error.kind == Kind::Storage)
                    .unwrap_or_else(Error::overtaken));
            }
        }
        // The first write takes over the original's members.
        let mut lines = if self.end.offset == 0 { self.lines() } else { Vec::new() };
        lines.extend(changes.iter().map(json::line));
        log.append(self.end, &lines)
    }
}
