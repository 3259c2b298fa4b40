//! `task update`, and the subcommands that also set a state: `done`, `fail`, `reject`, `cancel` and `reopen`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use crate::cli::context::Settings;
use crate::cli::input;
use crate::cli::output::{Format, escape};
use crate::git::{self, Repository};
use crate::minor_failures::tolerate;
use crate::setup::program;
use crate::types::{TaskState, TaskUpdate};

#[derive(clap::Args)]
pub struct Args {
    room: String,
    id: String,
    #[command(flatten)]
    format: Format,
    /// A note for whoever works on this task, or on one that needs it
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Attach a text file of up to 1 MiB; - reads stdin
    #[arg(long, value_name = "FILE")]
    attach: Option<PathBuf>,
    /// With done: hand in this commit of the repository that you are in, such as HEAD
    #[arg(long, value_name = "REV")]
    commit: Option<String>,
    /// Reassign the task; the name "all" lets anyone take it
    #[arg(long = "for", value_name = "NAME")]
    assignee: Option<String>,
    /// Replace the list of tasks that must be done first; with no ID, clear it
    #[arg(long, value_name = "ID", value_delimiter = ',', num_args = 0..=1)]
    needs: Option<Vec<String>>,
    /// Replace the task's text
    #[arg(long)]
    text: Option<String>,
    /// Replace the task's paths or, as its holder, add to them; repeatable; with no PATH, clear them
    #[arg(long = "path", visible_alias = "paths", value_name = "PATH", num_args = 0..=1)]
    paths: Option<Vec<String>>,
    /// Change who must approve it; the name "all" leaves it without a reviewer
    #[arg(long, value_name = "NAME")]
    reviewer: Option<String>,
    /// With a verdict: the message whose attachment you have read. If another has been handed in since, nothing is stored
    #[arg(long, value_name = "SEQ")]
    attachment_seq: Option<u64>,
}

pub async fn run(settings: &Settings, args: Args, new_state: Option<TaskState>) -> Result<()> {
    let rooms = settings.open().await?;
    let commit = match &args.commit {
        Some(revision) => Some(git::commit_named(Path::new("."), revision).await.context("--commit")?),
        None => None,
    };
    let update = TaskUpdate {
        state: new_state,
        note: args.note,
        attachment: input::read_attachment(args.attach.as_deref())?,
        commit,
        for_: args.assignee,
        needs: args.needs,
        text: args.text,
        paths: args.paths,
        reviewer: args.reviewer,
        attachment_seq: args.attachment_seq,
        person: Some(settings.agent().is_none()),
        ..TaskUpdate::new(&settings.acting_name()?, &args.room, &args.id)
    };
    let updated = rooms.update_task(&update).await?;
    if let Some(commit) = &update.commit {
        tolerate("keep a commit that was handed in", keep(&args.room, &args.id, commit).await);
    }
    let mut summary = format!("{}: {}", args.id, updated.state);
    if !updated.unblocked.is_empty() {
        summary += &format!("; now ready: {}", updated.unblocked.join(", "));
    }
    if let Some(hint) = &updated.hint {
        summary += &format!(". {hint}");
    }
    args.format.print(&updated, || escape::line(&summary))
}

/// The queue does this too, but it may not see the commit until git has collected it as garbage.
async fn keep(room: &str, id: &str, commit: &str) -> Result<()> {
    let repository = Repository::open(Path::new("."), &program::invoked_path()?, &CancellationToken::new()).await?;
    repository.keep_hand_ins(room, &[(id, commit)]).await
}
