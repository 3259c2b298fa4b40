//! A worktree of ours beside the project, which stays for good so that its builds stay warm.
//!
//! We may be killed at any step. So the worktree's [`State`] says whose its files are, and they are saved under a ref
//! before anything overwrites them. Every operation begins with [`Worktree::save`], which also mends what is broken.

mod checking;
mod committing;
mod holding;
mod local_files;
mod mending;
mod merging;
mod moving;
mod removing;
mod saving;
mod setup;
mod staging;
mod state;
mod status;
mod submodules;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

pub use checking::Merged;
pub use committing::Committed;
pub use holding::Hold;
pub use merging::Source;
use state::State;
pub use status::Status;

use super::command::Git;
use super::environment::Environment;
use super::files;
use super::repository::Repository;
use crate::env::{self, NamedDuration};
use crate::platform;

/// How long to wait for a git that a killed process has left at work in the worktree.
const LOCK_PATIENCE: NamedDuration = NamedDuration::new("worktree-lock", Duration::from_secs(120));
/// In `PROJECT.worktrees`, this holds files that were in the way and that no ref can save.
const KEPT_DIR: &str = ".kept";

/// No other process of ours uses the same worktree while this value lives.
pub struct Worktree {
    repository: Repository,
    name: String,
    path: PathBuf,
    /// Where git keeps this worktree's `HEAD` and index. Mending finds it.
    git_dir: PathBuf,
    state: State,
    pub(super) lock: Arc<File>,
    /// The commit that `HEAD`, the index and the files were last seen to equal.
    clean_at: Option<String>,
    /// Whether that was some time ago, so that a person may have edited a tracked file since.
    may_have_edits: bool,
    warnings: Vec<String>,
}

impl Worktree {
    /// Opens `PROJECT.worktrees/NAME`. A new one is at the user's commit, on no branch.
    pub async fn open(repository: &Repository, name: &str) -> Result<Self> {
        let lock = repository.wait_for_lock(&record(repository, name, "lock"), LOCK_PATIENCE.get()).await;
        let mut worktree = Self::with_lock(repository, name, lock.context("it is in use")?).await?;
        worktree.save().await?;
        worktree.copy_included_files().await?;
        Ok(worktree)
    }

    async fn with_lock(repository: &Repository, name: &str, lock: File) -> Result<Self> {
        let dir = &repository.worktrees_dir;
        fs::create_dir_all(dir).with_context(|| format!("cannot create {}", dir.display()))?;
        let mut worktree = Self {
            repository: repository.clone(),
            name: name.into(),
            path: dir.join(name),
            git_dir: PathBuf::new(),
            state: State::read(&record(repository, name, "json")).unwrap_or_default(),
            lock: Arc::new(lock),
            clean_at: None,
            may_have_edits: false,
            warnings: Vec::new(),
        };
        worktree.write_ignore_file().await?;
        if worktree.state.slot == 0 {
            let _lock = repository.lock().await?;
            let taken = Vec::from_iter(State::of_all(&repository.records_dir()).map(|(_, state)| state.slot));
            let slot = (1..).find(|slot| !taken.contains(slot)).unwrap_or_default();
            worktree.record(|state| state.slot = slot)?;
        }
        Ok(worktree)
    }

    /// See [`Repository::obey`].
    pub fn obey(&mut self, stop: &CancellationToken) {
        self.repository.obey(stop);
    }

    /// The folder that corresponds to the one that the user is in.
    pub fn working_dir(&self) -> PathBuf {
        self.path.join(&self.repository.subfolder).components().collect()
    }

    /// The branch whose work the files are.
    pub fn branch(&self) -> Option<&str> {
        self.state.branch.as_deref().filter(|_| self.state.has_arrived)
    }

    /// For whatever runs in the worktree.
    pub fn environment(&self) -> Environment {
        let mut environment = Environment::of_worktree(&self.path, &self.repository.checkout);
        environment.set(env::SLOT, self.state.slot.to_string());
        environment
    }

    /// From now until the next [`Worktree::save`], an agent works here. Whatever is found then is its work.
    pub fn lend(&mut self) -> Result<()> {
        self.create_working_dir()?;
        self.clean_at = None;
        self.record(|state| state.is_lent = true)
    }

    /// What the user should know of what has been done since the last call, in whole sentences.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// The folder may be one that the commit lacks.
    fn create_working_dir(&self) -> Result<()> {
        let dir = self.working_dir();
        fs::create_dir_all(&dir).with_context(|| format!("cannot create {}", dir.display()))
    }

    fn git(&self, arguments: &[&str]) -> Git {
        let git = self.repository.git_in(&self.path, &self.environment(), arguments);
        git.setting("core.excludesFile", self.ignore_file()).holding(self.lock.clone())
    }

    fn ignore_file(&self) -> PathBuf {
        record(&self.repository, &self.name, "ignore")
    }

    fn record(&mut self, change: impl FnOnce(&mut State)) -> Result<()> {
        self.state.update(&record(&self.repository, &self.name, "json"), change)
    }

    /// Moves files out of the worktree, and tells the user where to. The empty path is the whole worktree.
    fn set_aside(&mut self, paths: &[impl AsRef<Path>], what: &str) -> Result<()> {
        let kept = self.repository.worktrees_dir.join(KEPT_DIR).join(format!("{}-{}", self.name, time_as_name()));
        for path in paths {
            let [from, to] = [&self.path, &kept].map(|root| PathBuf::from_iter(root.join(path).components()));
            let moved = files::create_parent(&to).and_then(|()| platform::rename(&from, &to));
            moved.with_context(|| format!("cannot move {} out of the way", from.display()))?;
        }
        if !paths.is_empty() {
            self.warnings.push(format!("{} {what}. They are now in {}.", self.path.display(), kept.display()));
        }
        Ok(())
    }
}

/// One of the files that we keep about a worktree.
fn record(repository: &Repository, name: &str, extension: &str) -> PathBuf {
    repository.records_dir().join(format!("{name}.{extension}"))
}

fn time_as_name() -> String {
    jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S%.3f").to_string()
}
