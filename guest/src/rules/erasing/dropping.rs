//! What a prune and a clear share: which messages must stay, and removing the others without changing the room's state.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::value::RawValue;

use super::{kept_facts, replacement, retries};
use crate::model::error::Result;
use crate::model::facts::{Facts, LASTING, ORIGIN, PAUSE, PINS, PRUNED, fact, family};
use crate::model::record::Record;
use crate::model::task::Queue;
use crate::model::words::Worded;
use crate::rules::{Context, facts, pauses, pins, tasks, threads};
use crate::store::{Edit, Rewrite, Room, Row, Select, Tag, Write};

/// A retry comes soon after its send, so only the keys of this many of the newest messages are remembered.
const MESSAGES_THAT_MAY_BE_RETRIED: usize = 1000;

/// Adds to `staying` the pins, the open requests, what has been handed in for a task that is still held, and what the
/// merge queue waits for. A request that stays, or that `may_drop` spares, keeps its replies, since it would seem open
/// again without them.
pub(super) fn add_survivors(
    cx: &Context,
    room: &dyn Room,
    staying: &mut BTreeSet<u64>,
    may_drop: impl Fn(&Row) -> Result<bool>,
) -> Result<()> {
    staying.extend(pins::rows(room)?.iter().map(|row| row.seq));
    let plan = tasks::plan(cx, room)?;
    let hindrances = plan.queue().into_iter().flat_map(Queue::hindrances).map(|hindrance| hindrance.seq);
    for seq in plan.held().filter_map(|task| task.status.handed_in_seq()).chain(hindrances) {
        staying.extend(room.row(seq)?.map(|row| row.seq));
    }
    drop(plan);
    // The tasks' facts are about to be read once more, and memory may not hold both copies.
    cx.plans.forget(room.name());

    let requests = threads::requests(room)?.collect::<Result<Vec<_>>>()?;
    // The oldest comes first, because a reply that stays may be a request itself.
    for request in requests.iter().rev() {
        let stays = staying.contains(&request.row.seq) || !may_drop(&request.row)?;
        if stays || request.excerpt_if_open(room, None, 1, 0)?.is_some() {
            staying.insert(request.row.seq);
            staying.extend(request.replies.iter().map(|reply| reply.seq));
        }
    }
    Ok(())
}

/// The removal of some of a room's messages.
pub(super) struct Removal {
    /// The ranges of `seq`s to remove, in ascending order. One that includes the oldest message starts at 0.
    gaps: Vec<Range<u64>>,
    /// The facts to keep: as they stand after the last message that is removed.
    pub keep: Facts,
}

impl Removal {
    pub fn new(room: &dyn Room, gaps: Vec<Range<u64>>) -> Result<Self> {
        let mut removal = Self { gaps, keep: kept_facts(room)? };
        removal.keep_facts_of_lines(room)?;
        removal.remember_keys(room)?;
        if removal.gaps.iter().any(|gap| gap.start > 0) {
            let pruned = removal.end().max(facts::single(room, PRUNED)?);
            removal.keep.extend([fact(PRUNED, &pruned)]);
        }
        Ok(removal)
    }

    fn end(&self) -> u64 {
        self.gaps.last().map_or(0, |gap| gap.end)
    }

    pub fn removes(&self, seq: u64) -> bool {
        self.gaps.get(self.gaps.partition_point(|gap| gap.end <= seq)).is_some_and(|gap| gap.contains(&seq))
    }

    fn keep_facts_of_lines(&mut self, room: &dyn Room) -> Result<()> {
        for wanted in LASTING {
            for row in room.select(Select::oldest(0..self.end()).with([Tag::Sets(wanted)]))? {
                let row = row?;
                let sets = room.with_record(&row, |record| record.sets)?;
                for (key, json) in sets.into_iter().filter(|(key, _)| family(key) == wanted) {
                    // A note's key holds its `seq` already.
                    if Worded::of(&key).is_some_and(|worded| !matches!(worded, Worded::Note(..))) {
                        self.keep.extend([fact(format!("{ORIGIN}/{key}"), &row.seq)]);
                    }
                    self.keep.insert(key, json);
                }
            }
        }
        Ok(())
    }

    fn remember_keys(&mut self, room: &dyn Room) -> Result<()> {
        let mut digests = Vec::new();
        for row in room.select(Select::newest(0..self.end()))?.take(MESSAGES_THAT_MAY_BE_RETRIED) {
            let row = row?;
            if self.removes(row.seq) {
                digests.extend(room.with_record(&row, |record| retries::of_dropped(&record))?);
            }
        }
        digests.reverse();
        retries::remember(&mut self.keep, &digests);
        Ok(())
    }

    /// Lines are read after the kept facts. So a line that stays must no longer set a fact if a removed line has
    /// changed that fact or a part of it, or else a task would go back to an earlier state.
    fn is_outdated(&self, key: &str, json: &RawValue) -> bool {
        let Some(kept) = self.keep.get(key) else { return false };
        let parts = format!("{key}/");
        let next = self.keep.range(parts.clone()..).next();
        kept.get() != json.get() || next.is_some_and(|(other, _)| other.starts_with(&parts))
    }

    /// The edit that a line which stays needs, if any.
    fn adjustment(&self, room: &dyn Room, row: &Row, follows_gap: bool) -> Result<Option<Edit>> {
        room.with_record(row, |mut record| {
            let count = record.sets.len();
            if row.seq < self.end() {
                record.sets.retain(|key, json| !self.is_outdated(key, json));
            }
            let would_be_renumbered = follows_gap && record.seq != Some(row.seq);
            if record.sets.len() == count && !would_be_renumbered {
                return Ok(None);
            }
            record.keep_unknown_keys();
            replacement(row, record).map(Some)
        })?
    }

    fn edits(&self, room: &dyn Room) -> Result<Vec<Edit>> {
        let mut edits = Vec::from_iter(self.gaps.iter().map(|gap| Edit { seqs: gap.clone(), line: None }));
        let mut after_gaps = BTreeSet::new();
        for gap in &self.gaps {
            after_gaps.extend(room.first(Select::oldest(gap.end..u64::MAX))?.map(|row| row.seq));
        }
        let mut to_check = after_gaps.clone();
        for wanted in LASTING {
            for row in room.select(Select::oldest(0..self.end()).with([Tag::Sets(wanted)]))? {
                to_check.insert(row?.seq);
            }
        }
        for seq in to_check.into_iter().filter(|seq| !self.removes(*seq)) {
            if let Some(row) = room.row(seq)? {
                edits.extend(self.adjustment(room, &row, after_gaps.contains(&seq))?);
            }
        }
        edits.sort_by_key(|edit| edit.seqs.start);
        Ok(edits)
    }

    /// Removes the messages. If the newest one goes while older ones stay, a last line says what was `done`. Without
    /// it, the `seq`s after those that stay would be given out again.
    pub fn commit(self, cx: &Context, room: &mut dyn Room, done: String) -> Result<()> {
        let head = room.head()?;
        let mut edits = self.edits(room)?;
        if self.gaps.last().is_some_and(|gap| gap.start > 0 && gap.end > head.last_seq) {
            let seq = head.last_seq + 1;
            let line = facts::announcement(cx, pauses::ROOM_ITSELF, done, Vec::new(), Facts::new());
            edits.push(Edit { seqs: seq..seq + 1, line: Some(Record { seq: Some(seq), ..line }.line()?) });
        }
        let cleared_seq = match self.gaps.first() {
            Some(gap) if gap.start == 0 => head.cleared_seq.max(gap.end - 1),
            _ => head.cleared_seq,
        };
        // A new pin may name a message that is about to go, and a new pause forbids an agent's clear.
        let unless = [Tag::Sets(PINS), Tag::Sets(PAUSE)];
        room.commit(Write::Rewrite(Rewrite { edits: &edits, keep: &self.keep, cleared_seq, unless: &unless }))
    }
}
