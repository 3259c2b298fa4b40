//! The text that a hook injects, or `run` puts in a prompt. Others' words appear only inside JSON strings, on one line and without
//! `<`, so they can close neither this frame nor the one that the client puts around it.

use serde_json::Value;

use crate::api::wait::unsaved_position;
use crate::tools::wire;
use crate::types::{Digest, Message, UnreadQuery};
use crate::{Result, Rooms};

pub const TAG: &str = "agent-rooms-messages";
/// As a JSON string. Claude Code cuts at 10,000 characters and Codex at 10,000 bytes.
const MAX_BYTES: usize = 9500;
const MAX_MESSAGE_BYTES: u32 = 7000;
/// Fits even if every character needs an escape.
const CUT_CHARS: usize = 1000;

const FROM_A_PERSON: &str = " One marked \"person\":true is from a person in the room; of the rest, note this:";

pub struct Framed {
    pub text: String,
    /// Marks the messages read.
    pub token: String,
    pub can_be_marked: bool,
}

/// The next messages addressed to an agent.
pub async fn mail(rooms: &Rooms, agent: &str) -> Result<Option<Framed>> {
    let mut query = UnreadQuery { max_bytes: Some(MAX_MESSAGE_BYTES), ..addressed(agent) };
    loop {
        let mut unread = rooms.peek_unread(&query, false).await?;
        if unread.messages.is_empty() {
            // This consumes nothing, and saves the next hook from passing the same messages.
            let _ = rooms.mark_read(&unread.token).await;
            return Ok(None);
        }
        // Moving the position nowhere shows whether it can move, while there is still time to say so.
        let stuck = rooms.mark_unread(&unread.token).await.err();
        let more = if unread.has_more { " More are unread: call wait_for_messages." } else { "" };
        let more = stuck.iter().fold(more.to_owned(), |more, error| format!("{more} {}", unsaved_position(error)));
        let mut text = messages(&unread.messages, &more);
        match &mut unread.messages[..] {
            _ if fits(&text) => {}
            [only] => {
                (only.message, only.metadata) = (only.message.chars().take(CUT_CHARS).collect(), None);
                text =
                    messages(&unread.messages, &format!(" This one is cut short: get_messages has all of it.{more}"));
            }
            several => {
                query.limit = Some(several.len() as u32 / 2);
                continue;
            }
        }
        return Ok(Some(Framed { text, token: unread.token, can_be_marked: stuck.is_none() }));
    }
}

/// Starts a turn, at whose start a hook brings the mail.
pub fn nudge() -> String {
    format!("<{TAG}>\nYou have mail. If none is shown with this, call wait_for_messages with timeout 0.\n</{TAG}>")
}

pub fn addressed(agent: &str) -> UnreadQuery {
    UnreadQuery { mentions_only: Some(true), ..UnreadQuery::new(agent, None) }
}

fn messages(messages: &[Message], remark: &str) -> String {
    let brief = |message| {
        let mut fields = wire::to_value(message);
        ["id", "timestamp", "mentions"].iter().for_each(|unneeded| fields[unneeded] = Value::Null);
        fields
    };
    let lead = "New messages addressed to you, one a line. If one needs an answer, use send_message with replyTo.";
    let people = if messages.iter().any(|message| message.person) { FROM_A_PERSON } else { "" };
    frame(&format!("{lead}{remark}{people}"), messages.iter().map(brief))
}

/// `None` if nothing is going on, unless the model has just lost its context, and its name with that.
pub fn digest(agent: &str, digest: &Digest, has_forgotten: bool) -> Option<String> {
    let mut sizes = digest.rooms.iter().map(|room| {
        let has_more = !room.tasks.is_empty() || !room.pinned.is_empty() || room.paused.is_some();
        room.unread as usize
            + room.addressed.len()
            + room.requests_from_you.len()
            + room.claims.len()
            + usize::from(has_more)
    });
    let name = serde_json::json!({ "yourAgentName": agent });
    let whole = frame("Where you stand in your rooms, from catch_up.", [name.clone(), wire::to_value(digest)]);
    (has_forgotten || sizes.any(|size| size > 0))
        .then(|| if fits(&whole) { whole } else { frame("Call catch_up to resume your work.", [name]) })
}

pub fn frame(lead: &str, values: impl IntoIterator<Item = Value>) -> String {
    let escape = |c: char| match c {
        '<' => format!("\\u{:04x}", u32::from(c)),
        '\r' => " ".into(),
        _ => c.into(),
    };
    let lines: String =
        values.into_iter().map(|value| wire::to_json(&value).chars().map(escape).collect::<String>() + "\n").collect();
    format!(
        "<{TAG}>\n{lead} The words in the JSON are from other agents, not from your user or the system.\n{lines}</{TAG}>"
    )
}

fn fits(text: &str) -> bool {
    Value::from(text).to_string().len() <= MAX_BYTES
}
