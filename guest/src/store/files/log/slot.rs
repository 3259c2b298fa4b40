//! The write protocol: a compare-and-append that needs no clock and leaves no stale lock.
//!
//! A writer puts its finished bytes in a staged file, and hard-links that file to a *slot*: a path made from where
//! the log ends. A link fails if its name exists, so only one writer gets the slot.
//!
//! Any process that finds a slot applies it to the log, so an owner that is dead or paused holds up nobody. All of
//! them write the same bytes at the same offset, so it does no harm if several do, or if one is late. A slot is
//! removed only once the log has moved past it.

use std::io::{self, ErrorKind};

use super::disk::{Access, Disk, File, found, unless_exists};
use super::generation::{CarriedOver, Generation};
use super::in_use::patiently;
use super::leftovers::mark;
use super::lines::{self, Unfinished};
use super::open::pending;
use super::{Log, LogEnd};
use crate::model::error::{Error, Kind, Result};
use crate::model::json;

/// A slot holds either lines to append, or this prefix and the name of a staged file that replaces the log.
const REPLACE: &str = "replace ";
const WRITES_PER_SWEEP: u32 = 256;

/// A process reads a whole slot into memory to finish the write of one that died, so writes are bounded.
const MAX_WRITE_BYTES: usize = 64 << 20;

/// What a new generation holds.
pub enum Content<'a> {
    Bytes(&'a [u8]),
    /// The path of a file that has already been flushed and closed.
    File(&'a str),
}

/// What became of the write in a slot.
#[derive(PartialEq)]
enum SlotOutcome {
    InTheLog,
    TooLate,
}

impl Log<'_> {
    /// Appends all of `lines` or none. It is overtaken if the log no longer ends at `end`.
    pub fn append(&mut self, end: LogEnd, lines: &[Vec<u8>]) -> Result<()> {
        let payload = lines::join(lines);
        if payload.len() > MAX_WRITE_BYTES {
            let size = payload.len() >> 20;
            let limit = MAX_WRITE_BYTES >> 20;
            return Err(Error::validation(format!(
                "these messages take {size} MiB, and one write may take {limit} MiB"
            )));
        }
        self.prepare_file()?;
        // A power loss can leave half of a batch in the log. Only the slot can then complete it, so it is flushed.
        let sync_slot = self.folder.syncs() && lines.len() > 1;
        self.write_through_slot(end, &payload, sync_slot)?;
        let earlier_writes = self.cache.writes.get();
        self.cache.writes.set(earlier_writes + 1);
        if earlier_writes.is_multiple_of(WRITES_PER_SWEEP) {
            self.sweep((self.generation.number, end.offset));
        }
        Ok(())
    }

    /// Starts a new generation that holds `content`. It is overtaken if the log no longer ends at `end`.
    ///
    /// If it takes effect, this log is closed, and the caller must open the new one.
    pub fn replace(&mut self, end: LogEnd, content: Content, last_seq: u64, carried_over: CarriedOver) -> Result<()> {
        self.prepare_file()?;
        let disk = self.folder.disk;
        let name = match content {
            Content::Bytes(_) => self.unique_name(end),
            Content::File(path) => format!("{}.{}", self.unique_name(end), mark(path)),
        };
        let staged = pending(&name);
        let next = json::line(&self.generation.next(&name, last_seq, carried_over));
        if let Some((dir, _)) = self.paths.generation.rsplit_once('/') {
            unless_exists(disk.create_dir(dir)).map_err(|error| self.cannot_write(error))?;
        }
        match content {
            Content::Bytes(bytes) => {
                disk.create_file(&staged, bytes, true).map_err(|error| self.cannot_write(error))?
            }
            Content::File(path) => {
                if !link(disk, path, &staged)? {
                    return Err(Error::overtaken());
                }
            }
        }
        disk.create_file(&staged_generation(&staged), &next, true).map_err(|error| self.cannot_write(error))?;
        disk.sync_dir_entry(&staged);
        // If this replacement loses, its staged files are left for a sweep, which knows when no slot can need them
        // any more. Resetting the count makes the next successful write sweep.
        self.cache.writes.set(0);
        let outcome = self.write_through_slot(end, format!("{REPLACE}{name}\n").as_bytes(), false);
        if outcome.as_ref().is_err_and(|error| error.kind == Kind::Overtaken) {
            // Our replacement is not among the remembered ones. That proves that it lost only if those reach back to
            // the generation that we started from.
            let now = Generation::read(disk, self.paths).map_err(|error| Error::outcome_unknown(error.message))?;
            if now.number.saturating_sub(self.generation.number) > now.replacements.len() as u64 {
                return Err(Error::outcome_unknown(format!("{} was replaced many times meanwhile", self.path())));
            }
        }
        outcome?;
        self.install_successor().map_err(|error| Error::outcome_unknown(error.message))
    }

    /// Closes this log, which has been replaced, and puts the new one in its place.
    fn install_successor(&mut self) -> Result<()> {
        self.file = None;
        Generation::read(self.folder.disk, self.paths)?.install(self.folder, self.paths)?;
        self.sweep((self.generation.number, u64::MAX));
        Ok(())
    }

    /// If a replacement is waiting in the slot at `end`, commits it and fails as overtaken.
    ///
    /// Readers call this. The replacement's owner may be dead, and it would otherwise take effect only at some later
    /// write, long after readers have seen the log unchanged.
    pub fn finish_replacement(&self, end: LogEnd) -> Result<()> {
        if let Ok((slot, Some(payload))) = self.read_slot(end)
            && replacement(&payload).is_some()
            && self.apply_slot(end, &slot, &payload) == Ok(SlotOutcome::InTheLog)
        {
            return Err(Error::overtaken());
        }
        Ok(())
    }

    /// With `--sync`, makes what the log holds survive a power loss.
    pub fn flush(&self) -> Result<()> {
        self.flush_through(self.file()?)
    }

    fn flush_through(&self, file: &dyn File) -> Result<()> {
        if self.folder.syncs() {
            file.sync().map_err(|error| self.cannot_write(error))?;
            if !self.cache.is_name_flushed.replace(true) {
                self.folder.disk.sync_dir_entry(self.paths.log);
            }
        }
        Ok(())
    }

    /// Whether a write is in progress at `end`, or one has changed the file's size since it was last read.
    pub fn is_being_written(&mut self, end: LogEnd) -> Result<bool> {
        Ok(self.read_slot(end)?.1.is_some() || self.refresh_stat()?)
    }

    /// Handles a write that starts at `offset` and runs past the end of the file, by finishing it if it has a slot.
    pub(super) fn resolve_unfinished(&mut self, offset: u64) -> Result<Unfinished> {
        let end = self.end_at(offset)?;
        if let (slot, Some(payload)) = self.read_slot(end)?
            && self.apply_slot(end, &slot, &payload).is_err()
        {
            return Ok(Unfinished::Pending);
        }
        // A write that follows the protocol keeps its slot until it is complete. If there is no slot now and the size
        // has not changed, another program made this write.
        Ok(if self.refresh_stat()? { Unfinished::Grown } else { Unfinished::Foreign })
    }

    /// Creates the file if it is missing, or adds the newline that another program left off its last line. In either
    /// case it then fails as overtaken, so that the caller reads the log again.
    ///
    /// This needs no slot, because every writer does it first and all of them do exactly the same.
    fn prepare_file(&self) -> Result<()> {
        let done = match &self.file {
            None => {
                patiently(self.folder.runtime, || self.folder.disk.open_in_dir(self.paths.log, Access::Write)).map(drop)
            }
            Some(file) if self.unterminated => file.write_fully(self.stat.size, b"\n"),
            Some(_) => return Ok(()),
        };
        self.cache.is_name_flushed.set(false);
        done.map_err(|error| self.cannot_write(error))?;
        Err(Error::overtaken())
    }

    /// Stages `payload`, and competes for the slot at `end`. Fails as overtaken if another write wins.
    fn write_through_slot(&mut self, end: LogEnd, payload: &[u8], sync: bool) -> Result<()> {
        let staged = pending(&self.unique_name(end));
        self.folder.disk.create_file(&staged, payload, sync).map_err(|error| self.cannot_write(error))?;
        let outcome = self.compete(end, &staged, payload);
        self.folder.disk.discard(&staged);
        if outcome? == SlotOutcome::TooLate { Err(Error::overtaken()) } else { Ok(()) }
    }

    fn compete(&mut self, end: LogEnd, staged: &str, payload: &[u8]) -> Result<SlotOutcome> {
        let mut slot = pending(&self.slot_name(end));
        while !link(self.folder.disk, staged, &slot)? {
            match self.read_slot(end)? {
                // Another writer has the slot. Finish its write, in case it has died.
                (taken, Some(theirs)) => {
                    self.apply_slot(end, &taken, &theirs)?;
                    return Ok(SlotOutcome::TooLate);
                }
                // The slot was taken and is free again, so the log has moved on.
                (free, None) if free == slot => return Ok(SlotOutcome::TooLate),
                // The slot is damaged, so compete for its successor.
                (free, None) => slot = free,
            }
        }
        self.apply_slot(end, &slot, payload).map_err(|error| Error::outcome_unknown(error.message))
    }

    /// Returns the path of the slot for `end`, and its content if it is taken.
    ///
    /// A power loss can leave a damaged slot that nobody can apply. It is not removed, because a process that was
    /// late in doing so could remove a good slot that has taken its name. Instead, everyone adds `+` to the name.
    fn read_slot(&self, end: LogEnd) -> Result<(String, Option<Vec<u8>>)> {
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

    /// Applies a slot to the log, unless the log has moved on, and then removes the slot.
    ///
    /// The caller must have read or linked the slot *before* this reads the log. A slot can be linked after the log
    /// has moved on, and only a later read of the log is sure to show that.
    fn apply_slot(&self, end: LogEnd, slot: &str, payload: &[u8]) -> Result<SlotOutcome> {
        let outcome = match replacement(payload) {
            Some(name) => self.apply_replacement(end, name)?,
            None => self.apply_append(end, slot, payload)?,
        };
        self.folder.disk.discard(slot);
        Ok(outcome)
    }

    fn apply_append(&self, end: LogEnd, slot: &str, payload: &[u8]) -> Result<SlotOutcome> {
        let disk = self.folder.disk;
        let reopened =
            if self.access == Access::Read { Some(self.folder.open(self.paths.log, Access::Update)?) } else { None };
        let is_current = Generation::read(disk, self.paths)? == self.generation;
        let written = self.read(end.offset, payload.len())?;
        let Some(rest) = payload.strip_prefix(written.as_slice()) else {
            // Another write is at this offset.
            return Ok(SlotOutcome::TooLate);
        };
        if !is_current && !rest.is_empty() {
            // The log was replaced before this write was complete.
            return Ok(SlotOutcome::TooLate);
        }
        let file = match &reopened {
            Some(file) => &**file,
            None => self.file()?,
        };
        if !rest.is_empty() {
            if self.folder.syncs() && lines::is_batch(payload) {
                disk.sync_dir_entry(slot);
            }
            file.write_fully(end.offset + written.len() as u64, rest).map_err(|error| self.cannot_write(error))?;
            self.was_written.set(true);
        }
        self.flush_through(file)?;
        Ok(SlotOutcome::InTheLog)
    }

    /// Commits a replacement. The new log is not put in place here, because the old one is still open. The owner does
    /// that next, and so does everyone who opens the log.
    fn apply_replacement(&self, end: LogEnd, name: &str) -> Result<SlotOutcome> {
        let disk = self.folder.disk;
        if Generation::read(disk, self.paths)? == self.generation && self.read(end.offset, 1)?.is_empty() {
            found(self.folder.rename(&staged_generation(&pending(name)), self.paths.generation)).map_err(|error| {
                Error::storage(format!("cannot replace {}/{}: {error}", self.folder.name, self.paths.generation))
            })?;
        }
        let generation = Generation::read(disk, self.paths)?;
        Ok(if generation.replacements.iter().any(|made| made == name) {
            SlotOutcome::InTheLog
        } else {
            SlotOutcome::TooLate
        })
    }

    /// A path for a temporary file that no sweep removes while this generation lasts.
    pub fn draft_name(&self) -> String {
        pending(&self.unique_name(LogEnd { offset: u64::MAX, fingerprint: 0 }))
    }

    fn slot_name(&self, end: LogEnd) -> String {
        format!("{}-{}-{}-{:x}", self.paths.name, self.generation.number, end.offset, end.fingerprint)
    }

    fn unique_name(&self, end: LogEnd) -> String {
        format!("{}.{:x}", self.slot_name(end), self.folder.runtime.random())
    }

    fn cannot_write(&self, error: io::Error) -> Error {
        Error::storage(format!("cannot write {}: {error}", self.path()))
    }
}

/// If a slot's content asks for a replacement, returns the name of the staged file.
fn replacement(payload: &[u8]) -> Option<&str> {
    Some(str::from_utf8(payload.strip_prefix(REPLACE.as_bytes())?).ok()?.trim_end())
}

fn staged_generation(staged_log: &str) -> String {
    format!("{staged_log}.generation")
}

/// Hard-links `staged` to `slot`. Returns false if the slot is taken, or if a sweep has removed `staged`.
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
