//! Keeping a sender's retry from posting a message again after it has been erased.
//!
//! An idempotency key is the user's text, and is erased with its message. So the room keeps only a digest of it.

use sha2::{Digest, Sha256};

use crate::model::error::{Error, Result};
use crate::model::facts::{ERASED_KEYS, Facts, fact};
use crate::model::json;
use crate::model::record::Record;
use crate::rules::facts;
use crate::store::Room;

const MAX_REMEMBERED: usize = 10_000;
const DIGEST_CHARS: usize = 16;

fn digest(parts: &[&str]) -> String {
    format!("{:x}", Sha256::digest(json::line(&parts)))[..DIGEST_CHARS].into()
}

/// Stands for a redacted message. It leaves out the text, so that it cannot be used to confirm a guess at a secret.
pub(super) fn of_redacted(record: &Record) -> Option<String> {
    Some(digest(&[&record.agent_name, record.idempotency_key.as_ref()?]))
}

/// Stands for a pruned or cleared message. It includes the text, so that the key is free for other messages.
pub(super) fn of_dropped(record: &Record) -> Option<String> {
    Some(digest(&[&record.agent_name, record.idempotency_key.as_ref()?, &record.message]))
}

/// The digests are stored as one text, oldest first, so that a send can look through them without parsing each.
pub(super) fn remember(keep: &mut Facts, digests: &[String]) {
    if digests.is_empty() {
        return;
    }
    let earlier: String = facts::value(keep.remove_entry(ERASED_KEYS).into_iter().collect(), ERASED_KEYS);
    let all = Vec::from_iter(earlier.split_whitespace().chain(digests.iter().map(String::as_str)));
    let newest = &all[all.len().saturating_sub(MAX_REMEMBERED)..];
    keep.extend([fact(ERASED_KEYS, &newest.join(" "))]);
}

/// Fails if a message repeats one that was erased.
pub fn refuse_if_erased(room: &dyn Room, again: &Record) -> Result<()> {
    let kept = room.kept(ERASED_KEYS)?;
    let Some(remembered) = kept.get(ERASED_KEYS) else { return Ok(()) };
    let mut digests = of_redacted(again).into_iter().chain(of_dropped(again));
    if digests.any(|digest| remembered.get().contains(&digest)) {
        return Err(Error::validation(
            "idempotencyKey belongs to a message that was delivered to the room, and has since been erased. \
             Nothing was sent: do not send that message again. A different message needs a new key.",
        ));
    }
    Ok(())
}
