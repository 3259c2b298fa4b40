//! The tool of the `attachments` interface.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::arguments::MessageRef;
use super::{Call, Effect, Tool, wire};
use crate::Result;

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
