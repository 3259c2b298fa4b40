//! The tools of the `messages` interface.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::Metadata;
use super::{Call, Effect, Tool, success};
use crate::types::{BatchItem, Draft, PageQuery};
use crate::{Error, Result, wire};

/// Post a message. Write @name to address an agent, or @all for everyone.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SendMessage {
    /// Your name
    agent_name: String,
    room_name: String,
    #[schemars(length(max = 0))]
    message: String,
    /// Any JSON object, up to 16 KiB
    metadata: Option<Metadata>,
    /// The seq or id of the message you answer; this addresses its sender
    reply_to: Option<String>,
    /// Keep this open as a request until each agent it mentions has replied
    expects_reply: Option<bool>,
    /// Makes a retry safe: the same key never posts twice
    idempotency_key: Option<String>,
    /// Long text such as a diff, up to 1 MiB; readers fetch it only if they need it
    attachment: Option<String>,
    attachment_name: Option<String>,
}

impl Tool for SendMessage {
    const NAME: &str = "send_message";
    const EFFECT: Effect = Effect::Adds;

    async fn run(self, call: &Call) -> Result<Value> {
        let draft = Draft {
            agent_name: self.agent_name,
            room_name: self.room_name,
            message: self.message,
            metadata: self.metadata.map(Into::into),
            reply_to: self.reply_to,
            expects_reply: self.expects_reply,
            idempotency_key: self.idempotency_key,
            attachment: self.attachment,
            attachment_name: self.attachment_name,
        };
        call.rooms.send_message(&draft).await.map(success)
    }
}

/// Post up to 1000 messages at once: all or none, with nothing between them.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SendMessages {
    agent_name: String,
    room_name: String,
    messages: Vec<Item>,
}

#[derive(Deserialize, JsonSchema)]
struct Item {
    #[schemars(length(max = 0))]
    message: String,
    metadata: Option<Metadata>,
    /// Ignoring these, like other extra fields, would lose something.
    #[serde(alias = "attachment", alias = "replyTo")]
    #[schemars(skip)]
    unsupported: Option<serde::de::IgnoredAny>,
}

impl Tool for SendMessages {
    const NAME: &str = "send_messages";
    const EFFECT: Effect = Effect::Adds;

    async fn run(self, call: &Call) -> Result<Value> {
        if let Some(at) = self.messages.iter().position(|item| item.unsupported.is_some()) {
            return Err(Error::validation(format!("messages[{at}]: attachment and replyTo need send_message")));
        }
        let item = |Item { message, metadata, .. }| BatchItem { message, metadata: metadata.map(Into::into) };
        let items: Vec<_> = self.messages.into_iter().map(item).collect();
        call.rooms.send_messages(&self.agent_name, &self.room_name, &items).await.map(success)
    }
}

/// Read a room's history, newest first. Marks nothing as read.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetMessages {
    room_name: String,
    /// Your name, for mentionsOnly
    agent_name: Option<String>,
    /// Default 50, at most 1000
    limit: Option<u32>,
    /// How many to skip
    offset: Option<u64>,
    /// Only messages addressed to you
    mentions_only: Option<bool>,
    /// Only older than this seq or id
    before: Option<String>,
    /// Only newer than this seq or id, oldest first
    after: Option<String>,
    /// Only the thread of this seq or id
    thread: Option<String>,
}

impl Tool for GetMessages {
    const NAME: &str = "get_messages";
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let query = PageQuery {
            room_name: self.room_name,
            agent_name: self.agent_name.or_else(|| call.caller.pinned.clone()),
            limit: self.limit,
            offset: self.offset,
            mentions_only: self.mentions_only,
            before: self.before,
            after: self.after,
            thread: self.thread,
        };
        call.rooms.get_messages(&query).await.map(wire::to_value)
    }
}

/// Count a room's messages.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetMessageCount {
    room_name: String,
}

impl Tool for GetMessageCount {
    const NAME: &str = "get_message_count";
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        Ok(json!({ "roomName": self.room_name, "count": call.rooms.get_message_count(&self.room_name).await? }))
    }
}
