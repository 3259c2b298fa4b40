//! The types of the WIT. A later release may add fields, so make an argument with `new` and set what differs.

pub use super::records::*;

impl Draft {
    /// A plain message. Set more with `Draft { verdict, ..Draft::new(…) }`.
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
            verdict: None,
            person: None,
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
        Self {
            agent_name: agent_name.into(),
            room_name: room_name.into(),
            id: id.into(),
            state: None,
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
        Self {
            agent_name: agent_name.into(),
            room_name: room_name.map(Into::into),
            mentions_only: None,
            reply_to: None,
            limit: None,
            max_bytes: None,
        }
    }
}

impl SearchQuery {
    /// These words, in all rooms.
    pub fn new(words: &str) -> Self {
        Self {
            query: words.into(),
            room_name: None,
            sender: None,
            since: None,
            until: None,
            regex: None,
            attachments: None,
            limit: None,
            cursor: None,
        }
    }
}
