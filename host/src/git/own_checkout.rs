//! What the user has under way in their own checkout. Nothing here changes it.

use anyhow::Result;

use super::checkout::Checkout;
use super::repository::Repository;

/// The files by which git remembers an operation that has stopped half-way.
const MARKERS: [(&str, &str); 5] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

impl Repository {
    /// The files that differ from the user's commit, or are new and not ignored.
    pub async fn uncommitted_files(&self) -> Result<Vec<String>> {
        // With its optional locks, git would write to the index.
        let status = self.git(&["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal"]);
        let entries = status.env("GIT_OPTIONAL_LOCKS", "0").fields().await?;
        Ok(entries.iter().filter_map(|entry| entry.get("XY ".len()..)).map(String::from).collect())
    }

    pub fn unfinished_operation(&self) -> Option<&'static str> {
        let git_dir = Checkout::around(&self.checkout)?.git_dir()?;
        MARKERS.iter().find(|(marker, _)| git_dir.join(marker).exists()).map(|(_, operation)| *operation)
    }
}
