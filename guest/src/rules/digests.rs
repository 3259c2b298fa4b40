//! What an agent that has lost its context needs to carry on.

use super::{claims, threads};
use crate::model::error::Result;
use crate::model::names::{AgentName, RoomName};
use crate::model::time;
use crate::rules::delivery::{Inbox, rebasing};
use crate::rules::reply_limit::json_bytes;
use crate::rules::{Context, pauses, pins, presence, tasks};
use crate::store::{Room, Select, Tag};
use crate::types::Excerpt;
use crate::wit::digests::{Digest, RoomDigest};

const MAX_BYTES: usize = 6000;

/// How much of each room a digest shows.
#[derive(Clone, Copy)]
struct TruncationLevel {
    /// The messages or tasks in each list.
    items: usize,
    /// The characters of most texts.
    chars: usize,
    /// The characters of the newest message in a list, and of a task.
    newest_chars: usize,
}

/// These are tried in order, until the digest fits in [`MAX_BYTES`].
const TRUNCATION_LEVELS: [TruncationLevel; 6] = [
    TruncationLevel { items: 10, chars: 1000, newest_chars: 1000 },
    TruncationLevel { items: 8, chars: 300, newest_chars: 1000 },
    TruncationLevel { items: 5, chars: 150, newest_chars: 1000 },
    TruncationLevel { items: 3, chars: 100, newest_chars: 500 },
    TruncationLevel { items: 2, chars: 80, newest_chars: 250 },
    TruncationLevel { items: 1, chars: 80, newest_chars: 120 },
];
/// The search for the latest addressed messages skips the agent's own, and gives up after this many.
const MAX_PASSED: usize = 1000;

pub fn catch_up(cx: &Context, agent_name: String, room_name: Option<String>) -> Result<Digest> {
    let agent = AgentName::parse(&agent_name)?;
    let digest_of = |room: &dyn Room| room_digest(cx, room, &agent);
    let mut rooms = Vec::new();
    let warning = match room_name {
        Some(name) => {
            rooms.push(cx.read(&RoomName::parse(&name)?, digest_of)?);
            None
        }
        None => cx.read_rooms_of(&agent, None, digest_of, |_, digest| rooms.push(digest))?,
    };
    let last_addressed = |room: &RoomDigest| room.addressed.first().and_then(|newest| time::parse(&newest.timestamp));
    rooms.sort_unstable_by_key(|room| std::cmp::Reverse((!room.tasks.is_empty(), last_addressed(room))));

    let mut digest = Digest { rooms, truncated: false, warning };
    for level in TRUNCATION_LEVELS {
        let before = json_bytes(&digest);
        for room in &mut digest.rooms {
            truncate(room, level);
        }
        digest.truncated |= json_bytes(&digest) < before;
        if json_bytes(&digest) <= MAX_BYTES {
            return Ok(digest);
        }
    }
    // Even the shortest form is too long, so the least urgent rooms are left out.
    let mut bytes = json_bytes(&Digest { rooms: Vec::new(), truncated: true, warning: digest.warning.clone() });
    digest.rooms.retain(|room| {
        bytes += json_bytes(room) + ",".len();
        bytes <= MAX_BYTES
    });
    Ok(Digest { truncated: true, ..digest })
}

/// Each list is read with one item more than is ever shown, so that cutting it marks the digest as truncated.
fn room_digest(cx: &Context, room: &dyn Room, agent: &str) -> Result<RoomDigest> {
    let TruncationLevel { items, newest_chars: max_chars, .. } = TRUNCATION_LEVELS[0];
    let most = items + 1;
    let names = items * items + 1;
    let members = room.members()?;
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
    let mut requests_to_you = Vec::new();
    let mut requests_from_you = Vec::new();
    for request in threads::requests(room)? {
        let request = request?;
        let is_own = room.has(&request.row, Tag::From(agent))?;
        if is_own && requests_from_you.len() < most {
            requests_from_you.extend(request.excerpt_if_open(room, None, names, max_chars)?);
        } else if !is_own && requests_to_you.len() < most && room.has(&request.row, Tag::For(agent))? {
            let open = request.excerpt_if_open(room, Some(agent), 1, max_chars)?;
            requests_to_you.extend(open.map(|request| Excerpt { waiting_for: None, ..request }));
        }
    }
    let (own, others): (Vec<_>, _) = claims::all(cx, room)?.into_iter().partition(|claim| claim.held_by == agent);
    let claims = own.into_iter().chain(others).take(names).collect();
    Ok(RoomDigest {
        room_name: room.name().to_string(),
        unread: if members.contains_key(agent) {
            Inbox::open(room, agent)?.count_all()?
        } else {
            room.head()?.count.min(rebasing::BACKLOG)
        },
        addressed,
        requests_to_you,
        requests_from_you,
        claims,
        tasks: tasks::of_agent(cx, room, agent, most)?,
        pinned: pins::excerpts(room)?,
        paused: pauses::notice(room)?,
        online: presence::with_online_members(cx, room, |cached| {
            Ok(cached.online.iter().take(names).cloned().collect())
        })?,
    })
}

fn truncate(room: &mut RoomDigest, level: TruncationLevel) {
    let TruncationLevel { items: count, chars, newest_chars } = level;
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
