//! What an agent that has lost its context needs to carry on.

use super::{claims, threads};
use crate::model::error::Result;
use crate::model::names::{AgentName, RoomName};
use crate::model::time;
use crate::rules::budget::json_bytes;
use crate::rules::context::Context;
use crate::rules::inbox::Inbox;
use crate::rules::members;
use crate::rules::position;
use crate::store::files::history::{Addressee, History};
use crate::store::files::index::entry::sender_hash;
use crate::store::files::room::Room;
use crate::store::files::roster::Members;
use crate::wit::teamwork::{Digest, Excerpt, RoomDigest};

const MAX_BYTES: usize = 6000;
/// Ever briefer digests: the messages in each list, the characters of all but the newest, and of the newest.
const BREVITIES: [(usize, usize, usize); 6] =
    [(10, 1000, 1000), (8, 300, 1000), (5, 150, 1000), (3, 100, 500), (2, 80, 250), (1, 80, 120)];
/// The search for the latest addressed messages passes no more than this many of the agent's own.
const MAX_PASSED: usize = 1000;

pub fn catch_up(cx: &Context, agent_name: String, room_name: Option<String>) -> Result<Digest> {
    let agent = AgentName::parse(&agent_name)?;
    let digest_of = |room: &Room| {
        let members = room.members()?;
        room.read(|history| room_digest(history, &members, &agent))
    };
    let (mut rooms, warning) = match room_name {
        Some(name) => (vec![cx.in_room(&RoomName::parse(&name)?, digest_of)?], None),
        None => cx.in_rooms_of(&agent, None, digest_of)?,
    };
    let last_addressed = |room: &RoomDigest| room.addressed.first().and_then(|newest| time::parse(&newest.timestamp));
    rooms.sort_unstable_by_key(|room| std::cmp::Reverse(last_addressed(room)));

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

fn room_digest(history: &History, members: &Members, agent: &str) -> Result<RoomDigest> {
    let (room, (most, _, max_chars), addressee) = (history.room, BREVITIES[0], Addressee::new(agent));
    let from_others = history
        .addressed_to(&addressee)
        .take(MAX_PASSED)
        .filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.sender == sender_hash(agent)));
    // One more than is ever shown, so that the digest knows when it leaves some out.
    let addressed =
        from_others.take(most + 1).map(|entry| threads::excerpt(history, &entry?, max_chars)).collect::<Result<_>>()?;
    let (requests_from_you, mut requests_to_you): (_, Vec<_>) =
        threads::open_requests(history, max_chars)?.into_iter().partition(|request| request.agent_name == agent);
    requests_to_you
        .retain_mut(|request| request.waiting_for.take().iter().flatten().any(|name| name.eq_ignore_ascii_case(agent)));
    let (own, others): (Vec<_>, Vec<_>) = members.iter().partition(|(name, _)| *name == agent);
    Ok(RoomDigest {
        room_name: room.name.to_string(),
        unread: if own.is_empty() {
            history.count().min(position::BACKLOG)
        } else {
            Inbox::open(history, members, agent)?.count_all()?
        },
        addressed,
        requests_to_you,
        requests_from_you,
        claims: own.iter().chain(&others).flat_map(|(name, member)| claims::held_by(room.cx, name, member)).collect(),
        online: members::online(room)?,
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
    room.claims.truncate(name_count);
    room.claims.iter_mut().flat_map(|claim| &mut claim.note).for_each(|note| threads::shorten(note, chars));
    room.online.truncate(name_count);
}
