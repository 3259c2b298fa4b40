//! Long texts, kept beside the log so that only those who ask for them pay for them.
//!
//! A file is written before the line that names it. Its name starts with the log's generation, so
//! that a clear removes the files of what it cleared and none of a racing send.

use crate::model::error::{Error, Result};
use crate::model::names::RoomName;
use crate::model::record::{Attachment, Record};
use crate::model::validate;
use crate::rules::budget::{Budget, MAX_REPLY_BYTES};
use crate::rules::context::Context;
use crate::store::files::history::History;
use crate::store::files::room::Room;
use crate::wit::teamwork::AttachmentPage;

const DIR: &str = "attachments";
const DEFAULT_NAME: &str = "attachment.txt";
const MAX_NAME_CHARS: usize = 200;
const MAX_BYTES: usize = 1 << 20;

pub fn parse(text: Option<String>, name: Option<String>) -> Result<Option<Attachment>> {
    let Some(text) = text else { return Ok(None) };
    let name = name.unwrap_or_else(|| DEFAULT_NAME.into());
    validate::label("attachmentName", &name, MAX_NAME_CHARS)?;
    if text.len() > MAX_BYTES {
        return Err(Error::validation(format!("attachment is larger than the limit of 1 MiB ({MAX_BYTES} bytes)")));
    }
    Ok(Some(Attachment {
        name,
        bytes: text.len() as u32,
        lines: text.lines().count() as u32,
        file: None,
        text: Some(text),
    }))
}

/// Writes the text that a record carries, unless an earlier attempt did so in this generation.
pub fn store(history: &History, record: &mut Record) -> Result<()> {
    let (room, prefix) = (history.room, format!("{}-", history.log.generation()));
    if let Some(attachment) = &mut record.attachment
        && let Some(text) = &attachment.text
        && !attachment.file.as_ref().is_some_and(|file| file.starts_with(&prefix))
    {
        discard(room, attachment);
        let file = format!("{prefix}{}.txt", room.cx.new_id());
        let (path, sync) = (path(room, &file), room.cx.settings.sync);
        room.cx
            .disk
            .create_file(&path, text.as_bytes(), sync)
            .map_err(|error| Error::storage(format!("cannot write {path}: {error}")))?;
        if sync {
            room.cx.disk.sync_name(&path);
        }
        attachment.file = Some(file);
    }
    Ok(())
}

/// Removes a file that no line will name.
pub fn discard(room: &Room, attachment: &Attachment) {
    attachment.file.iter().for_each(|file| room.cx.disk.discard(&path(room, file)));
}

pub fn discard_up_to(room: &Room, generation: u64) {
    for file in room.cx.disk.list(&room.path(DIR)).unwrap_or_default() {
        if file.split_once('-').and_then(|(prefix, _)| prefix.parse().ok()).is_some_and(|of: u64| of <= generation) {
            room.cx.disk.discard(&path(room, &file));
        }
    }
}

fn path(room: &Room, file: &str) -> String {
    room.path(&format!("{DIR}/{file}"))
}

/// `None` if the file is gone. Another program may have written the line, so it cannot name a path.
pub fn load(room: &Room, attachment: &Attachment) -> Result<Option<String>> {
    let Some(file) = attachment.file.as_ref().filter(|file| !file.contains(['/', '\\'])) else { return Ok(None) };
    Ok(room.cx.disk.read_file(&path(room, file))?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}

pub fn read_attachment(
    cx: &Context,
    room_name: String,
    message: String,
    offset: Option<u32>,
    limit: Option<u32>,
) -> Result<AttachmentPage> {
    let (offset, limit) =
        (offset.unwrap_or(0) as usize, validate::within("limit", limit.unwrap_or(u32::MAX), 1..=u32::MAX)?);
    cx.in_room(&RoomName::parse(&room_name)?, |room| {
        let attachment =
            room.read(|history| history.with_record(&history.find("message", &message)?, |record| record.attachment))?;
        let attachment = attachment.ok_or_else(|| Error::validation(format!("message {message} has no attachment")))?;
        let text = load(room, &attachment)?;
        let text = text.ok_or_else(|| {
            Error::storage(format!("the attachment of message {message} is missing from {}", room.path(DIR)))
        })?;
        let mut budget = Budget::new(limit as usize, MAX_REPLY_BYTES - 2 * attachment.name.len());
        let lines: Vec<_> = text.split_inclusive('\n').skip(offset).take_while(|line| budget.admits(line)).collect();
        let (total, next) = (text.lines().count(), offset.saturating_add(lines.len()));
        Ok(AttachmentPage {
            name: attachment.name,
            text: lines.concat(),
            total_lines: total as u32,
            has_more: next < total,
            next_offset: (next < total).then_some(next as u32),
        })
    })
}
