//! `init`: gives a git repository a data directory of its own.

use anyhow::{Context, Result};

use crate::Rooms;
use crate::cli::context::data_dir::Source;
use crate::cli::context::{Settings, repository};
use crate::cli::output::{self, escape};

pub async fn run(settings: &Settings) -> Result<()> {
    output::print(&escape::line(&give_rooms(settings).await?))?;
    output::print("Next, even if you have run it before: agent-rooms setup CLIENT")
}

/// Gives a sentence that says where they are.
pub async fn give_rooms(settings: &Settings) -> Result<String> {
    let here = std::env::current_dir()?;
    let data_dir = repository::data_dir(&here)
        .with_context(|| format!("{} is in no git repository; run git init first", here.display()))?;
    let has = if data_dir.is_dir() { "has" } else { "now has" };
    // Opening the rooms creates the directory.
    Rooms::open(&data_dir).await?;

    let source = settings.data_dir()?.source;
    if source != Source::Repository {
        output::warn(&format!("this repository's rooms are not used while another directory is {source}"));
    }
    Ok(format!("This repository {has} rooms of its own, in {}", data_dir.display()))
}
