//! `team report`: what has become of the last job, and of each of its tasks.

use anyhow::{Context, Result};

use crate::ErrorKind;
use crate::cli::context::Settings;
use crate::cli::output::{Format, report};
use crate::git::names::team_branch;
use crate::team::file::TeamFile;
use crate::team::preflight;
use crate::types::ReportQuery;

pub async fn run(settings: &Settings, format: Format) -> Result<()> {
    let file = TeamFile::find(&std::env::current_dir()?)?;
    let rooms = settings.open().await?;
    preflight::check_names(&file, &rooms).await?;
    let query = ReportQuery { room_name: file.room.clone(), budget: file.budget };
    let found = match rooms.get_report(&query).await {
        Err(error) if error.kind == ErrorKind::RoomNotFound => None,
        found => found?,
    };
    let found =
        found.with_context(|| format!("{} has had no job. To give it one: agent-rooms team run JOB", file.room))?;
    format.print(&found, || report::markdown(&found, &team_branch(&file.room)))
}
