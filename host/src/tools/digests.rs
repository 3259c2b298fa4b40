//! The tool of the `digests` interface.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Call, Effect, Tool, wire};
use crate::Result;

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
