//! Threads and open requests. Only requests and replies are looked at, so other messages cost nothing.

use std::collections::{BTreeMap, HashSet};

use crate::model::addressing;
use crate::model::error::Result;
use crate::model::names::RoomName;
use crate::rules::{Context, lookup};
use crate::store::{Room, Row, Select, Tag};
use crate::types::{Excerpt, Message, Verdict};

const MAX_CHAIN_FOR_REQUESTS: usize = 10_000;
const MAX_OPEN_REQUESTS: usize = 1000;
const LISTED_CHARS: usize = 300;

/// The whole thread that the message `any` belongs to, oldest first.
pub fn thread(room: &dyn Room, any: Row) -> Result<Vec<Row>> {
    let mut root = any;
    while let Some(seq) = root.reply_to
        && let Some(parent) = room.row(seq)?
    {
        root = parent;
    }
    let mut thread = vec![root];
    for row in room.select(Select::oldest(root.seq + 1..u64::MAX).with([Tag::Threaded]))? {
        let row = row?;
        if row.reply_to.is_some_and(|parent| thread.binary_search_by_key(&parent, |row| row.seq).is_ok()) {
            thread.push(row);
        }
    }
    Ok(thread)
}

/// A request, open or not, with its replies.
pub struct Request {
    pub row: Row,
    pub replies: Vec<Row>,
}

/// The room's recent requests, newest first.
pub fn requests(room: &dyn Room) -> Result<impl Iterator<Item = Result<Request>>> {
    let mut replies = BTreeMap::<u64, Vec<Row>>::new();
    let rows = room.select(Select::newest(Select::EVERY_SEQ).with([Tag::Threaded]))?.take(MAX_CHAIN_FOR_REQUESTS);
    let mut gather = move |row: Row| {
        if let Some(parent) = row.reply_to {
            replies.entry(parent).or_default().push(row);
        }
        let replies = replies.remove(&row.seq).unwrap_or_default();
        row.expects_reply.then_some(Request { row, replies })
    };
    Ok(rows.filter_map(move |row| row.map(&mut gather).transpose()))
}

impl Request {
    /// An excerpt of the request that lists up to `names` of the agents it awaits, or `None` if it is closed. With
    /// `only`, it is also `None` unless that agent is awaited.
    pub fn excerpt_if_open(
        &self,
        room: &dyn Room,
        only: Option<&str>,
        names: usize,
        max_chars: usize,
    ) -> Result<Option<Excerpt>> {
        let members = room.members()?;
        let mut repliers = HashSet::new();
        for reply in &self.replies {
            let (sender, verdict) =
                room.with_record(reply, |reply| (reply.agent_name.to_ascii_lowercase(), reply.known_verdict()))?;
            if verdict == Some(Verdict::Withdraw) {
                return Ok(None);
            }
            repliers.insert(sender);
        }
        let awaited =
            room.with_record(&self.row, |request| addressing::awaited(&request, &repliers, members, only, names))?;
        let Some(awaited) = awaited else { return Ok(None) };
        if only.is_some() && awaited.is_empty() {
            return Ok(None);
        }
        Ok(Some(Excerpt { waiting_for: Some(awaited), ..excerpt(room, &self.row, max_chars)? }))
    }
}

pub fn list_requests(cx: &Context, room_name: String) -> Result<Vec<Excerpt>> {
    cx.read(&RoomName::parse(&room_name)?, |room| {
        room.read_members_first()?;
        let open = requests(room)?.map(|request| request?.excerpt_if_open(room, None, usize::MAX, LISTED_CHARS));
        open.filter_map(Result::transpose).take(MAX_OPEN_REQUESTS).collect()
    })
}

pub fn excerpt(room: &dyn Room, row: &Row, max_chars: usize) -> Result<Excerpt> {
    let Message { seq, agent_name, mut message, timestamp, attachment, .. } = lookup::message(room, row)?;
    shorten(&mut message, max_chars);
    Ok(Excerpt { seq, agent_name, message, timestamp, attachment, waiting_for: None })
}

pub fn shorten(text: &mut String, max_chars: usize) {
    if let Some((cut, _)) = text.char_indices().nth(max_chars) {
        text.replace_range(cut.., "…");
    }
}
