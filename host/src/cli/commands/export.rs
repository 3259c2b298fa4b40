//! `export`: writes a room's messages to stdout, in batches, so that a room of any size fits in memory.

use std::io::{self, Write};

use anyhow::Result;
use clap::ValueEnum;

use crate::Rooms;
use crate::cli::context::Settings;
use crate::cli::output::{self, escape, message};
use crate::types::{Message, PageQuery};

const MARKDOWN_BATCH_MESSAGES: u32 = 1000;

#[derive(clap::Args)]
pub struct Args {
    room: String,
    #[arg(long, default_value = "jsonl")]
    format: FileFormat,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum FileFormat {
    Jsonl,
    Markdown,
}

struct Batch {
    text: String,
    message_count: usize,
    last_seq: u64,
    has_more: bool,
    warning: Option<String>,
}

pub async fn run(settings: &Settings, Args { room, format }: Args) -> Result<()> {
    let rooms = settings.open().await?;
    let total = rooms.get_message_count(&room).await?;
    if format == FileFormat::Markdown {
        output::print(&format!("# {room}"))?;
    }
    let mut exported = 0;
    let mut last_seq = 0;
    loop {
        let batch = match format {
            FileFormat::Jsonl => jsonl_batch(&rooms, &room, last_seq).await?,
            FileFormat::Markdown => markdown_batch(&rooms, &room, last_seq).await?,
        };
        output::clear_progress();
        io::stdout().write_all(batch.text.as_bytes())?;
        if !batch.has_more {
            output::warn_if_any(batch.warning.as_deref());
            if format == FileFormat::Markdown {
                output::warn("Markdown is for reading. It has no text of attachments, and cannot be imported.");
            }
            return Ok(());
        }
        exported += batch.message_count;
        last_seq = batch.last_seq;
        output::show_progress(&format!("exported {exported} of {total}"));
    }
}

async fn jsonl_batch(rooms: &Rooms, room: &str, after: u64) -> Result<Batch> {
    let export = rooms.export_lines(room, after).await?;
    Ok(Batch {
        text: export.lines.lines().map(|line| escape::json(line) + "\n").collect(),
        message_count: export.lines.lines().count(),
        last_seq: export.last_seq,
        has_more: export.has_more,
        warning: export.warning,
    })
}

async fn markdown_batch(rooms: &Rooms, room: &str, after: u64) -> Result<Batch> {
    let query =
        PageQuery { after: Some(after.to_string()), limit: Some(MARKDOWN_BATCH_MESSAGES), ..PageQuery::new(room) };
    let page = rooms.get_messages(&query).await?;
    let last_seq = page.messages.last().map_or(after, |message| message.seq);
    // Only an export knows what else the room holds, so an empty one is made for its warning.
    let warning = if page.has_more { None } else { rooms.export_lines(room, last_seq).await?.warning };
    Ok(Batch {
        text: page.messages.iter().map(to_markdown).collect(),
        message_count: page.messages.len(),
        last_seq,
        has_more: page.has_more,
        warning,
    })
}

/// Users' text goes only into code spans and code blocks, so that it cannot become markup.
fn to_markdown(message: &Message) -> String {
    let heading = format!("{} at {}{}", message.agent_name, message.timestamp, message::annotations(message));
    let heading = escape::line(&heading);
    let text = escape::block(&message.message, "");
    let span = fence_for(&heading, 1);
    let block = fence_for(&text, 3);
    format!("\n**#{}** {span} {heading} {span}\n\n{block}text\n{text}\n{block}\n", message.seq)
}

/// Gives a run of backticks that is longer than any in `text`, so that the text cannot close it.
fn fence_for(text: &str, min_length: usize) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(min_length.max(longest_run + 1))
}
