//! Finding a text wherever a user can have written it in a room, and erasing what holds it.
//!
//! Whatever holds the text is erased whole. Cutting out only the match would leave the rest of a secret of which a
//! part was given, and would change an attachment that someone has approved.

use std::collections::BTreeSet;

use regex::{Regex, RegexBuilder};
use serde_json::Value;
use serde_json::value::RawValue;

use super::redact::Redaction;
use crate::model::error::{Error, Result};
use crate::model::facts::Facts;
use crate::model::member::{Change, Member, Profile};
use crate::model::names::RoomName;
use crate::model::record::{REDACTED, Record};
use crate::model::run::RunRecord;
use crate::model::validate;
use crate::model::words::Worded;
use crate::rules::{Context, facts, lookup};
use crate::store::{Room, Select, Write};
use crate::wit::erasing::Occurrences;

const MAX_TEXT_CHARS: usize = 4000;
const MAX_LISTED: usize = 100;
/// The new lines of all these messages are held in memory at once.
const MAX_MESSAGES: usize = 100_000;

/// The text that is looked for, in any letter case.
struct Needle(Regex);

impl Needle {
    fn new(text: &str) -> Result<Self> {
        validate::length("text", text.trim(), 1..=MAX_TEXT_CHARS)?;
        let compiled = RegexBuilder::new(&regex::escape(text.trim())).case_insensitive(true).build();
        compiled.map(Self).map_err(|_| Error::validation("text is too long to look for; give a part of it"))
    }

    fn is_in(&self, text: &str) -> bool {
        text != REDACTED && self.0.is_match(text)
    }

    /// Looks at the JSON both as it is spelled and with its strings decoded.
    fn is_in_json(&self, json: &RawValue) -> bool {
        self.is_in(json.get()) || serde_json::from_str(json.get()).is_ok_and(|value| self.is_in_value(&value))
    }

    fn is_in_value(&self, value: &Value) -> bool {
        match value {
            Value::String(text) => self.is_in(text),
            Value::Array(items) => items.iter().any(|item| self.is_in_value(item)),
            Value::Object(fields) => fields.iter().any(|(name, field)| self.is_in(name) || self.is_in_value(field)),
            _ => false,
        }
    }

    /// Most lines can be ruled out without decoding anything. Only an escape can hide the text.
    fn may_be_in_line(&self, record: &Record) -> bool {
        record.source.contains('\\') || self.0.is_match(record.source)
    }

    fn is_in_line(&self, record: &mut Record) -> bool {
        record.keep_unknown_keys();
        self.is_in(&record.message)
            || record.metadata.is_some_and(|json| self.is_in_json(json))
            || record.idempotency_key.iter().chain(&record.attachment_text).any(|text| self.is_in(text))
            || record.attachment.as_ref().is_some_and(|attachment| self.is_in(&attachment.name))
            || record.unknown.iter().any(|(name, json)| self.is_in(name) || self.is_in_json(json))
    }

    fn is_in_attachment(&self, room: &dyn Room, record: &Record) -> Result<bool> {
        let Some(attachment) = &record.attachment else { return Ok(false) };
        Ok(room.attachment(attachment)?.is_some_and(|text| self.is_in(&text)))
    }

    fn task_ids_among(&self, facts: &Facts) -> Vec<String> {
        let ids = facts.keys().filter_map(|key| Worded::of(key)?.task_id());
        ids.filter(|id| self.is_in(id)).map(String::from).collect()
    }

    fn erase_from(&self, field: &mut Option<String>) -> bool {
        field.take_if(|text| self.is_in(text)).is_some()
    }
}

/// What has been found so far.
#[derive(Default)]
struct Findings {
    places: Vec<String>,
    /// The names and ids that hold the text. Everything else refers to them, so they cannot be erased.
    names: BTreeSet<String>,
    damage: Option<String>,
}

pub fn redact_text(cx: &Context, room_name: String, text: String, confirm: bool) -> Result<Occurrences> {
    let name = RoomName::parse(&room_name)?;
    let needle = Needle::new(&text)?;
    let mut findings = cx.write(&name, |room| {
        let (redaction, findings) = in_messages(room, &needle)?;
        // The log is rewritten even if nothing was found, because that removes the files that killed writers left.
        if confirm {
            redaction.commit(room)?;
        }
        Ok(findings)
    })?;

    // These outlast a run that is overtaken, whose successor no longer finds what it has erased.
    let mut places = Vec::new();
    cx.write(&name, |room| {
        let changes = in_members(room, &needle, &mut places)?;
        let mut info = room.info()?;
        if needle.erase_from(&mut info.description) {
            add(&mut places, "the room's description".into());
        }
        if !confirm {
            return Ok(());
        }
        if !changes.is_empty() {
            room.commit(Write::Members(changes))?;
        }
        room.commit(Write::Purge(&info))
    })?;
    findings.places.extend(places);
    Ok(findings.into_result())
}

fn add(places: &mut Vec<String>, place: String) {
    if !places.contains(&place) {
        places.push(place);
    }
}

fn in_messages(room: &dyn Room, needle: &Needle) -> Result<(Redaction, Findings)> {
    let members = room.members()?;
    let chooses = |_: Worded, text: &str| needle.is_in(text);
    let mut findings = Findings { damage: lookup::damage_warning(room)?, ..Findings::default() };
    let mut redaction = Redaction::new(room)?;
    findings.names.extend(needle.task_ids_among(&redaction.keep));
    for row in room.select(Select::oldest(Select::EVERY_SEQ))? {
        let row = row?;
        room.with_record(&row, |mut record| {
            let is_attached = needle.is_in_attachment(room, &record)?;
            if !is_attached && !needle.may_be_in_line(&record) {
                return Ok(());
            }
            findings.names.extend(needle.task_ids_among(&record.sets));
            let is_chosen = is_attached || needle.is_in_line(&mut record);
            redaction.line(members, &row, record, is_chosen, &chooses)
        })??;
        if redaction.seqs.len() > MAX_MESSAGES {
            return Err(Error::validation(format!(
                "text is in more than {MAX_MESSAGES} messages, and nothing was erased. Prune or clear the room first."
            )));
        }
    }
    redaction.kept(&chooses);

    findings.places.extend(redaction.seqs.iter().map(|seq| format!("message #{seq}")));
    findings.places.extend(redaction.task_ids.iter().map(|id| format!("task {id}")));
    findings.places.extend(redaction.other_places.iter().map(|place| place.to_string()));
    let names = members.keys().map(String::as_str).chain([&**room.name()]);
    findings.names.extend(names.filter(|name| needle.is_in(name)).map(String::from));
    Ok((redaction, findings))
}

fn in_members(room: &dyn Room, needle: &Needle, places: &mut Vec<String>) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for (name, Member { profile, claims, run, .. }) in room.members()? {
        let mut change = Change::to(name);
        if let Some(mut profile) = profile.clone()
            && erase_from_profile(&mut profile, needle)
        {
            add(places, format!("the profile of {name}"));
            change.profile = Some(profile);
        }
        let mut left = claims.clone();
        left.retain(|claim| !needle.is_in(&claim.key));
        let mut has_changed = left.len() < claims.len();
        for claim in &mut left {
            has_changed |= needle.erase_from(&mut claim.note);
        }
        if has_changed {
            add(places, format!("the claims of {name}"));
            change.claims = Some(left);
        }
        if let Some(mut run) = run.clone()
            && erase_from_run(&mut run, needle)
        {
            add(places, format!("the run of {name}"));
            change.run = Some(run);
        }
        if change.profile.is_some() || change.claims.is_some() || change.run.is_some() {
            changes.push(change);
        }
    }
    Ok(changes)
}

/// Gives whether a refused command, or what the run waits for, held the text.
fn erase_from_run(run: &mut RunRecord, needle: &Needle) -> bool {
    let count = run.refusals.len();
    run.refusals.retain(|refusal| !refusal.allow.iter().chain([&refusal.command]).any(|text| needle.is_in(text)));
    needle.erase_from(&mut run.detail) || run.refusals.len() < count
}

/// Gives whether the profile held the text.
fn erase_from_profile(profile: &mut Profile, needle: &Needle) -> bool {
    let Profile { role, description, capabilities, metadata } = profile;
    let mut has_changed = needle.erase_from(role);
    has_changed |= needle.erase_from(description);
    has_changed |= metadata.take_if(|json| needle.is_in_json(json)).is_some();
    if let Some(capabilities) = capabilities {
        let count = capabilities.len();
        capabilities.retain(|capability| !needle.is_in(capability));
        has_changed |= capabilities.len() < count;
    }
    has_changed
}

impl Findings {
    fn into_result(self) -> Occurrences {
        let mut warnings = Vec::new();
        if !self.names.is_empty() {
            let names = facts::some_of(&Vec::from_iter(self.names));
            warnings.push(format!("The text is in names or ids, which only deleting the room erases: {names}."));
        }
        if let Some(damage) = self.damage {
            warnings.push(format!("{damage} Those may hold the text; edit them by hand."));
        }
        let count = self.places.len() as u32;
        let warning = if warnings.is_empty() { None } else { Some(warnings.join(" ")) };
        Occurrences { places: self.places.into_iter().take(MAX_LISTED).collect(), count, warning }
    }
}
