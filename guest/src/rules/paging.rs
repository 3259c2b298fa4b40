//! Pages of history.

use std::ops::Range;

use crate::model::error::{Error, Result};
use crate::model::names::{AgentName, RoomName};
use crate::model::validate;
use crate::rules::context::Context;
use crate::rules::teamwork::threads;
use crate::store::files::history::{Addressee, History};
use crate::store::files::index::entry::Entry;
use crate::wit::messages::{Page, PageQuery};

/// Keeps a reply within the 10 MiB that MCP clients buffer, even when it is escaped twice.
const MAX_PAGE_BYTES: u64 = 4 << 20;

type Entries<'h> = Box<dyn Iterator<Item = Result<Entry>> + 'h>;

pub fn get_messages(cx: &Context, query: PageQuery) -> Result<Page> {
    let room = RoomName::parse(&query.room_name)?;
    let agent = query.agent_name.as_deref().map(AgentName::parse).transpose()?;
    let limit = validate::page_limit(query.limit)?;
    let addressee = match (query.mentions_only, &agent) {
        (Some(true), None) => return Err(Error::validation("mentionsOnly needs agentName, to know whose mentions")),
        (Some(true), Some(agent)) => Some(Addressee::new(agent)),
        _ => None,
    };
    cx.in_room(&room, |room| {
        room.read(|history| {
            let warning = history.damage_warning()?;
            let (mut messages, mut bytes, mut has_more) = (Vec::new(), 0, false);
            for entry in select(history, &query, addressee.as_ref())? {
                let entry = entry?;
                bytes += u64::from(entry.len);
                has_more = messages.len() == limit || (bytes > MAX_PAGE_BYTES && !messages.is_empty());
                if has_more {
                    break;
                }
                messages.push(history.message(&entry)?);
            }
            Ok(Page { room_name: room.name.to_string(), count: messages.len() as u32, messages, has_more, warning })
        })
    })
}

/// The messages that a query selects, in its order, from its offset on.
fn select<'h>(history: &'h History, query: &PageQuery, addressee: Option<&'h Addressee>) -> Result<Entries<'h>> {
    let offset = query.offset.unwrap_or(0).try_into().unwrap_or(usize::MAX);
    let after = query.after.as_ref().map(|after| history.bound("after", after)).transpose()?;
    let before = query.before.as_ref().map(|before| history.bound("before", before)).transpose()?;
    let last_seq = before.map_or(u64::MAX, |seq| seq.saturating_sub(1));
    let places = after.map_or(Ok(0), |seq| history.place_after(seq))?..history.place_after(last_seq)?;
    let oldest_first = after.is_some();
    let entries: Entries = match (&query.thread, addressee) {
        (None, None) => return Ok(walk(history, places, oldest_first, offset)),
        (None, Some(agent)) if after.or(before).is_none() => Box::new(history.addressed_to(agent)),
        // A chain can be entered only at its newest end, so paging along it would take ever longer.
        (None, _) => only_addressed(history, walk(history, places, oldest_first, 0), addressee),
        (Some(any), _) => {
            let mut thread = threads::thread(history, history.find("thread", any)?)?;
            thread.retain(|entry| after.is_none_or(|after| entry.seq > after) && entry.seq <= last_seq);
            if !oldest_first {
                thread.reverse();
            }
            only_addressed(history, Box::new(thread.into_iter().map(Ok)), addressee)
        }
    };
    // Unlike `skip`, this keeps errors.
    Ok(Box::new(entries.enumerate().filter(move |(at, entry)| *at >= offset || entry.is_err()).map(|(_, entry)| entry)))
}

fn walk<'h>(history: &'h History, places: Range<u32>, oldest_first: bool, offset: usize) -> Entries<'h> {
    match oldest_first {
        true => Box::new(places.skip(offset).map(|place| history.entry(place))),
        false => Box::new(places.rev().skip(offset).map(|place| history.entry(place))),
    }
}

fn only_addressed<'h>(history: &'h History, entries: Entries<'h>, agent: Option<&'h Addressee>) -> Entries<'h> {
    let Some(agent) = agent else { return entries };
    let keep = |entry: Entry| Ok(history.is_addressed_to(&entry, agent)?.then_some(entry));
    Box::new(entries.filter_map(move |entry| entry.and_then(keep).transpose()))
}
