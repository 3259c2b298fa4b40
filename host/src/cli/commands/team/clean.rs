//! `team clean`: removes the repository's worktrees of ours, after saving what is unfinished.

use std::process::ExitCode;

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use crate::cli::context::signals;
use crate::cli::output::{self, escape};
use crate::git::{Repository, Worktree};
use crate::setup::program;

pub async fn run() -> Result<ExitCode> {
    let stop = CancellationToken::new();
    signals::stopping(&stop, clean(&stop)).await
}

async fn clean(stop: &CancellationToken) -> Result<ExitCode> {
    let repository = Repository::open(&std::env::current_dir()?, &program::invoked_path()?, stop).await?;
    let names = Worktree::all_names(&repository);
    if names.is_empty() {
        output::print("There are no worktrees to remove.")?;
    }
    let mut removed = 0;
    for name in names.iter().take_while(|_| !stop.is_cancelled()) {
        let mut remarks = Vec::new();
        let outcome = Worktree::remove(&repository, name, &mut remarks).await;
        remarks.iter().try_for_each(|remark| output::print(&escape::line(remark)))?;
        match outcome {
            Ok(()) => removed += 1,
            Err(error) => output::warn(&format!("{error:#}")),
        }
    }
    Ok(if removed == names.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
