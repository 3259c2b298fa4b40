//! Detecting a deadlock among agents that wait for each other's replies.

use std::collections::BTreeMap;

use super::inbox::{Filter, Inbox};
use crate::model::error::Result;
use crate::rules::reply_limit::ReplyLimit;
use crate::rules::threads::Request;
use crate::rules::{Context, presence};
use crate::store::{Room, Select, Tag};

/// The search gives up, and reports no deadlock, after following this many agents.
const MAX_FOLLOWED: usize = 50;

/// The request whose replies an agent waits for, and the members who owe one. `None` if anything else could end
/// its wait.
fn awaited_by(cx: &Context, room: &dyn Room, agent: &str) -> Result<Option<(u64, Vec<String>)>> {
    let members = room.members()?;
    let Some(seq) = room.waiting(agent).reply_to else { return Ok(None) };
    if !presence::is_waiting(cx, room, agent) {
        return Ok(None);
    }
    let Some(row) = room.row(seq)? else { return Ok(None) };
    if !Inbox::open(room, agent)?.next(Filter::RepliesTo(row.seq), ReplyLimit::new(0, 0))?.is_empty() {
        return Ok(None);
    }
    let replies =
        room.select(Select::oldest(row.seq..u64::MAX).with([Tag::ReplyTo(row.seq)]))?.collect::<Result<_>>()?;
    let request = Request { row, replies };
    let names = request.excerpt_if_open(room, None, MAX_FOLLOWED + 1, 0)?.and_then(|open| open.waiting_for);
    let member = |name: &String| members.keys().find(|member| member.eq_ignore_ascii_case(name)).cloned();
    let awaited = names.and_then(|names| names.iter().map(member).collect::<Option<Vec<_>>>());
    Ok(awaited.filter(|names| !names.is_empty()).map(|names| (row.seq, names)))
}

/// A warning if `agent` is in a deadlock: everyone whom it awaits, directly or through others, is also waiting for a
/// reply, and one of them awaits `agent`.
pub fn warning_for(cx: &Context, room: &dyn Room, agent: &str) -> Result<Option<String>> {
    let mut waits = BTreeMap::new();
    let mut to_follow = vec![agent.to_owned()];
    while let Some(name) = to_follow.pop() {
        if waits.contains_key(&name) {
            continue;
        }
        let Some((seq, awaited)) = awaited_by(cx, room, &name)? else { return Ok(None) };
        if waits.len() >= MAX_FOLLOWED {
            return Ok(None);
        }
        to_follow.extend(awaited.clone());
        waits.insert(name, (seq, awaited));
    }
    let owed = waits.iter().find(|(_, (_, awaited))| awaited.iter().any(|name| name == agent));
    let Some((asker, (seq, _))) = owed else { return Ok(None) };
    let links =
        Vec::from_iter(waits.iter().map(|(name, (_, awaited))| format!("{name} awaits {}", awaited.join(" and "))));
    Ok(Some(format!("Deadlock: {}. Answer {asker}'s request #{seq} first, with replyTo {seq}.", links.join(", "))))
}
