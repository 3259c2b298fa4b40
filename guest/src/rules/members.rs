//! Entering, leaving, and who is there.

use crate::model::error::{Error, Result};
use crate::model::member::{Change, Profile};
use crate::model::mentions;
use crate::model::metadata;
use crate::model::names::{AgentName, RoomName};
use crate::model::time;
use crate::model::validate;
use crate::rules::budget::Slice;
use crate::rules::context::Context;
use crate::rules::position::{Mark, Position};
use crate::rules::presence::{self, Presence};
use crate::rules::teamwork::claims;
use crate::store::files::log::disk::Access;
use crate::store::files::room::Room;
use crate::wit::members::{self as wit, User, UserList, UserListV2};

const MAX_PHRASE_CHARS: usize = 200;
const MAX_DESCRIPTION_CHARS: usize = 2000;
const MAX_CAPABILITIES: usize = 100;
/// Written whenever anyone joins any room, for hosts that wait on all of an agent's rooms to watch.
const JOINED_FILE: &str = ".joined";

pub fn enter_room(
    cx: &Context,
    agent_name: String,
    room_name: String,
    profile: Option<wit::Profile>,
) -> Result<Option<String>> {
    let agent = AgentName::parse(&agent_name)?;
    let profile = profile.map(parse_profile).transpose()?;
    cx.in_room(&RoomName::parse(&room_name)?, |room| join(room, &agent, profile.as_ref()))?;
    presence::note_activity(cx, &agent);
    Ok((!mentions::can_name(&agent)).then(|| {
        format!("{agent_name:?} cannot be @mentioned on its own: use only letters, digits, _ and -, and not \"all\".")
    }))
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

/// Notes that an agent acts in a room, which makes it a member.
pub(crate) fn act_in(room: &Room, agent: &AgentName) -> Result<()> {
    let left = room.members()?.get(&**agent).map(|member| member.left);
    match left {
        None if room.cx.settings.require_entry => return Err(Error::not_in_room(agent, room.name)),
        Some(false) => {}
        _ => join(room, agent, None)?,
    }
    presence::note_activity(room.cx, agent);
    Ok(())
}

fn join(room: &Room, agent: &str, profile: Option<&Profile>) -> Result<()> {
    let (position, newest) = room.read(|history| {
        Ok((Position::on_joining(history, history.count())?, Mark::before(history, history.count())?))
    })?;
    // Times tell who was a member when a message was sent, so a join must not share the newest one's.
    let newest_ms = newest.and_then(|newest| time::parse(&newest.at));
    while newest_ms == Some(room.cx.disk.now_ms() as i64) {
        room.cx.disk.pause();
    }
    let joined = room.change_members(|members| {
        let member = members.get(agent);
        let joins = member.is_none_or(|member| member.left);
        let change = Change {
            joined_at: joins.then(|| time::format(room.cx.disk.now_ms())),
            position: (joins && member.is_none_or(|member| member.position.is_none())).then(|| position.clone()),
            left: Some(false),
            profile: profile.cloned(),
            ..Change::to(agent)
        };
        Ok((if joins || profile.is_some() { vec![change] } else { Vec::new() }, joins))
    })?;
    if joined {
        let _ = room.cx.disk.open(JOINED_FILE, Access::Write).and_then(|file| file.write(0, b"\n"));
    }
    Ok(())
}

pub fn leave_room(cx: &Context, agent_name: String, room_name: String) -> Result<()> {
    let agent = AgentName::parse(&agent_name)?;
    cx.in_room(&RoomName::parse(&room_name)?, |room| {
        room.change_members(|members| match members.contains_key(&*agent) {
            true => Ok((vec![Change { left: Some(true), claims: Some(Vec::new()), ..Change::to(&agent) }], ())),
            false => Err(Error::not_in_room(&agent, room.name)),
        })
    })
}

pub fn list_room_users(cx: &Context, room_name: String) -> Result<UserList> {
    let UserListV2 { room_name, users, online_count, .. } = list_room_users_v2(cx, room_name, None, None)?;
    Ok(UserList { room_name, users, online_count })
}

pub fn list_room_users_v2(
    cx: &Context,
    room_name: String,
    limit: Option<u32>,
    offset: Option<u32>,
) -> Result<UserListV2> {
    cx.in_room(&RoomName::parse(&room_name)?, |room| {
        let (members, now_ms, mut slice) = (room.members()?, cx.disk.now_ms(), Slice::new(limit, offset)?);
        let counts = room.read(|history| history.count_sent_by(members.keys()))?;
        let mut list = UserListV2 { room_name: room_name.clone(), users: Vec::new(), online_count: 0, has_more: None };
        for ((name, member), count) in members.iter().zip(counts) {
            let presence = Presence::read(cx, name);
            let online = !member.left && presence.is_online(now_ms);
            list.online_count += u32::from(online);
            if !slice.takes_next() {
                continue;
            }
            list.users.push(User {
                name: name.clone(),
                status: if online { "online" } else { "offline" }.into(),
                waiting: online && presence::is_waiting(cx, room.name, name),
                last_seen: if presence.acted_ms == 0 {
                    member.joined_at.clone()
                } else {
                    time::format(presence.acted_ms)
                },
                message_count: count.into(),
                claims: Some(claims::held_by(cx, name, member)).filter(|held| !held.is_empty()),
                profile: member.profile.clone().map(|Profile { role, description, capabilities, metadata }| {
                    wit::Profile { role, description, capabilities, metadata: metadata.map(|json| json.get().into()) }
                }),
            });
        }
        Ok(UserListV2 { has_more: slice.has_more(), ..list })
    })
}

/// The members who are online, by name.
pub(crate) fn online(room: &Room) -> Result<Vec<String>> {
    let (members, now_ms) = (room.members()?, room.cx.disk.now_ms());
    let online =
        members.iter().filter(|(name, member)| !member.left && Presence::read(room.cx, name).is_online(now_ms));
    Ok(online.map(|(name, _)| name.clone()).collect())
}

pub fn keep_alive(cx: &Context, agent_name: String) -> Result<()> {
    presence::beat(cx, &AgentName::parse(&agent_name)?)
}

pub fn sign_off(cx: &Context, agent_name: String) -> Result<()> {
    presence::sign_off(cx, &AgentName::parse(&agent_name)?)
}
