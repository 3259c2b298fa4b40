//! Threads and open requests. The index chains requests and replies, so other messages cost nothing.

use std::collections::BTreeMap;

use crate::model::addressing;
use crate::model::error::{Error, Result};
use crate::model::names::RoomName;
use crate::rules::context::Context;
use crate::store::files::history::History;
use crate::store::files::index::entry::{Entry, REQUEST};
use crate::wit::teamwork::Excerpt;

const MAX_CHAIN_FOR_REQUESTS: usize = 10_000;
const MAX_OPEN_REQUESTS: usize = 1000;
const LISTED_CHARS: usize = 300;

/// Requests and replies, newest first.
fn chain<'h>(history: &'h History) -> impl Iterator<Item = Result<Entry>> + 'h {
    let mut link = history.summary().threaded_head;
    std::iter::from_fn(move || {
        let place = std::mem::take(&mut link).checked_sub(1)?;
        let entry = history
            .entry(place)
            .and_then(|entry| if entry.previous_threaded <= place { Ok(entry) } else { Err(Error::stale_index()) });
        Some(entry.inspect(|entry| link = entry.previous_threaded))
    })
}

/// The message that began the thread of `any`, and all that follows from it; oldest first.
pub fn thread(history: &History, any: Entry) -> Result<Vec<Entry>> {
    let mut root = any;
    while let Some(parent) = root.parent().map(|seq| history.find_seq(seq)).transpose()?.flatten() {
        root = parent;
    }
    let later = chain(history).take_while(|entry| entry.as_ref().ok().is_none_or(|entry| entry.seq > root.seq));
    let mut thread = vec![root];
    for entry in later.collect::<Result<Vec<_>>>()?.into_iter().rev() {
        if entry.parent().is_some_and(|parent| thread.binary_search_by_key(&parent, |entry| entry.seq).is_ok()) {
            thread.push(entry);
        }
    }
    Ok(thread)
}

pub fn list_requests(cx: &Context, room_name: String) -> Result<Vec<Excerpt>> {
    cx.in_room(&RoomName::parse(&room_name)?, |room| room.read(|history| open_requests(history, LISTED_CHARS)))
}

pub fn open_requests(history: &History, max_chars: usize) -> Result<Vec<Excerpt>> {
    let (mut replies, mut open) = (BTreeMap::<u64, Vec<Entry>>::new(), Vec::new());
    for entry in chain(history).take(MAX_CHAIN_FOR_REQUESTS) {
        let entry = entry?;
        let replies_to_it = replies.remove(&entry.seq).unwrap_or_default();
        if entry.flags & REQUEST != 0
            && open.len() < MAX_OPEN_REQUESTS
            && let Some(names) = awaited(history, &entry, &replies_to_it)?
        {
            open.push(Excerpt { waiting_for: Some(names), ..excerpt(history, &entry, max_chars)? });
        }
        entry.parent().into_iter().for_each(|parent| replies.entry(parent).or_default().push(entry));
    }
    Ok(open)
}

fn awaited(history: &History, request: &Entry, replies: &[Entry]) -> Result<Option<Vec<String>>> {
    let sender = |entry| history.with_record(entry, |record| record.agent_name.to_ascii_lowercase());
    let (repliers, members) = (replies.iter().map(sender).collect::<Result<_>>()?, history.room.members()?);
    history.with_record(request, |request| addressing::awaited(&request, &repliers, &members))
}

pub fn excerpt(history: &History, entry: &Entry, max_chars: usize) -> Result<Excerpt> {
    let mut whole = history.message(entry)?;
    shorten(&mut whole.message, max_chars);
    let crate::types::Message { seq, agent_name, message, timestamp, attachment, .. } = whole;
    Ok(Excerpt { seq, agent_name, message, timestamp, attachment, waiting_for: None })
}

pub fn shorten(text: &mut String, max_chars: usize) {
    if let Some((cut, _)) = text.char_indices().nth(max_chars) {
        text.replace_range(cut.., "…");
    }
}
