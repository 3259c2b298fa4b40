//! Approvals and rejections of exact bytes, and withdrawn requests.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::model::error::{Error, Result};
use crate::model::facts::{APPROVAL, Facts, WITHDRAWN, fact};
use crate::model::names::RoomName;
use crate::model::record::{Record, verdict_word};
use crate::rules::{Context, facts, lookup};
use crate::store::Room;
use crate::types::Verdict;
use crate::wit::verdicts::{Approval, Judged};

/// The value of `approval/SHA/AGENT`. An agent's later verdict replaces its earlier one.
#[derive(Deserialize, Serialize)]
struct Judgement {
    verdict: String,
    /// The message whose attachment was judged.
    seq: u64,
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

pub fn judgement(agent: &str, verdict: Verdict, (seq, sha): &(u64, String)) -> (String, Box<RawValue>) {
    fact(format!("{APPROVAL}/{sha}/{agent}"), &Judgement { verdict: verdict_word(verdict).into(), seq: *seq })
}

/// What a reply's verdict sets, if its sender may give it.
pub fn facts_of(room: &dyn Room, reply: &Record) -> Result<Facts> {
    let Some((verdict, seq)) = reply.known_verdict().zip(reply.reply_to) else { return Ok(Facts::new()) };
    let (row, author) = (room.row(seq)?.ok_or_else(Error::stale)?, reply.reply_to_agent.as_deref().unwrap_or_default());
    let is_own = author.eq_ignore_ascii_case(&reply.agent_name);
    let set = match verdict {
        Verdict::Withdraw if !row.expects_reply => Err(Error::validation(format!("message #{seq} is not a request"))),
        Verdict::Withdraw if is_own || reply.person => Ok(fact(WITHDRAWN, &seq)),
        Verdict::Withdraw => Err(Error::forbidden(format!("only {author} or a person can withdraw request #{seq}"))),
        _ => {
            let attachment = room.with_record(&row, |judged| judged.attachment)?;
            match attachment.map(|attachment| room.attachment(&attachment)).transpose()?.flatten() {
                None => Err(Error::validation(format!("verdict: message #{seq} has no attachment to judge"))),
                Some(_) if is_own => Err(Error::forbidden(format!("you cannot judge your own attachment, #{seq}"))),
                Some(text) => Ok(judgement(&reply.agent_name, verdict, &(seq, sha256(text.as_bytes())))),
            }
        }
    };
    Ok([set?].into())
}

pub fn get_judged(cx: &Context, room_name: String, message: String) -> Result<Option<Judged>> {
    cx.read(&RoomName::parse(&room_name)?, |room| {
        let sets = room.with_record(&lookup::find(room, "message", &message)?, |record| record.sets)?;
        Ok(sets.iter().find_map(|(key, json)| {
            let [APPROVAL, sha, _] = key.splitn(3, '/').collect::<Vec<_>>()[..] else { return None };
            Some(Judged { seq: serde_json::from_str::<Judgement>(json.get()).ok()?.seq, sha256: sha.into() })
        }))
    })
}

pub fn approved(cx: &Context, room_name: String, content: Vec<u8>, by: Option<String>) -> Result<Approval> {
    let (sha, all) = (sha256(&content), cx.read(&RoomName::parse(&room_name)?, |room| facts::all(room, &[APPROVAL]))?);
    let prefix = format!("{APPROVAL}/{sha}/");
    let judgements = all.iter().filter_map(|(key, json)| {
        Some((key.strip_prefix(&prefix)?, serde_json::from_str::<Judgement>(json.get()).ok()?))
    });
    let (approvals, rejections): (Vec<_>, Vec<_>) =
        judgements.partition(|(_, judged)| judged.verdict == verdict_word(Verdict::Approve));
    let who = |judges: &[(&str, Judgement)]| {
        facts::some_of(&Vec::from_iter(judges.iter().map(|(agent, judged)| format!("{agent} (#{})", judged.seq))))
    };
    let lacking = by.filter(|by| !approvals.iter().any(|(agent, _)| agent.eq_ignore_ascii_case(by)));
    let (approved, reason) = match lacking {
        _ if !rejections.is_empty() => (false, format!("Rejected by {}", who(&rejections))),
        _ if approvals.is_empty() => {
            let hint =
                near_miss(&all, &content).map(|seq| format!(". #{seq} was judged, and differs only in line ends"));
            let bytes = content.len();
            (false, format!("No approval of these {bytes} bytes, whose SHA-256 is {sha}{}", hint.unwrap_or_default()))
        }
        Some(by) => (false, format!("No approval by {by}, only by {}", who(&approvals))),
        None => (true, format!("Approved by {}", who(&approvals))),
    };
    Ok(Approval { approved, reason })
}

/// A model that copies a diff often drops its last newline.
fn near_miss(judgements: &Facts, content: &[u8]) -> Option<u64> {
    let text = str::from_utf8(content).ok()?;
    let unix = text.replace("\r\n", "\n");
    let bare = unix.trim_end_matches('\n');
    [bare, &format!("{bare}\n"), &unix.replace('\n', "\r\n")].iter().find_map(|other| {
        let prefix = format!("{APPROVAL}/{}/", sha256(other.as_bytes()));
        let (_, json) = judgements.iter().find(|(key, _)| key.starts_with(&prefix))?;
        Some(serde_json::from_str::<Judgement>(json.get()).ok()?.seq)
    })
}
