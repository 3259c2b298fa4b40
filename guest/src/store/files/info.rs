//! `room.json`, which holds a room's format and description. A room made by another program has no such file.

use serde::{Deserialize, Serialize};

use super::log::Folder;
use crate::model::error::{Error, Result};
use crate::model::json;
use crate::store::Info;

pub const INFO_FILE: &str = "room.json";
/// The format that this release writes. It reads the earlier ones too; see `docs/storage.md`.
pub const CURRENT_FORMAT: u32 = 3;

#[derive(Default, Deserialize, Serialize)]
struct InfoFile {
    #[serde(default)]
    format: u32,
    #[serde(flatten)]
    info: Info,
}

pub fn encode(info: &Info) -> Vec<u8> {
    json::line(&InfoFile { format: CURRENT_FORMAT, info: info.clone() })
}

/// Marks a room as being in the current format. Older servers refuse it from their next call on.
pub fn upgrade(room: Folder, info: &Info) -> Result<()> {
    let staged = format!(".pending/room.{:x}", room.runtime.random());
    let written = room.disk.create_file(&staged, &encode(info), true);
    written.and_then(|()| room.disk.rename(&staged, INFO_FILE)).map_err(|error| {
        room.disk.discard(&staged);
        Error::storage(format!("cannot write {}/{INFO_FILE}: {error}", room.name))
    })?;
    room.disk.sync_dir_entry(INFO_FILE);
    Ok(())
}

/// Returns the room's format and its info. A format newer than this release's is an error.
pub fn read(room: Folder) -> Result<(u32, Info)> {
    let InfoFile { format, info } = room.disk.read_json(INFO_FILE)?.unwrap_or_default();
    if format > CURRENT_FORMAT {
        return Err(Error::storage(format!(
            "room '{}' is stored in format {format}, and this release reads up to format {CURRENT_FORMAT}; upgrade agent-rooms",
            room.name
        )));
    }
    Ok((format, info))
}
