//! The user's command that makes a worktree ready for use, as by installing its dependencies.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::Worktree;
use super::state::{BeforeSetup, Stamp};
use super::status::Status;
use crate::git::repository::SUPERVISED_TIME;
use crate::platform::shell::{self, Finished, Listener};

/// The names of manifests and lock files, in any folder. One `*` stands for any text.
#[rustfmt::skip]
const MANIFESTS: &[&str] = &[
    "*.cabal", "*.csproj", "*.fsproj", "*.gemspec", "*.gradle", "*.gradle.kts", "*.lock", "*.lockb", "*.lockfile",
    "*.versions.toml", "*-lock.json", "*-lock.yaml", "*.lock.json", "*-requirements.txt", ".tool-versions",
    "Cargo.toml", "DESCRIPTION", "Gemfile", "Package.resolved", "Package.swift", "Pipfile", "Podfile", "Project.toml",
    "build.sbt", "build.zig.zon", "composer.json", "conanfile.*", "constraints*.txt", "deno.json*", "environment.y*ml",
    "go.mod", "go.sum", "go.work", "mise.toml", "mix.exs", "npm-shrinkwrap.json", "package.json", "pixi.toml",
    "pnpm-workspace.yaml", "pom.xml", "pubspec.yaml", "pylock*.toml", "pyproject.toml", "requirements*.in",
    "requirements*.txt", "setup.cfg", "setup.py", "stack.yaml", "vcpkg.json",
];

impl Worktree {
    pub fn was_set_up_with(&self, command: &str) -> bool {
        self.state.last_setup.as_ref().is_some_and(|stamp| stamp.command == command)
    }

    /// False if the last set-up was this command, succeeded, and saw the manifests as they are now.
    pub async fn needs_setup(&self, command: &str, status: &Status) -> Result<bool> {
        Ok(self.state.last_setup != Some(self.stamp(command, status).await?))
    }

    /// Runs the command. What it makes is never committed, and its changes to files that could be are undone.
    pub async fn set_up(&mut self, command: &str, status: &Status, listener: Option<Listener>) -> Result<Finished> {
        let stamp = self.stamp(command, status).await?;
        self.create_working_dir()?;
        let index = self.copy_index()?;
        let tree = self.stage_or_set_aside(&index, status).await?;
        let ignored = self.untracked(&index, &[]).await?;
        self.record(|state| {
            state.before_setup = Some(BeforeSetup { tree, ignored });
            // A set-up that fails may have undone the last one.
            state.last_setup.iter_mut().for_each(|last| last.manifests.clear());
        })?;

        let mut shell = shell::command(command);
        self.environment().apply_to(shell.current_dir(self.working_dir()));
        let finished = self.repository.supervise_for(shell, SUPERVISED_TIME.get(), listener).await;
        self.finish_setup().await?;
        if finished.as_ref().is_ok_and(Finished::is_success) {
            self.record(|state| state.last_setup = Some(stamp))?;
        }
        finished
    }

    /// Tells what a set-up has done from the work that was there before it, also after a kill.
    pub(super) async fn finish_setup(&mut self) -> Result<()> {
        let Some(before) = self.state.before_setup.clone() else { return Ok(()) };
        let index = self.copy_index()?;
        self.git(&["read-tree", "--reset", &before.tree]).env("GIT_INDEX_FILE", &index).run().await?;
        let mut made = &self.untracked(&index, &[]).await? - &before.ignored;
        made.append(&mut self.untracked(&index, &["--exclude-standard", "--no-empty-directory"]).await?);
        self.make_local(made.into_iter().collect()).await?;

        let git = |arguments: &[&str]| self.git(arguments).env("GIT_INDEX_FILE", &index);
        let changed = git(&["ls-files", "-z", "--modified"]).bytes().await?;
        if !changed.is_empty() {
            git(&["checkout-index", "--force", "-z", "--stdin"]).input_bytes(changed).run().await?;
        }
        if self.has_submodules() {
            let edited = self.status().await?.edited_submodules;
            self.make_local(edited).await?;
        }
        self.record(|state| state.before_setup = None)
    }

    /// A folder of which the index has nothing is given as a whole.
    pub(super) async fn untracked(&self, index: &Path, flags: &[&str]) -> Result<BTreeSet<String>> {
        let list = self.git(&["ls-files", "-z", "--others", "--directory"]).args(flags).env("GIT_INDEX_FILE", index);
        Ok(list.fields().await?.into_iter().collect())
    }

    async fn stamp(&self, command: &str, status: &Status) -> Result<Stamp> {
        let tracked = self.git(&["ls-files", "-z"]).text().await?;
        let paths = tracked.split_terminator('\0').chain(status.untracked.iter().map(String::as_str));
        let mut digest = Sha256::new();
        for path in BTreeSet::from_iter(paths.filter(|path| is_manifest(path))) {
            let place = self.path.join(path);
            if place.is_file() {
                digest.update(format!("\0{path}\0"));
                io::copy(&mut File::open(place)?, &mut digest)?;
            }
        }
        Ok(Stamp { command: command.into(), manifests: format!("{:x}", digest.finalize()) })
    }
}

fn is_manifest(path: &str) -> bool {
    let mut parts = path.rsplit('/');
    let name = parts.next().unwrap_or_default();
    let is_named = MANIFESTS.iter().any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == *pattern,
    });
    is_named || (parts.next() == Some("requirements") && name.ends_with(".txt"))
}
