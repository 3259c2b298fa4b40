//! Handing members their unread messages.

mod acks;
pub(super) mod deadlocks;
pub(super) mod early_mail;
mod inbox;
pub(super) mod rebasing;
mod token;
mod waiting;

pub use acks::{ack_for, acknowledge};
use inbox::Filter;
pub(super) use inbox::{Inbox, Senders, UnreadCountCache};
use token::{Advance, Token};
pub use token::{mark_read, mark_unread};
pub use waiting::{begin_wait, end_wait, poll_wait, timeout_ms};

use super::reply_limit::{MAX_REPLY_BYTES, ReplyLimit};
use super::{Context, erasing, facts, lookup, pauses, presence};
use crate::model::error::{Error, Result};
use crate::model::facts::TASK;
use crate::model::names::AgentName;
use crate::model::position::{Mark, Position};
use crate::model::presence::Waiting;
use crate::model::{time, validate};
use crate::store::Room;
use crate::types::Message;
use crate::wit::delivery::{Unread, UnreadQuery};

/// Once this many messages in a row are not for the member, a token moves its position past them, so that they are not
/// examined again.
const MIN_MESSAGES_TO_SKIP: u64 = 64;

/// What one room holds for a reader.
struct RoomUnread {
    messages: Vec<Message>,
    /// The filter under which `messages` are the oldest unread ones.
    filter: Filter,
    /// How to move the position. At this stage it only skips messages that are not for the reader.
    advance: Advance,
    warning: Option<String>,
    needs_turn: bool,
}

fn parse(query: &UnreadQuery) -> Result<(AgentName, ReplyLimit)> {
    let agent = AgentName::parse(&query.agent_name)?;
    if query.reply_to.is_some() && query.room_name.is_none() {
        return Err(Error::validation("replyTo needs roomName, the room of that message"));
    }
    let bytes = query.max_bytes.map_or(MAX_REPLY_BYTES, |bytes| bytes as usize);
    let bytes = validate::within("maxBytes", bytes, 1..=MAX_REPLY_BYTES)?;
    Ok((agent, ReplyLimit::new(validate::page_limit(query.limit)?, bytes)))
}

fn filter_of(room: &dyn Room, query: &UnreadQuery) -> Result<Filter> {
    Ok(match &query.reply_to {
        Some(parent) => Filter::RepliesTo(lookup::find(room, "replyTo", parent)?.seq),
        None if query.mentions_only == Some(true) => Filter::Addressed,
        None => Filter::All,
    })
}

pub fn peek_unread(cx: &Context, query: UnreadQuery, waiting: bool) -> Result<Unread> {
    let unread = peek(cx, &query, waiting, None)?;
    let is_for_a_prompt = !waiting && query.mentions_only == Some(true) && query.reply_to.is_none();
    if unread.has_more && is_for_a_prompt && is_paused_anywhere(cx, &query)? {
        // In a pause an agent can only answer people, so their words must not wait behind a pile of other mail.
        let from_people = peek(cx, &query, waiting, Some(Filter::FromPeople))?;
        if !from_people.messages.is_empty() {
            return Ok(Unread { has_more: true, ..from_people });
        }
    }
    Ok(unread)
}

fn is_paused_anywhere(cx: &Context, query: &UnreadQuery) -> Result<bool> {
    let mut is_paused = false;
    let gather = |_, notice: Option<String>| is_paused |= notice.is_some();
    cx.read_rooms_of(&query.agent_name, query.room_name.as_deref(), pauses::notice, gather)?;
    Ok(is_paused)
}

/// `filter` takes the place of the one that the query asks for.
fn peek(cx: &Context, query: &UnreadQuery, waiting: bool, filter: Option<Filter>) -> Result<Unread> {
    let (agent, mut reply_limit) = parse(query)?;
    let mut messages = Vec::new();
    let mut found = Vec::new();
    let mut warning = None;
    let mut needs_turn = false;
    let look = |room: &dyn Room| {
        let peek = peek_room(room, &agent, query, filter, reply_limit)?;
        if waiting {
            let reply_to = if let Filter::RepliesTo(seq) = peek.filter { Some(seq) } else { None };
            let wait = if peek.messages.is_empty() {
                Waiting { since_ms: cx.now_ms(), reply_to, for_claim: false }
            } else {
                Waiting::default()
            };
            room.set_waiting(&agent, wait);
        } else if facts::last_line(room, TASK)?.is_some() {
            // Hooks look for messages without waiting. That counts as activity in a room with tasks, so that an agent
            // without a server does not lose the task that it holds.
            presence::note_activity(cx, &agent);
        }
        Ok(peek)
    };
    let unreadable = cx.read_rooms_of(&agent, query.room_name.as_deref(), look, |room, peek| {
        let older = |a: &Message, b: &Message| time::parse(&a.timestamp) < time::parse(&b.timestamp);
        found.push((room, peek.filter, peek.advance, peek.messages.is_empty()));
        messages = reply_limit.merge(std::mem::take(&mut messages), peek.messages, older);
        warning = warning.take().or(peek.warning);
        needs_turn |= peek.needs_turn;
    })?;
    let fitting = messages.iter().take_while(|message| reply_limit.admits(message)).count();
    let has_more = !messages.split_off(fitting).is_empty();
    if waiting && messages.is_empty() {
        presence::note_activity(cx, &agent);
    }
    let mut token = Token { agent: query.agent_name.clone(), rooms: Vec::new() };
    let mut rooms = Vec::new();
    for (room, filter, mut advance, was_empty) in found {
        if !was_empty {
            advance.by =
                handed_over(filter, &advance.from, messages.iter().filter(|message| message.room_name == *room));
        } else if waiting && !messages.is_empty() {
            // Another room has ended the wait. The record of a wait is only a hint, so a failure is ignored.
            let _ = cx.read(&room, |room| {
                room.set_waiting(&agent, Waiting::default());
                Ok(())
            });
        }
        if advance.by != Position::default() {
            token.rooms.push((room.to_string(), advance));
        }
        rooms.push(room.to_string());
    }
    let token = serde_json::to_string(&token).unwrap_or_default();
    Ok(Unread { token, messages, has_more, needs_turn, rooms, warning: unreadable.or(warning) })
}

fn peek_room(
    room: &dyn Room,
    agent: &str,
    query: &UnreadQuery,
    filter: Option<Filter>,
    reply_limit: ReplyLimit,
) -> Result<RoomUnread> {
    let inbox = Inbox::open(room, agent)?;
    let mut filter = filter.map_or_else(|| filter_of(room, query), Ok)?;
    let messages = inbox.next(filter, reply_limit)?;
    // Usually the awaited replies are simply the next addressed messages. One mark then records them as read, where
    // each would otherwise need an entry in `singles`.
    if matches!(filter, Filter::RepliesTo(_))
        && !messages.is_empty()
        && inbox.next(Filter::Addressed, reply_limit)?.starts_with(&messages)
    {
        filter = Filter::Addressed;
    }
    let stored = inbox.stored.clone().filter(|stored| *stored != inbox.position);
    // A position that had to be rebased is kept as it is: the log may be in the middle of being saved or restored.
    let should_skip = messages.is_empty()
        && stored.is_none()
        && room.head()?.last_seq >= inbox.read_seq(filter).saturating_add(MIN_MESSAGES_TO_SKIP);
    let mut newest = None;
    if should_skip {
        newest = rebasing::newest_mark(room)?;
    }
    let by = up_to(filter, newest);
    let missed = erasing::missed_mail(room, agent, &inbox.position)?;
    let warning = missed.or(early_mail::warning(room, &inbox.position)).or(lookup::damage_warning(room)?);
    Ok(RoomUnread {
        needs_turn: !messages.is_empty() && inbox.needs_turn(filter)?,
        messages,
        filter,
        advance: Advance { from: inbox.position, by, stored },
        warning,
    })
}

/// The position which says that all that matches the filter is read up to `mark`. A position cannot say that of the
/// replies to one message or of people's messages, so for those it is empty.
fn up_to(filter: Filter, mark: Option<Mark>) -> Position {
    match filter {
        Filter::All => Position { all: mark, ..Position::default() },
        Filter::Addressed => Position { addressed: mark, ..Position::default() },
        Filter::RepliesTo(_) | Filter::FromPeople => Position::default(),
    }
}

/// The position that records these messages as read.
fn handed_over<'a>(filter: Filter, from: &Position, messages: impl Iterator<Item = &'a Message>) -> Position {
    let is_out_of_order = |message: &&Message| filter.reads_out_of_order() || from.early.contains(&message.seq);
    let (singles, in_order): (Vec<_>, Vec<_>) = messages.partition(is_out_of_order);
    let last = in_order.last().copied().map(Mark::of);
    Position { singles: singles.into_iter().map(Position::single).collect(), ..up_to(filter, last) }
}
