//! Sending messages and reading history.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::history::{Addressee, History};
use crate::index::entry::Entry;
use crate::names::{AgentName, RoomName};
use crate::record::Record;
use crate::wit::messages::{Draft, Page, PageQuery, Receipt};
use crate::{mentions, metadata, time, validate};

/// Keeps a reply within the 10 MiB that MCP clients buffer.
const MAX_PAGE_BYTES: u64 = 6 << 20;

pub fn send_message(cx: &Context, draft: Draft) -> Result<Receipt> {
    let agent = AgentName::parse(&draft.agent_name)?;
    let room = RoomName::parse(&draft.room_name)?;
    check_text(cx, "message", &draft.message)?;
    let metadata = draft.metadata.map(|json| metadata::parse("metadata", &json)).transpose()?;
    let mut record = [Record { metadata: metadata.as_deref(), ..compose(cx, &agent, &draft.message) }];
    cx.in_room(&room, |room| room.write(|history| Ok(history.append(&mut record)?.then_some(()))))?;
    let [record] = record;
    Ok(Receipt {
        message_id: record.id.into(),
        seq: record.seq.unwrap_or_default(),
        room_name: draft.room_name,
        timestamp: record.timestamp.into(),
        mentions: record.mentions.into_iter().map(Into::into).collect(),
    })
}

fn check_text(cx: &Context, field: &str, text: &str) -> Result<()> {
    validate::length(field, text, 1..=cx.settings.max_message_chars).map_err(|mut error| {
        if !text.is_empty() {
            error.message +=
                ". Send long text as an attachment, or raise --max-message-chars (AGENT_COMM_MAX_MESSAGE_CHARS).";
        }
        error
    })
}

fn compose<'a>(cx: &Context, agent: &'a AgentName, text: &'a str) -> Record<'a> {
    Record {
        id: cx.new_id().into(),
        agent_name: (**agent).into(),
        message: text.into(),
        timestamp: time::format(cx.disk.now_ms()).into(),
        mentions: mentions::extract(text).into_iter().map(Into::into).collect(),
        ..Record::default()
    }
}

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

type Entries<'h> = Box<dyn Iterator<Item = Result<Entry>> + 'h>;

/// The messages that a query selects, in its order, from its offset on.
fn select<'h>(history: &'h History, query: &PageQuery, addressee: Option<&'h Addressee>) -> Result<Entries<'h>> {
    let offset = query.offset.unwrap_or(0).try_into().unwrap_or(usize::MAX);
    Ok(match addressee {
        None => Box::new((0..history.count()).rev().skip(offset).map(|place| history.entry(place))),
        Some(agent) => skip(history.addressed_to(agent), offset),
    })
}

/// Unlike `Iterator::skip`, keeps errors.
fn skip<'h>(entries: impl Iterator<Item = Result<Entry>> + 'h, count: usize) -> Entries<'h> {
    Box::new(entries.enumerate().filter(move |(at, entry)| *at >= count || entry.is_err()).map(|(_, entry)| entry))
}

pub fn get_message_count(cx: &Context, room_name: String) -> Result<u64> {
    cx.in_room(&RoomName::parse(&room_name)?, |room| room.read(|history| Ok(history.count().into())))
}

pub fn extract_mentions(text: String) -> Vec<String> {
    mentions::extract(&text).into_iter().map(Into::into).collect()
}
