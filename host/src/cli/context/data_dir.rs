//! Chooses the data directory.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::repository;
use crate::env;

const DEFAULT: &str = "~/.agent-communication-mcp";

pub struct DataDir {
    pub path: PathBuf,
    pub source: Source,
}

impl DataDir {
    /// Fails if the user has named a directory that does not exist. The default one is missing until its first use.
    pub fn refuse_if_mistyped(&self) -> Result<()> {
        let is_missing = self.path.try_exists().is_ok_and(|exists| !exists);
        ensure!(
            !is_missing || self.source == Source::Default,
            "the data directory {}, {}, does not exist. Check its name, or start it with: agent-rooms create ROOM",
            self.path.display(),
            self.source
        );
        Ok(())
    }
}

/// Why a data directory is the one in use.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Flag,
    Variable,
    Repository,
    Default,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag => write!(f, "given with --data-dir"),
            Self::Variable => write!(f, "given in {}", env::DATA_DIR),
            Self::Repository => write!(f, "this repository's own, made by init"),
            Self::Default => {
                write!(f, "the default, which all projects share; agent-rooms init gives a repository its own")
            }
        }
    }
}

/// Takes the directory that the user gave, or else that of the repository around `working_dir`, or else the default.
/// Without a `working_dir`, that of this process is used. Nothing is created.
pub fn locate(given: Option<&str>, working_dir: Option<&Path>) -> Result<DataDir> {
    let (path, source) = match given {
        Some(dir) if std::env::var(env::DATA_DIR).as_deref() == Ok(dir) => (dir.into(), Source::Variable),
        Some(dir) => (dir.into(), Source::Flag),
        None => match of_repository(working_dir) {
            Some(dir) => (dir, Source::Repository),
            None => (DEFAULT.into(), Source::Default),
        },
    };
    let path = expand_home(path)?;
    // Either mistake would create a new, empty directory, and agents would miss each other without any error.
    ensure!(!path.to_string_lossy().ends_with('\r'), "the data directory's name ends in a carriage return: {path:?}");
    ensure!(
        !repository::is_data_dir_of_missing_repository(&path),
        "the repository of {} is gone. If it has moved, run agent-rooms setup again where it is now",
        path.display()
    );
    Ok(DataDir { path, source })
}

/// Finds the directory that `init` has made, if it has.
fn of_repository(working_dir: Option<&Path>) -> Option<PathBuf> {
    let dir = match working_dir {
        Some(working_dir) => repository::data_dir(working_dir)?,
        None => repository::data_dir(&std::env::current_dir().ok()?)?,
    };
    dir.is_dir().then_some(dir)
}

/// Expands a leading `~`, because no shell has seen a path that comes from a client's configuration.
pub fn expand_home(dir: PathBuf) -> Result<PathBuf> {
    let Ok(below_home) = dir.strip_prefix("~") else { return Ok(dir) };
    let home = std::env::home_dir().context("there is no home directory; set --data-dir")?;
    Ok(home.join(below_home))
}
