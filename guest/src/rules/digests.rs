//! What an agent that has lost its context needs to carry on.

use super::{claims, threads};
use crate::model::error::Result;
use crate::model::names::{AgentName, RoomName};
use crate::model::time;
use crate::rules::budget::json_bytes;
use crate::rules::delivery::{Inbox, rebasing};

use crate::rules::{Context, presence, tasks};
use crate::rules::{pauses, pins};
use crate::store::{Room, Select, Tag};
use crate::types::Excerpt;
use crate::wit::digests::{Digest, RoomDigest};

const MAX_BYTES: usize = 6000;
/// Ever briefer digests: the messages in each list, the characters of all but the newest, and of the newest.
const BREVITIES: [(usize, usize, usize); 6] =
    [(10, 1000, 1000), (8, 300, 1000), (5, 150, 1000), (3, 100, 500), (2, 80, 250), (1, 80, 120)];
/// The search for the latest addressed messages passes no more than this many of the agent's own.
const MAX_PASSED: usize = 1000;

pub fn catch_up(cx: &Context, agent_name: String, room_name: Option<String>) -> Result<Digest> {
    let agent = AgentName::parse(&agent_name)?;
    let (digest_of, mut rooms) = (|room: &dyn Room| room_digest(cx, room, &agent), Vec::new());
    let warning = match room_name {
        Some(name) => cx.read(&RoomName::parse(&name)?, digest_of).map(|digest| rooms.push(digest)).and(Ok(None))?,
        None => cx.read_rooms_of(&agent, None, digest_of, |_, digest| rooms.push(digest))?,
    };
    let last_addressed = |room: &RoomDigest| room.addressed.first().and_then(|newest| time::parse(&newest.timestamp));
    rooms.sort_unstable_by_key(|room| std::cmp::Reverse((!room.tasks.is_empty(), last_addressed(room))));

    let mut digest = Digest { rooms, truncated: false, warning };
    for brevity in BREVITIES {
        let before = json_bytes(&digest);
        digest.rooms.iter_mut().for_each(|room| abridge(room, brevity));
        digest.truncated |= json_bytes(&digest) < before;
        if json_bytes(&digest) <= MAX_BYTES {
            return Ok(digest);
        }
    }
    let mut bytes = json_bytes(&Digest { rooms: Vec::new(), truncated: true, warning: digest.warning.clone() });
    digest.rooms.retain(|room| {
        bytes += json_bytes(room) + ",".len();
        bytes <= MAX_BYTES
    });
    Ok(Digest { truncated: true, ..digest })
}

/// Each list has one more than is ever shown, if there is one, so that the digest knows when it leaves some out.
fn room_digest(cx: &Context, room: &dyn Room, agent: &str) -> Result<RoomDigest> {
    let ((shown, _, max_chars), members) = (BREVITIES[0], room.members()?);
    let (most, names) = (shown + 1, shown * shown + 1);
    let mut addressed = Vec::new();
    for row in room.select(Select::newest(Select::EVERY_SEQ).with([Tag::For(agent)]))?.take(MAX_PASSED) {
        let row = row?;
        if !room.has(&row, Tag::From(agent))? {
            addressed.push(threads::excerpt(room, &row, max_chars)?);
        }
        if addressed.len() == most {
            break;
        }
    }
    let (mut requests_to_you, mut requests_from_you) = (Vec::new(), Vec::new());
    for request in threads::requests(room)? {
        let request = request?;
        let is_own = room.has(&request.row, Tag::From(agent))?;
        if is_own && requests_from_you.len() < most {
            requests_from_you.extend(request.if_open(room, None, names, max_chars)?);
        } else if !is_own && requests_to_you.len() < most && room.has(&request.row, Tag::For(agent))? {
            let open = request.if_open(room, Some(agent), 1, max_chars)?;
            requests_to_you.extend(open.map(|request| Excerpt { waiting_for: None, ..request }));
        }
    }
    let (own, others): (Vec<_>, _) = claims::all(cx, room)?.into_iter().partition(|claim| claim.held_by == agent);
    let claims = own.into_iter().chain(others).take(names).collect();
    Ok(RoomDigest {
        room_name: room.name().to_string(),
        unread: match members.contains_key(agent) {
            true => Inbox::open(room, agent)?.count_all()?,
            false => room.head()?.count.min(rebasing::BACKLOG),
        },
        addressed,
        requests_to_you,
        requests_from_you,
        claims,
        tasks: tasks::of_agent(cx, room, agent, most)?,
        pinned: pins::excerpts(room)?,
        paused: pauses::notice(room)?,
        online: presence::with_census(cx, room, |census| Ok(census.online.iter().take(names).cloned().collect()))?,
    })
}

fn abridge(room: &mut RoomDigest, (count, chars, newest_chars): (usize, usize, usize)) {
    // Claims and names are usually short, so more of them are kept.
    let name_count = count * count;
    for list in [&mut room.addressed, &mut room.requests_to_you, &mut room.requests_from_you] {
        list.truncate(count);
        for (at, Excerpt { message, waiting_for, .. }) in list.iter_mut().enumerate() {
            threads::shorten(message, if at == 0 { newest_chars } else { chars });
            waiting_for.iter_mut().for_each(|names| names.truncate(name_count));
        }
    }
    room.pinned.iter_mut().for_each(|pin| threads::shorten(&mut pin.message, chars));
    room.tasks.truncate(count);
    for task in &mut room.tasks {
        threads::shorten(&mut task.text, newest_chars);
        task.needs.truncate(name_count);
        task.paths.truncate(name_count);
    }
    room.claims.truncate(name_count);
    room.claims.iter_mut().flat_map(|claim| &mut claim.note).for_each(|note| threads::shorten(note, chars));
    room.online.truncate(name_count);
}
