//! One process's reading of a room's plan. It starts from a checkpoint if there is one, and leaves checkpoints for
//! other processes once it has taken in many facts.

use std::rc::Rc;

use crate::model::error::Result;
use crate::model::facts::TASK;
use crate::model::task::{Extent, LineMark, Plan};
use crate::model::time;
use crate::store::{Room, Select, Tag};

pub struct Reading {
    pub plan: Rc<Plan>,
    epoch: u64,
    up_to_seq: u64,
    /// The last line that has set a fact of the plan.
    last_line: Option<LineMark>,
    /// How many more facts it may take in before it saves the outline, and the whole plan.
    facts_until_outline: usize,
    facts_until_whole: usize,
}

impl Reading {
    fn new(plan: Plan, epoch: u64, last_line: Option<LineMark>) -> Self {
        Self {
            epoch,
            up_to_seq: last_line.map_or(0, |(seq, _)| seq),
            last_line,
            facts_until_outline: facts_between_saves(&plan, Extent::Outline),
            facts_until_whole: facts_between_saves(&plan, Extent::Whole),
            plan: Rc::new(plan),
        }
    }

    /// Starts with the plan as the last clear or rewrite left it.
    pub fn from_start(room: &dyn Room) -> Result<Self> {
        let mut reading = Self::new(Plan::default(), room.head()?.epoch, None);
        // Each fact is freed once it is taken in, so that memory need not hold the notes twice.
        for (key, json) in room.kept(TASK)? {
            reading.take_in(&key, json.get(), None, None);
        }
        Ok(reading)
    }

    /// The caller has yet to check the result with [`Self::fits`] and [`Self::has_its_last_line`].
    pub fn from_checkpoint(room: &dyn Room, extent: Extent) -> Result<Option<Self>> {
        let epoch = room.head()?.epoch;
        let stored = room.checkpoint(name_of(extent))?.and_then(|bytes| Plan::from_checkpoint(&bytes, epoch));
        Ok(stored.map(|(plan, last_line)| Self::new(plan, epoch, last_line)))
    }

    pub fn up_to_seq(&self) -> u64 {
        self.up_to_seq
    }

    /// Whether the room has only had messages added since this reading.
    pub fn fits(&self, room: &dyn Room) -> Result<bool> {
        let head = room.head()?;
        Ok(self.epoch == head.epoch && self.up_to_seq <= head.last_seq)
    }

    /// After a power loss or a restore, a checkpoint may be of lines that are gone, and whose `seq`s others now have.
    pub fn has_its_last_line(&self, room: &dyn Room) -> Result<bool> {
        let Some((seq, id_hash)) = self.last_line else { return Ok(true) };
        // A database answers this query together with the one that `catch_up` makes next.
        let first = room.select(Select::oldest(seq..u64::MAX).with([Tag::Sets(TASK)]))?.next().transpose()?;
        Ok(first.is_some_and(|row| (row.seq, row.id_hash) == (seq, id_hash)))
    }

    /// Takes in the new lines. It stops early if the plan is an outline that they outgrow.
    pub fn catch_up(&mut self, room: &dyn Room) -> Result<()> {
        let last_seq = room.head()?.last_seq;
        if self.up_to_seq == last_seq {
            return Ok(());
        }
        for row in room.select(Select::oldest(self.up_to_seq + 1..u64::MAX).with([Tag::Sets(TASK)]))? {
            let row = row?;
            let (set_ms, sets) = room.with_record(&row, |record| (time::parse(&record.timestamp), record.sets))?;
            for (key, json) in &sets {
                self.take_in(key, json.get(), Some(row.seq), set_ms);
            }
            if self.plan.is_outgrown() {
                return Ok(());
            }
            self.last_line = Some((row.seq, row.id_hash));
        }
        self.up_to_seq = last_seq;
        Ok(())
    }

    fn take_in(&mut self, key: &str, json: &str, seq: Option<u64>, set_ms: Option<i64>) {
        Rc::make_mut(&mut self.plan).apply(key, json, seq, set_ms);
        self.facts_until_outline = self.facts_until_outline.saturating_sub(1);
        self.facts_until_whole = self.facts_until_whole.saturating_sub(1);
    }

    pub fn make_outline_due(&mut self) {
        self.facts_until_outline = 0;
    }

    pub fn save_what_is_due(&mut self, room: &dyn Room) {
        if self.facts_until_outline == 0 {
            self.facts_until_outline = self.save(room, Extent::Outline);
        }
        if self.facts_until_whole == 0 && self.plan.is_whole() {
            self.facts_until_whole = self.save(room, Extent::Whole);
        }
    }

    /// Gives after how many facts the next one is due.
    fn save(&self, room: &dyn Room, extent: Extent) -> usize {
        if let Some(bytes) = self.plan.to_checkpoint(extent, self.epoch, self.last_line) {
            room.save_checkpoint(name_of(extent), bytes);
        }
        facts_between_saves(&self.plan, extent)
    }
}

fn name_of(extent: Extent) -> &'static str {
    match extent {
        Extent::Outline => "outline",
        Extent::Whole => "plan",
    }
}

/// A larger checkpoint is saved less often. So the cost of saving is the same for each fact in a plan of any size, and
/// the facts that follow a checkpoint take about as long to read as it does.
fn facts_between_saves(plan: &Plan, extent: Extent) -> usize {
    match extent {
        Extent::Outline => 128 + plan.open_count() / 2,
        Extent::Whole => 512 + plan.count() / 2 + plan.line_count() / 16,
    }
}
