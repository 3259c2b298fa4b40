//! Long texts, which are kept beside the log so that they take up no reader's context until it asks for them.

use crate::model::error::{Error, Result};
use crate::model::names::RoomName;
use crate::model::record::Attachment;
use crate::model::validate;
use crate::rules::reply_limit::{MAX_REPLY_BYTES, ReplyLimit};
use crate::rules::{Context, lookup};
use crate::wit::attachments::AttachmentPage;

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

pub fn read_attachment(
    cx: &Context,
    room_name: String,
    message: String,
    offset: Option<u32>,
    limit: Option<u32>,
) -> Result<AttachmentPage> {
    let offset = offset.unwrap_or(0) as usize;
    let limit = validate::within("limit", limit.unwrap_or(u32::MAX), 1..=u32::MAX)?;
    cx.read(&RoomName::parse(&room_name)?, |room| {
        let attachment = room.with_record(&lookup::find(room, "message", &message)?, |record| record.attachment)?;
        let attachment = attachment.ok_or_else(|| Error::validation(format!("message {message} has no attachment")))?;
        let text = room.attachment(&attachment)?;
        let text = text.ok_or_else(|| {
            Error::storage(format!("the attachment of message {message} is missing from room '{}'", room.name()))
        })?;
        let mut reply_limit = ReplyLimit::new(limit as usize, MAX_REPLY_BYTES - 2 * attachment.name.len());
        let lines: Vec<_> =
            text.split_inclusive('\n').skip(offset).take_while(|line| reply_limit.admits(line)).collect();
        let total = text.lines().count();
        let next = offset.saturating_add(lines.len());
        Ok(AttachmentPage {
            name: attachment.name,
            text: lines.concat(),
            total_lines: total as u32,
            has_more: next < total,
            next_offset: (next < total).then_some(next as u32),
        })
    })
}
