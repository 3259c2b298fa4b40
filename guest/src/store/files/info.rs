//! `room.json`. A room made by another program has none.

use serde::{Deserialize, Serialize};

use super::log::Folder;
use crate::model::error::{Error, Result};
use crate::model::json;
use crate::store::Info;

pub const INFO_FILE: &str = "room.json";
/// The version of `docs/storage.md` that this code reads and writes.
const FORMAT: u32 = 1;

#[derive(Default, Deserialize, Serialize)]
struct InfoFile {
    #[serde(default)]
    format: u32,
    #[serde(flatten)]
    info: Info,
}

pub fn encode(info: &Info) -> Vec<u8> {
    json::line(&InfoFile { format: FORMAT, info: info.clone() })
}

/// Refuses a newer format.
pub fn read(room: Folder) -> Result<Info> {
    match room.disk.read_json(INFO_FILE)?.unwrap_or_default() {
        InfoFile { format: ..=FORMAT, info } => Ok(info),
        InfoFile { format, .. } => Err(Error::storage(format!(
            "room '{}' is stored in format {format}, and this release reads format {FORMAT}; upgrade agent-rooms",
            room.name
        ))),
    }
}
