//! One line of `messages.jsonl`. It has its own type because the format outlives any API.

mod glance;
mod parsing;

use std::borrow::Cow;
use std::collections::BTreeMap;

pub use glance::Glance;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::xxh3_64;

use super::error::{self, Error};
use super::facts::Facts;
use super::{json, mentions};
use crate::types::Verdict;

/// Longer lines are skipped without being held in memory.
pub const MAX_LINE_BYTES: usize = 16 << 20;
/// Room for what a store adds to a line, such as its `seq`.
const SPARE_LINE_BYTES: usize = 32;
const KNOWN_KEYS: &str = "id agentName message timestamp mentions metadata seq replyTo replyToAgent replyToId \
    expectsReply notInRoom idempotencyKey attachment attachmentText batchBytes person verdict quiet noTurnFor sets";
/// What stands in place of a text that was erased.
pub const REDACTED: &str = "[redacted]";

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Record<'a> {
    pub id: Cow<'a, str>,
    pub agent_name: Cow<'a, str>,
    pub message: Cow<'a, str>,
    pub timestamp: Cow<'a, str>,
    pub mentions: Vec<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seq: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<u64>,
    /// The sender of the message that this one answers. It is stored so that a line alone says whom it addresses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_to_agent: Option<String>,
    /// The id of the message that this one answers. Only exports have it, because an import gives new `seq`s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_to_id: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub expects_reply: bool,
    /// On a request, the agents it names who were not members when it was sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_in_room: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotency_key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachment: Option<Attachment>,
    /// The attachment's content. Only exports have it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachment_text: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub person: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<String>,
    /// A quiet message is delivered only to those whom it addresses.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub quiet: bool,
    /// An addressee that need do nothing about this, so that it starts no turn of that agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_turn_for: Option<String>,
    #[serde(skip_serializing_if = "Facts::is_empty")]
    pub sets: Facts,
    /// Other programs' keys, once [`Record::keep_unknown_keys`] has looked for them.
    #[serde(flatten)]
    pub unknown: BTreeMap<String, &'a RawValue>,
    /// The line that it was read from, if any.
    #[serde(skip)]
    pub source: &'a str,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Attachment {
    pub name: String,
    pub bytes: u32,
    pub lines: u32,
    /// Its name in the room's `attachments/`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The content, which is held here only until it has been written to that file.
    #[serde(skip)]
    pub text: Option<String>,
}

impl<'a> Record<'a> {
    /// The record as a line of the log.
    pub fn line(&self) -> error::Result<Vec<u8>> {
        let line = json::line(self);
        if line.len() > MAX_LINE_BYTES - SPARE_LINE_BYTES {
            return Err(Error::validation("this would be stored as a line of over 16 MiB; send it in parts"));
        }
        Ok(line)
    }

    pub fn keep_unknown_keys(&mut self) {
        self.unknown = serde_json::from_str(self.source).unwrap_or_default();
        self.unknown.retain(|key, _| !KNOWN_KEYS.split(' ').any(|known| known == key));
    }

    /// Moves the text that an exported line carries into its attachment, so that the store writes it anew.
    pub fn restore_attachment_text(&mut self) {
        let text = self.attachment_text.take();
        if let Some(attachment) = &mut self.attachment {
            attachment.file = None;
            attachment.text = text;
        }
    }

    /// Whether this is one of the lines that agent-communication-mcp logged at the start and end of every wait.
    pub fn is_wait_notice(&self) -> bool {
        #[derive(Deserialize)]
        struct Metadata {
            r#type: String,
        }
        let metadata = || serde_json::from_str::<Metadata>(self.metadata?.get()).ok();
        self.agent_name == "system" && metadata().is_some_and(|metadata| metadata.r#type == "system")
    }

    /// The names that this message is addressed to.
    pub fn addressees(&self) -> impl Iterator<Item = &str> {
        self.mentions.iter().map(AsRef::as_ref).chain(self.reply_to_agent.as_deref())
    }

    /// The message's verdict. An unknown word counts as none, since another program may use the same key.
    pub fn known_verdict(&self) -> Option<Verdict> {
        let word = self.verdict.as_deref()?;
        [Verdict::Approve, Verdict::Reject, Verdict::Withdraw].into_iter().find(|known| verdict_word(*known) == word)
    }

    pub fn shown_mentions(&self) -> Vec<String> {
        let stored = self.mentions.iter().map(AsRef::as_ref).collect();
        mentions::shown(&self.message, stored).into_iter().map(Into::into).collect()
    }
}

/// A verdict as it is stored.
pub fn verdict_word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Approve => "approve",
        Verdict::Reject => "reject",
        Verdict::Withdraw => "withdraw",
    }
}

pub fn number(records: &mut [Record], first_seq: u64) {
    for (record, seq) in records.iter_mut().zip(first_seq..) {
        record.seq = Some(seq);
    }
}

pub fn id_hash(id: &str) -> u64 {
    xxh3_64(id.as_bytes())
}
