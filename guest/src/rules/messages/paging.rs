//! Pages of history.

use crate::model::error::{Error, Result};
use crate::model::names::{AgentName, RoomName};
use crate::model::validate;
use crate::rules::threads;
use crate::rules::{Context, lookup};
use crate::store::{Room, Rows, Select, Tag};
use crate::wit::messages::{Page, PageQuery};

/// Keeps a reply within the 10 MiB that MCP clients buffer, even when it is escaped twice.
const MAX_PAGE_BYTES: u64 = 4 << 20;

pub fn get_messages(cx: &Context, query: PageQuery) -> Result<Page> {
    let room = RoomName::parse(&query.room_name)?;
    let agent = query.agent_name.as_deref().map(AgentName::parse).transpose()?;
    let limit = validate::page_limit(query.limit)?;
    let addressed = match (query.mentions_only, &agent) {
        (Some(true), None) => return Err(Error::validation("mentionsOnly needs agentName, to know whose mentions")),
        (Some(true), Some(agent)) => Some(Tag::For(agent)),
        _ => None,
    };
    cx.read(&room, |room| {
        let mut messages = Vec::new();
        let mut bytes = 0;
        let mut has_more = false;
        for row in select(room, &query, addressed, limit as u32 + 1)? {
            let row = row?;
            bytes += u64::from(row.bytes);
            has_more = messages.len() == limit || (bytes > MAX_PAGE_BYTES && !messages.is_empty());
            if has_more {
                break;
            }
            messages.push(lookup::message(room, &row)?);
        }
        let room_name = room.name().to_string();
        let count = messages.len() as u32;
        Ok(Page { room_name, count, messages, has_more, warning: lookup::damage_warning(room)? })
    })
}

/// The messages that a query selects, in its order, from its offset on.
fn select<'r>(room: &'r dyn Room, query: &PageQuery, addressed: Option<Tag<'r>>, expected: u32) -> Result<Rows<'r>> {
    let bound =
        |field, reference: &Option<String>| reference.as_ref().map(|text| lookup::bound(room, field, text)).transpose();
    let after = bound("after", &query.after)?;
    let before = bound("before", &query.before)?;
    let seqs = after.map_or(0, |seq| seq.saturating_add(1))..before.unwrap_or(u64::MAX);
    let newest_first = after.is_none();
    let skip = query.offset.unwrap_or(0);
    let Some(any) = &query.thread else {
        return room.select(Select { newest_first, skip, expected, ..Select::oldest(seqs).with(addressed) });
    };
    let mut rows = Vec::new();
    for row in threads::thread(room, lookup::find(room, "thread", any)?)? {
        if seqs.contains(&row.seq) && addressed.map_or(Ok(true), |tag| room.has(&row, tag))? {
            rows.push(row);
        }
    }
    if newest_first {
        rows.reverse();
    }
    Ok(Box::new(rows.into_iter().skip(skip.try_into().unwrap_or(usize::MAX)).map(Ok)))
}
