//! `redact`: erases a message, a task's words, or everything that holds a text.

use std::io;

use anyhow::Result;
use clap::ArgGroup;
use serde_json::json;

use crate::Rooms;
use crate::cli::context::Settings;
use crate::cli::input;
use crate::cli::output::{self, Format, escape};
use crate::runner::RunFiles;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("what").required(true).args(["seq", "task", "text"])))]
pub struct Args {
    room: String,
    /// The message's seq or id. A seq also works for a task or note whose message was pruned or cleared.
    seq: Option<String>,
    /// Erase this task's text, paths and notes instead
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// List everything in the room that holds this text, in any letter case; - reads it from stdin
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// With --text: erase all that it finds, for good
    #[arg(long, conflicts_with_all = ["seq", "task"])]
    confirm: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, args: Args) -> Result<()> {
    let Args { room, seq, task, text, confirm, format } = args;
    let rooms = settings.open().await?;
    if let Some(text) = text {
        let text = if text == input::STDIN { io::read_to_string(io::stdin())? } else { text };
        return by_text(settings, &rooms, &room, text.trim(), confirm, format).await;
    }
    let done = if let Some(id) = task {
        rooms.redact_task(&room, &id).await?;
        format!("Redacted task {id}")
    } else {
        let seq = seq.unwrap_or_default();
        rooms.redact_message(&room, &seq).await?;
        format!("Redacted {seq}")
    };
    let run_files = RunFiles::of_members(&settings.data_dir()?.path, &rooms, &room).await?;
    run_files.erase()?;
    match run_files.dirs().len() {
        0 => format.print_success(&room, &done),
        count => {
            format.print_success(&room, &format!("{done}, and the logs and conversations of {count} agent(s) in runs/"))
        }
    }
}

async fn by_text(
    settings: &Settings,
    rooms: &Rooms,
    room: &str,
    text: &str,
    confirm: bool,
    format: Format,
) -> Result<()> {
    let found = rooms.redact_text(room, text, confirm).await?;
    let data_dir = settings.data_dir()?.path;
    let mut run_files = RunFiles::of_members(&data_dir, rooms, room).await?;
    run_files.add_those_with(&data_dir, text)?;
    let has_check_output = run_files.has_check_output();
    if confirm {
        run_files.erase()?;
    }

    output::warn_if_any(found.warning.as_deref());
    let run_dirs = Vec::from_iter(run_files.dirs().iter().map(|dir| dir.display().to_string()));
    let mut lines = vec![format!("{} {} place(s)", if confirm { "Erased" } else { "Found in" }, found.count)];
    lines.extend(found.places.iter().map(|place| format!("  {}", escape::line(place))));
    if found.count as usize > found.places.len() {
        lines.push(format!("  and {} more", found.count as usize - found.places.len()));
    }
    let verb = if confirm { "Erased" } else { "Would erase" };
    if has_check_output {
        lines.push(format!("{verb} the output of the room's last check"));
    }
    for dir in &run_dirs {
        lines.push(format!("{verb} the log and conversation in {}", escape::line(dir)));
    }
    if !confirm {
        lines.push(
            "Nothing was erased. To erase all this, and any copy that is no longer in use, add --confirm.".into(),
        );
    }
    let record = json!({
        "success": true,
        "roomName": room,
        "erased": confirm,
        "count": found.count,
        "places": found.places,
        "runs": run_dirs,
    });
    format.print(record, || lines.join("\n"))
}
