//! The tools of the `teamwork` interface.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::MessageRef;
use super::{Call, Effect, Tool};
use crate::Result;
use crate::api::wait::Wanted;
use crate::tools::wire;

/// Claim tasks or paths before working on them, so that no two agents do the same. You get all keys or none. Claiming again renews.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    agent_name: String,
    room_name: String,
    /// Task names like T1, or paths from the repository's root; src/ covers all below it
    keys: Vec<String>,
    /// Seconds; default 1800
    #[schemars(range(min = 1))]
    ttl: Option<u32>,
    /// Shown to others
    note: Option<String>,
    /// Seconds to wait for held keys; default 0
    timeout: Option<f64>,
}

impl Tool for Claim {
    const NAME: &str = "claim";
    const MAY_WAIT: bool = true;
    const EFFECT: Effect = Effect::Sets;

    async fn run(self, call: &Call) -> Result<Value> {
        let Self { agent_name, room_name, keys, ttl, note, timeout } = self;
        let wanted = Wanted { agent: &agent_name, room: &room_name, keys: &keys, ttl, note: note.as_deref() };
        let ended = call.reply.abandoned.child_token();
        let wait = call.rooms.await_claim(wanted, call.patience(timeout).unwrap_or(0.0), &ended);
        call.attend(wait, &ended).await.0.map(wire::to_value)
    }
}

/// Give up your claims when you are done.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Release {
    agent_name: String,
    room_name: String,
    /// Omit for all
    keys: Option<Vec<String>>,
}

impl Tool for Release {
    const NAME: &str = "release";
    const EFFECT: Effect = Effect::Sets;

    async fn run(self, call: &Call) -> Result<Value> {
        Ok(json!({ "released": call.rooms.release(&self.agent_name, &self.room_name, self.keys.as_deref()).await? }))
    }
}

/// Read a message's attachment, a page of lines at a time.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReadAttachment {
    room_name: String,
    /// Its seq or id
    message: MessageRef,
    /// Lines to skip
    offset: Option<u32>,
    /// Lines to read
    #[schemars(range(min = 1))]
    limit: Option<u32>,
}

impl Tool for ReadAttachment {
    const NAME: &str = "read_attachment";
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        call.rooms.read_attachment(&self.room_name, &self.message.0, self.offset, self.limit).await.map(wire::to_value)
    }
}

/// After a restart or lost context: the latest messages addressed to you, open requests, claims and who is online, in brief. Marks nothing as read.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CatchUp {
    agent_name: String,
    /// Omit for all your rooms
    room_name: Option<String>,
}

impl Tool for CatchUp {
    const NAME: &str = "catch_up";
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        call.rooms.catch_up(&self.agent_name, self.room_name.as_deref()).await.map(wire::to_value)
    }
}
