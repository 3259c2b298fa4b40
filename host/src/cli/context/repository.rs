//! `init`: a data directory for one git repository, kept in the directory that all its worktrees share.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::settings::{Settings, Source};
use super::show;
use crate::Rooms;

const SPACE: &str = "agent-rooms";

/// The space of the repository around a directory, if `init` has made one.
pub fn find(around: &Path) -> Option<PathBuf> {
    place(around).filter(|space| space.is_dir())
}

pub fn is_of_a_missing_repository(dir: &Path) -> bool {
    dir.ends_with(Path::new(".git").join(SPACE)) && dir.parent().is_some_and(|git_dir| !git_dir.exists())
}

/// Starting git would take longer than all the rest of a hook.
fn place(around: &Path) -> Option<PathBuf> {
    let follow =
        |link: &Path, prefix| Some(link.parent()?.join(fs::read_to_string(link).ok()?.strip_prefix(prefix)?.trim()));
    let git_dir = around.ancestors().map(|dir| dir.join(".git")).find_map(|git| {
        Some(follow(&git, "gitdir:").unwrap_or(git)).filter(|git_dir| git_dir.join("HEAD").is_file())
    })?;
    Some(follow(&git_dir.join("commondir"), "").unwrap_or(git_dir).canonicalize().ok()?.join(SPACE))
}

pub async fn init(settings: &Settings) -> Result<()> {
    let here = std::env::current_dir()?;
    let space =
        place(&here).with_context(|| format!("{} is in no git repository; run git init first", here.display()))?;
    let verb = if space.is_dir() { "has" } else { "now has" };
    Rooms::open(&space).await?;
    show::print(&format!(
        "This repository {verb} rooms of its own, in {}\nNext, even if you have before: agent-rooms setup CLIENT",
        show::line(&space.display().to_string())
    ))?;
    let (_, source) = settings.locate()?;
    show::warn(
        (source != Source::Space).then(|| format!("they are not used while another directory is {source}")).as_deref(),
    );
    Ok(())
}
