//! The types of the WIT. A later release may add fields, so make an argument with `new` and set what differs.

pub use super::records::*;

impl Draft {
    /// A plain message. Set more with `Draft { verdict, ..Draft::new(…) }`.
    pub fn new(agent_name: &str, room_name: &str, message: &str) -> Self {
        let (metadata, reply_to, expects_reply, idempotency_key, attachment, attachment_name, verdict, person) =
            Default::default();
        let (agent_name, room_name, message) = (agent_name.into(), room_name.into(), message.into());
        Self {
            agent_name,
            room_name,
            message,
            metadata,
            reply_to,
            expects_reply,
            idempotency_key,
            attachment,
            attachment_name,
            verdict,
            person,
        }
    }
}

impl NewTask {
    /// A task that anyone can take at once.
    pub fn new(id: &str, text: &str) -> Self {
        Self { id: id.into(), text: text.into(), needs: None, paths: None, for_: None, reviewer: None }
    }
}

impl TaskUpdate {
    /// No change yet. Set one with `TaskUpdate { state, ..TaskUpdate::new(…) }`.
    pub fn new(agent_name: &str, room_name: &str, id: &str) -> Self {
        let (state, note, attachment, for_, needs, next, person) = Default::default();
        let (agent_name, room_name, id) = (agent_name.into(), room_name.into(), id.into());
        Self { agent_name, room_name, id, state, note, attachment, for_, needs, next, person }
    }
}

impl PageQuery {
    /// The newest 50 messages of a room.
    pub fn new(room_name: &str) -> Self {
        Self {
            room_name: room_name.into(),
            agent_name: None,
            limit: None,
            offset: None,
            mentions_only: None,
            before: None,
            after: None,
            thread: None,
        }
    }
}

impl UnreadQuery {
    /// Whatever is unread in one room, or else in all that the agent is in.
    pub fn new(agent_name: &str, room_name: Option<&str>) -> Self {
        let (agent_name, room_name) = (agent_name.into(), room_name.map(Into::into));
        Self { agent_name, room_name, mentions_only: None, reply_to: None, limit: None, max_bytes: None }
    }
}

impl SearchQuery {
    /// These words, in all rooms.
    pub fn new(words: &str) -> Self {
        let (room_name, sender, since, until, regex, limit, cursor) = Default::default();
        Self { query: words.into(), room_name, sender, since, until, regex, attachments: None, limit, cursor }
    }
}
