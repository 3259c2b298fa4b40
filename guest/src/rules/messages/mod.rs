//! Sending messages and reading history.

mod batch;
mod composing;
mod paging;
mod sending;

pub use batch::send_messages;
pub use paging::get_messages;
pub use sending::send_message;

use super::Context;
use crate::model::error::Result;
use crate::model::mentions;
use crate::model::names::RoomName;

pub fn get_message_count(cx: &Context, room_name: String) -> Result<u64> {
    cx.read(&RoomName::parse(&room_name)?, |room| Ok(room.head()?.count.into()))
}

pub fn extract_mentions(text: String) -> Vec<String> {
    mentions::extract(&text).into_iter().map(Into::into).collect()
}
