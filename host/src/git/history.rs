//! What the merge queue asks about commits.

use anyhow::Result;

use super::repository::Repository;

impl Repository {
    pub async fn tree_of(&self, commit: &str) -> Result<String> {
        self.git(&["rev-parse", "--verify", &format!("{commit}^{{tree}}")]).line().await
    }

    /// Each path that differs between two commits, and whether the first lacks it.
    pub async fn changed_files(&self, from: &str, to: &str) -> Result<Vec<(String, bool)>> {
        let diff = self.git(&["diff-tree", "-r", "-z", "--name-status", "--ignore-submodules=none", from, to]);
        let fields = diff.fields().await?;
        Ok(fields.chunks_exact(2).map(|pair| (pair[1].clone(), pair[0] == "A")).collect())
    }

    /// The commits that `tip` has and `other` lacks, oldest first.
    pub async fn commits_beyond(&self, tip: &str, other: &str) -> Result<Vec<String>> {
        let listing = self.git(&["rev-list", "--topo-order", "--reverse", tip, "--not", other, "--"]).text().await?;
        Ok(listing.lines().map(String::from).collect())
    }

    /// Whether the history of `tip` has a merge, or has copies of the commits that it brought, as after a rebase.
    pub async fn has_work_of(&self, merge: &str, tip: &str) -> Result<bool> {
        if self.is_in_history(merge, tip).await? {
            return Ok(true);
        }
        let Some(before) = self.first_commit_of(&[&format!("{merge}^")]).await? else { return Ok(false) };
        let listing = self.git(&["cherry", tip, merge, &before]).text().await?;
        Ok(listing.lines().all(|line| line.starts_with('-')))
    }

    /// The newest merge that was made on a branch, and that has all these trailers.
    pub async fn merge_with_trailers(&self, tip: &str, trailers: &[String]) -> Result<Option<String>> {
        let list = ["rev-list", "--first-parent", "--merges", "--fixed-strings", "--all-match", "--no-commit-header"];
        let list = self.git(&list).args(trailers.iter().map(|trailer| format!("--grep={trailer}")));
        let listing = list.args(["--format=%H%n%(trailers:only)%x00", tip, "--"]).text().await?;
        // The search also finds the words in a subject, which is the users' text.
        let is_wanted = |entry: &&str| trailers.iter().all(|trailer| entry.lines().any(|line| line == trailer));
        Ok(listing.split('\0').find(is_wanted).and_then(|entry| entry.split_whitespace().next()).map(String::from))
    }
}
