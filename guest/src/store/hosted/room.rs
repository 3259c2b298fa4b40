//! The [`Room`] trait on one room of the database.

use std::cell::OnceCell;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use super::guess::Guess;
use super::presence::PresenceReader;
use super::reading::Reader;
use super::remote::BlobKey;
use super::state::{self, RoomState};
use super::{Hosted, encoding, writing};
use crate::model::error::{Error, Result};
use crate::model::facts::Facts;
use crate::model::member::Members;
use crate::model::names::RoomName;
use crate::model::presence::Waiting;
use crate::model::record::{Attachment, Record};
use crate::model::sought::Sought;
use crate::store::{Damage, Head, Info, Room, Row, Rows, Select, Tag, Write};
use crate::wit::upkeep::Checkup;

/// A larger family of kept facts is not cached, so that memory need not hold it twice.
const MAX_CACHED_KEPT_BYTES: usize = 4 << 20;

pub struct Snapshot<'s> {
    store: &'s Hosted,
    pub name: &'s RoomName,
    pub id: u64,
    /// Emptied when the snapshot ends. The next read then fetches the room again.
    state: OnceCell<Rc<RoomState>>,
    /// Present while the state is only the remembered one.
    guess: Option<Guess>,
    waiting: PresenceReader,
    pub has_written: bool,
}

impl<'s> Snapshot<'s> {
    pub fn open(store: &'s Hosted, name: &'s RoomName) -> Result<Self> {
        Ok(Self::new(store, name, store.fetch(name)?, None))
    }

    pub fn guess(store: &'s Hosted, name: &'s RoomName, remembered: Rc<RoomState>) -> Self {
        Self::new(store, name, remembered, Some(Guess::default()))
    }

    fn new(store: &'s Hosted, name: &'s RoomName, state: Rc<RoomState>, guess: Option<Guess>) -> Self {
        let id = state.known.at.room;
        Self { store, name, id, state: state.into(), guess, waiting: PresenceReader::default(), has_written: false }
    }

    pub fn end(&mut self) {
        self.state.take();
        self.guess = None;
        self.waiting.forget();
    }

    fn state(&self) -> Result<&RoomState> {
        if let Some(state) = self.state.get() {
            return Ok(state);
        }
        let state = self.store.fetch(self.name)?;
        if state.known.at.room != self.id {
            // The room was deleted, and another has been created under its name.
            return Err(Error::room_not_found(self.name, None));
        }
        Ok(self.state.get_or_init(|| state))
    }

    /// Comes before whatever no premise can check. On a guess it has the rule run again, on the room as it is now.
    fn require_current(&self) -> Result<()> {
        if self.guess.is_some() { Err(Error::overtaken()) } else { Ok(()) }
    }

    fn reader(&self) -> Result<Reader<'_>> {
        Ok(Reader { remote: &*self.store.remote, state: self.state()? })
    }

    fn blob(&self, key: BlobKey) -> Result<Option<Vec<u8>>> {
        Ok(self.store.remote.blob(self.state()?.known.at, &key)?)
    }

    /// Takes the state out of the snapshot, so that it can be changed without being copied.
    fn take_state(&mut self) -> Result<Rc<RoomState>> {
        self.state()?;
        Ok(self.state.take().expect("the state has just been read"))
    }

    fn post(&mut self, records: &mut [Record], unless: Option<&[Tag]>) -> Result<()> {
        let state = self.take_state()?;
        self.store.post(self.name, state, self.guess.take(), records, unless)
    }

    fn write(&mut self, write: Write) -> Result<()> {
        self.require_current()?;
        let moved = if let Write::Position(name, position) = &write { Some((*name, position.clone())) } else { None };
        writing::commit(&*self.store.remote, &self.store.runtime, self.name, self.state()?, write)?;
        if let Some((member, position)) = moved {
            let state = self.take_state()?;
            let mut rooms = self.store.rooms.borrow_mut();
            rooms.remove(self.name);
            let mut state = Rc::unwrap_or_clone(state);
            state.set_own_position(member, position);
            rooms.put(self.name, state);
        }
        Ok(())
    }
}

/// A checkpoint lies among the kept facts, so that whatever replaces those removes it. No family has a `/` in its name.
fn checkpoint_family(name: &str) -> String {
    format!("checkpoint/{name}")
}

impl Room for Snapshot<'_> {
    fn name(&self) -> &RoomName {
        self.name
    }

    fn info(&self) -> Result<Info> {
        self.require_current()?;
        Ok(self.state()?.info.clone())
    }

    fn head(&self) -> Result<Head> {
        Ok(self.state()?.head)
    }

    /// A database holds nothing but messages, so it has no damaged lines.
    fn damage(&self) -> Result<Option<Damage>> {
        Ok(None)
    }

    fn members(&self) -> Result<&Members> {
        Ok(&self.state()?.members)
    }

    fn select<'r>(&'r self, select: Select<'r>) -> Result<Rows<'r>> {
        let reader = self.reader()?;
        if self.guess.as_ref().is_some_and(|guess| guess.note(&select, reader.state)) {
            return Ok(Box::new(std::iter::empty()));
        }
        Ok(reader.select(select))
    }

    fn has(&self, row: &Row, tag: Tag) -> Result<bool> {
        Ok(self.reader()?.stored(row)?.passes(&tag.into()))
    }

    fn read(&self, row: &Row, visit: &mut dyn FnMut(Record)) -> Result<()> {
        let reader = self.reader()?;
        reader.with_record(&*reader.stored(row)?, visit)
    }

    fn scan(
        &self,
        sought: &Sought,
        seqs: &mut Range<u64>,
        visit: &mut dyn FnMut(&Row, Record) -> ControlFlow<()>,
    ) -> Result<()> {
        self.require_current()?;
        self.reader()?.scan(&sought.needles(), seqs, visit)
    }

    fn sent_by(&self, agents: &[&str]) -> Result<Vec<u32>> {
        let senders = Vec::from_iter(agents.iter().map(|agent| encoding::sender(agent)));
        Ok(self.store.remote.sent_by(self.id, &senders)?.into_iter().map(|count| count as u32).collect())
    }

    fn seqs_of(&self, ids: &[&str]) -> Result<Vec<Option<u64>>> {
        self.require_current()?;
        self.reader()?.seqs_of(ids)
    }

    fn attachment(&self, attachment: &Attachment) -> Result<Option<String>> {
        let Some(name) = attachment.file.clone() else { return Ok(None) };
        let text = self.blob(BlobKey::Attachment(name))?;
        Ok(text.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    fn kept(&self, family: &str) -> Result<Facts> {
        let state = self.state()?;
        let mut kept = state.epoch_cache.kept.borrow_mut();
        // A room in its first epoch has never been cleared or rewritten, so it has no kept facts.
        if state.known.at.epoch == 0 {
            return Ok(Facts::new());
        }
        if let Some(facts) = kept.get(family) {
            return Ok(facts.clone());
        }
        let json = self.blob(BlobKey::Kept(family.into()))?.unwrap_or_else(|| b"{}".into());
        let facts: Facts = state::parse("a kept fact", &json)?;
        if json.len() <= MAX_CACHED_KEPT_BYTES {
            kept.insert(family.into(), facts.clone());
        }
        Ok(facts)
    }

    fn checkpoint(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.blob(BlobKey::Kept(checkpoint_family(name)))
    }

    fn save_checkpoint(&self, name: &str, bytes: Vec<u8>) {
        if let Ok(state) = self.state() {
            let _ = self.store.remote.keep(state.known.at, &checkpoint_family(name), &bytes);
        }
    }

    fn waiting(&self, agent: &str) -> Waiting {
        let numbers = self.waiting.get(&*self.store.remote, self.id, agent, self.members().ok());
        let (since_ms, seq, for_claim) = numbers.unwrap_or_default();
        Waiting { since_ms, reply_to: (seq != 0).then_some(seq), for_claim: for_claim != 0 }
    }

    fn set_waiting(&self, agent: &str, Waiting { since_ms, reply_to, for_claim }: Waiting) {
        self.waiting.forget();
        let _ =
            self.store.remote.set_signs(self.id, agent, (Some(since_ms), reply_to.or(Some(0)), Some(for_claim.into())));
    }

    fn commit(&mut self, write: Write) -> Result<()> {
        self.store.check_presence_was_read()?;
        let is_sending = self.store.sending.borrow().is_some();
        let outcome = match write {
            Write::Post { records, unless } if is_sending => self.post(records, Some(unless)),
            Write::Append(records) if is_sending => self.post(records, None),
            write => self.write(write),
        };
        self.has_written |= outcome.is_ok();
        self.end();
        outcome
    }

    /// The database shows only what it has committed, so there is nothing to flush.
    fn flush(&self) -> Result<()> {
        Ok(())
    }

    fn check(&mut self) -> Result<Checkup> {
        Ok(Checkup { index_rebuilt: self.store.remote.recount(self.id)?, damaged_count: 0, damaged_lines: Vec::new() })
    }
}
