//! Making a worktree, and mending one that a kill, a person or a move of the project has damaged.
//!
//! A worktree and its git directory point at each other, through the files `.git` and `gitdir`. These are read and
//! written here, because `git worktree repair` and `prune` would also change the user's other worktrees.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Worktree;
use super::state::{Making, State};
use crate::git::branches::all_refs;
use crate::git::checkout::{Checkout, read_pointer};
use crate::git::files;
use crate::platform::{self, RealPath};

impl Worktree {
    /// Afterwards git can be run in the worktree, and will act on nothing else.
    pub(super) async fn mend(&mut self) -> Result<()> {
        let shown = self.path.display().to_string();
        ensure!(!self.path.is_symlink(), "{shown} is a link, which may lead to someone else's files. Remove the link.");
        let registered = self.find_registration();
        if self.state.making == Making::Begun {
            files::remove(&self.path)?;
        } else if let Some((git_dir, last_place)) = &registered {
            self.follow_project(git_dir, last_place)?;
        }

        let is_there = files::entries(&self.path).next().is_some();
        match registered {
            Some((git_dir, last_place)) if is_there && self.is_usable(&git_dir) => {
                self.git_dir = git_dir;
                self.reconnect(&last_place)?;
                self.remove_locks()
            }
            _ => {
                if is_there {
                    let is_another =
                        self.path.join(".git").is_dir() || (registered.is_none() && is_connected(&self.path));
                    ensure!(!is_another, "{shown} is a checkout of its own, and no worktree of ours. Move it away.");
                    self.set_aside(&[""], "was no whole worktree, and has been made anew without its files")?;
                }
                self.make(registered.map(|(git_dir, _)| git_dir)).await
            }
        }
    }

    /// The worktree's git directory, and the place where git believes the worktree to be.
    fn find_registration(&self) -> Option<(PathBuf, PathBuf)> {
        let registered = files::entries(&self.repository.shared_dir.join("worktrees")).filter_map(|git_dir| {
            let place = read_pointer(&git_dir.join("gitdir"), "")?.parent()?.to_owned();
            Some((git_dir, place))
        });
        let is_in_folder_of_ours =
            |place: &Path| place.parent().and_then(Path::extension) == Some("worktrees".as_ref());
        let (here, elsewhere): (Vec<_>, Vec<_>) =
            registered.filter(|(_, place)| place.ends_with(&self.name)).partition(|(_, place)| self.is_at(place));
        here.into_iter().chain(elsewhere.into_iter().filter(|(_, place)| is_in_folder_of_ours(place))).next()
    }

    fn is_at(&self, place: &Path) -> bool {
        let resolve = |path: &Path| path.parent()?.real_path().ok();
        place == self.path || resolve(place).is_some_and(|dir| Some(dir) == resolve(&self.path))
    }

    /// Fetches the worktree that a project has left behind. If it belongs to another git directory, the project was
    /// copied and not moved, and the original keeps it.
    fn follow_project(&self, git_dir: &Path, last_place: &Path) -> Result<()> {
        let is_ours = !is_connected(last_place) || points_to(last_place, git_dir);
        if !self.path.exists() && last_place.is_dir() && is_ours {
            let [from, to] = [last_place, &self.path].map(Path::display);
            platform::rename(last_place, &self.path)
                .with_context(|| format!("the project has moved. Move {from} to {to}"))?;
        }
        Ok(())
    }

    /// Git writes the index last, so a worktree without one that we have not seen finished is half made.
    fn is_usable(&self, git_dir: &Path) -> bool {
        let was_finished = self.state.making == Making::Done || git_dir.join("index").is_file();
        let has = |name: &str| git_dir.join(name).metadata().is_ok_and(|file| file.len() > 0);
        was_finished && has("HEAD") && has("commondir") && !self.path.join(".git").is_dir()
    }

    fn reconnect(&mut self, last_place: &Path) -> Result<()> {
        let has_moved = !self.is_at(last_place);
        if has_moved {
            // What a set-up makes is full of absolute paths, and so are a submodule's pointers.
            self.record(|state| state.last_setup = None)?;
            self.discard_submodules()?;
        }
        let dot_git = self.path.join(".git");
        if !points_to(&self.path, &self.git_dir) {
            files::replace(&dot_git, format!("gitdir: {}\n", self.git_dir.display()))?;
        }
        if has_moved {
            files::replace(&self.git_dir.join("gitdir"), format!("{}\n", dot_git.display()))?;
        }
        Ok(())
    }

    /// No git of ours is at work here, so these are what a killed one has left.
    pub(super) fn remove_locks(&self) -> Result<()> {
        let refs = self.state.branch.iter().flat_map(|branch| all_refs(branch)).chain([self.leftovers_ref()]);
        for name in refs {
            files::remove(&self.repository.shared_dir.join(format!("{name}.lock")))?;
        }
        remove_locks_in(&self.git_dir)
    }

    async fn make(&mut self, old_git_dir: Option<PathBuf>) -> Result<()> {
        self.record(|state| *state = State { slot: state.slot, making: Making::Begun, ..State::default() })?;
        self.clean_at = None;
        self.write_ignore_file().await?;
        self.hide_from_outer_repository()?;
        let commit = self.repository.first_commit_of(&["HEAD"]).await?.context("your checkout is on no commit")?;
        let lock = self.repository.lock().await?;
        if let Some(git_dir) = old_git_dir {
            files::remove(&git_dir)?;
        }
        let add = self.repository.git(&["worktree", "add", "--quiet", "--detach", "--no-checkout"]);
        add.args([self.path.as_os_str(), commit.as_ref()]).holding(lock.into()).run().await?;

        self.git_dir = read_pointer(&self.path.join(".git"), "gitdir:").context("git has not made the worktree")?;
        self.git(&["read-tree", "--reset", "-u", &commit]).until(&self.repository.stop).run().await?;
        self.update_submodules().await?;
        self.copy_included_files().await?;
        self.record(|state| state.making = Making::Done)
    }

    /// The worktrees of a submodule lie in the checkout of its superproject, whose owner must not commit them.
    fn hide_from_outer_repository(&self) -> Result<()> {
        let dir = &self.repository.worktrees_dir;
        fs::create_dir_all(dir)?;
        if Checkout::around(dir).is_some() {
            fs::write(dir.join(".gitignore"), "*\n")?;
        }
        Ok(())
    }
}

fn git_dir_of(place: &Path) -> Option<PathBuf> {
    read_pointer(&place.join(".git"), "gitdir:")?.real_path().ok()
}

/// Whether `place` is a worktree of some repository that still knows it.
fn is_connected(place: &Path) -> bool {
    git_dir_of(place).is_some_and(|git_dir| {
        let back = read_pointer(&git_dir.join("gitdir"), "").and_then(|dot_git| dot_git.real_path().ok());
        back.is_some() && back == place.join(".git").real_path().ok()
    })
}

fn points_to(place: &Path, git_dir: &Path) -> bool {
    git_dir_of(place).is_some_and(|found| git_dir.real_path().is_ok_and(|wanted| found == wanted))
}

/// This includes the git directories of submodules.
fn remove_locks_in(dir: &Path) -> Result<()> {
    for path in files::entries(dir) {
        if path.is_file() && path.extension() == Some("lock".as_ref()) {
            files::remove(&path)?;
        } else if path.is_dir() && !path.is_symlink() && !path.ends_with("objects") {
            remove_locks_in(&path)?;
        }
    }
    Ok(())
}
