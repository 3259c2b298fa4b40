//! The tools of the `members` interface.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::Metadata;
use super::{Call, Effect, Tool};
use crate::minor_failures::tolerate;
use crate::tools::wire;
use crate::{Result, types};

/// Join a room, optionally with a profile that others can see.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EnterRoom {
    /// Your name, by which others @mention you
    agent_name: String,
    room_name: String,
    profile: Option<Profile>,
}

#[derive(Deserialize, JsonSchema)]
struct Profile {
    role: Option<String>,
    description: Option<String>,
    capabilities: Option<Vec<String>>,
    metadata: Option<Metadata>,
}

impl Tool for EnterRoom {
    const NAME: &str = "enter_room";
    const EFFECT: Effect = Effect::Sets;

    async fn run(self, call: &Call) -> Result<Value> {
        let profile = self.profile.map(|Profile { role, description, capabilities, metadata }| types::Profile {
            role,
            description,
            capabilities,
            metadata: metadata.map(Into::into),
        });
        let mut warning = call.rooms.enter_room(&self.agent_name, &self.room_name, profile.as_ref()).await?;
        let is_taken = match &call.heartbeat {
            Some(heartbeat) => !heartbeat.is_under_run && heartbeat.has_rival(&self.agent_name).await,
            None => call.rooms.backend().is_served(&self.agent_name, None).await,
        };
        if is_taken {
            let name = &self.agent_name;
            let taken =
                format!("Another live server is acting as {name:?}, and may take its mail. Use a name of your own.");
            warning = Some(match warning {
                Some(other) => format!("{taken} {other}"),
                None => taken,
            });
        }
        // The agent has entered by now, so the call must succeed even if the pins cannot be read.
        let pinned = tolerate("list the pinned messages", call.rooms.list_pins(&self.room_name).await);
        let pinned = pinned.filter(|pins| !pins.is_empty());
        Ok(json!({ "success": true, "warning": warning, "pinned": pinned }))
    }
}

/// Leave a room. Your read position is kept in case you return.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LeaveRoom {
    agent_name: String,
    room_name: String,
}

impl Tool for LeaveRoom {
    const NAME: &str = "leave_room";
    const EFFECT: Effect = Effect::Sets;

    async fn run(self, call: &Call) -> Result<Value> {
        call.rooms.leave_room(&self.agent_name, &self.room_name).await?;
        Ok(json!({ "success": true }))
    }
}

/// List a room's members: who is online or waiting, their profiles and their claims.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListRoomUsers {
    room_name: String,
    #[schemars(range(min = 1))]
    limit: Option<u32>,
    offset: Option<u32>,
}

impl Tool for ListRoomUsers {
    const NAME: &str = "list_room_users";
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let list = call.rooms.list_room_users(&self.room_name, self.limit, self.offset).await?;
        Ok(wire::maybe_paged(&list, list.has_more, self.limit.is_some() || self.offset.is_some()))
    }
}
