//! The tools of the `rooms` interface.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Call, Effect, Tool};
use crate::Result;
use crate::tools::wire;

/// Create a chat room.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateRoom {
    /// 1-50 of A-Z a-z 0-9 _ -
    room_name: String,
    /// Up to 200 characters
    description: Option<String>,
}

impl Tool for CreateRoom {
    const NAME: &str = "create_room";
    const EFFECT: Effect = Effect::Sets;

    async fn run(self, call: &Call) -> Result<Value> {
        call.rooms.create_room(&self.room_name, self.description.as_deref()).await?;
        Ok(json!({ "success": true, "roomName": self.room_name }))
    }
}

/// List the rooms, with their descriptions and counts.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListRooms {
    /// Only the rooms that this agent is in
    agent_name: Option<String>,
    #[schemars(range(min = 1))]
    limit: Option<u32>,
    offset: Option<u32>,
}

impl Tool for ListRooms {
    const NAME: &str = "list_rooms";
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let list = call.rooms.list_rooms(self.agent_name.as_deref(), self.limit, self.offset).await?;
        Ok(wire::maybe_paged(&list, list.has_more, self.limit.is_some() || self.offset.is_some()))
    }
}

/// Message counts, online counts, storage size and damage, for one room or all.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetStatus {
    room_name: Option<String>,
}

impl Tool for GetStatus {
    const NAME: &str = "get_status";
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        call.rooms.get_status(self.room_name.as_deref()).await.map(wire::to_value)
    }
}

/// Delete all of a room's messages and attachments, for everyone and for good.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClearRoomMessages {
    room_name: String,
    /// Must be true
    #[schemars(required)]
    confirm: Option<bool>,
}

impl Tool for ClearRoomMessages {
    const NAME: &str = "clear_room_messages";
    const EFFECT: Effect = Effect::Deletes;

    async fn run(self, call: &Call) -> Result<Value> {
        // The tool takes no name, so the caller is known only by its settings or by its earlier calls.
        let acted_as = call.heartbeat.as_ref().map(|heartbeat| heartbeat.agents()).unwrap_or_default();
        let by = match (&call.caller.pinned, &acted_as[..]) {
            (Some(name), _) | (None, [name]) => Some(name.as_str()),
            _ => None,
        };
        let confirm = self.confirm == Some(true);
        let cleared = call.rooms.clear_room_messages(&self.room_name, confirm, by, call.caller.is_person).await?;
        (call.after_clear)(call.rooms.clone(), self.room_name.clone()).await?;
        Ok(json!({ "success": true, "roomName": self.room_name, "clearedCount": cleared }))
    }
}
