//! The records of the WIT. They never change; later releases add new ones.

pub use super::records::*;

impl Draft {
    /// A plain message. Set more with `Draft { metadata, ..Draft::new(…) }`.
    pub fn new(agent_name: &str, room_name: &str, message: &str) -> Self {
        Self {
            agent_name: agent_name.into(),
            room_name: room_name.into(),
            message: message.into(),
            metadata: None,
            reply_to: None,
            expects_reply: None,
            idempotency_key: None,
            attachment: None,
            attachment_name: None,
        }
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
        Self { query: words.into(), room_name, sender, since, until, regex, limit, cursor }
    }
}
