//! A room's members, kept as a log of changes that is rewritten whenever most of it is out of date.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use crate::model::error::Result;
use crate::model::member::{Change, Member};
use crate::store::files::log::disk::{Access, Stat, found};
use crate::store::files::log::{self as store, End, Log, Paths};
use crate::store::files::original;
use crate::store::files::room::Room;

const REWRITE_ABOVE_BYTES: u64 = 64 << 10;

/// By name, including those who have left.
pub type Members = BTreeMap<String, Member>;

/// What an instance remembers about a roster.
#[derive(Default)]
pub struct Memory {
    log: store::Memory,
    read: RefCell<Snapshot>,
}

#[derive(Default)]
struct Snapshot {
    members: Rc<Members>,
    stat: Option<Stat>,
    generation: u64,
    end: End,
    /// How long the log would be if it were rewritten, when that was last worked out.
    live_bytes: u64,
}

impl Snapshot {
    fn catch_up(&mut self, room: &Room, log: &mut Log) -> Result<()> {
        if self.end.offset == 0 || self.generation != log.generation() || !log.reaches(self.end)? {
            *self = Self { generation: log.generation(), ..Self::default() };
        }
        let mut end = self.end.offset;
        log.scan(end, |line| {
            if let Some(change) = line.bytes.and_then(|bytes| serde_json::from_slice::<Change>(store::trim(bytes)).ok())
            {
                change.apply(Rc::make_mut(&mut self.members));
            }
            end = if line.terminated { line.end } else { line.offset };
            ControlFlow::Continue(())
        })?;
        if end != self.end.offset {
            self.end = log.end_at(end)?;
        } else if end == 0 && self.members.is_empty() {
            self.members = original::members(room)?.into();
        }
        self.stat = (end > 0).then_some(log.stat);
        Ok(())
    }

    fn lines(&self) -> Vec<Vec<u8>> {
        self.members.iter().map(|(name, member)| store::json_line(&Change::whole(name, member))).collect()
    }

    /// False means that the log has moved on.
    fn append(&mut self, log: &mut Log, changes: &[Change]) -> Result<bool> {
        if self.end.offset > REWRITE_ABOVE_BYTES.max(self.live_bytes * 4) {
            let content = self.lines().concat();
            self.live_bytes = content.len() as u64;
            if self.end.offset > self.live_bytes * 2 {
                return log.replace(self.end, &content, 0).map(|_| false);
            }
        }
        // The first write takes over the original's members.
        let mut lines = if self.end.offset == 0 { self.lines() } else { Vec::new() };
        lines.extend(changes.iter().map(store::json_line));
        log.append(self.end, &lines)
    }
}

fn paths(room: &Room) -> Paths {
    Paths::new(room.name, "members", ".state/members.jsonl")
}

impl Room<'_> {
    pub fn members(&self) -> Result<Rc<Members>> {
        let (paths, memory) = (paths(self), &self.cache.roster);
        let mut snapshot = memory.read.borrow_mut();
        if !self.roster_is_fresh.replace(true)
            && (snapshot.stat.is_none() || snapshot.stat != found(self.cx.disk.stat(&paths.log))?)
        {
            snapshot.catch_up(self, &mut Log::open(self.cx, &paths, &memory.log, Access::Read)?)?;
        }
        Ok(snapshot.members.clone())
    }

    pub fn has_member(&self, agent: &str) -> Result<bool> {
        Ok(self.members()?.get(agent).is_some_and(|member| !member.left))
    }

    /// Stores what `decide` makes of the latest members, all or nothing, as if no one else were writing.
    pub fn change_members<T>(&self, mut decide: impl FnMut(&Members) -> Result<(Vec<Change>, T)>) -> Result<T> {
        let (paths, memory) = (paths(self), &self.cache.roster);
        self.roster_is_fresh.set(false);
        store::retry(self.cx, &paths, || {
            let mut log = Log::open(self.cx, &paths, &memory.log, Access::Write)?;
            let mut snapshot = memory.read.borrow_mut();
            snapshot.catch_up(self, &mut log)?;
            let (changes, outcome) = decide(&snapshot.members)?;
            Ok((changes.is_empty() || snapshot.append(&mut log, &changes)?).then_some(outcome))
        })
    }
}
