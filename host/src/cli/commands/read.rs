//! `read`: shows a page of a room's messages, or one attachment.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;

use crate::Rooms;
use crate::cli::context::Settings;
use crate::cli::output::{self, Format, escape, message};
use crate::types::PageQuery;

#[derive(clap::Args)]
pub struct Args {
    room: String,
    /// How many messages, up to 1000 [default: 50]
    #[arg(long, short = 'n')]
    limit: Option<u32>,
    /// How many messages to skip
    #[arg(long)]
    offset: Option<u64>,
    /// Only messages before this seq or id
    #[arg(long, value_name = "N")]
    before: Option<String>,
    /// Only the thread of this seq or id
    #[arg(long, value_name = "N")]
    thread: Option<String>,
    /// Print the attachment of this seq or id instead
    #[arg(long, value_name = "N")]
    attachment: Option<String>,
    /// Show the messages that follow this seq or id, instead of the latest
    #[arg(long, value_name = "N")]
    after: Option<String>,
    /// Only messages addressed to you
    #[arg(long)]
    mentions_only: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, args: Args) -> Result<()> {
    let rooms = settings.open().await?;
    if let Some(message) = &args.attachment {
        return print_attachment(&rooms, &args.room, message).await;
    }
    let query = PageQuery {
        room_name: args.room,
        agent_name: if args.mentions_only { Some(settings.acting_name()?) } else { None },
        limit: args.limit,
        offset: args.offset,
        mentions_only: Some(args.mentions_only),
        before: args.before,
        after: args.after,
        thread: args.thread,
    };
    let page = rooms.get_messages(&query).await?;
    output::warn_if_any(page.warning.as_deref());
    let mut oldest_first: Vec<_> = page.messages.iter().collect();
    oldest_first.sort_by_key(|message| message.seq);
    args.format.print(&page, || message::render_all(oldest_first, false))
}

/// A terminal gets the text escaped. A file or a pipe gets it exactly as it was sent.
async fn print_attachment(rooms: &Rooms, room: &str, message: &str) -> Result<()> {
    let mut offset = Some(0);
    while offset.is_some() {
        let page = rooms.read_attachment(room, message, offset, None).await?;
        let text = if io::stdout().is_terminal() { escape::block(&page.text, "") + "\n" } else { page.text };
        io::stdout().write_all(text.as_bytes())?;
        offset = page.next_offset;
    }
    Ok(io::stdout().flush()?)
}
