//! Copying a room whole from one store to another. Every step may be repeated.

use serde::{Deserialize, Serialize};

use crate::model::error::{Error, Result};
use crate::model::facts::{Facts, LASTING};
use crate::model::json;
use crate::model::member::Change;
use crate::model::names::RoomName;
use crate::model::presence::{Presence, PresenceEvent};
use crate::model::record::Record;
use crate::rules::Context;
use crate::store::{Creation, Head, Info, Room, Write};

#[derive(Deserialize, Serialize)]
struct Dump {
    state: State,
    /// The room's epoch, by which the host can tell that nothing was erased between two dumps.
    epoch: u64,
    last_seq: u64,
    /// For each member, the times of its last action, heartbeat and sign-off. Without them, the holder of a task would
    /// seem long gone.
    signs: Vec<[u64; 3]>,
}

/// What must be the same in a room and in its copy, besides their messages.
#[derive(Deserialize, Serialize)]
struct State {
    info: Info,
    start: Start,
    members: Vec<Change>,
}

/// The state that the room's log starts from, which the last clear or rewrite left behind.
#[derive(Deserialize, Serialize)]
struct Start {
    cleared_seq: u64,
    kept: Facts,
}

fn start(room: &dyn Room) -> Result<Start> {
    let kept = LASTING.iter().map(|family| room.kept(family)).collect::<Result<Vec<_>>>()?;
    Ok(Start { cleared_seq: room.head()?.cleared_seq, kept: kept.into_iter().flatten().collect() })
}

fn members(room: &dyn Room) -> Result<Vec<Change>> {
    Ok(room.members()?.iter().map(|(name, member)| Change::whole(name, member)).collect())
}

fn is_same<T: Serialize>(a: &T, b: &T) -> bool {
    json::line(a) == json::line(b)
}

pub fn dump_room(cx: &Context, room_name: String) -> Result<String> {
    cx.read(&RoomName::parse(&room_name)?, |room| {
        let members = members(room)?;
        let signs = members.iter().map(|member| cx.store.presence(&member.name));
        let signs = signs.map(|Presence { acted_ms, beat_ms, signed_off_ms }| [acted_ms, beat_ms, signed_off_ms]);
        let signs = signs.collect();
        let Head { epoch, last_seq, .. } = room.head()?;
        let state = State { info: room.info()?, start: start(room)?, members };
        let dump = Dump { state, epoch, last_seq, signs };
        Ok(serde_json::to_string(&dump).expect("stored types have string keys"))
    })
}

pub fn restore_room(cx: &Context, room_name: String, dump: String) -> Result<()> {
    let name = RoomName::parse(&room_name)?;
    let dump: Dump =
        serde_json::from_str(&dump).map_err(|_| Error::validation("dump is not one that dump-room gave"))?;
    let in_the_way = |name: &str| {
        let why = "and is not a copy of this one as it is now, so it may hold what has been erased here. \
                   Delete it, or copy to an empty store.";
        Error::other("ROOM_ALREADY_EXISTS", format!("Room '{name}' already exists, {why}"))
    };
    if let Creation::Taken(twin) = cx.store.create(&name, &dump.state.info)?
        && twin != room_name
    {
        return Err(in_the_way(&twin));
    }
    cx.write(&name, |room| {
        let is_known = |name: &String| dump.state.members.binary_search_by(|member| member.name.cmp(name)).is_ok();
        let are_known = room.members()?.keys().all(is_known);
        let last_seq = room.head()?.last_seq;
        let has_start = is_same(&start(room)?, &dump.state.start);
        if room.info()? != dump.state.info || !are_known || last_seq > dump.last_seq || (last_seq > 0 && !has_start) {
            return Err(in_the_way(&name));
        } else if !has_start {
            room.commit(Write::Clear { keep: &dump.state.start.kept, last_seq: dump.state.start.cleared_seq })?;
        }
        if !is_same(&members(room)?, &dump.state.members) {
            room.commit(Write::Members(dump.state.members.clone()))?;
        }
        Ok(())
    })?;
    for (member, times) in dump.state.members.iter().zip(dump.signs) {
        let signs = [PresenceEvent::Acted, PresenceEvent::Heartbeat, PresenceEvent::SignedOff].into_iter().zip(times);
        signs
            .filter(|(_, ms)| *ms != 0)
            .try_for_each(|(event, ms)| cx.store.record_presence(&member.name, event, ms))?;
    }
    cx.read(&name, |room| {
        let is_whole = is_same(&members(room)?, &dump.state.members) && is_same(&start(room)?, &dump.state.start);
        if !is_whole {
            return Err(Error::storage(format!("room '{name}' does not read back as written")));
        }
        Ok(())
    })
}

pub fn restore_lines(cx: &Context, room_name: String, lines: String) -> Result<()> {
    let parse = |(line, number)| {
        let record = Record::parse(Some(str::as_bytes(line)));
        record.map_err(|reason| Error::validation(format!("lines: line {number} is not a message: {reason}")))
    };
    let mut records = lines.lines().zip(1u64..).map(parse).filter_map(Result::transpose).collect::<Result<Vec<_>>>()?;
    for record in &mut records {
        record.keep_unknown_keys();
        record.reply_to_id = None;
        record.restore_attachment_text();
    }
    cx.write(&RoomName::parse(&room_name)?, |room| {
        let last_seq = room.head()?.last_seq;
        if !std::iter::once(Some(last_seq)).chain(records.iter().map(|record| record.seq)).is_sorted_by(|a, b| a < b) {
            return Err(Error::validation(format!("lines: their seqs must ascend from beyond #{last_seq}")));
        }
        if records.is_empty() { Ok(()) } else { room.commit(Write::Restore(&mut records)) }
    })
}
