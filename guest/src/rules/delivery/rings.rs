//! Agents that wait for each other's replies.

use std::collections::BTreeMap;

use super::inbox::{Filter, Inbox};
use crate::model::error::Result;
use crate::rules::budget::Budget;
use crate::rules::threads::Request;
use crate::rules::{Context, presence};
use crate::store::{Room, Select, Tag};

/// Beyond this many, a wait is taken to be able to end.
const MAX_FOLLOWED: usize = 50;

/// The request whose replies an agent waits for, and the members who owe one. `None` if anything else could end
/// its wait.
fn awaited_by(cx: &Context, room: &dyn Room, agent: &str) -> Result<Option<(u64, Vec<String>)>> {
    let members = room.members()?;
    let seq = room.waiting(agent).reply_to.filter(|_| presence::is_waiting(cx, room, agent));
    let Some(row) = seq.map(|seq| room.row(seq)).transpose()?.flatten() else { return Ok(None) };
    if !Inbox::open(room, agent)?.next(Filter::RepliesTo(row.seq), Budget::new(0, 0))?.is_empty() {
        return Ok(None);
    }
    let replies =
        room.select(Select::oldest(row.seq..u64::MAX).with([Tag::ReplyTo(row.seq)]))?.collect::<Result<_>>()?;
    let names = Request { row, replies }.if_open(room, None, MAX_FOLLOWED + 1, 0)?.and_then(|open| open.waiting_for);
    let member = |name: &String| members.keys().find(|member| member.eq_ignore_ascii_case(name)).cloned();
    let awaited = names.and_then(|names| names.iter().map(member).collect::<Option<Vec<_>>>());
    Ok(awaited.filter(|names| !names.is_empty()).map(|names| (row.seq, names)))
}

/// If all whom `agent` awaits, at any remove, are waiting too, and one of them for `agent`.
pub fn warning_for(cx: &Context, room: &dyn Room, agent: &str) -> Result<Option<String>> {
    let (mut waits, mut next) = (BTreeMap::new(), vec![agent.to_owned()]);
    while let Some(name) = next.pop() {
        if !waits.contains_key(&name) {
            let Some(wait) = awaited_by(cx, room, &name)?.filter(|_| waits.len() < MAX_FOLLOWED) else {
                return Ok(None);
            };
            next.extend(wait.1.clone());
            waits.insert(name, wait);
        }
    }
    let owed = waits.iter().find(|(_, (_, awaited))| awaited.iter().any(|name| name == agent));
    Ok(owed.map(|(asker, (seq, _))| {
        let links =
            Vec::from_iter(waits.iter().map(|(name, (_, awaited))| format!("{name} awaits {}", awaited.join(" and "))));
        format!("Deadlock: {}. Answer {asker}'s request #{seq} first, with replyTo {seq}.", links.join(", "))
    }))
}
