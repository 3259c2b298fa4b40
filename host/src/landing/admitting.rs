//! Sending the person's base branch through the queue, as is done at each start.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::checker::Verdict;
use super::trial::name_files;
use super::{Commands, Event, Queue, message, obstacle};
use crate::git::Merged;
use crate::minor_failures::tolerate;

const OBSTACLE_INTERVAL: Duration = Duration::from_millis(500);
/// Each try is a merge, so the search for a squash or a rebase gives up after this many.
const MAX_COPIES_TRIED: usize = 50;

impl Queue {
    pub(super) async fn admit(&mut self, base: &str, is_from_red: bool) -> Result<()> {
        // A tag of the same name must not be taken for the branch.
        let found = self.repository.first_commit_of(&[&format!("refs/heads/{base}"), base]).await?;
        let commit =
            found.with_context(|| format!("the repository has no {base:?}. Set base to one of its branches."))?;
        loop {
            let commands = (self.commands)();
            let head = self.head().await?;
            let target = self.combine(head.as_deref(), base, &commit).await?;
            let subject = match &head {
                _ if target == commit => base.into(),
                Some(head) if *head == target => self.branch.clone(),
                _ => format!("{} with {base}", self.branch),
            };
            let has_passed = self.check_at_start(&target, &subject, &commands, is_from_red).await?;
            if head.as_ref() == Some(&target) {
                break;
            }
            self.outwait_obstacle().await?;
            if self.advance(head.as_deref(), &target, has_passed.then_some(&commands)).await? {
                break;
            }
        }
        // Until the person has taken a task's commit, they may still rewrite the only branch that has it.
        tolerate("delete the refs of merged hand-ins", self.repository.release_hand_ins(&self.room, &commit).await);
        Ok(())
    }

    /// Takes the worktree to a commit that has both the team's branch and the base, and gives it.
    async fn combine(&mut self, head: Option<&str>, base: &str, commit: &str) -> Result<String> {
        let branch = self.branch.clone();
        let head = head.unwrap_or(commit);
        if let [only] = &self.repository.independent(&[head, commit]).await?[..] {
            self.checker.worktree.reset_to(only).await?;
            return Ok(only.clone());
        }
        let message = message::one_line(&format!("Merge {base} into {branch}")) + "\n";
        let joined = self.join_copy(head, commit, &message).await?;
        let head = joined.as_deref().unwrap_or(head);
        let worktree = &mut self.checker.worktree;
        worktree.reset_to(head).await?;
        if self.repository.is_in_history(commit, head).await? {
            return Ok(head.into());
        }
        let cure = format!("Merge {branch} into {base} yourself, or delete {branch} if you have taken its work.");
        match worktree.merge_into(head, commit, &message).await? {
            Merged::Commit(merge) => Ok(merge),
            Merged::Conflict(files) => bail!("{base} conflicts with {branch} in {}. {cure}", name_files(files)),
            Merged::Refused(words) => bail!("{base} cannot be merged with {branch}. {cure}\n{words}"),
        }
    }

    /// If the person has taken the branch's work by a squash or a rebase, this merges the commit of the base that
    /// completes the copy, and gives the merge. Git would otherwise take the work for new: it would bring back what the
    /// person has deleted since, and conflict with what they have edited.
    async fn join_copy(&mut self, head: &str, base_commit: &str, message: &str) -> Result<Option<String>> {
        let repository = &self.repository;
        let Some(fork) = repository.fork_point(head, base_commit).await? else { return Ok(None) };
        let work = BTreeSet::from_iter(repository.changed_files(&fork, head).await?);
        let mut tries = 0;
        for commit in repository.commits_beyond(base_commit, head).await? {
            if work.is_empty() || tries == MAX_COPIES_TRIED || self.stop.is_cancelled() {
                break;
            }
            if !work.is_subset(&BTreeSet::from_iter(repository.changed_files(&fork, &commit).await?)) {
                continue;
            }
            tries += 1;
            self.checker.worktree.reset_to(head).await?;
            if let Merged::Commit(merge) = self.checker.worktree.merge_into(head, &commit, message).await? {
                if repository.tree_of(&merge).await? == repository.tree_of(&commit).await? {
                    return Ok(Some(merge));
                }
                self.checker.worktree.discard_changes(head).await?;
            }
        }
        Ok(None)
    }

    /// Gives whether the commit passes. Only with `is_from_red` is a failure no error.
    async fn check_at_start(
        &mut self,
        commit: &str,
        subject: &str,
        commands: &Commands,
        is_from_red: bool,
    ) -> Result<bool> {
        let mut started = Instant::now();
        let mut verdict = self.check_alone(commit, commands, false).await?;
        let mut remark = "";
        if matches!(verdict, Verdict::Failed(_)) && !is_from_red {
            self.checker.worktree.wipe().await?;
            started = Instant::now();
            verdict = self.check_alone(commit, commands, true).await?;
            remark = ", at the second try";
        }
        match verdict {
            Verdict::PassedBefore => self.notify(format!("{subject} passes its check (as it did before)")),
            Verdict::Passed => {
                self.notify(format!("{subject} passes its check ({:.0} s{remark})", started.elapsed().as_secs_f64()));
            }
            Verdict::Failed(_) if is_from_red => {
                self.notify(format!("{subject} fails its check, so the first task to land must mend that"));
                return Ok(false);
            }
            Verdict::Failed(failure) => bail!(
                "{subject} fails its check. Mend it or the team file, or use --from-red if the job is to mend it.\n{}",
                failure.describe(&format!("in {}", self.checker.worktree.working_dir().display()))
            ),
        }
        Ok(true)
    }

    async fn outwait_obstacle(&self) -> Result<()> {
        let mut has_reported = false;
        while let Some(words) = obstacle(&self.repository.look_at_branch(&self.branch).await?) {
            if !std::mem::replace(&mut has_reported, true) {
                (self.events)(Event::NeedsPerson(format!("Landing waits: {words}")));
            }
            let paused = self.stop.run_until_cancelled(tokio::time::sleep(OBSTACLE_INTERVAL)).await;
            paused.context("the queue was stopped")?;
        }
        Ok(())
    }
}
