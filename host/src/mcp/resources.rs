//! Rooms as MCP resources.

use rmcp::ErrorData;
use rmcp::model::{CompletionInfo, Resource, ResourceContents, ResourceTemplate};

use crate::tools::wire;
use crate::types::PageQuery;
use crate::{Error, ErrorKind, Result, Rooms};

const SCHEME: &str = "room://";
const MIME_TYPE: &str = "application/json";

pub async fn list(rooms: &Rooms) -> Result<Vec<Resource>> {
    let listed = rooms.all_rooms().await?.into_iter().map(|room| {
        let mut resource = Resource::new(format!("{SCHEME}{}", room.name), room.name).with_mime_type(MIME_TYPE);
        resource.description = room.description;
        resource
    });
    Ok(listed.collect())
}

pub fn template() -> ResourceTemplate {
    ResourceTemplate::new(format!("{SCHEME}{{name}}"), "room").with_mime_type(MIME_TYPE)
}

/// The names of the rooms that begin with `start`.
pub async fn complete(rooms: &Rooms, start: &str) -> Result<CompletionInfo> {
    let names = rooms.all_rooms().await?.into_iter().map(|room| room.name).filter(|name| name.starts_with(start));
    CompletionInfo::new(names.take(CompletionInfo::MAX_VALUES).collect()).map_err(Error::internal)
}

/// The newest page of a room.
pub async fn read(rooms: &Rooms, uri: &str) -> Result<ResourceContents> {
    let page = rooms.get_messages(&PageQuery::new(room_of(uri)?)).await?;
    Ok(ResourceContents::text(wire::to_json(&wire::to_value(page)), uri).with_mime_type(MIME_TYPE))
}

fn room_of(uri: &str) -> Result<&str> {
    uri.strip_prefix(SCHEME).ok_or_else(|| Error::validation(format!("a resource is {SCHEME}NAME")))
}

/// A value that changes whenever a room's messages do: their number, and the id of the newest.
pub async fn version(rooms: &Rooms, uri: &str) -> Result<(u64, Option<String>)> {
    let room = room_of(uri)?;
    let newest = rooms.get_messages(&PageQuery { limit: Some(1), ..PageQuery::new(room) }).await?.messages.pop();
    Ok((rooms.get_message_count(room).await?, newest.map(|message| message.id)))
}

/// Calls `notify` whenever the version differs from the last one seen, until `notify` returns false.
pub async fn follow<F: Future<Output = bool>>(
    rooms: &Rooms,
    uri: &str,
    mut seen: Result<(u64, Option<String>)>,
    notify: impl Fn() -> F,
) {
    let Ok(room) = room_of(uri) else { return };
    let mut changes = rooms.changes();
    loop {
        let now = version(rooms, uri).await;
        if now != seen && !notify().await {
            return;
        }
        // A name is watched only once the component has confirmed that it is a room. Until then, any change may
        // be the one that makes the room.
        match now {
            Ok(_) => changes.next(&[room.to_owned()], false).await,
            Err(_) => changes.next(&[], true).await,
        }
        seen = now;
    }
}

pub fn error(error: Error, uri: Option<&str>) -> ErrorData {
    match error.kind {
        ErrorKind::Validation | ErrorKind::RoomNotFound => {
            ErrorData::resource_not_found(error.to_string(), Some(serde_json::json!({ "uri": uri })))
        }
        _ => ErrorData::internal_error(error.to_string(), None),
    }
}
