//! Reading a line of a log. Another program may have written or edited it, so this accepts all that it safely can.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, Visitor};
use serde_json::value::RawValue;

use super::Record;
use crate::model::{json, mentions};

/// JavaScript cannot count beyond this. A larger `seq` must be another program's key of the same name.
const MAX_SEQ: u64 = 1 << 53;

/// The JSON parser's error may quote the line, so it is cut to this length.
const MAX_REASON_CHARS: usize = 120;

/// A line before its optional keys are decoded. Each is decoded separately, so that one odd value does not hide the
/// whole message.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawLine<'a> {
    #[serde(borrow)]
    id: LossyText<'a>,
    agent_name: LossyText<'a>,
    message: LossyText<'a>,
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
    no_turn_for: Option<&'a RawValue>,
    sets: Option<&'a RawValue>,
}

impl<'a> Record<'a> {
    /// Gives `Ok(None)` for a blank line, and the reason as the error for a line that is not a message. Pass `None` for
    /// a line that was too long to read.
    pub fn parse(line: Option<&'a [u8]>) -> Result<Option<Self>, String> {
        let bytes = line.ok_or("it is longer than 16 MiB")?;
        let line = str::from_utf8(json::trim(bytes)).map_err(|_| "it is not UTF-8")?;
        if line.is_empty() {
            return Ok(None);
        } else if !line.starts_with('{') {
            return Err("it is not a JSON object".into());
        }
        let found: RawLine = serde_json::from_str(line).map_err(|error| {
            error.to_string().replace(" line 1", "").chars().take(MAX_REASON_CHARS).collect::<String>()
        })?;
        let timestamp = match decode::<LossyText>(Some(found.timestamp)) {
            Some(text) => text.0,
            None if decode::<f64>(Some(found.timestamp)).is_some() => found.timestamp.get().into(),
            None => return Err("its timestamp is neither text nor a number".into()),
        };
        let mentions = match decode::<Vec<LossyText>>(found.mentions) {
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
            no_turn_for: decode(found.no_turn_for),
            sets: decode(found.sets).unwrap_or_default(),
            unknown: BTreeMap::new(),
            source: line,
        }))
    }
}

/// Also accepts `1.0` and `"1"`, which is how tools for tabular data may save a whole number.
fn decode_seq(value: Option<&RawValue>) -> Option<u64> {
    let number = value?.get().trim_matches('"');
    number.strip_suffix(".0").unwrap_or(number).parse().ok().filter(|seq| *seq < MAX_SEQ)
}

fn decode<'a, T: Deserialize<'a>>(value: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(value?.get()).ok()
}

/// A JSON string in which half a surrogate pair, as JavaScript writes it, reads as U+FFFD.
struct LossyText<'a>(Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for LossyText<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(TextVisitor)
    }
}

struct TextVisitor;

impl<'de> Visitor<'de> for TextVisitor {
    type Value = LossyText<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_borrowed_bytes<E: de::Error>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
        str::from_utf8(bytes).map(|text| LossyText(text.into())).map_err(E::custom)
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        // A surrogate arrives as three invalid bytes, which are replaced one by one.
        Ok(LossyText(match String::from_utf8_lossy(bytes) {
            Cow::Borrowed(valid) => valid.to_owned().into(),
            Cow::Owned(_) => bytes
                .utf8_chunks()
                .flat_map(|chunk| [chunk.valid(), if chunk.invalid() == [0xed] { "\u{fffd}" } else { "" }])
                .collect(),
        }))
    }
}
