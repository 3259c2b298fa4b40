//! The files of a journal, `journal.1.jsonl`, `journal.2.jsonl` and so on. Only the newest one is written to.
//!
//! A file is never renamed or emptied, and its number is not used again. So a number and an offset are all that a
//! reader needs in order to go on, whatever has been dropped or erased meanwhile.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

const PREFIX: &str = "journal.";
const SUFFIX: &str = ".jsonl";

pub struct Files {
    dir: PathBuf,
}

impl Files {
    pub fn in_dir(agent_dir: &Path) -> Self {
        Self { dir: agent_dir.into() }
    }

    pub fn path(&self, number: u32) -> PathBuf {
        self.dir.join(file_name(number))
    }

    /// The numbers of the files that there are, oldest first.
    pub fn numbers(&self) -> io::Result<Vec<u32>> {
        let listing = match fs::read_dir(&self.dir) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(Vec::new());
            }
            listing => listing?,
        };
        let mut numbers = Vec::new();
        for entry in listing {
            numbers.extend(entry?.file_name().to_str().and_then(number_in));
        }
        numbers.sort_unstable();
        Ok(numbers)
    }

    /// Makes an empty file that only this user can read, unless it is there already.
    pub fn create(&self, number: u32) -> io::Result<()> {
        let made = tempfile::Builder::new().prefix(&file_name(number)).rand_bytes(0).tempfile_in(&self.dir);
        match made {
            Ok(file) => file.keep().map(drop).map_err(|failure| failure.error),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
            Err(error) => Err(error),
        }
    }

    pub fn remove_before(&self, first_kept: u32) -> io::Result<()> {
        for number in self.numbers()?.into_iter().filter(|number| *number < first_kept) {
            match fs::remove_file(self.path(number)) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    /// Removes all that has been written. A turn that is under way goes on in a new file.
    pub fn erase(&self) -> io::Result<()> {
        let Some(newest) = self.numbers()?.pop() else { return Ok(()) };
        let next = newest.saturating_add(1);
        // The new file comes first, so that the numbers go on. On a full disk, only the removal makes room for it.
        let created = self.create(next);
        self.remove_before(next)?;
        created.or_else(|_| self.create(next))
    }
}

fn file_name(number: u32) -> String {
    format!("{PREFIX}{number}{SUFFIX}")
}

fn number_in(name: &str) -> Option<u32> {
    let number = name.strip_prefix(PREFIX)?.strip_suffix(SUFFIX)?.parse().ok()?;
    (name == file_name(number)).then_some(number)
}
