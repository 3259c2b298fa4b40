//! The commits that tasks have handed in. Each is kept under a ref, which also says whose it is.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::branches::tip_ref;
use super::names;
use super::repository::Repository;
use crate::platform;

/// Why a commit must not come onto the team's branch as part of a task.
pub enum Foreign {
    /// This other task has handed it in.
    OfTask(String),
    /// The branch has been there, and a person has rewritten it since.
    TakenOff,
}

pub struct ForeignCommits<'a> {
    repository: &'a Repository,
    /// The task that first handed in each commit.
    owners: BTreeMap<String, String>,
    earlier_tips: BTreeSet<String>,
}

impl ForeignCommits<'_> {
    /// The newest commit that merging `commit` into `tip` would bring, and that is not for the task `id` to bring.
    pub async fn carried_by(&self, id: &str, commit: &str, tip: &str) -> Result<Option<(String, Foreign)>> {
        let brought = self.repository.git(&["rev-list", "--topo-order", commit, "--not", tip, "--"]).text().await?;
        Ok(brought.lines().find_map(|commit| match self.owners.get(commit) {
            Some(owner) if owner != id => Some((commit.into(), Foreign::OfTask(owner.clone()))),
            None if self.earlier_tips.contains(commit) => Some((commit.into(), Foreign::TakenOff)),
            _ => None,
        }))
    }
}

impl Repository {
    /// Each hand-in is a task's id and a commit's. One whose commit the repository lacks is passed over.
    pub async fn keep_hand_ins(&self, room: &str, hand_ins: &[(&str, &str)]) -> Result<()> {
        let mut owners = self.owners(&folder(room)).await?;
        let new = Vec::from_iter(hand_ins.iter().filter(|(_, commit)| !owners.contains_key(*commit)));
        if new.is_empty() {
            return Ok(());
        }
        let found = self.commits_of(&Vec::from_iter(new.iter().map(|(_, commit)| *commit))).await?;
        let mut steps = String::new();
        for ((id, _), commit) in new.into_iter().zip(found) {
            if let Some(commit) = commit
                && owners.insert(commit.clone(), id.to_string()).is_none()
            {
                let name = format!("{}/{commit}/{}", folder(room), names::escape_id(id));
                self.remove_stale_lock(&name)?;
                steps += &format!("update {name} {commit}\n");
            }
        }
        self.git(&["update-ref", "--stdin"]).input(steps).run().await
    }

    pub async fn is_kept_hand_in(&self, room: &str, commit: &str) -> Result<bool> {
        Ok(!self.owners(&format!("{}/{commit}", folder(room))).await?.is_empty())
    }

    /// Deletes the refs of the hand-ins that are in the history of `commit`.
    pub async fn release_hand_ins(&self, room: &str, commit: &str) -> Result<()> {
        let list = self.git(&["for-each-ref", "--format=delete %(refname)", "--merged", commit, &folder(room)]);
        let steps = list.text().await?;
        if steps.is_empty() { Ok(()) } else { self.git(&["update-ref", "--stdin"]).input(steps).run().await }
    }

    /// The team's branch must exist.
    pub async fn foreign_commits(&self, room: &str) -> Result<ForeignCommits<'_>> {
        let reflog = self.git(&["rev-list", "--walk-reflogs", &tip_ref(&names::team_branch(room)), "--"]);
        let earlier_tips = reflog.text().await?.lines().map(String::from).collect();
        Ok(ForeignCommits { repository: self, owners: self.owners(&folder(room)).await?, earlier_tips })
    }

    async fn owners(&self, folder: &str) -> Result<BTreeMap<String, String>> {
        let listing = self.git(&["for-each-ref", "--format=%(refname:lstrip=-2)", folder]).text().await?;
        let pairs = listing.lines().filter_map(|name| name.split_once('/'));
        Ok(pairs.map(|(commit, id)| (commit.into(), names::unescape_id(id))).collect())
    }
}

/// The refs in it are named `COMMIT/ID`.
fn folder(room: &str) -> String {
    format!("refs/agent-rooms/handed-in/{}", platform::usable_file_name(room))
}
