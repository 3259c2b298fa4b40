//! `room.json`. A room made by another program has none.

use serde::{Deserialize, Serialize};

use super::log::Folder;
use crate::model::error::{Error, Result};
use crate::model::json;
use crate::store::Info;

pub const INFO_FILE: &str = "room.json";
/// The versions of `docs/storage.md`. A room has the first until it needs the second, so that older servers share it.
const PLAIN: u32 = 1;
pub const WITH_FACTS: u32 = 2;

#[derive(Default, Deserialize, Serialize)]
struct InfoFile {
    #[serde(default)]
    format: u32,
    #[serde(flatten)]
    info: Info,
}

pub fn encode(info: &Info) -> Vec<u8> {
    json::line(&InfoFile { format: PLAIN, info: info.clone() })
}

pub fn upgrade(room: Folder, info: &Info) -> Result<()> {
    let staged = format!(".pending/room.{:x}", room.runtime.random());
    let written =
        room.disk.create_file(&staged, &json::line(&InfoFile { format: WITH_FACTS, info: info.clone() }), true);
    written.and_then(|()| room.disk.rename(&staged, INFO_FILE)).map_err(|error| {
        room.disk.discard(&staged);
        Error::storage(format!("cannot write {}/{INFO_FILE}: {error}", room.name))
    })?;
    room.disk.sync_name(INFO_FILE);
    Ok(())
}

/// Refuses a newer format.
pub fn read(room: Folder) -> Result<(u32, Info)> {
    match room.disk.read_json(INFO_FILE)?.unwrap_or_default() {
        InfoFile { format: format @ ..=WITH_FACTS, info } => Ok((format, info)),
        InfoFile { format, .. } => Err(Error::storage(format!(
            "room '{}' is stored in format {format}, and this release reads up to format {WITH_FACTS}; upgrade agent-rooms",
            room.name
        ))),
    }
}
