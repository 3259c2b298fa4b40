//! Merging commits in a worktree that is on no branch. No side of a conflict is ever picked.
//!
//! These give commits and move no branch, so a kill in the middle loses nothing. The files must have been saved.

use anyhow::{Result, ensure};

use super::Worktree;
use crate::git::branches::{Branch, Position};
use crate::git::drafts::Draft;

/// A commit to merge.
#[derive(Clone)]
pub struct Source {
    pub commit: String,
    /// What the merge's subject calls it.
    pub name: String,
}

/// These overrule the user's settings for merges.
pub(super) const MERGE: [&str; 7] =
    ["merge", "--quiet", "--strategy=ort", "--no-edit", "--no-log", "--no-autostash", "--no-verify-signatures"];
const LIST_CONFLICTS: [&str; 4] = ["diff-files", "--name-only", "-z", "--diff-filter=U"];

impl Worktree {
    /// Where the work on a branch stands, or `None` if the branch does not exist. `current` is the commit that it is
    /// compared with if someone else has made it.
    pub async fn position_of(&mut self, branch: &Branch, current: &str) -> Result<Option<Position>> {
        let Some(tip) = branch.tip.clone() else { return Ok(None) };
        let base = match branch.base.clone() {
            Some(base) => base,
            None => self.repository.fork_point(&tip, current).await?.unwrap_or_else(|| tip.clone()),
        };
        let mut draft = match &branch.draft {
            Some(commit) => Some(self.repository.read_draft(commit).await?),
            None => None,
        };
        if let Some(old) = draft.take_if(|draft| draft.head != tip) {
            // Someone has committed to the branch since, and the edits must not undo that.
            let (commit, conflicts) = self.pile_up(&tip, &[old.commit]).await?;
            draft = Some(self.draft_of(&commit, &tip, old.merging, old.conflicts + &conflicts).await?);
        }
        Ok(Some(Position { tip, base, draft }))
    }

    /// Adds commits to what a branch starts from. Those that conflict are left as a merge that has begun.
    pub async fn add_to_base(&mut self, position: Position, sources: &[Source]) -> Result<Position> {
        let mut tip = position.tip.clone();
        let mut unmerged = Vec::new();
        for source in sources {
            // A merge commit cannot go beneath edits that are not committed.
            let merged = if position.draft.is_none() { self.merge(&tip, source).await? } else { None };
            match merged {
                Some(merged) => tip = merged,
                None => unmerged.push(source.commit.clone()),
            }
        }

        let mut draft = position.draft.clone();
        if !unmerged.is_empty() {
            let (commit, conflicts) = self.pile_up(draft.as_ref().map_or(&tip, |old| &old.commit), &unmerged).await?;
            let (mut merging, old_conflicts) = draft.map(|old| (old.merging, old.conflicts)).unwrap_or_default();
            merging.extend(unmerged);
            draft = Some(self.draft_of(&commit, &tip, merging, old_conflicts + &conflicts).await?);
        }
        let base = if position.base == position.tip && position.draft.is_none() {
            draft.as_ref().map_or(&tip, |draft| &draft.commit).clone()
        } else {
            let commits = Vec::from_iter(sources.iter().map(|source| source.commit.clone()));
            self.pile_up(&position.base, &commits).await?.0
        };
        Ok(Position { tip, base, draft })
    }

    /// Starts a branch again at `start`, with all its own work as unfinished edits, and none of its history.
    pub async fn transplant(&mut self, position: &Position, start: &str) -> Result<Position> {
        // As children of the base, these two have no other history in common, so only the own work is merged.
        let work = position.draft.as_ref().map_or(&position.tip, |draft| &draft.commit);
        let work = self.draft_of(work, &position.base, Vec::new(), String::new()).await?;
        let ground = self.draft_of(start, &position.base, Vec::new(), String::new()).await?;
        let (commit, conflicts) = self.pile_up(&ground.commit, &[work.commit]).await?;
        let draft = self.draft_of(&commit, start, Vec::new(), conflicts).await?;
        Ok(Position { draft: Some(draft), ..Position::at(start) })
    }

    /// A commit that has both, signed if the user's are. `None` if git cannot make one by itself.
    pub async fn merge(&mut self, start: &str, source: &Source) -> Result<Option<String>> {
        if let [only] = &self.repository.independent(&[start, &source.commit]).await?[..] {
            return Ok(Some(only.clone()));
        }
        self.begin_at(start).await?;
        let message = format!("Merge {}", source.name);
        let merge = self.git(&MERGE).args(["--no-ff", "-m", &message, &source.commit]);
        if !self.repository.supervise(merge.into_command()).await?.is_success() {
            return Ok(None);
        }
        self.git(&["rev-parse", "HEAD"]).line().await.map(Some)
    }

    /// Merges one commit after another, and keeps the markers of conflicts. Gives a commit that is not meant for
    /// any history, and the conflicts.
    async fn pile_up(&mut self, start: &str, commits: &[String]) -> Result<(String, String)> {
        self.begin_at(start).await?;
        let mut all_conflicts = String::new();
        for commit in commits {
            let merge = self.git(&MERGE).args(["--no-ff", "--no-commit", "--allow-unrelated-histories", commit]);
            let outcome = merge.until(&self.repository.stop).run().await;
            let conflicts = self.list_conflicts().await?;
            if conflicts.is_empty() {
                outcome?;
            } else {
                ensure!(self.git_dir.join("MERGE_HEAD").exists(), "git merge was cut short");
                let paths = self.git(&LIST_CONFLICTS).bytes().await?;
                self.git(&["update-index", "--add", "--remove", "-z", "--stdin"]).input_bytes(paths).run().await?;
            }
            all_conflicts += &conflicts;
            self.git(&["commit", "--quiet", "--no-gpg-sign", "--allow-empty", "-m", "Merge"]).run().await?;
        }
        Ok((self.git(&["rev-parse", "HEAD"]).line().await?, all_conflicts))
    }

    pub(super) async fn files_in_conflict(&self) -> Result<Vec<String>> {
        self.git(&LIST_CONFLICTS).fields().await
    }

    async fn begin_at(&mut self, commit: &str) -> Result<()> {
        self.load(commit).await?;
        self.clean_at = None;
        Ok(())
    }

    async fn draft_of(&self, commit: &str, head: &str, merging: Vec<String>, conflicts: String) -> Result<Draft> {
        self.repository.write_draft(&format!("{commit}^{{tree}}"), head, merging, conflicts).await
    }
}
