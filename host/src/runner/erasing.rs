//! Erasing what runners keep in `runs/`, after words have been erased from a room.
//!
//! A client's output repeats what its model has read: escaped, in pieces, or in other words. No search can find all of
//! that, so an agent's log and journal are emptied whole. Its conversations are ended too, since they would bring the
//! words back.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::agent_dir::{self, RUNS_DIR};
use super::conversation::Conversation;
use super::journal;
use crate::checks::CheckFiles;
use crate::sessions::SessionStore;
use crate::tools::AfterClear;
use crate::{Error, Rooms};

/// Gemini's home is in an agent's directory, and it keeps its conversations in these folders.
const CLIENT_HISTORY: [&str; 2] = ["gemini/.gemini/tmp", "gemini/.gemini/history"];
const CHECK_NOT_ERASED: &str = "cannot erase the output of the room's last check";
const CHUNK_BYTES: u64 = 1 << 20;

/// The directories in `runs/` that may hold a room's words, and the output of its last check.
pub struct RunFiles {
    dirs: Vec<PathBuf>,
    checks: CheckFiles,
}

impl RunFiles {
    /// Those of everyone who is or was a member of the room.
    pub async fn of_members(data_dir: &Path, rooms: &Rooms, room: &str) -> crate::Result<Self> {
        let members = rooms.list_room_users(room, None, None).await?.users;
        let dirs = members.iter().map(|member| agent_dir::path_of(data_dir, &member.name));
        Ok(Self { dirs: dirs.filter(|dir| dir.is_dir()).collect(), checks: CheckFiles::of(data_dir, room) })
    }

    /// Erases those of a room's members, once some of its words have been erased.
    pub async fn erase_afterwards(data_dir: Option<&Path>, rooms: &Rooms, room: &str) -> crate::Result<()> {
        let has_files = |dir: &&Path| dir.join(RUNS_DIR).exists() || CheckFiles::of(dir, room).exist();
        let Some(data_dir) = data_dir.filter(has_files) else { return Ok(()) };
        let failure = |cause: String| Error::storage(format!("it is erased from the room, but: {cause}"));
        let files = Self::of_members(data_dir, rooms, room).await.map_err(|error| failure(error.message))?;
        files.erase().map_err(|error| failure(format!("{error:#}")))
    }

    /// The same for the tool that clears a room.
    pub fn eraser(data_dir: Option<PathBuf>) -> AfterClear {
        Arc::new(move |rooms: Rooms, room: String| {
            let data_dir = data_dir.clone();
            Box::pin(async move { Self::erase_afterwards(data_dir.as_deref(), &rooms, &room).await })
        })
    }

    /// This comes before the deletion, because only the room knows who its members were.
    pub async fn erase_before_deleting(data_dir: &Path, rooms: &Rooms, room: &str) -> Result<()> {
        match Self::of_members(data_dir, rooms, room).await {
            Ok(files) => files.erase().and_then(|()| files.checks.erase_all().context(CHECK_NOT_ERASED)),
            // A room that cannot be read can still be deleted, and the deletion reports a room that is missing.
            Err(_) => Ok(()),
        }
    }

    /// Adds those of other agents whose logs or journals hold `text`. An agent can read a room without joining it.
    pub fn add_those_with(&mut self, data_dir: &Path, text: &str) -> Result<()> {
        // A log holds JSON, in which only a part without special characters is sure to be spelled as it is.
        let is_special = |c: char| !c.is_ascii() || c.is_ascii_control() || "\"\\".contains(c);
        let part = text.split(is_special).max_by_key(|part| part.len()).filter(|part| part.len() * 2 >= text.len());
        let needle = part.unwrap_or(text).to_ascii_lowercase();
        for dir in entries(&data_dir.join(RUNS_DIR))? {
            if !self.dirs.contains(&dir) && any_record_holds(&dir, &needle)? {
                self.dirs.push(dir);
            }
        }
        Ok(())
    }

    pub fn dirs(&self) -> &[PathBuf] {
        &self.dirs
    }

    pub fn has_check_output(&self) -> bool {
        self.checks.has_output()
    }

    pub fn erase(&self) -> Result<()> {
        self.checks.erase_output().context(CHECK_NOT_ERASED)?;
        for dir in &self.dirs {
            erase_in(dir).with_context(|| format!("cannot erase the files in {}", dir.display()))?;
        }
        Ok(())
    }
}

fn entries(dir: &Path) -> io::Result<Vec<PathBuf>> {
    match fs::read_dir(dir) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        listing => listing?.map(|entry| Ok(entry?.path())).collect(),
    }
}

fn unless_missing(outcome: io::Result<()>) -> io::Result<()> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

fn erase_in(dir: &Path) -> io::Result<()> {
    // The log is emptied and not removed, because a turn that is under way goes on writing to it.
    unless_missing(File::options().write(true).open(dir.join("log")).and_then(|log| log.set_len(0)))?;
    unless_missing(fs::remove_file(dir.join("log.1")))?;
    journal::Files::in_dir(dir).erase()?;
    for history in CLIENT_HISTORY.map(|folder| dir.join(folder)) {
        // A link leads to the user's own files.
        if !history.is_symlink() {
            unless_missing(fs::remove_dir_all(history))?;
        }
    }
    Conversation::forget_all(&SessionStore::in_dir(dir))
}

fn any_record_holds(dir: &Path, needle: &str) -> io::Result<bool> {
    let journal = journal::Files::in_dir(dir);
    let mut paths = vec![dir.join("log"), dir.join("log.1")];
    paths.extend(journal.numbers()?.into_iter().map(|number| journal.path(number)));
    for path in paths {
        if holds(&path, needle)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether a file holds `needle`, which is in lower case, in any case of its ASCII letters.
fn holds(path: &Path, needle: &str) -> io::Result<bool> {
    if !path.is_file() {
        return Ok(false);
    }
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    while file.by_ref().take(CHUNK_BYTES).read_to_end(&mut bytes)? > 0 {
        bytes.make_ascii_lowercase();
        if memchr::memmem::find(&bytes, needle.as_bytes()).is_some() {
            return Ok(true);
        }
        bytes.drain(..bytes.len().saturating_sub(needle.len()));
    }
    Ok(false)
}
