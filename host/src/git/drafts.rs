//! Unfinished edits, kept as a commit that is on no branch.
//!
//! Its first parent is the commit that was being edited, and any others were being merged into that. Its message
//! lists the conflicts, since a tree cannot.

use anyhow::{Context, Result};

use super::repository::Repository;

const SUBJECT: &str = "Unfinished edits";

#[derive(Clone)]
pub struct Draft {
    pub commit: String,
    pub head: String,
    pub merging: Vec<String>,
    /// The lines of `git ls-files --unmerged`.
    pub conflicts: String,
}

impl Repository {
    pub(super) async fn write_draft(
        &self,
        tree: &str,
        head: &str,
        merging: Vec<String>,
        conflicts: String,
    ) -> Result<Draft> {
        let other_parents = merging.iter().flat_map(|parent| ["-p", parent]);
        let write = self.git(&["commit-tree", "--no-gpg-sign", tree, "-p", head]).args(other_parents);
        let commit = write.input(format!("{SUBJECT}\n\n{conflicts}")).line().await?;
        Ok(Draft { commit, head: head.into(), merging, conflicts })
    }

    pub(super) async fn read_draft(&self, commit: &str) -> Result<Draft> {
        let text = self.git(&["cat-file", "commit", commit]).text().await?;
        let mut parts = text.splitn(3, "\n\n");
        let headers = parts.next().unwrap_or_default();
        let conflicts = parts.nth(1).unwrap_or_default().into();
        let mut parents = headers.lines().filter_map(|header| header.strip_prefix("parent ")).map(String::from);
        let head = parents.next().with_context(|| format!("the unfinished edits in {commit} have no parent"))?;
        Ok(Draft { commit: commit.into(), head, merging: parents.collect(), conflicts })
    }
}
