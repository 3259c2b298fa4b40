//! The branches that we work on. Each has two more refs: where its own work began, and its unfinished edits.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::checkout::read_pointer;
use super::drafts::Draft;
use super::files;
use super::repository::Repository;

const STALE_LOCK_AGE: Duration = Duration::from_secs(60);

/// A branch as the repository has it now.
pub struct Branch {
    pub name: String,
    /// `None` if it does not exist.
    pub tip: Option<String>,
    pub base: Option<String>,
    pub(super) draft: Option<String>,
    /// The checkout that is on it, or is rebasing or bisecting it.
    pub user: Option<PathBuf>,
}

/// How far the work on a branch has come.
#[derive(Clone)]
pub struct Position {
    pub tip: String,
    /// What the branch was given to start with. Its own work is the difference from this.
    pub base: String,
    pub(super) draft: Option<Draft>,
}

impl Position {
    /// Of a branch that has no work of its own yet.
    pub fn at(commit: &str) -> Self {
        Self { tip: commit.into(), base: commit.into(), draft: None }
    }

    pub fn has_unfinished_edits(&self) -> bool {
        self.draft.is_some()
    }

    /// The commits of a merge that has begun.
    pub fn merging(&self) -> &[String] {
        self.draft.as_ref().map_or(&[], |draft| &draft.merging)
    }
}

pub fn tip_ref(branch: &str) -> String {
    format!("refs/heads/{branch}")
}

fn base_ref(branch: &str) -> String {
    format!("refs/agent-rooms/base/{branch}")
}

pub fn draft_ref(branch: &str) -> String {
    format!("refs/agent-rooms/unfinished/{branch}")
}

pub fn all_refs(branch: &str) -> [String; 3] {
    [tip_ref(branch), base_ref(branch), draft_ref(branch)]
}

impl Repository {
    /// The caller must have [`Repository::lock`].
    pub(super) async fn branch(&self, name: &str) -> Result<Branch> {
        let refs = all_refs(name);
        let format = "--format=%(refname) %(objectname) %(worktreepath)";
        let listing = self.git(&["for-each-ref", "--ignore-case", format]).args(&refs).text().await?;
        let found: BTreeMap<&str, (&str, &str)> =
            listing.lines().filter_map(|line| line.split_once(' ')).filter_map(split_value).collect();
        if let Some(twin) = found.keys().find(|other| **other != refs[0] && other.eq_ignore_ascii_case(&refs[0])) {
            self.refuse_if_case_is_ignored(name, twin.trim_start_matches("refs/heads/")).await?;
        }
        let user = found.get(refs[0].as_str()).map(|(_, user)| *user).filter(|user| !user.is_empty());
        let user = user.map(PathBuf::from).or_else(|| self.checkout_that_will_return(name));
        let [tip, base, draft] = refs.map(|name| found.get(name.as_str()).map(|(commit, _)| commit.to_string()));
        Ok(Branch { name: name.into(), tip, base, draft, user })
    }

    /// Two such branches would share one file, so that each would overwrite the other's work.
    async fn refuse_if_case_is_ignored(&self, name: &str, twin: &str) -> Result<()> {
        let setting = self.git(&["config", "--type=bool", "--default=false", "core.ignoreCase"]).text().await?;
        ensure!(
            setting.trim() == "false",
            "this file system cannot tell the branch {name} from {twin}. Use a name that differs in more than case, \
             or rename {twin} with git branch -m."
        );
        Ok(())
    }

    /// Git shows a checkout that rebases or bisects a branch as being on none. But it sets the branch when the rebase
    /// ends or is aborted, and goes back to it after the bisection.
    fn checkout_that_will_return(&self, branch: &str) -> Option<PathBuf> {
        let tip_ref = tip_ref(branch);
        let records = ["rebase-merge/head-name", "rebase-merge/update-refs", "rebase-apply/head-name", "BISECT_START"];
        let names_it = |text: String| text.lines().any(|line| line == tip_ref || line == branch);
        let git_dir = self
            .git_dirs()
            .find(|dir| records.iter().any(|name| fs::read_to_string(dir.join(name)).is_ok_and(names_it)))?;
        place_of(git_dir)
    }

    /// Those of all the checkouts.
    pub(super) fn git_dirs(&self) -> impl Iterator<Item = PathBuf> + use<> {
        files::entries(&self.shared_dir.join("worktrees")).chain([self.shared_dir.clone()])
    }

    /// Git holds the lock of a ref for a moment only, so an old one was left by a crash, and would stay for ever.
    pub(super) fn remove_stale_lock(&self, name: &str) -> Result<()> {
        let lock = self.shared_dir.join(format!("{name}.lock"));
        let age = lock.metadata().and_then(|lock| lock.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > STALE_LOCK_AGE) { files::remove(&lock) } else { Ok(()) }
    }

    /// `purpose` is any text that tells one use of a branch's name from a later one. A branch of which nothing is
    /// recorded serves any.
    pub fn was_made_for(&self, branch: &str, purpose: &str) -> bool {
        fs::read_to_string(self.purpose_file(branch)).ok().is_none_or(|recorded| recorded == purpose)
    }

    pub(super) fn record_purpose(&self, branch: &str, purpose: &str) -> Result<()> {
        let file = self.purpose_file(branch);
        if fs::read_to_string(&file).is_ok_and(|recorded| recorded == purpose) {
            return Ok(());
        }
        files::create_parent(&file)?;
        files::replace(&file, purpose)
    }

    fn purpose_file(&self, branch: &str) -> PathBuf {
        self.records_dir().join("branches").join(format!("{branch}.purpose"))
    }

    /// Moves all the refs of a branch that no checkout is on to a new name.
    pub(super) async fn rename_branch(&self, branch: &mut Branch, new_name: &str) -> Result<()> {
        let commits = [branch.tip.take(), branch.base.take(), branch.draft.take()];
        let mut steps = String::new();
        for ((old, new), commit) in all_refs(&branch.name).into_iter().zip(all_refs(new_name)).zip(commits) {
            steps.extend(commit.map(|commit| format!("create {new} {commit}\ndelete {old} {commit}\n")));
        }
        self.git(&["update-ref", "--stdin"]).input(steps).run().await
    }

    pub async fn base_of(&self, branch: &str) -> Result<Option<String>> {
        self.first_commit_of(&[&base_ref(branch)]).await
    }

    /// Fails, and changes nothing, unless the branch's tip is still as it was read.
    pub(super) async fn move_branch(&self, branch: &Branch, to: &Position) -> Result<()> {
        let [tip_ref, base_ref, draft_ref] = all_refs(&branch.name);
        // The tip comes last, so that a new branch does not exist before the rest does.
        let mut steps = format!("update {base_ref} {}\n", to.base);
        match &to.draft {
            Some(draft) => steps += &format!("update {draft_ref} {}\n", draft.commit),
            None if branch.draft.is_some() => steps += &format!("delete {draft_ref}\n"),
            None => {}
        }
        steps += &match &branch.tip {
            Some(old) => format!("update {tip_ref} {} {old}\n", to.tip),
            None => format!("create {tip_ref} {}\n", to.tip),
        };
        self.git(&["update-ref", "-m", "agent-rooms", "--stdin"]).input(steps).run().await
    }
}

/// The checkout that a git directory belongs to.
pub(super) fn place_of(git_dir: PathBuf) -> Option<PathBuf> {
    Some(read_pointer(&git_dir.join("gitdir"), "").unwrap_or(git_dir).parent()?.into())
}

fn split_value<'a>((name, value): (&'a str, &'a str)) -> Option<(&'a str, (&'a str, &'a str))> {
    Some((name, value.split_once(' ')?))
}
