//! Removing a worktree. `git worktree remove` would delete its ignored files and its submodules' commits.
//!
//! What a ref can hold is saved under one, and other files are set aside. Only caches are simply deleted.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::state::{Making, State};
use super::status::Status;
use super::{Worktree, record};
use crate::git::branches::draft_ref;
use crate::git::repository::Repository;
use crate::git::{files, names};
use crate::platform::RealPath;

/// Folders that installers and interpreters fill by themselves. One that begins with a dot is the end of a name.
const CACHE_NAMES: [&str; 3] = ["node_modules", "__pycache__", ".egg-info"];
/// The files by which a virtual environment, and a cache such as Cargo's or pytest's, say what they are.
const CACHE_MARKERS: [&str; 2] = ["pyvenv.cfg", "CACHEDIR.TAG"];

impl Worktree {
    /// Of all that we have made for the repository.
    pub fn all_names(repository: &Repository) -> Vec<String> {
        let mut names = Vec::from_iter(State::of_all(&repository.records_dir()).map(|(name, _)| name));
        names.sort();
        names
    }

    /// `remarks` gets whole sentences on what has been done and where things are now, even if a later step fails.
    pub async fn remove(repository: &Repository, name: &str, remarks: &mut Vec<String>) -> Result<()> {
        let path = repository.worktrees_dir.join(name);
        let removal = async {
            let lock = files::try_lock(&record(repository, name, "lock"))?;
            let lock = lock.context("a run is using it. End that run first.")?;
            let is_current = path.real_path().ok() == Some(repository.checkout.real_path()?);
            ensure!(!is_current, "you are in it. Go to your own checkout.");
            let mut worktree = Self::with_lock(repository, name, lock).await?;
            let saved = worktree.save_everything().await;
            remarks.append(&mut worktree.warnings);
            saved?;
            worktree.delete().await
        };
        removal.await.with_context(|| format!("{} is not removed", path.display()))?;
        remarks.push(format!("Removed {}", path.display()));
        // This fails, as it should, while there is anything in the folder.
        let _ = fs::remove_dir(&repository.worktrees_dir);
        Ok(())
    }

    async fn save_everything(&mut self) -> Result<()> {
        let status = self.save().await?;
        ensure!(!self.git_dir.join("locked").exists(), "it is locked. To unlock it, use git worktree unlock.");
        let mut unsaved = self.unsaved_in_submodules().await?;
        // The queue's merges and ignored files are made anew by each check.
        let is_queues = names::is_queue_worktree(&self.name);

        let has_loose_commits = !is_queues && !status.has_edits() && !self.is_under_a_ref(&status.head).await?;
        if has_loose_commits {
            self.save_leftovers(&status).await?;
        }
        if status.has_edits() || has_loose_commits {
            let place = self.branch().filter(|_| status.has_edits()).map_or(self.leftovers_ref(), draft_ref);
            self.warnings.push(format!("The unfinished work of {} is saved in {place}", self.name));
        }
        if !is_queues {
            unsaved.extend(self.unsaved_files(&status).await?);
        }
        unsaved.retain(|path| !self.can_be_made_again(Path::new(path)));
        self.set_aside(&unsaved, "held files that git ignores or cannot save")
    }

    async fn is_under_a_ref(&self, commit: &str) -> Result<bool> {
        // The refs of a bisection would go with the worktree, so the question is put in the user's checkout.
        let holder = self.repository.git(&["for-each-ref", "--count=1", "--contains", commit]).text().await?;
        Ok(!holder.is_empty())
    }

    /// The files and folders that a draft does not hold.
    async fn unsaved_files(&self, status: &Status) -> Result<Vec<String>> {
        let index = self.copy_index()?;
        self.stage(&index, status).await?;
        Ok(self.untracked(&index, &[]).await?.into_iter().collect())
    }

    /// The files in submodules that git does not track. Fails if one has work that only its own clone holds.
    async fn unsaved_in_submodules(&self) -> Result<Vec<String>> {
        let mut unsaved = Vec::new();
        if !self.has_submodules() {
            return Ok(unsaved);
        }
        let list = self.git(&["submodule", "--quiet", "foreach", "--recursive", r#"printf '%s\0' "$displaypath""#]);
        for path in list.fields().await? {
            let git = |arguments: &[&str]| self.git(&["-C", &path]).args(arguments);
            let edits = git(&["status", "--porcelain", "--untracked-files=no"]).text().await?;
            // This includes its stash.
            let commits = git(&["rev-list", "-1", "--all", "--not", "--remotes", "--tags"]).text().await?;
            ensure!(
                commits.is_empty() && (edits.is_empty() || self.state.is_local(&path)),
                "its submodule {path} has edits, a stash or commits that exist nowhere else. Push or discard them."
            );
            let untracked = git(&["ls-files", "-z", "--others", "--directory"]).fields().await?;
            unsaved.extend(untracked.iter().map(|file| format!("{path}/{file}")));
        }
        Ok(unsaved)
    }

    /// True of a cache, an unchanged copy of the user's own file, and a folder of nothing else.
    fn can_be_made_again(&self, relative: &Path) -> bool {
        let path = self.path.join(relative);
        let Ok(found) = path.symlink_metadata() else { return false };
        if !found.is_dir() {
            let is_copy = found.is_file() && relative.to_str().is_some_and(|path| self.state.is_local(path));
            let original = || fs::read(self.repository.checkout.join(relative)).ok();
            return is_copy && original().is_some_and(|bytes| fs::read(&path).is_ok_and(|copy| copy == bytes));
        }
        let is_made_again = |entry: std::io::Result<fs::DirEntry>| {
            entry.is_ok_and(|entry| self.can_be_made_again(&relative.join(entry.file_name())))
        };
        is_cache(&path) || fs::read_dir(&path).is_ok_and(|mut entries| entries.all(is_made_again))
    }

    async fn delete(&mut self) -> Result<()> {
        // After a kill, the files that are missing by then must not be taken for edits. This has the rest deleted.
        self.record(|state| *state = State { slot: state.slot, making: Making::Begun, ..State::default() })?;
        if files::remove(&self.path).is_err() {
            self.open_up().await?;
            files::remove(&self.path)?;
        }
        let _lock = self.repository.lock().await?;
        files::remove(&self.git_dir)?;
        files::remove(&self.ignore_file())?;
        // The lock's file stays, since another process may be waiting for it.
        files::remove(&record(&self.repository, &self.name, "json"))
    }
}

fn is_cache(dir: &Path) -> bool {
    let name = dir.file_name().unwrap_or_default().to_string_lossy();
    CACHE_NAMES.iter().any(|known| name == *known || (known.starts_with('.') && name.ends_with(known)))
        || CACHE_MARKERS.iter().any(|marker| dir.join(marker).is_file())
}
