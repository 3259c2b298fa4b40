//! `tail`: shows messages as they arrive, and marks none of them read.

use std::collections::HashMap;

use anyhow::Result;

use crate::Rooms;
use crate::cli::context::Settings;
use crate::cli::output::{self, Format, message};
use crate::types::{Message, PageQuery};

#[derive(clap::Args)]
pub struct Args {
    room: Option<String>,
    /// How many earlier messages to show first
    #[arg(long, short = 'n', default_value_t = 10)]
    lines: u32,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, args: Args) -> Result<()> {
    let rooms = settings.open().await?;
    let mut changes = rooms.changes();
    let mut last_seqs = print_backlog(&rooms, &args).await?;
    loop {
        let names = followed_rooms(&rooms, &args).await?;
        for room in &names {
            let last_seq = last_seqs.entry(room.clone()).or_default();
            print_new(&rooms, room, last_seq, &args).await?;
        }
        changes.next(&names, args.room.is_none()).await;
    }
}

async fn followed_rooms(rooms: &Rooms, args: &Args) -> Result<Vec<String>> {
    if let Some(room) = &args.room {
        return Ok(vec![room.clone()]);
    }
    let readable = rooms.all_rooms().await?.into_iter().filter(|room| room.warning.is_none());
    Ok(readable.map(|room| room.name).collect())
}

/// Prints the latest messages, and gives the `seq` of each room's last one.
async fn print_backlog(rooms: &Rooms, args: &Args) -> Result<HashMap<String, u64>> {
    let mut last_seqs = HashMap::new();
    let mut backlog = Vec::new();
    for room in followed_rooms(rooms, args).await? {
        // Even if none is to be shown, one message is needed to learn where the room ends.
        let query = PageQuery { limit: Some(args.lines.max(1)), ..PageQuery::new(&room) };
        let page = rooms.get_messages(&query).await?;
        output::warn_if_any(page.warning.as_deref());
        last_seqs.insert(room, page.messages.first().map_or(0, |newest| newest.seq));
        backlog.extend(page.messages.into_iter().rev());
    }
    if args.room.is_none() {
        backlog.sort_by(|a, b| a.timestamp.cmp(&b.timestamp));
    }
    let first_shown = backlog.len().saturating_sub(args.lines as usize);
    print(&backlog[first_shown..], args)?;
    Ok(last_seqs)
}

/// Prints the messages after `last_seq`, and moves it past them.
async fn print_new(rooms: &Rooms, room: &str, last_seq: &mut u64, args: &Args) -> Result<()> {
    let latest = rooms.get_messages(&PageQuery { limit: Some(1), ..PageQuery::new(room) }).await?;
    let newest_seq = latest.messages.first().map_or(0, |message| message.seq);
    if newest_seq < *last_seq {
        // The log was cleared or replaced.
        *last_seq = 0;
    }
    while *last_seq < newest_seq {
        let query = PageQuery { after: Some(last_seq.to_string()), ..PageQuery::new(room) };
        let page = rooms.get_messages(&query).await?;
        print(&page.messages, args)?;
        *last_seq = page.messages.last().map_or(newest_seq, |message| message.seq);
    }
    Ok(())
}

fn print(messages: &[Message], args: &Args) -> Result<()> {
    for message in messages {
        args.format.print(message, || message::render(message, args.room.is_none()))?;
    }
    Ok(())
}
