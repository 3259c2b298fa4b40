//! When keys become free with no write to show it, so that a waiter can set a timer.

use super::granting::MAX_TTL_SECONDS;
use super::held;
use crate::model::error::Result;
use crate::model::keys::Key;
use crate::model::names::{AgentName, RoomName};
use crate::rules::tasks::{holding, outline};
use crate::rules::{Context, presence};

pub fn claims_lapse_in_ms(cx: &Context, agent_name: String, room_name: String, keys: Vec<String>) -> Result<u64> {
    let agent = AgentName::parse(&agent_name)?;
    let wanted = Key::parse_all("keys", &keys)?;
    let is_wanted = |key: &String| held::overlaps(key, &wanted);
    cx.read(&RoomName::parse(&room_name)?, |room| {
        let members = room.members()?;
        // All the keys are needed, so only the last obstacle to go matters.
        let mut last_ms = 0;
        for (name, member) in members.iter().filter(|(name, _)| **name != *agent) {
            let expiries = member.claims.iter().filter(|claim| is_wanted(&claim.key)).map(|claim| claim.expires_ms);
            let left_ms = expiries.max().unwrap_or(0).saturating_sub(cx.now_ms());
            if left_ms > 0 {
                last_ms = last_ms.max(left_ms.min(presence::dies_in_ms(cx, name).unwrap_or(u64::MAX)));
            }
        }
        for task in outline(cx, room)?.held().filter(|task| task.status.holder.is_some() && task.holder() != &*agent) {
            if task.definition.paths.iter().any(is_wanted) {
                last_ms = last_ms.max(holding::lapses_in_ms(cx, members, task).unwrap_or(u64::MAX));
            }
        }
        Ok(last_ms.min(u64::from(MAX_TTL_SECONDS) * 1000))
    })
}
