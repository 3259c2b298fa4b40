//! `send`: posts a message.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::cli::context::Settings;
use crate::cli::input;
use crate::cli::output::{self, Format};
use crate::tools::success;
use crate::types::Draft;
use crate::types::Verdict;

#[derive(clap::Args)]
pub struct Args {
    room: String,
    /// The message; - reads it from stdin
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// Attach a text file of up to 1 MiB; - reads stdin
    #[arg(long, value_name = "FILE")]
    attach: Option<PathBuf>,
    /// Answer the message with this seq or id
    #[arg(long, value_name = "N")]
    reply_to: Option<String>,
    /// Make it a request, which stays open until everyone it mentions has replied
    #[arg(long)]
    expects_reply: bool,
    /// With --reply-to: approve or reject that message's attachment, or withdraw your request
    #[arg(long, value_name = "VERDICT")]
    verdict: Option<String>,
    /// Mark it as written by a person [default: on at a terminal, if no agent name is set]
    #[arg(long)]
    person: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, args: Args) -> Result<()> {
    let rooms = settings.open().await?;
    let text = if args.text == input::STDIN {
        input::read_text(Path::new(input::STDIN))?.trim_end().to_owned()
    } else {
        args.text
    };
    let attachment = input::read_attachment(args.attach.as_deref())?;
    if attachment.as_deref() == Some("") {
        output::warn("the attachment is empty");
    }
    let is_at_terminal = io::stdin().is_terminal() || io::stdout().is_terminal();
    let is_person = args.person || (is_at_terminal && settings.agent().is_none());
    let draft = Draft {
        reply_to: args.reply_to,
        expects_reply: Some(args.expects_reply),
        attachment,
        attachment_name: args.attach.as_deref().and_then(attachment_name),
        verdict: args.verdict.map(|word| Verdict::parse("verdict", &word)).transpose()?,
        person: Some(is_person),
        ..Draft::new(&settings.acting_name()?, &args.room, &text)
    };

    let receipt = rooms.send_message(&draft).await?;
    if !receipt.not_in_room.is_empty() {
        output::warn(&format!("not in the room: {}", receipt.not_in_room.join(", ")));
    }
    if !receipt.offline.is_empty() {
        output::warn(&format!("offline: {}", receipt.offline.join(", ")));
    }
    args.format.print(success(&receipt), || format!("Sent #{} to {}", receipt.seq, receipt.room_name))
}

fn attachment_name(path: &Path) -> Option<String> {
    let name = path.file_name()?;
    if name == input::STDIN { None } else { Some(name.display().to_string()) }
}
