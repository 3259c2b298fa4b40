//! Opening a store, and checking it.

use super::Context;
use crate::model::error::Result;
use crate::model::names::RoomName;
use crate::store::Intent;
use crate::wit::upkeep::Checkup;

pub fn adopt_rooms(cx: &Context, json: Vec<u8>) -> Result<()> {
    cx.store.adopt(&json)
}

/// There is nothing left to do here: invalid settings fail the call while its context is being made.
pub fn check_settings(_: &Context) -> Result<()> {
    Ok(())
}

pub fn check_room(cx: &Context, room_name: String) -> Result<Checkup> {
    cx.open(&RoomName::parse(&room_name)?, Intent::Read, |room| room.check())
}
