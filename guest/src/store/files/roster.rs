//! A room's members, stored as a log of changes. The log is compacted whenever most of it is out of date.

use std::ops::ControlFlow;

use super::log::disk::{Access, Stat, found};
use super::log::{CarriedOver, Content, Folder, Log, LogCache, LogEnd, LogPaths, WriteRetry};
use super::original;
use crate::model::error::{Error, Kind, Result};
use crate::model::json;
use crate::model::member::{Change, Members};

pub static MEMBERS: LogPaths = LogPaths {
    name: "members",
    log: ".state/members.jsonl",
    generation: ".state/members.generation",
    priority_file: ".pending/members.turn",
};
/// A log smaller than this is never compacted.
const COMPACT_ABOVE_BYTES: u64 = 64 << 10;

#[derive(Default)]
pub struct Roster {
    pub members: Members,
    /// Increases with every change to a member, except one that only moves a read position.
    pub version: u64,
    stat: Option<Stat>,
    generation: u64,
    end: LogEnd,
    /// The size that the log would have after compaction, as last measured.
    live_bytes: u64,
}

impl Roster {
    /// Reads the changes that were added to the log since the last call.
    pub fn refresh(&mut self, folder: Folder, cache: &LogCache) -> Result<()> {
        if self.stat.is_none() || self.stat != found(folder.disk.stat(MEMBERS.log))? {
            self.catch_up(folder, &mut Log::open(folder, &MEMBERS, cache, Access::Read)?)?;
        }
        Ok(())
    }

    /// Stores all `changes` if `is_unchanged` is true of the latest members, and fails as overtaken otherwise.
    pub fn commit(
        &mut self,
        folder: Folder,
        cache: &LogCache,
        retry: &WriteRetry,
        changes: &[Change],
        is_unchanged: impl Fn(&Self) -> bool,
    ) -> Result<()> {
        loop {
            retry.back_off();
            let mut log = Log::open(folder, &MEMBERS, cache, Access::Update)?;
            self.catch_up(folder, &mut log)?;
            if !is_unchanged(self) {
                retry.record_conflict()?;
                return Err(Error::overtaken());
            }
            match self.append(&mut log, changes) {
                Err(error) if error.kind == Kind::Overtaken => retry.record_conflict()?,
                outcome => return outcome,
            }
        }
    }

    /// Compacts the log whatever its size, so that no file holds what the members were before.
    pub fn purge(&mut self, folder: Folder, cache: &LogCache, retry: &WriteRetry) -> Result<()> {
        loop {
            retry.back_off();
            let mut log = Log::open(folder, &MEMBERS, cache, Access::Update)?;
            self.catch_up(folder, &mut log)?;
            match log.replace(self.end, Content::Bytes(&self.lines().concat()), 0, CarriedOver::default()) {
                Err(error) if error.kind == Kind::Overtaken => retry.record_conflict()?,
                outcome => break outcome?,
            }
        }
        Log::open(folder, &MEMBERS, cache, Access::Read)?.erase_earlier_generations()
    }

    fn catch_up(&mut self, folder: Folder, log: &mut Log) -> Result<()> {
        if self.end.offset == 0 || self.generation != log.generation() || !log.still_contains(self.end)? {
            // The log is new to us, or was compacted or edited, so it is read from its start.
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
            // A line without a newline may still grow, so it is read again next time.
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
        if self.end.offset > COMPACT_ABOVE_BYTES.max(self.live_bytes * 4) {
            let content = self.lines().concat();
            self.live_bytes = content.len() as u64;
            if self.end.offset > self.live_bytes * 2 {
                // Compaction changes no member, so it does not matter whether it took effect. Either way the
                // caller opens the log again and retries its changes.
                return match log.replace(self.end, Content::Bytes(&content), 0, CarriedOver::default()) {
                    Err(error) if error.kind == Kind::Storage => Err(error),
                    _ => Err(Error::overtaken()),
                };
            }
        }
        // The first write also stores the members that were read from agent-communication-mcp's files.
        let mut lines = if self.end.offset == 0 { self.lines() } else { Vec::new() };
        lines.extend(changes.iter().map(json::line));
        log.append(self.end, &lines)
    }
}
