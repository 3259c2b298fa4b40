//! Approvals and rejections of exact bytes, and withdrawn requests.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::model::error::{Error, Result};
use crate::model::facts::{APPROVAL, Facts, WITHDRAWN, fact};
use crate::model::names::RoomName;
use crate::model::record::{Record, verdict_word};
use crate::rules::{Context, facts, lookup};
use crate::store::{Room, Row, Select, Tag};
use crate::types::Verdict;
use crate::wit::verdicts::{Approval, Judged};

/// Whether a judge wrote the bytes itself is looked up in this many of its own earlier messages.
const OWN_MESSAGES_LOOKED_AT: usize = 10_000;

/// The value of `approval/SHA/AGENT`. An agent's later verdict replaces its earlier one.
#[derive(Deserialize, Serialize)]
struct Judgement {
    verdict: String,
    /// The message whose attachment was judged.
    seq: u64,
}

/// In place of a verdict: the agent handed in these bytes, so an approval that it gave earlier counts no more.
const OWN_WORK: &str = "own";

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

fn key(sha: &str, agent: &str) -> String {
    format!("{APPROVAL}/{sha}/{agent}")
}

pub fn judgement(agent: &str, verdict: Verdict, (seq, sha): &(u64, String)) -> (String, Box<RawValue>) {
    fact(key(sha, agent), &Judgement { verdict: verdict_word(verdict).into(), seq: *seq })
}

pub fn own_work(agent: &str, (seq, sha): &(u64, String)) -> (String, Box<RawValue>) {
    fact(key(sha, agent), &Judgement { verdict: OWN_WORK.into(), seq: *seq })
}

/// The facts that a reply's verdict sets, if its sender may give it.
pub fn facts_of(room: &dyn Room, reply: &Record) -> Result<Facts> {
    let (Some(verdict), Some(seq)) = (reply.known_verdict(), reply.reply_to) else { return Ok(Facts::new()) };
    let row = room.row(seq)?.ok_or_else(Error::stale)?;
    let author = reply.reply_to_agent.as_deref().unwrap_or_default();
    let is_own = author.eq_ignore_ascii_case(&reply.agent_name);

    if verdict == Verdict::Withdraw {
        if !row.expects_reply {
            return Err(Error::validation(format!("message #{seq} is not a request")));
        }
        if !is_own && !reply.person {
            return Err(Error::forbidden(format!("only {author} or a person can withdraw request #{seq}")));
        }
        return Ok([fact(WITHDRAWN, &seq)].into());
    }

    let Some(text) = attached_text(room, &row)? else {
        return Err(Error::validation(format!("verdict: message #{seq} has no attachment to judge")));
    };
    if is_own {
        return Err(Error::forbidden(format!("you cannot judge your own attachment, #{seq}")));
    }
    let sha = sha256(text.as_bytes());
    if let Some(original) = own_original(room, &reply.agent_name, seq, &text, &sha)? {
        return Err(Error::forbidden(format!(
            "#{seq} is a copy of your own attachment, #{original}, so you cannot judge it"
        )));
    }
    Ok([judgement(&reply.agent_name, verdict, &(seq, sha))].into())
}

/// `None` if the message has no attachment, or it has been erased.
pub fn attached_text(room: &dyn Room, row: &Row) -> Result<Option<String>> {
    match room.with_record(row, |record| record.attachment)? {
        Some(attachment) => room.attachment(&attachment),
        None => Ok(None),
    }
}

/// The message in which an agent handed in these very bytes, or attached them before the message `seq`.
fn own_original(room: &dyn Room, agent: &str, seq: u64, text: &str, sha: &str) -> Result<Option<u64>> {
    let earlier: Option<Judgement> = facts::value(facts::all(room, &[APPROVAL])?, &key(sha, agent));
    if let Some(own) = earlier.filter(|earlier| earlier.verdict == OWN_WORK) {
        return Ok(Some(own.seq));
    }
    for row in room.select(Select::newest(0..seq).with([Tag::From(agent)]))?.take(OWN_MESSAGES_LOOKED_AT) {
        let row = row?;
        let size = room.with_record(&row, |record| record.attachment.map(|attachment| attachment.bytes as usize))?;
        if size == Some(text.len()) && attached_text(room, &row)?.as_deref() == Some(text) {
            return Ok(Some(row.seq));
        }
    }
    Ok(None)
}

pub fn get_judged(cx: &Context, room_name: String, message: String) -> Result<Option<Judged>> {
    cx.read(&RoomName::parse(&room_name)?, |room| {
        let sets = room.with_record(&lookup::find(room, "message", &message)?, |record| record.sets)?;
        Ok(sets.iter().find_map(|(key, json)| {
            let [APPROVAL, sha, _] = key.splitn(3, '/').collect::<Vec<_>>()[..] else { return None };
            Some(Judged { seq: parse_verdict(json)?.seq, sha256: sha.into() })
        }))
    })
}

/// `None` for a value that is no approval or rejection.
fn parse_verdict(json: &RawValue) -> Option<Judgement> {
    serde_json::from_str(json.get()).ok().filter(|judgement: &Judgement| judgement.verdict != OWN_WORK)
}

/// Who has judged these bytes, and how.
fn verdicts_on<'f>(all: &'f Facts, content: &[u8]) -> Vec<(&'f str, Judgement)> {
    let prefix = key(&sha256(content), "");
    all.iter().filter_map(|(key, json)| Some((key.strip_prefix(&prefix)?, parse_verdict(json)?))).collect()
}

pub fn approved(cx: &Context, room_name: String, content: Vec<u8>, by: Option<String>) -> Result<Approval> {
    let all = cx.read(&RoomName::parse(&room_name)?, |room| facts::all(room, &[APPROVAL]))?;
    let (approvals, rejections): (Vec<_>, Vec<_>) = verdicts_on(&all, &content)
        .into_iter()
        .partition(|(_, judged)| judged.verdict == verdict_word(Verdict::Approve));
    let refused = |reason| Ok(Approval { approved: false, reason });

    if !rejections.is_empty() {
        return refused(format!("Rejected by {}", list_judges(&rejections)));
    }
    if approvals.is_empty() {
        let mut reason = format!("No approval of these {} bytes, whose SHA-256 is {}", content.len(), sha256(&content));
        if let Some(seq) = near_miss(&all, &content) {
            reason += &format!(". #{seq} was judged, and differs only in line ends");
        }
        return refused(reason);
    }
    if let Some(by) = by
        && !approvals.iter().any(|(agent, _)| agent.eq_ignore_ascii_case(&by))
    {
        return refused(format!("No approval by {by}, only by {}", list_judges(&approvals)));
    }
    Ok(Approval { approved: true, reason: format!("Approved by {}", list_judges(&approvals)) })
}

fn list_judges(verdicts: &[(&str, Judgement)]) -> String {
    facts::some_of(&Vec::from_iter(verdicts.iter().map(|(agent, judged)| format!("{agent} (#{})", judged.seq))))
}

/// A judged attachment that differs only in its line ends. A model that copies a diff often drops its last newline.
fn near_miss(all: &Facts, content: &[u8]) -> Option<u64> {
    let unix = str::from_utf8(content).ok()?.replace("\r\n", "\n");
    let bare = unix.trim_end_matches('\n');
    let spellings = [bare, &format!("{bare}\n"), &unix.replace('\n', "\r\n")];
    spellings.iter().find_map(|other| verdicts_on(all, other.as_bytes()).first().map(|(_, judged)| judged.seq))
}
