//! Handing members their unread messages.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::model::error::{Error, ErrorKind, Result};
use crate::model::member::Change;
use crate::model::names::{AgentName, RoomName};
use crate::model::time;
use crate::model::validate;
use crate::rules::budget::{Budget, MAX_REPLY_BYTES};
use crate::rules::context::Context;
use crate::rules::inbox::{Filter, Inbox};
use crate::rules::members;
use crate::rules::position::{Mark, Position};
use crate::rules::presence;
use crate::store::files::history::History;
use crate::store::files::room::Room;
use crate::store::files::roster::Members;
use crate::types::Message;
use crate::wit::delivery::{Silence, Unread, UnreadQuery};

const DEFAULT_TIMEOUT_SECONDS: f64 = 30.0;
const MAX_TIMEOUT_SECONDS: f64 = 3600.0;
const MAX_WAITING_AGENTS: usize = 50;

#[derive(Deserialize, Serialize)]
struct Token {
    agent: String,
    rooms: Vec<(String, Advance)>,
}

#[derive(Deserialize, Serialize)]
struct Advance {
    from: Position,
    /// What was handed over.
    by: Position,
}

fn parse(query: &UnreadQuery) -> Result<(AgentName, Budget)> {
    let agent = AgentName::parse(&query.agent_name)?;
    if query.reply_to.is_some() && query.room_name.is_none() {
        return Err(Error::validation("replyTo needs roomName, the room of that message"));
    }
    let bytes = query.max_bytes.map_or(MAX_REPLY_BYTES, |bytes| bytes as usize);
    Ok((
        agent,
        Budget::new(validate::page_limit(query.limit)?, validate::within("maxBytes", bytes, 1..=MAX_REPLY_BYTES)?),
    ))
}

pub fn begin_wait(cx: &Context, query: UnreadQuery, timeout: Option<f64>) -> Result<u64> {
    let (agent, _) = parse(&query)?;
    let seconds = validate::within("timeout", timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS), 0.0..=MAX_TIMEOUT_SECONDS)?;
    if let Some(room) = &query.room_name {
        cx.in_room(&RoomName::parse(room)?, |room| members::act_in(room, &agent))?;
    }
    presence::note_activity(cx, &agent);
    Ok((seconds * 1000.0) as u64)
}

pub fn peek_unread(cx: &Context, query: UnreadQuery, waiting: bool) -> Result<Unread> {
    let (agent, mut budget) = parse(&query)?;
    let (mut messages, mut found) = (Vec::new(), Vec::new());
    let mut damage = None;
    let (rooms, unreadable) = cx.in_rooms_of(&agent, query.room_name.as_deref(), |room| {
        let members = room.members()?;
        let (next, filter, position) = room.read(|history| {
            damage = damage.take().or(history.damage_warning()?);
            peek_room(history, &members, &agent, &query, budget)
        })?;
        if !next.is_empty() {
            found.push((room.name.to_string(), filter, position));
            let older = |a: &Message, b: &Message| time::parse(&a.timestamp) < time::parse(&b.timestamp);
            messages = budget.merge(std::mem::take(&mut messages), next, older);
        }
        Ok(room.name.to_string())
    })?;
    let fitting = messages.iter().take_while(|message| budget.admits(message)).count();
    let has_more = !messages.split_off(fitting).is_empty();
    if waiting && messages.is_empty() {
        presence::note_activity(cx, &agent);
    }
    if waiting {
        rooms.iter().for_each(|room| presence::set_waiting(cx, room, &agent, messages.is_empty()));
    }
    let advances = found.into_iter().map(|(room, filter, from)| {
        let by = handed_over(filter, messages.iter().filter(|message| message.room_name == room));
        (room, Advance { from, by })
    });
    let token = Token {
        agent: query.agent_name,
        rooms: advances.filter(|(_, advance)| advance.by != Position::default()).collect(),
    };
    Ok(Unread {
        token: serde_json::to_string(&token).unwrap_or_default(),
        messages,
        has_more,
        rooms,
        warning: unreadable.or(damage),
    })
}

/// The next messages, the filter under which they are the oldest unread, and the position before them.
fn peek_room(
    history: &History,
    members: &Members,
    agent: &str,
    query: &UnreadQuery,
    budget: Budget,
) -> Result<(Vec<Message>, Filter, Position)> {
    let filter = match &query.reply_to {
        Some(parent) => Filter::RepliesTo(history.find("replyTo", parent)?.seq),
        None if query.mentions_only == Some(true) => Filter::Addressed,
        None => Filter::All,
    };
    let inbox = Inbox::open(history, members, agent)?;
    let next = inbox.next(filter, budget)?;
    // Usually the awaited replies are simply the next addressed messages, which a position says in less.
    let in_order = matches!(filter, Filter::RepliesTo(_))
        && !next.is_empty()
        && inbox.next(Filter::Addressed, budget)?.starts_with(&next);
    Ok((next, if in_order { Filter::Addressed } else { filter }, inbox.position))
}

fn handed_over<'a>(filter: Filter, messages: impl Iterator<Item = &'a Message>) -> Position {
    match filter {
        Filter::All => Position { all: messages.last().map(Mark::of), ..Position::default() },
        Filter::Addressed => Position { addressed: messages.last().map(Mark::of), ..Position::default() },
        Filter::RepliesTo(_) => Position { singles: messages.map(Position::single).collect(), ..Position::default() },
    }
}

pub fn mark_read(cx: &Context, token: String) -> Result<()> {
    // If earlier messages were taken back meanwhile, moving on would jump over them.
    move_positions(cx, &token, |stored, advance| {
        if stored.is_behind(&advance.from) { stored.clone() } else { stored.merged(&advance.by) }
    })
}

pub fn mark_unread(cx: &Context, token: String) -> Result<()> {
    move_positions(cx, &token, |stored, advance| stored.common(&advance.from))
}

fn move_positions(cx: &Context, token: &str, moved: impl Fn(&Position, &Advance) -> Position) -> Result<()> {
    let token: Token =
        serde_json::from_str(token).map_err(|_| Error::validation("token is not one that peek-unread gave"))?;
    for (room, advance) in &token.rooms {
        let result = cx.in_room(&RoomName::parse(room)?, |room| {
            room.change_members(|members| {
                let stored = members.get(&token.agent).and_then(|member| member.position.as_ref());
                let change =
                    stored.map(|stored| Change { position: Some(moved(stored, advance)), ..Change::to(&token.agent) });
                Ok((change.into_iter().collect(), ()))
            })
        });
        result.or_else(|error| if error.kind == ErrorKind::RoomNotFound { Ok(()) } else { Err(error) })?;
    }
    Ok(())
}

pub fn end_wait(cx: &Context, query: UnreadQuery) -> Result<Silence> {
    let (agent, _) = parse(&query)?;
    let (mut waiting, mut stuck) = (BTreeSet::new(), true);
    let (rooms, unreadable) = cx.in_rooms_of(&agent, query.room_name.as_deref(), |room| {
        presence::set_waiting(cx, room.name, &agent, false);
        let online = members::online(room)?;
        let others = online.iter().filter(|name| **name != *agent);
        let idle: Vec<_> = others.clone().filter(|name| presence::is_waiting(cx, room.name, name)).cloned().collect();
        stuck = stuck && idle.len() == others.count() && !anyone_has_mail(room, &online)?;
        waiting.extend(idle);
        Ok(())
    })?;
    let deadlock = "Deadlock: everyone online is waiting and nobody has anything to read. Send a message, or stop.";
    Ok(Silence {
        warning: (stuck && !waiting.is_empty()).then(|| deadlock.into()),
        waiting_agents: (!waiting.is_empty()).then(|| waiting.into_iter().take(MAX_WAITING_AGENTS).collect()),
        hint: (rooms.is_empty() && unreadable.is_none())
            .then(|| "You are in no room. Enter one, or give roomName.".into()),
    })
}

fn anyone_has_mail(room: &Room, agents: &[String]) -> Result<bool> {
    let members = room.members()?;
    room.read(|history| {
        for agent in agents {
            if !Inbox::open(history, &members, agent)?.next(Filter::All, Budget::new(0, 0))?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    })
}
