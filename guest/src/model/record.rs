//! One line of `messages.jsonl`. It has its own type because the format outlives any API.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, Deserializer, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::xxh3_64;

use super::error::{self, Error};
use super::facts::Facts;
use super::{json, mentions};
use crate::types::Verdict;

/// JavaScript cannot count further, and a larger `seq` can only be someone else's key of that name.
const MAX_SEQ: u64 = 1 << 53;

/// Longer lines are passed over without being held in memory.
pub const MAX_LINE_BYTES: usize = 16 << 20;
/// Enough for what a store adds to a line.
const SPARE_LINE_BYTES: usize = 32;
const KNOWN_KEYS: &str = "id agentName message timestamp mentions metadata seq replyTo replyToAgent replyToId \
    expectsReply notInRoom idempotencyKey attachment attachmentText batchBytes person verdict quiet sets";
/// In place of a text that was erased.
pub const REDACTED: &str = "[redacted]";

/// A parser's complaint may quote the line.
const MAX_REASON_CHARS: usize = 120;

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
    /// Kept here so that a line alone says whom it addresses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_to_agent: Option<String>,
    /// Only in exports, because an import gives new `seq`s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_to_id: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub expects_reply: bool,
    /// On a request: those it names who were no members then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_in_room: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotency_key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachment: Option<Attachment>,
    /// Only in exports.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachment_text: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub person: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<String>,
    /// It is delivered only to those whom it addresses.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub quiet: bool,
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
    /// Only on its way to that file.
    #[serde(skip)]
    pub text: Option<String>,
}

/// A line as found. Optional keys are decoded apart, so that an odd value does not hide the message.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Found<'a> {
    #[serde(borrow)]
    id: Text<'a>,
    agent_name: Text<'a>,
    message: Text<'a>,
    timestamp: &'a RawValue,
    mentions: Option<&'a RawValue>,
    metadata: Option<&'a RawValue>,
    seq: Option<&'a RawValue>,
    reply_to: Option<&'a RawValue>,
    reply_to_agent: Option<&'a RawValue>,
    reply_to_id: Option<&'a RawValue>,
    expects_reply: Option<&'a RawValue>,
    not_in_room: Option<&'a RawValue>,
    idempotency_key: Option<&'a RawValue>,
    attachment: Option<&'a RawValue>,
    attachment_text: Option<&'a RawValue>,
    person: Option<&'a RawValue>,
    verdict: Option<&'a RawValue>,
    quiet: Option<&'a RawValue>,
    sets: Option<&'a RawValue>,
}

impl<'a> Record<'a> {
    /// `Ok(None)` for a blank line, and the reason for a line that is not a message.
    pub fn parse(line: Option<&'a [u8]>) -> Result<Option<Self>, String> {
        let line =
            str::from_utf8(json::trim(line.ok_or("it is longer than 16 MiB")?)).map_err(|_| "it is not UTF-8")?;
        if line.is_empty() {
            return Ok(None);
        } else if !line.starts_with('{') {
            return Err("it is not a JSON object".into());
        }
        let found: Found = serde_json::from_str(line).map_err(|error| {
            error.to_string().replace(" line 1", "").chars().take(MAX_REASON_CHARS).collect::<String>()
        })?;
        let timestamp = match decode::<Text>(Some(found.timestamp)) {
            Some(text) => text.0,
            None if decode::<f64>(Some(found.timestamp)).is_some() => found.timestamp.get().into(),
            None => return Err("its timestamp is neither text nor a number".into()),
        };
        let mentions = match decode::<Vec<Text>>(found.mentions) {
            Some(stored) => stored.into_iter().map(|name| name.0).collect(),
            None => mentions::extract(&found.message.0).into_iter().map(|name| name.to_owned().into()).collect(),
        };
        Ok(Some(Self {
            id: found.id.0,
            agent_name: found.agent_name.0,
            message: found.message.0,
            timestamp,
            mentions,
            metadata: found.metadata,
            seq: decode_seq(found.seq),
            reply_to: decode_seq(found.reply_to),
            reply_to_agent: decode(found.reply_to_agent),
            reply_to_id: decode(found.reply_to_id),
            not_in_room: decode(found.not_in_room),
            idempotency_key: decode(found.idempotency_key),
            attachment: decode(found.attachment),
            attachment_text: decode(found.attachment_text),
            expects_reply: decode(found.expects_reply) == Some(true),
            person: decode(found.person) == Some(true),
            verdict: decode(found.verdict),
            quiet: decode(found.quiet) == Some(true),
            sets: decode(found.sets).unwrap_or_default(),
            unknown: BTreeMap::new(),
            source: line,
        }))
    }

    /// As it is stored.
    pub fn line(&self) -> error::Result<Vec<u8>> {
        let line = Some(json::line(self)).filter(|line| line.len() <= MAX_LINE_BYTES - SPARE_LINE_BYTES);
        line.ok_or_else(|| Error::validation("this would be stored as a line of over 16 MiB; send it in parts"))
    }

    pub fn keep_unknown_keys(&mut self) {
        self.unknown = serde_json::from_str(self.source).unwrap_or_default();
        self.unknown.retain(|key, _| !KNOWN_KEYS.split(' ').any(|known| known == key));
    }

    /// Makes the attachment of an exported line one that has yet to be stored.
    pub fn take_in_attachment(&mut self) {
        let text = self.attachment_text.take();
        if let Some(attachment) = &mut self.attachment {
            (attachment.file, attachment.text) = (None, text);
        }
    }

    /// The original logged the start and the end of every wait.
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

    /// `None` also for a word that is no verdict, since another program may use the same key.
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
    records.iter_mut().zip(first_seq..).for_each(|(record, seq)| record.seq = Some(seq));
}

pub fn id_hash(id: &str) -> u64 {
    xxh3_64(id.as_bytes())
}

/// Tools for tables save a whole number as `1.0` or `"1"`.
fn decode_seq(value: Option<&RawValue>) -> Option<u64> {
    let number = value?.get().trim_matches('"');
    number.strip_suffix(".0").unwrap_or(number).parse().ok().filter(|seq| *seq < MAX_SEQ)
}

fn decode<'a, T: Deserialize<'a>>(value: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(value?.get()).ok()
}

/// A JSON string in which half a surrogate pair, as JavaScript writes it, reads as U+FFFD.
struct Text<'a>(Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(TextVisitor)
    }
}

struct TextVisitor;

impl<'de> Visitor<'de> for TextVisitor {
    type Value = Text<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_borrowed_bytes<E: de::Error>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
        str::from_utf8(bytes).map(|text| Text(text.into())).map_err(E::custom)
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        // A surrogate arrives as three invalid bytes, which are replaced one by one.
        Ok(Text(match String::from_utf8_lossy(bytes) {
            Cow::Borrowed(valid) => valid.to_owned().into(),
            Cow::Owned(_) => bytes
                .utf8_chunks()
                .flat_map(|chunk| [chunk.valid(), if chunk.invalid() == [0xed] { "\u{fffd}" } else { "" }])
                .collect(),
        }))
    }
}
