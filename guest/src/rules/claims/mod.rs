//! Claims on names and paths. They are stored with the members, whose writes have one winner.

mod granting;
pub(super) mod held;
mod lapsing;
pub(super) mod waiting;

pub use granting::{claim, poll_claim};
pub(super) use held::all;
pub use lapsing::claims_lapse_in_ms;

use super::Context;
use crate::model::error::Result;
use crate::model::keys::Key;
use crate::model::member::{Change, Claim};
use crate::model::names::{AgentName, RoomName};
use crate::store::Write;

pub fn release(cx: &Context, agent_name: String, room_name: String, keys: Option<Vec<String>>) -> Result<Vec<String>> {
    let agent = AgentName::parse(&agent_name)?;
    let given = match keys {
        None => vec![Key::of("**")],
        Some(keys) if keys.is_empty() => Vec::new(),
        Some(keys) => Key::parse_references("keys", &keys)?,
    };
    let is_given = |claim: &Claim| {
        let held = Key::of(&claim.key);
        given.iter().any(|key| held.is_within(key))
    };
    cx.write(&RoomName::parse(&room_name)?, |room| {
        let held = held::live(cx, &agent, held::stored(room, &agent)?);
        let (released, kept): (Vec<_>, _) = held.into_iter().partition(is_given);
        if !released.is_empty() {
            room.commit(Write::Members(vec![Change { claims: Some(kept), ..Change::to(&agent) }]))?;
        }
        Ok(released.into_iter().map(|claim| claim.key).collect())
    })
}
