//! Beginning, polling and ending a wait for messages. All that the host does is sleep between polls.

use std::collections::BTreeSet;

use super::inbox::{Filter, Inbox};
use super::{deadlocks, filter_of, mark_read, parse, peek_unread};
use crate::model::error::Result;
use crate::model::names::RoomName;
use crate::model::presence::Waiting;
use crate::model::validate;
use crate::rules::{Context, members, presence};
use crate::store::Room;
use crate::wit::delivery::{Look, Silence, Unread, UnreadQuery, WaitResult};

const DEFAULT_TIMEOUT_SECONDS: f64 = 30.0;
const MAX_TIMEOUT_SECONDS: f64 = 3600.0;
const MAX_WAITING_AGENTS: usize = 50;

pub fn timeout_ms(_: &Context, timeout: Option<f64>) -> Result<u64> {
    let seconds = validate::within("timeout", timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS), 0.0..=MAX_TIMEOUT_SECONDS)?;
    Ok((seconds * 1000.0) as u64)
}

pub fn begin_wait(cx: &Context, query: UnreadQuery, timeout: Option<f64>) -> Result<u64> {
    let (agent, _) = parse(&query)?;
    let ms = timeout_ms(cx, timeout)?;
    if let Some(room) = &query.room_name {
        cx.write(&RoomName::parse(room)?, |room| {
            members::join_if_needed(cx, room, &agent, |room| filter_of(room, &query).map(drop))
        })?;
    }
    presence::note_activity(cx, &agent);
    Ok(ms)
}

pub fn poll_wait(cx: &Context, query: UnreadQuery, is_last: bool) -> Result<Look> {
    // This comes before the wait is recorded. Otherwise another wait of the ring could see it first, and return instead.
    if let Some(warning) = deadlock_ahead(cx, &query)? {
        let rooms = Vec::from_iter(query.room_name.clone());
        let Silence { waiting_agents, hint, .. } = end_wait(cx, query)?;
        let mail = WaitResult {
            messages: Vec::new(),
            has_new_messages: false,
            timed_out: false,
            has_more: false,
            storage_warning: None,
            warning: Some(warning),
            waiting_agents,
            hint,
        };
        return Ok(Look { mail: Some(mail), token: None, rooms });
    }
    let Unread { messages, has_more, token, rooms, warning: storage_warning, .. } =
        peek_unread(cx, query.clone(), true)?;
    let has_new_messages = !messages.is_empty();
    if !has_new_messages {
        // No message is consumed. This only saves the next poll from examining the same ones, so a failure is ignored.
        let _ = mark_read(cx, token.clone());
    }
    let timed_out = !has_new_messages;
    let Silence { warning, waiting_agents, hint } = if has_new_messages {
        Silence { warning: None, waiting_agents: Vec::new(), hint: None }
    } else if is_last {
        end_wait(cx, query)?
    } else {
        return Ok(Look { mail: None, token: None, rooms });
    };
    let mail =
        WaitResult { messages, has_new_messages, timed_out, has_more, storage_warning, warning, waiting_agents, hint };
    Ok(Look { mail: Some(mail), token: has_new_messages.then_some(token), rooms })
}

/// A warning if the query awaits replies that can never come.
fn deadlock_ahead(cx: &Context, query: &UnreadQuery) -> Result<Option<String>> {
    if query.reply_to.is_none() {
        return Ok(None);
    }
    let (agent, _) = parse(query)?;
    let look = |room: &dyn Room| match filter_of(room, query)? {
        Filter::RepliesTo(seq) => deadlocks::warning_for_reply(cx, room, &agent, seq),
        _ => Ok(None),
    };
    let mut deadlock = None;
    cx.read_rooms_of(&agent, query.room_name.as_deref(), look, |_, warning| deadlock = warning)?;
    Ok(deadlock)
}

pub fn end_wait(cx: &Context, query: UnreadQuery) -> Result<Silence> {
    let (agent, _) = parse(&query)?;
    let mut waiting = BTreeSet::new();
    let mut is_stuck = true;
    let mut is_in_a_room = false;
    let gather = |_, (others, is_stuck_here): (Vec<String>, bool)| {
        waiting.extend(others);
        is_stuck &= is_stuck_here;
        is_in_a_room = true;
    };
    let unreadable =
        cx.read_rooms_of(&agent, query.room_name.as_deref(), |room| stop_waiting(cx, room, &agent), gather)?;
    let deadlock = "Deadlock: everyone online is waiting and nobody has anything to read. Send a message, or stop.";
    Ok(Silence {
        warning: (is_stuck && !waiting.is_empty()).then(|| deadlock.into()),
        waiting_agents: waiting.into_iter().take(MAX_WAITING_AGENTS).collect(),
        hint: (!is_in_a_room && unreadable.is_none())
            .then(|| "You are in no room. Enter one, or give roomName.".into()),
    })
}

/// Ends the agent's wait in a room. Gives up to [`MAX_WAITING_AGENTS`] others who wait there, and whether the room is
/// stuck: every other online member is waiting, and nobody has anything to read.
fn stop_waiting(cx: &Context, room: &dyn Room, agent: &str) -> Result<(Vec<String>, bool)> {
    room.set_waiting(agent, Waiting::default());
    presence::with_online_members(cx, room, |cached| {
        let online = &cached.online;
        let waiting = cached.waiting.get_or_insert_with(|| {
            online.iter().filter(|name| presence::is_waiting(cx, room, name)).cloned().collect()
        });
        waiting.remove(agent);
        let do_all_wait = waiting.len() == online.len() - usize::from(online.contains(agent));
        if do_all_wait && cached.has_mail.is_none() {
            let mut has_mail = false;
            for name in online {
                if !Inbox::open(room, name)?.is_empty()? {
                    has_mail = true;
                    break;
                }
            }
            cached.has_mail = Some(has_mail);
        }
        let others = waiting.iter().take(MAX_WAITING_AGENTS).cloned().collect();
        let is_stuck = do_all_wait && cached.has_mail == Some(false);
        Ok((others, is_stuck))
    })
}
