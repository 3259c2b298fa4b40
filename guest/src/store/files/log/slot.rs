//! The write protocol: a compare-and-append that needs no clock and leaves no stale lock.
//!
//! A writer stages its finished bytes in a file and hard-links that to a *slot*, a name made from
//! the end of the log. Only one writer can. Whoever finds a slot carries it out, so a dead or paused
//! owner holds up nobody, and as all write the same bytes to the same place, none does harm.
//! A slot is removed only once the log has moved past it.

use std::io::{self, ErrorKind};

use super::disk::{Access, Disk, File, found, fresh};
use super::generation::{Generation, Inheritance};
use super::lines::{self, Unfinished};
use super::open::{PENDING, pending};
use super::{End, Log};
use crate::model::error::{Error, Kind, Result};
use crate::model::json;

/// Starts a slot that replaces the log with the staged file that it names.
const REPLACE: &str = "replace ";
const WRITES_PER_SWEEP: u32 = 256;

/// Every release can finish a write of this size for a writer that died.
const MAX_WRITE_BYTES: usize = 64 << 20;

/// What a new generation holds.
pub enum Content<'a> {
    Bytes(&'a [u8]),
    /// One that has been flushed.
    File(&'a str),
}

/// What became of the write in a slot.
#[derive(PartialEq)]
enum Fate {
    InTheLog,
    TooLate,
}

impl Log<'_> {
    /// Appends all of `lines` or none. It is overtaken if the log no longer ends at `end`.
    pub fn append(&mut self, end: End, lines: &[Vec<u8>]) -> Result<()> {
        let payload = lines::join(lines);
        if payload.len() > MAX_WRITE_BYTES {
            let (size, limit) = (payload.len() >> 20, MAX_WRITE_BYTES >> 20);
            return Err(Error::validation(format!("these messages take {size} MiB, and one write may take {limit}")));
        }
        self.make_ready()?;
        // After a power loss, only its slot can make half a batch whole.
        self.propose(end, &payload, self.folder.syncs() && lines.len() > 1)
    }

    /// Starts a new generation that holds `content`. It is overtaken if the log no longer ends at `end`.
    pub fn replace(&mut self, end: End, content: Content, last_seq: u64, inheritance: Inheritance) -> Result<()> {
        self.make_ready()?;
        let (disk, name) = (self.folder.disk, self.unique_name(end));
        let staged = pending(&name);
        let next = json::line(&self.generation.next(&name, last_seq, inheritance));
        if let Some((dir, _)) = self.layout.generation.rsplit_once('/') {
            fresh(disk.create_dir(dir)).map_err(|error| self.cannot_write(error))?;
        }
        match content {
            Content::Bytes(bytes) => {
                disk.create_file(&staged, bytes, true).map_err(|error| self.cannot_write(error))?
            }
            Content::File(path) if link(disk, path, &staged)? => {}
            Content::File(_) => return Err(Error::overtaken()),
        }
        disk.create_file(&staged_generation(&staged), &next, true).map_err(|error| self.cannot_write(error))?;
        disk.sync_name(&staged);
        // Whatever loses here is left to the sweep, which knows when it can no longer be needed.
        self.cache.writes.set(0);
        let outcome = self.propose(end, format!("{REPLACE}{name}\n").as_bytes(), false);
        if outcome.as_ref().is_err_and(|error| error.kind == Kind::Overtaken) {
            let now = Generation::read(disk, self.layout).map_err(|error| Error::outcome_open(error.message))?;
            if now.number.saturating_sub(self.generation.number) > now.replacements.len() as u64 {
                return Err(Error::outcome_open(format!("{} was replaced many times meanwhile", self.path())));
            }
        }
        outcome
    }

    /// Carries out a replacement that waits at `end`, and is then overtaken. Its owner may be dead, and it must
    /// not strike at some later write, after readers have seen the log unchanged.
    pub fn finish_replacement(&self, end: End) -> Result<()> {
        match self.read_slot(end) {
            Ok((slot, Some(payload)))
                if replacement(&payload).is_some() && self.carry_out(end, &slot, &payload) == Ok(Fate::InTheLog) =>
            {
                Err(Error::overtaken())
            }
            _ => Ok(()),
        }
    }

    /// With `--sync`, makes what the log holds survive a power loss.
    pub fn flush(&self) -> Result<()> {
        self.flush_through(self.file()?)
    }

    fn flush_through(&self, file: &dyn File) -> Result<()> {
        if self.folder.syncs() {
            file.sync().map_err(|error| self.cannot_write(error))?;
            if !self.cache.is_name_flushed.replace(true) {
                self.folder.disk.sync_name(self.layout.log);
            }
        }
        Ok(())
    }

    /// Whether one of our writers is at work at `end`, or has been since the log was opened.
    pub fn is_being_written(&mut self, end: End) -> Result<bool> {
        Ok(self.read_slot(end)?.1.is_some() || self.look_again()?)
    }

    /// Decides about a write that starts at `offset` and runs past the end of the file.
    pub(super) fn settle(&mut self, offset: u64) -> Result<Unfinished> {
        let end = self.end_at(offset)?;
        if let (slot, Some(payload)) = self.read_slot(end)?
            && self.carry_out(end, &slot, &payload).is_err()
        {
            return Ok(Unfinished::Pending);
        }
        // A write of ours keeps its slot until it is whole, so with the slot gone the size must have changed.
        Ok(if self.look_again()? { Unfinished::Grown } else { Unfinished::Foreign })
    }

    /// Makes the file, or ends another program's last line, and is then overtaken. That needs no slot: every
    /// writer does it first, and all do the same.
    fn make_ready(&self) -> Result<()> {
        let done = match &self.file {
            None => self.folder.disk.open_in_dir(self.layout.log, Access::Write).map(drop),
            Some(file) if self.unterminated => file.write_fully(self.stat.size, b"\n"),
            Some(_) => return Ok(()),
        };
        self.cache.is_name_flushed.set(false);
        Err(done.map_or_else(|error| self.cannot_write(error), |()| Error::overtaken()))
    }

    fn propose(&mut self, end: End, payload: &[u8], sync: bool) -> Result<()> {
        let staged = pending(&self.unique_name(end));
        self.folder.disk.create_file(&staged, payload, sync).map_err(|error| self.cannot_write(error))?;
        let fate = self.compete(end, &staged, payload);
        self.folder.disk.discard(&staged);
        if fate? == Fate::TooLate {
            return Err(Error::overtaken());
        }
        if self.cache.writes.replace(self.cache.writes.get() + 1).is_multiple_of(WRITES_PER_SWEEP) {
            self.sweep((self.generation.number, end.offset));
        }
        Ok(())
    }

    fn compete(&mut self, end: End, staged: &str, payload: &[u8]) -> Result<Fate> {
        let mut slot = pending(&self.slot_name(end));
        while !link(self.folder.disk, staged, &slot)? {
            match self.read_slot(end)? {
                (taken, Some(theirs)) => return self.carry_out(end, &taken, &theirs).map(|_| Fate::TooLate),
                (free, None) if free == slot => return Ok(Fate::TooLate),
                (free, None) => slot = free,
            }
        }
        self.carry_out(end, &slot, payload).map_err(|error| Error::outcome_open(error.message))
    }

    /// The slot for `end`, and what it holds. A power loss can leave a slot that nobody can carry out.
    /// Removing it could, late, remove its successor instead, so everyone moves on to a longer name.
    fn read_slot(&self, end: End) -> Result<(String, Option<Vec<u8>>)> {
        let mut slot = pending(&self.slot_name(end));
        while let Some(payload) = self.folder.disk.read_file(&slot)? {
            let usable = match replacement(&payload) {
                Some(name) => found(self.folder.disk.stat(&staged_generation(&pending(name))))?.is_some(),
                None => payload.ends_with(b"\n") && !payload.contains(&0),
            };
            if usable {
                return Ok((slot, Some(payload)));
            }
            slot.push('+');
        }
        Ok((slot, None))
    }

    /// The slot must have been read or linked *before* this looks at the log: it may have been linked after the
    /// log moved on.
    fn carry_out(&self, end: End, slot: &str, payload: &[u8]) -> Result<Fate> {
        let fate = match replacement(payload) {
            Some(name) => self.carry_out_replacement(end, name)?,
            None => self.carry_out_append(end, slot, payload)?,
        };
        self.folder.disk.discard(slot);
        Ok(fate)
    }

    fn carry_out_append(&self, end: End, slot: &str, payload: &[u8]) -> Result<Fate> {
        let disk = self.folder.disk;
        let reopened = (self.access == Access::Read).then(|| disk.open(self.layout.log, Access::Update)).transpose()?;
        let is_current = Generation::read(disk, self.layout)? == self.generation;
        let written = self.read(end.offset, payload.len())?;
        let Some(rest) = payload.strip_prefix(written.as_slice()).filter(|rest| is_current || rest.is_empty()) else {
            return Ok(Fate::TooLate);
        };
        let file = reopened.as_deref().map_or_else(|| self.file(), Ok)?;
        if !rest.is_empty() {
            if self.folder.syncs() && lines::is_batch(payload) {
                disk.sync_name(slot);
            }
            file.write_fully(end.offset + written.len() as u64, rest).map_err(|error| self.cannot_write(error))?;
            self.was_written.set(true);
        }
        self.flush_through(file).map(|()| Fate::InTheLog)
    }

    fn carry_out_replacement(&self, end: End, name: &str) -> Result<Fate> {
        let disk = self.folder.disk;
        if Generation::read(disk, self.layout)? == self.generation && self.read(end.offset, 1)?.is_empty() {
            found(disk.rename(&staged_generation(&pending(name)), self.layout.generation))?;
        }
        let generation = Generation::read(disk, self.layout)?;
        generation.install(disk, self.layout)?;
        Ok(if generation.replacements.iter().any(|made| made == name) { Fate::InTheLog } else { Fate::TooLate })
    }

    /// A name for a file that outlasts the sweeps of this generation.
    pub fn draft_name(&self) -> String {
        pending(&self.unique_name(End { offset: u64::MAX, fingerprint: 0 }))
    }

    pub fn sweep_earlier_generations(&self) {
        self.generation.number.checked_sub(1).into_iter().for_each(|earlier| self.sweep((earlier, u64::MAX)));
    }

    /// Removes what killed writers left for a generation and an offset, and for the places before that.
    fn sweep(&self, passed: (u64, u64)) {
        for file in self.folder.disk.list(PENDING).unwrap_or_default() {
            if let [name, generation, offset, ..] = file.split('-').collect::<Vec<_>>()[..]
                && let (Ok(generation), Ok(offset)) = (generation.parse(), offset.parse())
                && name == self.layout.name
                && (generation, offset) <= passed
            {
                self.folder.disk.discard(&pending(&file));
            }
        }
    }

    fn slot_name(&self, end: End) -> String {
        format!("{}-{}-{}-{:x}", self.layout.name, self.generation.number, end.offset, end.fingerprint)
    }

    fn unique_name(&self, end: End) -> String {
        format!("{}.{:x}", self.slot_name(end), self.folder.runtime.random())
    }

    fn cannot_write(&self, error: io::Error) -> Error {
        Error::storage(format!("cannot write {}: {error}", self.path()))
    }
}

fn replacement(payload: &[u8]) -> Option<&str> {
    Some(str::from_utf8(payload.strip_prefix(REPLACE.as_bytes())?).ok()?.trim_end())
}

fn staged_generation(staged_log: &str) -> String {
    format!("{staged_log}.generation")
}

/// Gives `staged` the name `slot`. False if the name is taken, or if `staged` was swept as out of date.
pub fn link(disk: &dyn Disk, staged: &str, slot: &str) -> Result<bool> {
    match disk.link(staged, slot) {
        Ok(()) => Ok(true),
        Err(error) => match error.kind() {
            ErrorKind::AlreadyExists | ErrorKind::NotFound => Ok(false),
            ErrorKind::Unsupported | ErrorKind::PermissionDenied => Err(Error::storage(format!(
                "cannot make a hard link ({error}). Safe writes need them, and FAT and some shared mounts have none: move the data directory"
            ))),
            _ => Err(Error::storage(format!("cannot create {slot}: {error}"))),
        },
    }
}
