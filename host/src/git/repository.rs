//! The user's repository: where its parts are, and questions about its commits. Nothing here changes a checkout.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio_util::sync::CancellationToken;

use super::checkout::Checkout;
use super::command::{Git, TIME_LIMIT};
use super::environment::Environment;
use super::files;
use crate::env::NamedDuration;
use crate::platform::RealPath;
use crate::platform::shell::{self, Finished, Listener};

const OLDEST_VERSION: (u32, u32) = (2, 34);
/// In the shared git directory, this holds our locks and what we know of each worktree.
const RECORDS_DIR: &str = "agent-rooms-worktrees";
pub(super) const SUPERVISED_TIME: NamedDuration = NamedDuration::new("worktree-hook", TIME_LIMIT);
/// The most that a room takes as an attachment.
const MAX_DIFF_BYTES: usize = 1 << 20;
const LOCK_INTERVAL: Duration = Duration::from_millis(20);
/// A signature that takes longer than this is waiting for a person.
const SIGNING_TIME: Duration = Duration::from_secs(15);

/// For a user who has not told git who they are.
const FALLBACK_IDENTITY: [(&str, &str); 4] = [
    ("GIT_AUTHOR_NAME", "agent-rooms"),
    ("GIT_AUTHOR_EMAIL", "agent-rooms@localhost"),
    ("GIT_COMMITTER_NAME", "agent-rooms"),
    ("GIT_COMMITTER_EMAIL", "agent-rooms@localhost"),
];

#[derive(Clone)]
pub struct Repository {
    /// The root of the checkout that the user is in.
    pub(super) checkout: PathBuf,
    /// Where the user is, relative to that.
    pub(super) subfolder: PathBuf,
    /// The git directory that all worktrees share.
    pub(super) shared_dir: PathBuf,
    /// `PROJECT.worktrees`.
    pub(super) worktrees_dir: PathBuf,
    pub(super) stop: CancellationToken,
    own_program: PathBuf,
    has_identity: bool,
}

impl Repository {
    /// Opens the repository around `dir`. `stop` cuts short whatever may take long, and `own_program` is the path of
    /// this program.
    pub async fn open(dir: &Path, own_program: &Path, stop: &CancellationToken) -> Result<Self> {
        ensure!(Checkout::around(dir).is_some(), "{} is not in a git repository", dir.display());
        let git = |arguments: &[&str]| Git::new(dir, &Environment::without_git_variables(), arguments);
        check_version(&git(&["version"]).line().await?)?;
        let locate = |what| git(&["rev-parse", "--path-format=absolute", what]).line();
        let checkout = PathBuf::from(locate("--show-toplevel").await?);
        let shared_dir = PathBuf::from(locate("--git-common-dir").await?);
        let subfolder = PathBuf::from(git(&["rev-parse", "--show-prefix"]).line().await?.trim_end_matches('/'));

        let project = if checkout.join(".git") == shared_dir || Path::new(&locate("--git-dir").await?) == shared_dir {
            checkout.clone()
        } else if let Some(main_checkout) = shared_dir.parent().filter(|_| shared_dir.ends_with(".git")) {
            main_checkout.into()
        } else {
            // This is a linked worktree of a submodule, whose place is a setting, or of a bare repository.
            let place = git(&["config", "core.worktree"]).text_allowing(1).await?;
            shared_dir.join(place.trim_end()).real_path().unwrap_or_else(|_| checkout.clone())
        };
        let mut has_identity = true;
        for identity in ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"] {
            has_identity &= git(&["var", identity]).succeeds().await?;
        }
        let repository = Self {
            checkout,
            subfolder,
            shared_dir,
            worktrees_dir: project.with_added_extension("worktrees"),
            stop: stop.clone(),
            own_program: own_program.into(),
            has_identity,
        };
        let head = repository.first_commit_of(&["HEAD"]).await?;
        head.context("the repository needs a first commit to start from. Make one with git commit.")?;
        let records = repository.records_dir();
        fs::create_dir_all(&records).with_context(|| format!("cannot create {}", records.display()))?;
        Ok(repository)
    }

    /// Replaces the `stop` that it was opened with.
    pub fn obey(&mut self, stop: &CancellationToken) {
        self.stop = stop.clone();
    }

    /// Runs git in the user's checkout. It must not be a command that writes to their index or their files.
    pub(super) fn git(&self, arguments: &[&str]) -> Git {
        self.git_in(&self.checkout, &Environment::without_git_variables(), arguments)
    }

    pub(super) fn git_in(&self, dir: &Path, environment: &Environment, arguments: &[&str]) -> Git {
        let identity = if self.has_identity { &[][..] } else { &FALLBACK_IDENTITY };
        identity.iter().fold(Git::new(dir, environment, arguments), |git, (name, value)| git.env(name, value))
    }

    /// For a command that runs the user's programs: a set-up, or git with hooks, a signature or the network.
    pub(super) async fn supervise(&self, command: Command) -> Result<Finished> {
        self.supervise_for(command, SUPERVISED_TIME.get(), None).await
    }

    pub(super) async fn supervise_for(
        &self,
        command: Command,
        limit: Duration,
        listener: Option<Listener>,
    ) -> Result<Finished> {
        shell::run(&self.own_program, command, String::new(), listener, limit, &self.stop).await
    }

    pub(super) fn records_dir(&self) -> PathBuf {
        self.shared_dir.join(RECORDS_DIR)
    }

    /// The text of a small file that we keep in the repository. A worktree's own are `NAME.json`, `.lock` and `.ignore`.
    pub fn read_record(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.records_dir().join(name)).ok()
    }

    pub fn has_record(&self, name: &str) -> bool {
        self.records_dir().join(name).exists()
    }

    pub fn write_record(&self, name: &str, text: &str) -> Result<()> {
        files::replace(&self.records_dir().join(name), text)
    }

    /// Gives `None` if another process has the record's lock.
    pub fn try_lock_record(&self, name: &str) -> Result<Option<File>> {
        files::try_lock(&self.records_dir().join(name))
    }

    /// Git cannot have a branch `NAME/…` beside a branch `NAME`.
    pub async fn refuse_rival_branch(&self, name: &str) -> Result<()> {
        let exists = self.first_commit_of(&[&format!("refs/heads/{name}")]).await?.is_some();
        ensure!(!exists, "git can have no branch {name}/… beside your branch {name}. Rename it with git branch -m.");
        Ok(())
    }

    /// Keeps our other processes from adding a worktree, or taking a branch, until the file is dropped. Git itself
    /// fails if it meets a worktree that is half added.
    pub(super) async fn lock(&self) -> Result<File> {
        self.wait_for_lock(&self.records_dir().join("lock"), TIME_LIMIT).await
    }

    pub(super) async fn wait_for_lock(&self, path: &Path, patience: Duration) -> Result<File> {
        let deadline = tokio::time::Instant::now() + patience;
        loop {
            if let Some(lock) = files::try_lock(path)? {
                return Ok(lock);
            }
            ensure!(tokio::time::Instant::now() < deadline, "another process keeps {} locked", path.display());
            self.stop.run_until_cancelled(tokio::time::sleep(LOCK_INTERVAL)).await.context("it was stopped")?;
        }
    }

    /// For each revision, the id of its commit, if the repository has it. `HEAD` is the user's.
    pub async fn commits_of(&self, revisions: &[&str]) -> Result<Vec<Option<String>>> {
        let input = revisions.iter().map(|revision| format!("{}^{{commit}}\n", revision.replace('\n', " "))).collect();
        let answers = self.git(&["cat-file", "--batch-check=%(objectname)"]).input(input).text().await?;
        // Any other answer is the revision, a space, and what is wrong with it.
        Ok(answers.lines().map(|answer| (!answer.contains(' ')).then(|| answer.into())).collect())
    }

    pub async fn first_commit_of(&self, revisions: &[&str]) -> Result<Option<String>> {
        Ok(self.commits_of(revisions).await?.into_iter().flatten().next())
    }

    /// Those of the commits that are not in the history of another of them.
    pub async fn independent(&self, commits: &[&str]) -> Result<Vec<String>> {
        let listing = self.git(&["merge-base", "--independent"]).args(commits).text().await?;
        Ok(listing.lines().map(String::from).collect())
    }

    pub async fn is_in_history(&self, commit: &str, tip: &str) -> Result<bool> {
        Ok(commit == tip || self.git(&["merge-base", "--is-ancestor", commit, tip]).succeeds().await?)
    }

    /// The last commit that both have in their history.
    pub async fn fork_point(&self, one: &str, other: &str) -> Result<Option<String>> {
        let found = self.git(&["merge-base", one, other]).text_allowing(1).await?;
        Ok(found.lines().next().map(String::from))
    }

    /// The changes from one commit to another, or a list of the changed files if that would be too long to attach.
    /// The user's settings for `git diff` have no effect on it.
    pub async fn diff(&self, from: &str, to: &str) -> Result<String> {
        let diff = |format: &[&str]| {
            self.git(&["diff-tree", "-r", "--find-renames", "--ignore-submodules=none"]).args(format).args([from, to])
        };
        let patch = diff(&["--patch"]).max_output_bytes(MAX_DIFF_BYTES as u64 + 1).text().await?;
        if patch.len() <= MAX_DIFF_BYTES {
            return Ok(patch);
        }
        let summary = diff(&["--stat=200", "--stat-count=500"]).text().await?;
        Ok(format!("The diff is too long to attach. To see it: git diff {from} {to}\n\n{summary}"))
    }

    pub(super) async fn signs_commits(&self) -> Result<bool> {
        Ok(self.git(&["config", "--type=bool", "commit.gpgSign"]).text_allowing(1).await?.trim() == "true")
    }

    /// What would go wrong with a commit that nobody attends, in whole sentences.
    pub async fn warnings_about_commits(&self) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        if !self.has_identity {
            let words = "Git does not know who you are, so commits will be by agent-rooms. To have them under your \
                name, set user.name and user.email with git config.";
            warnings.push(words.into());
        }
        if self.signs_commits().await? {
            let trial = self.git(&["commit-tree", "-S", "-m", "Trial", "HEAD^{tree}"]).into_command();
            let trial = self.supervise_for(trial, SIGNING_TIME, None).await?;
            if !trial.is_success() {
                warnings.push(format!(
                    "Commits here must be signed, and signing does not work without a person, so no work can be handed \
                     in. Unlock the key, or turn commit.gpgSign off. A trial {}",
                    trial.failure()
                ));
            }
        }
        Ok(warnings)
    }
}

fn check_version(answer: &str) -> Result<()> {
    let mut numbers = answer.trim_start_matches("git version ").split('.').map(str::parse::<u32>);
    if let (Some(Ok(major)), Some(Ok(minor))) = (numbers.next(), numbers.next()) {
        let (oldest_major, oldest_minor) = OLDEST_VERSION;
        ensure!((major, minor) >= OLDEST_VERSION, "it takes git {oldest_major}.{oldest_minor}, and this is {answer}");
    }
    Ok(())
}
