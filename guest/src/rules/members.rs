//! Entering, leaving, and who is there.

use std::collections::BTreeMap;

use super::claims;
use super::delivery::{early_mail, rebasing};
use super::list_window::ListWindow;
use super::tasks::holding;
use super::{Context, live_runs, pauses, presence};
use crate::model::error::{Error, Result};
use crate::model::member::{Change, Profile};
use crate::model::names::{AgentName, RoomName};
use crate::model::run::RunRecord;
use crate::model::{json, mentions, metadata, time, validate};
use crate::store::{Room, Write};
use crate::wit::members::{self as wit, User, UserList, UserStatus};

const MAX_PHRASE_CHARS: usize = 200;
const MAX_DESCRIPTION_CHARS: usize = 2000;
const MAX_CAPABILITIES: usize = 100;

pub fn enter_room(
    cx: &Context,
    agent_name: String,
    room_name: String,
    profile: Option<wit::Profile>,
) -> Result<Option<String>> {
    let agent = AgentName::parse(&agent_name)?;
    let profile = profile.map(parse_profile).transpose()?;
    cx.write(&RoomName::parse(&room_name)?, |room| {
        refuse_if_kicked(cx, room, &agent)?;
        join(cx, room, &agent, profile.as_ref())
    })?;
    Ok(welcome(cx, &agent))
}

/// Records the activity of an agent that has entered a room, and gives a warning about its name if there is one.
pub(super) fn welcome(cx: &Context, agent: &str) -> Option<String> {
    presence::note_activity(cx, agent);
    mentions::is_everyone(agent)
        .then(|| format!("{agent:?} cannot be @mentioned on its own, because @all means everyone."))
}

fn parse_profile(wit::Profile { role, description, capabilities, metadata }: wit::Profile) -> Result<Profile> {
    validate::optional_length("profile.role", role.as_deref(), MAX_PHRASE_CHARS)?;
    validate::optional_length("profile.description", description.as_deref(), MAX_DESCRIPTION_CHARS)?;
    let listed = capabilities.as_deref().unwrap_or_default();
    validate::within("the number of profile.capabilities", listed.len(), 0..=MAX_CAPABILITIES)?;
    listed.iter().try_for_each(|one| validate::length("each of profile.capabilities", one, 0..=MAX_PHRASE_CHARS))?;
    let metadata = metadata.map(|json| metadata::parse("profile.metadata", &json)).transpose()?;
    Ok(Profile { role, description, capabilities, metadata })
}

/// Makes an agent that acts in a room a member of it, and records the activity. Before a join, `check` tests whether
/// the agent's call would fail, so that a failed call does not leave it in the room.
pub(super) fn join_if_needed(
    cx: &Context,
    room: &mut dyn Room,
    agent: &AgentName,
    check: impl FnOnce(&dyn Room) -> Result<()>,
) -> Result<()> {
    match room.members()?.get(&**agent).map(|member| member.left) {
        None if cx.settings().require_entry => return Err(Error::not_in_room(agent, room.name())),
        Some(false) => {}
        _ => {
            refuse_if_kicked(cx, room, agent)?;
            check(room)?;
            join(cx, room, agent, None)?;
        }
    }
    presence::note_activity(cx, agent);
    Ok(())
}

/// A kick is no ban. But a turn goes on for a moment after it, and must not bring the agent back.
fn refuse_if_kicked(cx: &Context, room: &dyn Room, agent: &str) -> Result<()> {
    if live_runs::of(cx, room, agent)?.is_some_and(|run| run.was_kicked) {
        let message = format!("Agent '{agent}' was kicked from room '{}'. Stop, and end your turn.", room.name());
        return Err(Error::other("AGENT_NOT_IN_ROOM", message));
    }
    Ok(())
}

fn join(cx: &Context, room: &mut dyn Room, agent: &str, profile: Option<&Profile>) -> Result<()> {
    let change = match joining(cx, room, agent)? {
        Some(change) => change,
        None if profile.is_none() => return Ok(()),
        None => {
            if json::line(&profile) != json::line(&room.members()?[agent].profile) {
                // Every member can read a profile, so changing it would be a way to talk in a pause.
                pauses::refuse_if_paused(room)?;
            }
            Change::to(agent)
        }
    };
    room.commit(Write::Join(Change { profile: profile.cloned(), ..change }))
}

/// The change that makes an agent a member, unless it is one.
pub(super) fn joining(cx: &Context, room: &dyn Room, agent: &str) -> Result<Option<Change>> {
    if room.has_member(agent)? {
        return Ok(None);
    }
    let mut change = Change { left: Some(false), ..Change::to(agent) };
    if room.members()?.get(agent).is_none_or(|member| member.position.is_none()) {
        change.position = Some(early_mail::first_position(room, agent)?);
    }
    // Who was a member when a message was sent is decided by comparing times. So a join must not fall in the same
    // millisecond as the newest message.
    let newest_ms = rebasing::newest_mark(room)?.and_then(|newest| time::parse(&newest.at));
    while newest_ms == Some(cx.now_ms() as i64) {
        cx.runtime.pause();
    }
    change.joined_at = Some(time::format(cx.now_ms()));
    Ok(Some(change))
}

pub fn leave_room(cx: &Context, agent_name: String, room_name: String) -> Result<()> {
    let agent = AgentName::parse(&agent_name)?;
    cx.write(&RoomName::parse(&room_name)?, |room| {
        // Hooks stop the tools of a paused room's members only, so an agent that left could work on.
        if room.has_member(&agent)? {
            pauses::refuse_if_paused(room)?;
        }
        if !room.members()?.contains_key(&*agent) {
            return Err(Error::not_in_room(&agent, room.name()));
        }
        room.commit(Write::Members(vec![leaving(&agent)]))
    })?;
    hand_over_tasks(cx, &room_name, &agent);
    Ok(())
}

fn leaving(agent: &str) -> Change {
    Change { left: Some(true), claims: Some(Vec::new()), ..Change::to(agent) }
}

/// Announces that the tasks of a member who has left are free. They are free whether or not this succeeds: it only
/// wakes the agents that wait for a task.
fn hand_over_tasks(cx: &Context, room_name: &str, by: &str) {
    let _ = RoomName::parse(room_name).and_then(|name| cx.write(&name, |room| holding::hand_over_lapsed(cx, room, by)));
}

pub fn list_room_users(cx: &Context, room_name: String, limit: Option<u32>, offset: Option<u32>) -> Result<UserList> {
    cx.read(&RoomName::parse(&room_name)?, |room| {
        let members = room.members()?;
        let now_ms = cx.now_ms();
        let mut window = ListWindow::new(limit, offset)?;
        let counts = room.sent_by(&members.keys().map(String::as_str).collect::<Vec<_>>())?;
        let mut held = BTreeMap::<_, Vec<_>>::new();
        for claim in claims::all(cx, room)? {
            held.entry(claim.held_by.clone()).or_default().push(claim);
        }
        let mut list = UserList { room_name: room_name.clone(), users: Vec::new(), online_count: 0, has_more: false };
        for ((name, member), count) in members.iter().zip(counts) {
            let presence = cx.store.presence(name);
            let online = !member.left && (presence.is_online(now_ms) || presence::is_watching(cx, name));
            list.online_count += u32::from(online);
            if !window.takes_next() {
                continue;
            }
            let awaited = if online { claims::waiting::awaited_by(cx, room, name)? } else { Vec::new() };
            list.users.push(User {
                name: name.clone(),
                status: if online { UserStatus::Online } else { UserStatus::Offline },
                has_left: member.left,
                waiting: online && presence::is_waiting(cx, room, name),
                waiting_for: claims::waiting::holders(&awaited),
                last_seen: if presence.acted_ms == 0 {
                    member.joined_at.clone()
                } else {
                    time::format(presence.acted_ms)
                },
                message_count: count.into(),
                claims: held.remove(name).unwrap_or_default(),
                profile: member.profile.clone().map(|Profile { role, description, capabilities, metadata }| {
                    wit::Profile { role, description, capabilities, metadata: metadata.map(|json| json.get().into()) }
                }),
            });
        }
        Ok(UserList { has_more: window.has_more(), ..list })
    })
}

pub fn kick_member(cx: &Context, room_name: String, by: String, agent_name: String) -> Result<()> {
    let by = AgentName::parse(&by)?;
    let agent = AgentName::parse(&agent_name)?;
    cx.write(&RoomName::parse(&room_name)?, |room| {
        if !room.members()?.contains_key(&*agent) {
            return Err(Error::other("AGENT_NOT_IN_ROOM", format!("Room '{room_name}' has no member '{agent}'.")));
        }
        let run = live_runs::latest(room, &agent)?.map(|run| Box::new(RunRecord { was_kicked: true, ..run.clone() }));
        room.commit(Write::Members(vec![Change { run, ..leaving(&agent) }]))
    })?;
    hand_over_tasks(cx, &room_name, &by);
    Ok(())
}
