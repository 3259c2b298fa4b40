//! What git says of a worktree's files.

use std::fs;

use anyhow::Result;

use super::Worktree;

#[derive(Clone, Default)]
pub struct Status {
    pub head: String,
    /// The commits of a merge that has begun.
    pub merging: Vec<String>,
    /// The files for which git has recorded a conflict.
    pub conflicts: Vec<String>,
    pub(super) branch: Option<String>,
    /// Every path that differs from `head` and could be committed.
    pub(super) changed: Vec<String>,
    /// Those of them that git does not track.
    pub(super) untracked: Vec<String>,
    /// Repositories in the worktree that are no submodules. No commit can hold their files.
    pub(super) repositories: Vec<String>,
    /// Submodules whose own files have changed.
    pub(super) edited_submodules: Vec<String>,
    /// Submodules that are at another commit than the index says.
    pub(super) moved_submodules: Vec<String>,
}

impl Status {
    /// Whether there is something to save or to commit.
    pub fn has_edits(&self) -> bool {
        !self.changed.is_empty() || !self.merging.is_empty()
    }

    pub(super) fn is_clean(&self) -> bool {
        !self.has_edits() && self.repositories.is_empty() && self.edited_submodules.is_empty()
    }

    /// Reads one entry of `git status --porcelain=v2`, in which a path comes last.
    fn add(&mut self, entry: &str) {
        let field = |index: usize| entry.split(' ').nth(index).unwrap_or_default();
        let rest = |index: usize| entry.splitn(index + 1, ' ').last().unwrap_or_default().to_owned();
        match (field(0), field(1)) {
            ("#", "branch.oid") => self.head = rest(2),
            ("#", "branch.head") => self.branch = Some(rest(2)).filter(|name| name != "(detached)"),
            ("?", _) if entry.ends_with('/') => self.repositories.push(rest(1)),
            ("?", _) => {
                self.untracked.push(rest(1));
                self.changed.push(rest(1));
            }
            ("u", _) => {
                self.conflicts.push(rest(10));
                self.changed.push(rest(10));
            }
            ("1", changes) => {
                // For a submodule: S, then C if its commit has changed, M for changed files, and U for new ones.
                let is_edited = field(2).contains(['M', 'U']);
                let is_moved = field(2).contains('C');
                if is_edited {
                    self.edited_submodules.push(rest(8));
                }
                if is_moved {
                    self.moved_submodules.push(rest(8));
                }
                if !is_edited || is_moved || !changes.starts_with('.') {
                    self.changed.push(rest(8));
                }
            }
            _ => {}
        }
    }
}

impl Worktree {
    pub(super) async fn status(&mut self) -> Result<Status> {
        let mut status = Status::default();
        for entry in self.status_entries().await? {
            status.add(&entry);
        }
        status.edited_submodules.retain(|path| !self.state.is_local(path));
        let merging = fs::read_to_string(self.git_dir.join("MERGE_HEAD")).unwrap_or_default();
        status.merging = merging.lines().map(String::from).collect();
        self.clean_at = status.is_clean().then(|| status.head.clone());
        self.may_have_edits = false;
        Ok(status)
    }

    async fn status_entries(&self) -> Result<Vec<String>> {
        let format = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all"];
        let list = || self.git(&["status"]).args(format);
        if let Ok(entries) = list().fields().await {
            return Ok(entries);
        }
        // Git gives up if a required filter fails on an edited file. If it is not required, the file counts as changed.
        let required = self.git(&["config", "--name-only", "--get-regexp", r"^filter\..*\.required$"]);
        let required = required.text_allowing(1).await?;
        required.lines().fold(list(), |git, name| git.setting(name, "false")).fields().await
    }
}
