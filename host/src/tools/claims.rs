//! The tools of the `claims` interface.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Call, Effect, Tool};
use crate::Result;
use crate::api::wait::ClaimRequest;
use crate::tools::wire;

/// Claim tasks or paths before working on them, so that no two agents do the same. You get all keys or none. Claiming again renews.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    agent_name: String,
    room_name: String,
    /// Task names like T1, or paths or globs from the repository's root; src/ covers all below it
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
        let request = ClaimRequest { agent: &agent_name, room: &room_name, keys: &keys, ttl, note: note.as_deref() };
        let ended = call.reply.abandoned.child_token();
        let seconds = call.clamp_timeout(timeout).unwrap_or(0.0);
        let wait = call.rooms.await_claim(request, seconds, &ended);
        let (outcome, _) = call.wait_until_abandoned(wait, &ended).await;
        outcome.map(wire::to_value)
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
        let released = call.rooms.release(&self.agent_name, &self.room_name, self.keys.as_deref()).await?;
        Ok(json!({ "released": released }))
    }
}
