//! A trial: merging candidates with the team's branch, one after another, and checking the result.

use anyhow::{Context, Result};

use super::checker::Verdict;
use super::{Commands, Queue, message};
use crate::git::{self, Foreign, ForeignCommits};
use crate::types::{Candidate, ChangedFile, LeftOut, Merged, Trial, TrialResult};

const MAX_NAMED_FILES: usize = 20;

/// What has become of one candidate.
enum Entry {
    /// The merge commit, unless the candidate was in the history already.
    Merged(Option<String>),
    /// It goes back to its holder, with these words.
    Refused(String),
    /// What stands in its way may be an earlier candidate, which may not land.
    Postponed,
}

impl Queue {
    pub(super) async fn try_out(&mut self, trial: &Trial, head: &str, commands: &Commands) -> Result<TrialResult> {
        let repository = self.repository.clone();
        // A commit belongs to the task under whose name it is first kept.
        let candidates = trial.candidates.iter().map(|candidate| (candidate.id.as_str(), candidate.commit.as_str()));
        let mut hand_ins = Vec::from_iter(trial.unlanded.iter().map(|task| (task.id.as_str(), task.commit.as_str())));
        hand_ins.retain(|hand_in| !candidates.clone().any(|candidate| candidate == *hand_in));
        hand_ins.extend(candidates);
        let find_foreign = async {
            repository.keep_hand_ins(&self.room, &hand_ins).await?;
            repository.foreign_commits(&self.room).await
        };
        let (foreign, reset) = tokio::join!(find_foreign, self.checker.worktree.reset_to(head));
        reset?;
        let foreign = foreign?;

        let mut result = TrialResult { head: head.into(), merged: Vec::new(), left_out: Vec::new(), failure: None };
        let mut tip = head.to_owned();
        for candidate in &trial.candidates {
            let id = candidate.id.clone();
            match self.enter(candidate, &tip, tip == head, &foreign).await? {
                Entry::Merged(merge) => {
                    result.merged.push(self.describe_merge(candidate, &tip, merge.clone()).await?);
                    tip = merge.unwrap_or(tip);
                }
                Entry::Refused(reason) => result.left_out.push(self.describe_refusal(candidate, &tip, reason).await?),
                Entry::Postponed => result.left_out.push(LeftOut { id, reason: None, diff: None, files: Vec::new() }),
            }
        }

        if !trial.candidates.is_empty() && result.merged.is_empty() {
            return Ok(result);
        }
        let ids = result.merged.iter().map(|merged| merged.id.clone()).collect();
        let subject = self.subject(ids, trial.is_second_try).await?;
        if let Verdict::Failed(failure) = self.checker.check(&tip, commands, trial.is_afresh, subject).await? {
            let setting = if tip == head { "on" } else { "on its merge with" };
            result.failure = Some(failure.describe(&format!("{setting} {}", self.branch)));
        }
        Ok(result)
    }

    /// Merges a candidate into `tip`, which is the branch's own if `is_first`.
    async fn enter(
        &mut self,
        candidate: &Candidate,
        tip: &str,
        is_first: bool,
        foreign: &ForeignCommits<'_>,
    ) -> Result<Entry> {
        let branch = &self.branch;
        let Some(commit) = self.repository.first_commit_of(&[&candidate.commit]).await? else {
            return Ok(Entry::Refused(format!(
                "The team's repository does not have the commit {}.\nCommit in one of its worktrees, or push the \
                 commit to it, and hand in again.",
                candidate.commit
            )));
        };
        if self.repository.is_in_history(&commit, tip).await? {
            return Ok(Entry::Merged(None));
        }
        if let Some((carried, why)) = foreign.carried_by(&candidate.id, &commit, tip).await? {
            let what = match why {
                Foreign::OfTask(other) => format!("a commit of task {other}, which is not on {branch}"),
                Foreign::TakenOff => format!("a commit that a person has taken off {branch}"),
            };
            let cure = format!("That commit is {carried}. Put only this task's work on top of {branch}.");
            return Ok(Entry::Refused(format!("It carries {what}.\n{cure}")));
        }

        let worktree = &mut self.checker.worktree;
        let merge = match worktree.merge_into(tip, &commit, &message::of_landing(&self.room, candidate)).await? {
            git::Merged::Commit(merge) => merge,
            _ if !is_first => return Ok(Entry::Postponed),
            git::Merged::Conflict(files) => {
                let cure = format!("The work must be merged with {branch}, so that both sides are kept.");
                return Ok(Entry::Refused(format!("It conflicts with {branch} in {}.\n{cure}", name_files(files))));
            }
            git::Merged::Refused(words) => {
                return Ok(Entry::Refused(format!("Git cannot merge it with {branch}.\n{words}")));
            }
        };
        let marked = worktree.files_with_new_markers(tip, &merge).await?;
        if marked.is_empty() {
            return Ok(Entry::Merged(Some(merge)));
        }
        worktree.discard_changes(tip).await?;
        Ok(Entry::Refused(format!("Conflict markers are left in {}.\nResolve the conflicts.", name_files(marked))))
    }

    /// There is no merge to describe, so this is what the commit has changed since it left the team's branch.
    async fn describe_refusal(&self, candidate: &Candidate, tip: &str, reason: String) -> Result<LeftOut> {
        let mut left_out = LeftOut { id: candidate.id.clone(), reason: Some(reason), diff: None, files: Vec::new() };
        if candidate.needs_diff
            && let Some(commit) = self.repository.first_commit_of(&[&candidate.commit]).await?
            && let Some(start) = self.repository.fork_point(tip, &commit).await?
        {
            left_out.diff = Some(self.repository.diff(&start, &commit).await?);
            left_out.files = self.changed_files(&start, &commit).await?;
        }
        Ok(left_out)
    }

    async fn changed_files(&self, from: &str, to: &str) -> Result<Vec<ChangedFile>> {
        let files = self.repository.changed_files(from, to).await?;
        Ok(files.into_iter().map(|(path, is_new)| ChangedFile { path, is_new }).collect())
    }

    async fn describe_merge(&self, candidate: &Candidate, tip: &str, merge: Option<String>) -> Result<Merged> {
        let mut merged = Merged { id: candidate.id.clone(), merge, files: Vec::new(), diff: None };
        if let Some(merge) = &merged.merge {
            merged.files = self.changed_files(tip, merge).await?;
            if candidate.needs_diff {
                let diff = self.repository.diff(tip, merge).await;
                merged.diff = Some(diff.context("cannot make the diff of a hand-in")?);
            }
        }
        Ok(merged)
    }
}

/// Lists files in one line. A name with a control character is quoted, so that it can still be found.
pub fn name_files(files: impl IntoIterator<Item = String>) -> String {
    let shown = |path: String| if path.contains(char::is_control) { format!("{path:?}") } else { path };
    let mut files = files.into_iter();
    let named = Vec::from_iter(files.by_ref().take(MAX_NAMED_FILES).map(shown)).join(", ");
    match files.count() {
        0 => named,
        more => format!("{named} and {more} more files"),
    }
}
