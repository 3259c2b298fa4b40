//! `tail`: a live view that moves no read position.

use std::collections::HashMap;

use anyhow::Result;

use super::args::Tail;
use super::show;
use crate::Rooms;
use crate::types::{MessageV2, PageQuery};

pub async fn run(rooms: &Rooms, args: Tail) -> Result<()> {
    let mut changes = rooms.changes();
    let mut shown_up_to = HashMap::new();
    let mut backlog = Vec::new();
    for room in room_names(rooms, &args).await? {
        let page =
            rooms.get_messages_v2(&PageQuery { limit: Some(args.lines.max(1)), ..PageQuery::new(&room) }).await?;
        show::warn(page.warning.as_deref());
        shown_up_to.insert(room, page.messages.first().map_or(0, |newest| newest.seq));
        backlog.extend(page.messages.into_iter().rev());
    }
    if args.room.is_none() {
        backlog.sort_by(|a, b| a.timestamp.cmp(&b.timestamp));
    }
    print(&backlog[backlog.len().saturating_sub(args.lines as usize)..], &args)?;
    loop {
        let names = room_names(rooms, &args).await?;
        for room in &names {
            print_new(rooms, room, shown_up_to.entry(room.clone()).or_default(), &args).await?;
        }
        changes.next(&names, args.room.is_none()).await;
    }
}

async fn room_names(rooms: &Rooms, args: &Tail) -> Result<Vec<String>> {
    Ok(match &args.room {
        Some(room) => vec![room.clone()],
        None => rooms
            .list_rooms(None)
            .await?
            .into_iter()
            .filter(|room| room.warning.is_none())
            .map(|room| room.name)
            .collect(),
    })
}

async fn print_new(rooms: &Rooms, room: &str, shown_up_to: &mut u64, args: &Tail) -> Result<()> {
    let newest = rooms.get_messages_v2(&PageQuery { limit: Some(1), ..PageQuery::new(room) }).await?.messages.pop();
    let newest = newest.map_or(0, |message| message.seq);
    if newest < *shown_up_to {
        // The log was cleared or replaced.
        *shown_up_to = 0;
    }
    while *shown_up_to < newest {
        let page =
            rooms.get_messages_v2(&PageQuery { after: Some(shown_up_to.to_string()), ..PageQuery::new(room) }).await?;
        print(&page.messages, args)?;
        *shown_up_to = page.messages.last().map_or(newest, |message| message.seq);
    }
    Ok(())
}

fn print(messages: &[MessageV2], args: &Tail) -> Result<()> {
    messages
        .iter()
        .try_for_each(|message| args.format.print(message, || show::messages([message], args.room.is_none())))
}
