//! Running the set-up and the check, and remembering which trees have passed.

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::Commands;
use crate::checks::{CheckFiles, Outcome, Recording, Stage, Subject};
use crate::git::{Repository, Status, Worktree};
use crate::minor_failures::tolerate;
use crate::platform::shell::Finished;

/// To forget a tree costs only a check.
const MAX_REMEMBERED: usize = 1000;

pub enum Verdict {
    PassedBefore,
    Passed,
    Failed(Failure),
}

pub struct Failure {
    /// `The check` or `The set-up`.
    step: &'static str,
    command: String,
    finished: Finished,
}

impl Failure {
    /// The first line makes sense alone. `setting` says what was checked, as in `on main`.
    pub fn describe(&self, setting: &str) -> String {
        let Self { step, command, finished } = self;
        let words = format!("{step} {} {setting}.\nThe command is: {command}", finished.ending());
        if finished.tail.is_empty() { words } else { format!("{words}\nIts output ends:\n{}", finished.tail) }
    }
}

pub struct Checker {
    pub worktree: Worktree,
    repository: Repository,
    record: String,
    files: CheckFiles,
    /// A digest of each tree that has passed and of the commands that it passed, the oldest first.
    passed: Vec<String>,
}

impl Checker {
    pub fn new(worktree: Worktree, repository: &Repository, name: &str, files: CheckFiles) -> Self {
        tolerate("record a check", files.take_over());
        let record = format!("{name}.passed");
        let passed = repository.read_record(&record).unwrap_or_default().lines().map(String::from).collect();
        Self { worktree, repository: repository.clone(), record, files, passed }
    }

    pub async fn has_passed(&self, commit: &str, commands: &Commands) -> Result<bool> {
        Ok(self.passed.contains(&self.digest(commit, commands).await?))
    }

    /// Checks the commit that the worktree is at. With `is_afresh`, both commands run whatever has passed before.
    pub async fn check(
        &mut self,
        commit: &str,
        commands: &Commands,
        is_afresh: bool,
        subject: Subject,
    ) -> Result<Verdict> {
        let digest = self.digest(commit, commands).await?;
        if !is_afresh && self.passed.contains(&digest) {
            return Ok(Verdict::PassedBefore);
        }
        let failure = self.run(commit, commands, is_afresh, subject).await?;
        self.passed.retain(|other| *other != digest);
        if failure.is_none() {
            self.passed.push(digest);
        }
        self.passed.drain(..self.passed.len().saturating_sub(MAX_REMEMBERED));
        tolerate(
            "remember which trees have passed",
            self.repository.write_record(&self.record, &self.passed.join("\n")),
        );
        Ok(failure.map_or(Verdict::Passed, Verdict::Failed))
    }

    async fn run(
        &mut self,
        commit: &str,
        commands: &Commands,
        is_afresh: bool,
        subject: Subject,
    ) -> Result<Option<Failure>> {
        self.worktree.complete_files().await?;
        let no_edits = Status::default();
        let setup = match &commands.setup {
            Some(command) if is_afresh || self.worktree.needs_setup(command, &no_edits).await? => Some(command),
            _ => None,
        };
        let mut recording = Recording::begin(&self.files, subject, setup.map_or(Stage::Check, |_| Stage::Setup));
        if let Some(command) = setup {
            let worktree = &mut self.worktree;
            let finished = recording.follow(|listener| worktree.set_up(command, &no_edits, Some(listener))).await?;
            if !finished.is_success() {
                self.worktree.refuse_full_disk(None)?;
                recording.end(Outcome::Failed);
                return Ok(Some(Failure { step: "The set-up", command: command.clone(), finished }));
            }
            recording.enter(Stage::Check);
        }
        let (worktree, Commands { check, check_timeout, .. }) = (&mut self.worktree, commands);
        let finished = recording.follow(|listener| worktree.check(commit, check, *check_timeout, listener)).await?;
        recording.end(if finished.is_success() { Outcome::Passed } else { Outcome::Failed });
        Ok((!finished.is_success()).then(|| Failure { step: "The check", command: check.clone(), finished }))
    }

    async fn digest(&self, commit: &str, commands: &Commands) -> Result<String> {
        let tree = self.repository.tree_of(commit).await?;
        let dir = self.worktree.working_dir();
        let all = serde_json::to_vec(&(tree, dir.to_string_lossy(), &commands.setup, &commands.check))?;
        Ok(format!("{:x}", Sha256::digest(all)))
    }
}
