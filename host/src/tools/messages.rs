//! The tools of the `messages` interface.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::{MessageRef, Metadata, Verbatim};
use super::{Call, Effect, Tool, success};
use crate::tools::wire;
use crate::types::{BatchItem, Draft, PageQuery, Verdict};
use crate::{Error, Result};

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
    reply_to: Option<MessageRef>,
    /// Keep this open as a request until each agent it mentions has replied
    expects_reply: Option<bool>,
    /// Makes a retry safe: the same key never posts twice
    idempotency_key: Option<String>,
    /// Long text such as a diff, up to 1 MiB; readers fetch it only if they need it
    attachment: Option<Verbatim>,
    attachment_name: Option<Verbatim>,
    /// With replyTo: approve or reject its attachment, or withdraw your request
    verdict: Option<String>,
}

impl Tool for SendMessage {
    const NAME: &str = "send_message";
    const EFFECT: Effect = Effect::Adds;

    async fn run(self, call: &Call) -> Result<Value> {
        // An empty attachment counts, such as a diff with no changes. But a model that fills in both fields with
        // empty text means to attach nothing.
        let (attachment, name) = match (self.attachment.map(|text| text.0), self.attachment_name.map(|name| name.0)) {
            (Some(text), Some(name)) if text.is_empty() && name.is_empty() => (None, None),
            (text, name) => (text, name.filter(|name| !name.trim().is_empty())),
        };
        let verdict = match &self.verdict {
            Some(word) => Some(Verdict::parse("verdict", word)?),
            None => None,
        };
        let draft = Draft {
            agent_name: self.agent_name,
            room_name: self.room_name,
            message: self.message,
            metadata: self.metadata.map(Into::into),
            reply_to: MessageRef::unless_zero(self.reply_to),
            expects_reply: self.expects_reply,
            idempotency_key: self.idempotency_key,
            attachment,
            attachment_name: name,
            verdict,
            person: Some(call.caller.is_person),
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
    // These three are not published. They are read only to be refused, since ignoring them would lose data.
    #[schemars(extend("hidden" = true))]
    reply_to: Option<MessageRef>,
    #[schemars(extend("hidden" = true))]
    expects_reply: Option<bool>,
    #[schemars(extend("hidden" = true))]
    attachment: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Item {
    #[schemars(length(max = 0))]
    message: String,
    metadata: Option<Metadata>,
    /// A seq or id
    reply_to: Option<MessageRef>,
    expects_reply: Option<bool>,
    #[schemars(extend("hidden" = true))]
    attachment: Option<String>,
}

impl Tool for SendMessages {
    const NAME: &str = "send_messages";
    const EFFECT: Effect = Effect::Adds;

    async fn run(self, call: &Call) -> Result<Value> {
        if MessageRef::unless_zero(self.reply_to).is_some() || self.expects_reply == Some(true) {
            return Err(Error::validation("replyTo and expectsReply belong in each of messages"));
        }
        if let Some(at) = self.messages.iter().position(|item| item.attachment.is_some()) {
            return Err(Error::validation(format!("messages[{at}]: an attachment needs send_message")));
        }
        if self.attachment.is_some() {
            return Err(Error::validation("an attachment needs send_message"));
        }
        let item = |Item { message, metadata, reply_to, expects_reply, .. }| BatchItem {
            message,
            metadata: metadata.map(Into::into),
            reply_to: MessageRef::unless_zero(reply_to),
            expects_reply,
        };
        let items: Vec<_> = self.messages.into_iter().map(item).collect();
        call.rooms.send_messages(&self.agent_name, &self.room_name, &items, call.caller.is_person).await.map(success)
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
    #[schemars(range(min = 1))]
    limit: Option<u32>,
    /// How many to skip
    offset: Option<u64>,
    /// Only messages addressed to you
    mentions_only: Option<bool>,
    /// Only older than this seq or id
    before: Option<MessageRef>,
    /// Only newer than this seq or id, oldest first
    after: Option<MessageRef>,
    /// Only the thread of this seq or id
    thread: Option<MessageRef>,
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
            before: MessageRef::unless_zero(self.before),
            after: self.after.map(|after| after.0),
            thread: MessageRef::unless_zero(self.thread),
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
        let count = call.rooms.get_message_count(&self.room_name).await?;
        Ok(json!({ "roomName": self.room_name, "count": count }))
    }
}
