//! Adding a worktree's files to an index. One file that git rejects must not keep the others from being saved.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Worktree;
use super::status::Status;

/// If git rejects more files than this, the cause is in the repository and not in the files.
const MAX_REJECTED: usize = 100;

pub(super) struct Staged {
    /// The tree that a commit of the files would have, without the changes to those that are rejected.
    pub tree: String,
    pub rejected: Vec<Rejected>,
}

/// A file that git cannot add, as when its filter fails, its encoding is wrong or its name is reserved.
pub(super) struct Rejected {
    pub path: String,
    /// Git's own words.
    pub reason: String,
}

impl Worktree {
    /// Files can be staged in the copy while the worktree's own index stays as it is.
    pub(super) fn copy_index(&self) -> Result<PathBuf> {
        let index = self.git_dir.join("index");
        let copy = self.git_dir.join("agent-rooms-index");
        fs::copy(&index, &copy).with_context(|| format!("cannot write {}", copy.display()))?;
        // Git goes by this time to find the files that were changed in the moment when it wrote the index.
        File::options().write(true).open(&copy)?.set_modified(index.metadata()?.modified()?)?;
        Ok(copy)
    }

    /// Adds all the files to an index, except for local ones.
    pub(super) async fn stage(&self, index: &Path, status: &Status) -> Result<Staged> {
        let git = |arguments: &[&str]| self.git(arguments).env("GIT_INDEX_FILE", index);
        let add_all_but = |rejected: &[Rejected]| {
            let left_out = status.repositories.iter().chain(rejected.iter().map(|file| &file.path));
            // A worktree inherits a sparse checkout, and an agent may write outside of that.
            git(&["add", "--all", "--sparse", "--", "."]).args(left_out.map(|path| format!(":(exclude,literal){path}")))
        };
        let mut rejected = Vec::new();
        if let Some(complaint) = add_all_but(&rejected).complaint().await? {
            self.refuse_full_disk(Some(&complaint))?;
            rejected = self.find_rejected(index, status).await?;
            add_all_but(&rejected).run().await?;
        }
        if !self.state.local.is_empty() {
            // Git has been told to ignore them, but `git add --force` or a `!` in `.gitignore` overrules that.
            let list_added = git(&["diff-index", "--cached", "--name-only", "-z", "--diff-filter=A", "HEAD"]);
            let mut added = list_added.fields().await?;
            added.retain(|path| self.state.is_local(path));
            if !added.is_empty() {
                git(&["update-index", "--force-remove", "-z", "--stdin"]).input_paths(&added).run().await?;
            }
        }
        Ok(Staged { tree: git(&["write-tree"]).line().await?, rejected })
    }

    /// For a step that may overwrite the files. Gives their tree.
    pub(super) async fn stage_or_set_aside(&mut self, index: &Path, status: &Status) -> Result<String> {
        let Staged { tree, rejected } = self.stage(index, status).await?;
        let paths = Vec::from_iter(rejected.into_iter().map(|file| file.path));
        self.set_aside(&paths, "held files that git rejects")?;
        Ok(tree)
    }

    /// Git gives up at the first such file, and names it only in prose. So each group that fails is halved.
    async fn find_rejected(&self, index: &Path, status: &Status) -> Result<Vec<Rejected>> {
        let is_file = |path: &&String| self.path.join(path).symlink_metadata().is_ok_and(|file| !file.is_dir());
        let files = Vec::from_iter(status.changed.iter().filter(is_file));
        let mut groups = Vec::from_iter((!files.is_empty()).then_some(files.as_slice()));
        let mut rejected = Vec::new();
        while let Some(group) = groups.pop() {
            let add = self.git(&["add", "--force", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul"]);
            let add = add.env("GIT_INDEX_FILE", index).env("GIT_LITERAL_PATHSPECS", "1");
            let Some(reason) = add.input_paths(group.iter().copied()).complaint().await? else { continue };
            if let [path] = group {
                ensure!(rejected.len() < MAX_REJECTED, "git add fails for more than {MAX_REJECTED} files: {reason}");
                rejected.push(Rejected { path: (*path).clone(), reason });
            } else {
                let (first, second) = group.split_at(group.len() / 2);
                groups.extend([second, first]);
            }
        }
        Ok(rejected)
    }
}
