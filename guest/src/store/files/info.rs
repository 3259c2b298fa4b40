//! `room.json`, which holds a room's format and description. A room made by another program has no such file.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::log::Folder;
use crate::model::error::{Error, Result};
use crate::model::json;
use crate::store::Info;

pub const INFO_FILE: &str = "room.json";
/// A `room.json` that cannot be parsed is kept under a name that begins with this, when a write replaces it.
const DAMAGED_PREFIX: &str = "room.json.damaged-";
/// The format that this release writes. It reads the earlier ones too; see `docs/storage.md`.
pub const CURRENT_FORMAT: u32 = 3;

#[derive(Default, Deserialize, Serialize)]
struct InfoFile {
    #[serde(default)]
    format: u32,
    #[serde(flatten)]
    info: Info,
}

/// All that can be relied on in a file of any format.
#[derive(Deserialize)]
struct FormatOnly {
    format: u32,
}

fn parse(bytes: &[u8]) -> serde_json::Result<InfoFile> {
    serde_json::from_slice(json::trim(bytes))
}

pub fn encode(info: &Info) -> Vec<u8> {
    json::line(&InfoFile { format: CURRENT_FORMAT, info: info.clone() })
}

/// Removes the other versions of the file: those that killed writers have left, and damaged ones that were set aside.
pub fn erase_copies(room: Folder) -> Result<()> {
    for (dir, folder_prefix, prefix) in [(".pending", ".pending/", "room."), (".", "", DAMAGED_PREFIX)] {
        for file in room.disk.list_if_present(dir)?.iter().filter(|file| file.starts_with(prefix)) {
            room.erase(&format!("{folder_prefix}{file}"))?;
        }
    }
    Ok(())
}

/// Replaces the file. That marks the room as being in the current format, so older servers refuse it from then on.
pub fn write(room: Folder, info: &Info) -> Result<()> {
    if let Some(old) = room.disk.read_file(INFO_FILE)?
        && !json::trim(&old).is_empty()
        && parse(&old).is_err()
    {
        // The name depends on the content, so that writers who race here keep one copy.
        write_whole(room, &format!("{DAMAGED_PREFIX}{:016x}", xxh3_64(&old)), &old)?;
    }
    write_whole(room, INFO_FILE, &encode(info))
}

fn write_whole(room: Folder, file: &str, bytes: &[u8]) -> Result<()> {
    let staged = format!(".pending/room.{:x}", room.runtime.random());
    let written = room.disk.create_file(&staged, bytes, true);
    written.and_then(|()| room.rename(&staged, file)).map_err(|error| {
        room.disk.discard(&staged);
        Error::storage(format!("cannot write {}/{file}: {error}", room.name))
    })?;
    room.disk.sync_dir_entry(file);
    Ok(())
}

/// Returns the room's format and its info. A format newer than this release's is an error.
pub fn read(room: Folder) -> Result<(u32, Info)> {
    let bytes = room.disk.read_file(INFO_FILE)?.unwrap_or_default();
    // A file that cannot be parsed leaves its room usable, unless it is from a release that gives it another shape.
    let InfoFile { format, info } = parse(&bytes).unwrap_or_else(|_| {
        let stated = serde_json::from_slice(json::trim(&bytes)).map_or(0, |file: FormatOnly| file.format);
        InfoFile { format: stated, info: Info::default() }
    });
    if format > CURRENT_FORMAT {
        return Err(Error::storage(format!(
            "room '{}' is stored in format {format}, and this release reads up to format {CURRENT_FORMAT}; upgrade agent-rooms",
            room.name
        )));
    }
    Ok((format, info))
}

/// Fails if `room.json` cannot be parsed, or if one that could not be has been set aside.
pub fn check(room: Folder) -> Result<()> {
    let name = room.name;
    if let Some(bytes) = room.disk.read_file(INFO_FILE)?
        && let Err(error) = parse(&bytes)
    {
        return Err(Error::storage(format!(
            "rooms/{name}/{INFO_FILE} is damaged ({error}), so the room's description is not shown. Mend or delete that file"
        )));
    }
    if let Some(kept) = room.disk.list(".")?.iter().find(|file| file.starts_with(DAMAGED_PREFIX)) {
        return Err(Error::storage(format!(
            "rooms/{name}/{INFO_FILE} was damaged, and a write has replaced it. Copy the description back from rooms/{name}/{kept}, and delete that file"
        )));
    }
    Ok(())
}
