//! `team report`: what has become of the last job, and of each of its tasks.

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use crate::ErrorKind;
use crate::cli::context::Settings;
use crate::cli::output::{Format, report};
use crate::git::Repository;
use crate::git::names::team_branch;
use crate::landing::Queue;
use crate::setup::program;
use crate::team::file::TeamFile;
use crate::team::{audit, preflight};

pub async fn run(settings: &Settings, format: Format) -> Result<()> {
    let file = TeamFile::find(&std::env::current_dir()?)?;
    let rooms = settings.open().await?;
    preflight::check_names(&file, &rooms).await?;
    let repository = Repository::open(&file.root, &program::invoked_path()?, &CancellationToken::new()).await?;
    let find = async {
        // Another clone can reach the same rooms, but knows nothing of the team's branch.
        if Queue::has_run_in(&repository, &file.room) {
            audit::record_losses(&rooms, &repository, &file.room, &file.base).await?;
        }
        anyhow::Ok(rooms.get_report(&file.room).await?)
    };
    let found = match rooms.get_message_count(&file.room).await {
        Err(error) if error.kind == ErrorKind::RoomNotFound => None,
        _ => find.await?,
    };
    let found =
        found.with_context(|| format!("{} has had no job. To give it one: agent-rooms team run JOB", file.room))?;
    format.print(&found, || report::markdown(&found, &team_branch(&file.room)))
}
