//! The calls that simulated processes make, all in room `r`.

use agent_rooms_guest::model::error::{Kind, Result};
use agent_rooms_guest::rules::{Context, messages, rooms, search};
use agent_rooms_guest::types::Message;
use agent_rooms_guest::wit::delivery::UnreadQuery;
use agent_rooms_guest::wit::messages::{BatchItem, Draft, Page, PageQuery};
use agent_rooms_guest::wit::search::SearchQuery;
use agent_rooms_guest::wit::tasks::{NewTask, Taken, TaskState, TaskUpdate};

use crate::world::World;

pub fn with_room(seed: u64) -> World {
    let world = World::new(seed);
    rooms::create_room(&world.alone(), "r".into(), None).unwrap();
    world
}

pub fn draft(agent: impl ToString, text: &str) -> Draft {
    let (metadata, reply_to, expects_reply, idempotency_key, attachment, attachment_name) = Default::default();
    let (agent_name, room_name, message) = (agent.to_string(), "r".into(), text.into());
    Draft {
        agent_name,
        room_name,
        message,
        metadata,
        reply_to,
        expects_reply,
        idempotency_key,
        attachment,
        attachment_name,
        verdict: None,
        person: None,
    }
}

/// Returns the `seq` of the first text.
pub fn send(cx: &Context, agent: impl ToString, texts: &[impl ToString]) -> Result<u64> {
    let items = texts
        .iter()
        .map(|text| BatchItem { message: text.to_string(), metadata: None, reply_to: None, expects_reply: None })
        .collect();
    Ok(messages::send_messages(cx, agent.to_string(), "r".into(), items, false)?.first_seq)
}

pub fn clear(cx: &Context) -> Result<u64> {
    rooms::clear_room_messages(cx, "r".into(), true, None, false)
}

/// All of the room, or what is addressed to an agent.
pub fn page(cx: &Context, agent: Option<&str>) -> Result<Page> {
    let (offset, before, after, thread) = Default::default();
    let (room_name, agent_name, limit, mentions_only) =
        ("r".into(), agent.map(Into::into), Some(1000), agent.map(|_| true));
    messages::get_messages(cx, PageQuery { room_name, agent_name, limit, offset, mentions_only, before, after, thread })
}

pub fn unread(agent: &str) -> UnreadQuery {
    let (mentions_only, reply_to, limit, max_bytes) = Default::default();
    UnreadQuery { agent_name: agent.into(), room_name: Some("r".into()), mentions_only, reply_to, limit, max_bytes }
}

/// One step of a search of all rooms. `None` while it is unfinished.
pub fn search(cx: &Context, word: &str) -> Result<Option<Vec<Message>>> {
    let (room_name, sender, since, until, regex, limit, cursor) = Default::default();
    match search::search_messages(
        cx,
        SearchQuery { query: word.into(), room_name, sender, since, until, regex, attachments: None, limit, cursor },
    ) {
        Err(error) if error.kind == Kind::Busy => Ok(None),
        outcome => outcome.map(|page| Some(page.messages)),
    }
}

pub fn texts(messages: Vec<Message>) -> Vec<String> {
    messages.into_iter().map(|message| message.message).collect()
}

/// The lines of each log of messages that there has been, oldest first.
pub fn every_log(world: &World) -> Vec<Vec<serde_json::Value>> {
    let medium = &world.state().medium;
    let lines = |log: usize| medium.nodes[log].bytes.split_inclusive(|byte| *byte == b'\n');
    let parse = |line| serde_json::from_slice(line).unwrap_or_default();
    medium.ever_named("messages.jsonl").into_iter().map(|log| lines(log).map(parse).collect()).collect()
}

pub fn task(id: impl ToString, needs: Vec<String>, paths: Vec<String>) -> NewTask {
    NewTask {
        id: id.to_string(),
        text: "Work.".into(),
        needs: Some(needs),
        paths: Some(paths),
        for_: None,
        reviewer: None,
    }
}

pub fn update(agent: &str, id: &str, state: TaskState) -> TaskUpdate {
    TaskUpdate {
        agent_name: agent.into(),
        room_name: "r".into(),
        id: id.into(),
        state: Some(state),
        note: None,
        attachment: None,
        commit: None,
        for_: None,
        needs: None,
        text: None,
        paths: None,
        reviewer: None,
        attachment_seq: None,
        next: None,
        person: None,
    }
}

/// The id of the task that was taken, if one was.
pub fn taken_id(taken: Taken) -> Option<String> {
    match taken {
        Taken::Task(briefing) => Some(briefing.task.id),
        _ => None,
    }
}
