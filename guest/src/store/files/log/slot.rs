//! The write protocol: a compare-and-append that needs no clock and leaves no stale lock.
//!
//! A writer stages its finished bytes in a file and hard-links that to a *slot*, a name made from
//! the end of the log. Only one writer can. Whoever finds a slot carries it out, so a dead or paused
//! owner holds up nobody, and as all write the same bytes to the same place, none does harm.
//! A slot is removed only once the log has moved past it.

use std::io::{self, ErrorKind};

use super::generation::Generation;
use super::lines::{self, Unfinished};
use super::{End, Log, json_line};
use crate::model::error::{Error, Result};
use crate::rules::context::Context;
use crate::store::files::log::disk::{Access, found, fresh};

/// Starts a slot that replaces the log with the staged file that it names.
const REPLACE: &str = "replace ";
const WRITES_PER_SWEEP: u32 = 256;

impl Log<'_> {
    /// Appends all of `lines` or none. False means the log no longer ends at `end`: look again and retry.
    pub fn append(&mut self, end: End, lines: &[Vec<u8>]) -> Result<bool> {
        let stored = !self.end_foreign_line()? && self.propose(end, &lines::join(lines))?;
        if stored && self.cx.settings.sync {
            self.file()?.sync().map_err(|error| self.outcome_open(error.into()))?;
            if end.offset == 0 {
                self.cx.disk.sync_name(&self.paths.log);
            }
        }
        Ok(stored)
    }

    /// Starts a new generation that holds `content`. False means the log no longer ends at `end`.
    pub fn replace(&mut self, end: End, content: &[u8], last_seq: u64) -> Result<bool> {
        if self.end_foreign_line()? {
            return Ok(false);
        }
        let (disk, name) = (&self.cx.disk, self.unique_name(end));
        let staged = self.paths.pending(&name);
        let next = json_line(&self.generation.next(&name, last_seq));
        if let Some((dir, _)) = self.paths.generation.rsplit_once('/') {
            fresh(disk.create_dir(dir)).map_err(|error| self.cannot_write(error))?;
        }
        disk.create_file(&staged, content, true).map_err(|error| self.cannot_write(error))?;
        disk.create_file(&staged_generation(&staged), &next, true).map_err(|error| self.cannot_write(error))?;
        // Whatever loses here is left to the sweep, which knows when it can no longer be needed.
        self.memory.writes.set(0);
        self.propose(end, format!("{REPLACE}{name}\n").as_bytes())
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

    /// Needs no slot: every writer does this first, and all write the same byte.
    fn end_foreign_line(&self) -> Result<bool> {
        if self.unterminated {
            self.file()?.write_fully(self.stat.size, b"\n").map_err(|error| self.cannot_write(error))?;
        }
        Ok(self.unterminated)
    }

    fn propose(&mut self, end: End, payload: &[u8]) -> Result<bool> {
        let staged = self.paths.pending(&self.unique_name(end));
        self.cx.disk.create_file(&staged, payload, false).map_err(|error| self.cannot_write(error))?;
        let outcome = self.compete(end, &staged, payload);
        self.cx.disk.discard(&staged);
        if outcome == Ok(true)
            && self.memory.writes.replace(self.memory.writes.get() + 1).is_multiple_of(WRITES_PER_SWEEP)
        {
            self.sweep(end);
        }
        outcome
    }

    fn compete(&mut self, end: End, staged: &str, payload: &[u8]) -> Result<bool> {
        let mut slot = self.paths.pending(&self.slot_name(end));
        while !link(self.cx, staged, &slot)? {
            match self.read_slot(end)? {
                (taken, Some(theirs)) => {
                    self.carry_out(end, &taken, &theirs)?;
                    return Ok(false);
                }
                (free, None) if free == slot => return Ok(false),
                (free, None) => slot = free,
            }
        }
        self.carry_out(end, &slot, payload).map_err(|error| self.outcome_open(error))
    }

    /// The slot for `end`, and what it holds. A power loss can leave a slot that nobody can carry out.
    /// Removing it could, late, remove its successor instead, so everyone moves on to a longer name.
    fn read_slot(&self, end: End) -> Result<(String, Option<Vec<u8>>)> {
        let mut slot = self.paths.pending(&self.slot_name(end));
        while let Some(payload) = self.cx.disk.read_file(&slot)? {
            let usable = match replacement(&payload) {
                Some(name) => found(self.cx.disk.stat(&staged_generation(&self.paths.pending(name))))?.is_some(),
                None => payload.ends_with(b"\n") && !payload.contains(&0),
            };
            if usable {
                return Ok((slot, Some(payload)));
            }
            slot.push('+');
        }
        Ok((slot, None))
    }

    /// Tells whether the slot's write is now part of the log. The slot must have been read or linked
    /// *before* this looks at the log: it may have been linked after the log moved on.
    fn carry_out(&self, end: End, slot: &str, payload: &[u8]) -> Result<bool> {
        let done = match replacement(payload) {
            Some(name) => self.carry_out_replacement(end, name)?,
            None => self.carry_out_append(end, payload)?,
        };
        self.cx.disk.discard(slot);
        Ok(done)
    }

    fn carry_out_append(&self, end: End, payload: &[u8]) -> Result<bool> {
        let reopened =
            (self.access == Access::Read).then(|| self.cx.disk.open(&self.paths.log, Access::Update)).transpose()?;
        let current = Generation::read(self.cx, self.paths)? == self.generation;
        let written = self.read(end.offset, payload.len())?;
        match payload.strip_prefix(written.as_slice()) {
            Some([]) => Ok(true),
            Some(rest) if current => {
                let file = reopened.as_deref().map_or_else(|| self.file(), Ok)?;
                file.write_fully(end.offset + written.len() as u64, rest).map_err(|error| self.cannot_write(error))?;
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    fn carry_out_replacement(&self, end: End, name: &str) -> Result<bool> {
        if Generation::read(self.cx, self.paths)? == self.generation && self.read(end.offset, 1)?.is_empty() {
            found(self.cx.disk.rename(&staged_generation(&self.paths.pending(name)), &self.paths.generation))?;
        }
        let generation = Generation::read(self.cx, self.paths)?;
        generation.install(self.cx, self.paths)?;
        Ok(generation.replacements.iter().any(|made| made == name))
    }

    /// Removes what killed writers left for `passed` and for the places before it.
    fn sweep(&self, passed: End) {
        for file in self.cx.disk.list(&self.paths.pending).unwrap_or_default() {
            if let [name, generation, offset, ..] = file.split('-').collect::<Vec<_>>()[..]
                && let (Ok(generation), Ok(offset)) = (generation.parse(), offset.parse())
                && name == self.paths.name
                && (generation, offset) <= (self.generation.number, passed.offset)
            {
                self.cx.disk.discard(&self.paths.pending(&file));
            }
        }
    }

    fn slot_name(&self, end: End) -> String {
        format!("{}-{}-{}-{:x}", self.paths.name, self.generation.number, end.offset, end.fingerprint)
    }

    fn unique_name(&self, end: End) -> String {
        format!("{}.{:x}", self.slot_name(end), self.cx.disk.random())
    }

    fn cannot_write(&self, error: io::Error) -> Error {
        Error::storage(format!("cannot write {}: {error}", self.paths.log))
    }

    fn outcome_open(&self, error: Error) -> Error {
        Error::storage(format!(
            "{}. This write may still take effect once the cause is gone, so check before repeating it.",
            error.message
        ))
    }
}

fn replacement(payload: &[u8]) -> Option<&str> {
    Some(str::from_utf8(payload.strip_prefix(REPLACE.as_bytes())?).ok()?.trim_end())
}

fn staged_generation(staged_log: &str) -> String {
    format!("{staged_log}.generation")
}

/// Gives `staged` the name `slot`. False if the name is taken, or if `staged` was swept as out of date.
pub fn link(cx: &Context, staged: &str, slot: &str) -> Result<bool> {
    match cx.disk.link(staged, slot) {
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
