//! Erasing the words of a message or a task, while every `seq`, reply and state stays as it is.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::value::RawValue;

use super::{kept_facts, replacement, retries};
use crate::model::error::{Error, Result};
use crate::model::facts::{Facts, ORIGIN, TASK};
use crate::model::member::Members;
use crate::model::mentions;
use crate::model::names::RoomName;
use crate::model::record::{REDACTED, Record};
use crate::model::words::Worded;
use crate::rules::{Context, facts, lookup};
use crate::store::{Edit, Rewrite, Room, Row, Select, Tag, Write};

/// Says of each text in a fact whether it is to be erased.
pub(super) type Chooser<'c> = &'c dyn Fn(Worded, &str) -> bool;

/// A redaction that is being put together. It must be given the lines in ascending order, and then the kept facts.
pub(super) struct Redaction {
    edits: Vec<Edit>,
    pub keep: Facts,
    key_digests: Vec<String>,
    /// The messages that are erased whole.
    pub seqs: BTreeSet<u64>,
    /// The tasks that lose their text or a path, or a note whose message is gone.
    pub task_ids: BTreeSet<String>,
    /// What else loses its words after its message has gone, such as the pause.
    pub other_places: Vec<&'static str>,
}

impl Redaction {
    pub fn new(room: &dyn Room) -> Result<Self> {
        Ok(Self {
            edits: Vec::new(),
            keep: kept_facts(room)?,
            key_digests: Vec::new(),
            seqs: BTreeSet::new(),
            task_ids: BTreeSet::new(),
            other_places: Vec::new(),
        })
    }

    /// Erases the chosen texts of a line's facts. The message is erased too if `is_chosen`, or if it quotes one of them.
    pub fn line(
        &mut self,
        members: &Members,
        row: &Row,
        mut record: Record,
        is_chosen: bool,
        chooses: Chooser,
    ) -> Result<()> {
        let quotes_chosen_text = record.sets.iter().any(|(key, json)| {
            let quoted = Worded::of(key).filter(|worded| worded.is_quoted_by_its_message());
            quoted.is_some_and(|worded| worded.without(json, |text| chooses(worded, text)).is_some())
        });
        let erases_message = is_chosen || quotes_chosen_text;

        let mut has_changed = erases_message;
        for (key, json) in &mut record.sets {
            let Some(worded) = Worded::of(key) else { continue };
            let blank = if erases_message && worded.is_quoted_by_its_message() {
                worded.without_its_message(json)
            } else {
                worded.without(json, |text| chooses(worded, text))
            };
            let Some(blank) = blank else { continue };
            if !worded.is_quoted_by_its_message() {
                self.task_ids.extend(worded.task_id().map(String::from));
            }
            // An earlier rewrite may have kept a copy of the fact.
            if let Some(copy) = self.keep.get_mut(key).filter(|copy| copy.get() == json.get()) {
                copy.clone_from(&blank);
            }
            *json = blank;
            has_changed = true;
        }

        if erases_message {
            self.seqs.insert(row.seq);
            self.key_digests.extend(retries::of_redacted(&record));
            self.edits.push(replacement(row, without_words(record, members))?);
        } else if has_changed {
            record.keep_unknown_keys();
            self.edits.push(replacement(row, record)?);
        }
        Ok(())
    }

    /// Erases the chosen texts of the facts whose lines are gone.
    pub fn kept(&mut self, chooses: Chooser) {
        for (key, json) in &mut self.keep {
            let Some(worded) = Worded::of(key) else { continue };
            let Some(blank) = worded.without(json, |text| chooses(worded, text)) else { continue };
            *json = blank;
            match worded.task_id() {
                Some(id) => _ = self.task_ids.insert(id.into()),
                None if worded == Worded::Job => self.other_places.push("the job"),
                None => self.other_places.push("the note of the pause"),
            }
        }
    }

    /// The keys of the kept facts with words that the message `seq` has set.
    fn kept_keys_from(&self, seq: u64) -> Vec<String> {
        let origin = |key: &str| self.keep.get(&format!("{ORIGIN}/{key}"))?.get().parse().ok();
        let is_from_it = |key: &&String| match Worded::of(key) {
            Some(Worded::Note(_, of)) => of == seq,
            Some(_) => origin(key) == Some(seq),
            None => false,
        };
        self.keep.keys().filter(is_from_it).cloned().collect()
    }

    /// Messages that arrive meanwhile do not hold this up, because nothing that it erases depends on them.
    pub fn commit(mut self, room: &mut dyn Room) -> Result<()> {
        retries::remember(&mut self.keep, &self.key_digests);
        let cleared_seq = room.head()?.cleared_seq;
        room.commit(Write::Rewrite(Rewrite { edits: &self.edits, keep: &self.keep, cleared_seq, unless: &[] }))
    }
}

fn without_words<'a>(mut record: Record<'a>, members: &Members) -> Record<'a> {
    // A mention is part of the text, unless it names a member.
    let is_member = |name: &str| members.keys().any(|member| member.eq_ignore_ascii_case(name));
    record.mentions.retain(|name| mentions::is_everyone(name) || is_member(name));
    Record {
        message: REDACTED.into(),
        metadata: None,
        attachment: None,
        attachment_text: None,
        idempotency_key: None,
        not_in_room: None,
        unknown: BTreeMap::new(),
        ..record
    }
}

pub fn redact_message(cx: &Context, room_name: String, message: String) -> Result<()> {
    cx.write(&RoomName::parse(&room_name)?, |room| {
        let redaction = of_message(room, &message)?;
        redaction.commit(room)
    })
}

fn of_message(room: &dyn Room, reference: &str) -> Result<Redaction> {
    let members = room.members()?;
    let seq = lookup::bound(room, "message", reference)?;
    let mut redaction = Redaction::new(room)?;
    let kept_keys = redaction.kept_keys_from(seq);
    let mut keys = BTreeSet::from_iter(kept_keys.iter().cloned());
    if kept_keys.is_empty() || room.row(seq)?.is_some() {
        let row = lookup::find(room, "message", reference)?;
        room.with_record(&row, |record| {
            keys.extend(record.sets.keys().cloned());
            redaction.line(members, &row, record, true, &|_, _| true)
        })??;
    }
    refuse_whole_plan(room, seq, &keys)?;
    for key in kept_keys {
        let blank = |json: &RawValue| Worded::of(&key)?.without_its_message(json);
        if let Some(json) = redaction.keep.get_mut(&key)
            && let Some(blank) = blank(json)
        {
            *json = blank;
        }
    }
    Ok(redaction)
}

/// One message can add a whole plan. Whoever wants one secret gone does not mean to lose the texts of all its tasks.
fn refuse_whole_plan(room: &dyn Room, seq: u64, keys: &BTreeSet<String>) -> Result<()> {
    let added = |key| match Worded::of(key) {
        Some(Worded::Task(id)) => Some(id),
        _ => None,
    };
    let ids = Vec::from_iter(keys.iter().map(String::as_str).filter_map(added));
    if ids.len() <= 1 {
        return Ok(());
    }
    Err(Error::validation(format!(
        "message #{seq} added {} tasks ({}), and nothing was erased. Name the one to erase: \
         agent-rooms redact {} --task ID",
        ids.len(),
        facts::some_of(&ids),
        room.name()
    )))
}

pub fn redact_task(cx: &Context, room_name: String, id: String) -> Result<()> {
    cx.write(&RoomName::parse(&room_name)?, |room| {
        let redaction = of_task(room, &id)?;
        redaction.commit(room)
    })
}

fn of_task(room: &dyn Room, id: &str) -> Result<Redaction> {
    let members = room.members()?;
    let chooses = |worded: Worded, _: &str| worded.task_id() == Some(id);
    let definition = format!("{TASK}/{id}");
    let is_its_note = |key: &String| matches!(Worded::of(key), Some(Worded::Note(of, _)) if of == id);
    let mut redaction = Redaction::new(room)?;
    let mut exists = redaction.keep.contains_key(&definition);
    for row in room.select(Select::oldest(Select::EVERY_SEQ).with([Tag::Sets(TASK)]))? {
        let row = row?;
        room.with_record(&row, |record| {
            exists |= record.sets.contains_key(&definition);
            // A note may have no text, and only bring an attachment.
            let has_note = record.sets.keys().any(is_its_note);
            redaction.line(members, &row, record, has_note, &chooses)
        })??;
    }
    if !exists || id.contains('/') {
        let shown: String = id.chars().take(60).collect();
        return Err(Error::other("TASK_NOT_FOUND", format!("Task {shown:?} not found in room '{}'.", room.name())));
    }
    redaction.kept(&chooses);
    Ok(redaction)
}
