//! Detecting a deadlock among agents that wait for each other's replies or claims.

use std::collections::BTreeMap;

use super::inbox::{Filter, Inbox};
use crate::model::error::Result;
use crate::rules::reply_limit::ReplyLimit;
use crate::rules::tasks::paths;
use crate::rules::threads::Request;
use crate::rules::{Context, claims, presence};
use crate::store::{Room, Select, Tag};
use crate::types::HeldClaim;

/// The search follows this many waits. Any agents beyond them count as free to act.
const MAX_FOLLOWED: usize = 50;

enum Wait {
    /// A reply to request `seq` from any of these members ends it.
    Reply { seq: u64, from: Vec<String> },
    /// It ends only when all of these are released.
    Claims(Vec<HeldClaim>),
}

/// The waits of agents, by name.
type Waits = BTreeMap<String, Wait>;

impl Wait {
    fn awaited(&self) -> Vec<String> {
        match self {
            Self::Reply { from, .. } => from.clone(),
            Self::Claims(claims) => claims::waiting::holders(claims),
        }
    }

    /// Whether it can never end, if the agents in `stuck` never act.
    fn is_endless(&self, stuck: &Waits) -> bool {
        match self {
            Self::Reply { from, .. } => from.iter().all(|name| stuck.contains_key(name)),
            Self::Claims(claims) => claims.iter().any(|claim| stuck.contains_key(&claim.held_by)),
        }
    }

    /// What `agent` can do for `waiter`, whose wait this is. `None` if it is not awaited.
    fn advice_to(&self, agent: &str, waiter: &str) -> Option<String> {
        match self {
            Self::Reply { seq, from } if from.iter().any(|name| name == agent) => {
                Some(format!("Answer {waiter}'s request #{seq} first, with replyTo {seq}."))
            }
            Self::Reply { .. } => None,
            Self::Claims(claims) => {
                let key = &claims.iter().find(|claim| claim.held_by == agent)?.key;
                Some(format!("Let {waiter} have {key:?} first: release it, or end or give back the task that has it."))
            }
        }
    }
}

/// A warning if `agent` is in a deadlock: its wait can be ended only by agents who are waiting too, and one of them
/// awaits `agent`.
pub fn warning_for(cx: &Context, room: &dyn Room, agent: &str) -> Result<Option<String>> {
    match wait_of(cx, room, agent)? {
        Some(wait) => warning(cx, room, agent, wait),
        None => Ok(None),
    }
}

/// Like [`warning_for`], for an agent that is about to wait for these claims.
pub fn warning_for_claim(cx: &Context, room: &dyn Room, agent: &str, claims: &[HeldClaim]) -> Result<Option<String>> {
    match wait_for_claims(cx, room, claims.to_vec())? {
        Some(wait) => warning(cx, room, agent, wait),
        None => Ok(None),
    }
}

/// Like [`warning_for`], for an agent that is about to wait for a reply to request `seq`.
pub fn warning_for_reply(cx: &Context, room: &dyn Room, agent: &str, seq: u64) -> Result<Option<String>> {
    match wait_for_reply(room, agent, seq)? {
        Some(wait) => warning(cx, room, agent, wait),
        None => Ok(None),
    }
}

fn warning(cx: &Context, room: &dyn Room, agent: &str, own_wait: Wait) -> Result<Option<String>> {
    let mut own = Some(own_wait);
    let mut waits = follow(agent, |name| if name == agent { Ok(own.take()) } else { wait_of(cx, room, name) })?;

    // An agent whose wait can end is free to act afterwards, which may end the waits of others.
    while let Some(name) = waits.iter().find(|(_, wait)| !wait.is_endless(&waits)).map(|(name, _)| name.clone()) {
        waits.remove(&name);
    }
    let ring = follow(agent, |name| Ok(waits.remove(name)))?;

    let Some(advice) = ring.iter().find_map(|(waiter, wait)| wait.advice_to(agent, waiter)) else { return Ok(None) };
    let links = ring.iter().map(|(name, wait)| format!("{name} awaits {}", wait.awaited().join(" and ")));
    Ok(Some(format!("Deadlock: {}. {advice}", Vec::from_iter(links).join(", "))))
}

/// The waits of `agent` and of all whom it awaits, directly or through others.
fn follow(agent: &str, mut wait_of: impl FnMut(&str) -> Result<Option<Wait>>) -> Result<Waits> {
    let mut waits = Waits::new();
    let mut to_follow = vec![agent.to_owned()];
    while let Some(name) = to_follow.pop()
        && waits.len() < MAX_FOLLOWED
    {
        if !waits.contains_key(&name)
            && let Some(wait) = wait_of(&name)?
        {
            to_follow.extend(wait.awaited());
            waits.insert(name, wait);
        }
    }
    Ok(waits)
}

/// `None` if the agent is not waiting for particular members.
fn wait_of(cx: &Context, room: &dyn Room, agent: &str) -> Result<Option<Wait>> {
    match room.waiting(agent).reply_to {
        Some(seq) => {
            room.read_members_first()?;
            if presence::is_waiting(cx, room, agent) { wait_for_reply(room, agent, seq) } else { Ok(None) }
        }
        None => wait_for_claims(cx, room, claims::waiting::awaited_by(cx, room, agent)?),
    }
}

fn wait_for_claims(cx: &Context, room: &dyn Room, mut claims: Vec<HeldClaim>) -> Result<Option<Wait>> {
    if claims.is_empty() {
        return Ok(None);
    }
    // The paths of a task that is handed in are freed by its reviewer or the queue, whatever their holder waits for.
    paths::drop_those_handed_in(cx, room, &mut claims)?;
    Ok(Some(Wait::Claims(claims)))
}

/// `None` if a reply has come, or if anyone but a member could send one.
fn wait_for_reply(room: &dyn Room, agent: &str, seq: u64) -> Result<Option<Wait>> {
    let members = room.members()?;
    let Some(row) = room.row(seq)? else { return Ok(None) };
    if !Inbox::open(room, agent)?.next(Filter::RepliesTo(seq), ReplyLimit::new(0, 0))?.is_empty() {
        return Ok(None);
    }
    let replies = room.select(Select::oldest(seq..u64::MAX).with([Tag::ReplyTo(seq)]))?.collect::<Result<_>>()?;
    let request = Request { row, replies };
    let names = request.excerpt_if_open(room, None, MAX_FOLLOWED + 1, 0)?.and_then(|open| open.waiting_for);
    let member = |name: &String| members.keys().find(|member| member.eq_ignore_ascii_case(name)).cloned();
    let awaited = names.and_then(|names| names.iter().map(member).collect::<Option<Vec<_>>>());
    Ok(awaited.filter(|names| !names.is_empty()).map(|from| Wait::Reply { seq, from }))
}
