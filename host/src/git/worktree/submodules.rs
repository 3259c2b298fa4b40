//! A worktree's submodules. Each is a clone of its own, inside the worktree's git directory.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::Worktree;
use super::status::Status;
use crate::git::checkout::submodule_paths;
use crate::git::files;

impl Worktree {
    pub(super) fn has_submodules(&self) -> bool {
        self.path.join(".gitmodules").is_file()
    }

    /// Puts them at the commits that the index names. One that cannot be had is left empty, and the user is told.
    pub(super) async fn update_submodules(&mut self) -> Result<()> {
        if !self.has_submodules() {
            return self.record(|state| state.is_cloning_submodules = false);
        }
        if self.state.is_cloning_submodules {
            // Git cannot go on with a clone that was cut short.
            self.discard_submodules()?;
        }
        let is_first_clone = !self.git_dir.join("modules").exists();
        self.record(|state| state.is_cloning_submodules = is_first_clone)?;

        // This writes to the settings that all worktrees share. If it fails, so does the next step.
        let lock = self.repository.lock().await?;
        self.git(&["submodule", "--quiet", "init"]).holding(lock.into()).succeeds().await?;
        let update = self.git(&["submodule", "--quiet", "update", "--init", "--recursive", "--checkout"]);
        let finished = self.repository.supervise(update.into_command()).await?;
        if !finished.is_success() {
            let path = self.path.display();
            self.warnings.push(format!("{path} lacks a submodule, since git submodule update {}", finished.failure()));
            // The next commit would record the wrong commit for these.
            let status = self.status().await?;
            self.empty_submodules(&status.moved_submodules)?;
        }
        self.record(|state| state.is_cloning_submodules = false)
    }

    /// No ref of the project can hold edits in a submodule. Its stash can, and is this worktree's alone.
    pub(super) async fn stash_in_submodules(&mut self, status: &Status) -> Result<()> {
        for path in &status.edited_submodules {
            let stash = ["stash", "push", "--quiet", "--include-untracked"];
            self.git(&["-C", path, "submodule", "--quiet", "foreach", "--recursive", "git"]).args(stash).run().await?;
            self.git(&["-C", path]).args(stash).run().await?;
            let place = self.path.join(path);
            self.warnings.push(format!("The edits in the submodule {} are now in its stash.", place.display()));
        }
        Ok(())
    }

    /// Has them cloned again, the next time that the worktree is saved. This runs no git, which they may have broken.
    pub(super) fn discard_submodules(&mut self) -> Result<()> {
        let Ok(listing) = fs::read_to_string(self.path.join(".gitmodules")) else { return Ok(()) };
        self.record(|state| state.is_cloning_submodules = true)?;
        let is_inside = |path: &&str| Path::new(path).is_relative() && !path.contains("..");
        let paths = submodule_paths(&listing).filter(is_inside);
        let cloned = Vec::from_iter(paths.filter(|path| self.path.join(path).join(".git").exists()).map(String::from));
        self.empty_submodules(&cloned)?;
        files::remove(&self.git_dir.join("modules"))
    }

    fn empty_submodules(&mut self, paths: &[String]) -> Result<()> {
        self.set_aside(paths, "had submodules that could not be used")?;
        Ok(paths.iter().try_for_each(|path| fs::create_dir(self.path.join(path)))?)
    }
}
