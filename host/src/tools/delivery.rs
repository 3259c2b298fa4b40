//! The tool of the `delivery` interface.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::arguments::MessageRef;
use super::{Call, Effect, Tool};
use crate::Result;
use crate::tools::wire;
use crate::types::UnreadQuery;

/// Get your unread messages, oldest first, waiting until there are some. Each arrives once. Use this instead of polling.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WaitForMessages {
    agent_name: String,
    /// Omit for all your rooms
    room_name: Option<String>,
    /// Seconds: default 30, 0 to look once, at most 3600
    timeout: Option<f64>,
    /// Only messages addressed to you; the rest stay unread
    mentions_only: Option<bool>,
    /// Only replies to this message (seq or id)
    reply_to: Option<MessageRef>,
    /// Default 50
    #[schemars(range(min = 1))]
    limit: Option<u32>,
}

impl Tool for WaitForMessages {
    const NAME: &str = "wait_for_messages";
    const EFFECT: Effect = Effect::Adds;
    const SLOW: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let Self { agent_name, room_name, timeout, mentions_only, reply_to, limit } = self;
        let reply_to = MessageRef::unless_zero(reply_to);
        let query = UnreadQuery { agent_name, room_name, mentions_only, reply_to, limit, max_bytes: None };
        let timeout = call.clamp_timeout(timeout);
        let open = call.waits.open(&query, &call.reply.abandoned);
        let wait = call.rooms.wait(&query, timeout, &open.ended);
        let (outcome, observer) = call.wait_until_abandoned(wait, &open.ended).await;
        let (mail, mut delivery) = outcome?;
        if let Some(observer) = &observer {
            delivery = delivery.map(|delivery| observer.offer(delivery));
        }
        call.reply.carry(delivery);
        Ok(wire::to_value(mail))
    }
}
