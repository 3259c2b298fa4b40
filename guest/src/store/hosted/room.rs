//! One room of the database, as the seam shows it.

use std::cell::OnceCell;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use super::presence::Signs;
use super::reading::Reader;
use super::remote::BlobKey;
use super::state::{self, Seen};
use super::{Hosted, encoding, writing};
use crate::model::error::{Error, Result};
use crate::model::facts::Facts;
use crate::model::member::Members;
use crate::model::names::RoomName;
use crate::model::presence::Waiting;
use crate::model::record::{Attachment, Record};
use crate::store::{Damage, Head, Info, Room, Row, Rows, Select, Tag, Write};
use crate::wit::upkeep::Checkup;

pub struct Moment<'s> {
    store: &'s Hosted,
    name: &'s RoomName,
    pub id: u64,
    /// Empty once the moment has ended, until the next is needed.
    seen: OnceCell<Rc<Seen>>,
    waiting: Signs,
    pub has_written: bool,
}

impl<'s> Moment<'s> {
    pub fn open(store: &'s Hosted, name: &'s RoomName) -> Result<Self> {
        let seen = store.look(name)?;
        Ok(Self {
            store,
            name,
            id: seen.known.at.room,
            seen: seen.into(),
            waiting: Signs::default(),
            has_written: false,
        })
    }

    pub fn end(&mut self) {
        self.seen.take();
        self.waiting.forget();
    }

    fn seen(&self) -> Result<&Seen> {
        if let Some(seen) = self.seen.get() {
            return Ok(seen);
        }
        let same = Some(self.store.look(self.name)?).filter(|seen| seen.known.at.room == self.id);
        let seen = same.ok_or_else(|| Error::room_not_found(self.name, None))?;
        Ok(self.seen.get_or_init(|| seen))
    }

    fn reader(&self) -> Result<Reader<'_>> {
        Ok(Reader { remote: &*self.store.remote, seen: self.seen()? })
    }

    fn blob(&self, key: BlobKey) -> Result<Option<Vec<u8>>> {
        Ok(self.store.remote.blob(self.seen()?.known.at, &key)?)
    }
}

impl Room for Moment<'_> {
    fn name(&self) -> &RoomName {
        self.name
    }

    fn info(&self) -> Result<Info> {
        Ok(self.seen()?.info.clone())
    }

    fn head(&self) -> Result<Head> {
        Ok(self.seen()?.head)
    }

    /// Only messages are ever stored.
    fn damage(&self) -> Result<Option<Damage>> {
        Ok(None)
    }

    fn members(&self) -> Result<&Members> {
        Ok(&self.seen()?.members)
    }

    fn select<'r>(&'r self, select: Select<'r>) -> Result<Rows<'r>> {
        Ok(self.reader()?.select(select))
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
        needles: &[String],
        seqs: &mut Range<u64>,
        visit: &mut dyn FnMut(&Row, Record) -> ControlFlow<()>,
    ) -> Result<()> {
        self.reader()?.scan(needles, seqs, visit)
    }

    fn sent_by(&self, agents: &[&str]) -> Result<Vec<u32>> {
        let senders = Vec::from_iter(agents.iter().map(|agent| encoding::sender(agent)));
        Ok(self.store.remote.sent_by(self.id, &senders)?.into_iter().map(|count| count as u32).collect())
    }

    fn seqs_of(&self, ids: &[&str]) -> Result<Vec<Option<u64>>> {
        self.reader()?.seqs_of(ids)
    }

    fn attachment(&self, attachment: &Attachment) -> Result<Option<String>> {
        let text = attachment.file.clone().map(|name| self.blob(BlobKey::Attachment(name))).transpose()?;
        Ok(text.flatten().map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    fn kept(&self, family: &str) -> Result<Facts> {
        let seen = self.seen()?;
        let mut kept = seen.lasting.kept.borrow_mut();
        // The first epoch began with nothing.
        if seen.known.at.epoch > 0 && !kept.contains_key(family) {
            let facts = self.blob(BlobKey::Kept(family.into()))?.map(|json| state::parse("a kept fact", &json));
            kept.insert(family.into(), facts.transpose()?.unwrap_or_default());
        }
        Ok(kept.get(family).cloned().unwrap_or_default())
    }

    fn waiting(&self, agent: &str) -> Waiting {
        let signs = self.waiting.get(&*self.store.remote, self.id, agent, self.members().ok());
        let (since_ms, seq, _) = signs.unwrap_or_default();
        Waiting { since_ms, reply_to: (seq != 0).then_some(seq) }
    }

    fn set_waiting(&self, agent: &str, Waiting { since_ms, reply_to }: Waiting) {
        self.waiting.forget();
        let _ = self.store.remote.set_signs(self.id, agent, (Some(since_ms), reply_to.or(Some(0)), None));
    }

    fn commit(&mut self, write: Write) -> Result<()> {
        self.store.require_signs()?;
        let outcome = writing::commit(&*self.store.remote, &self.store.runtime, self.name, self.seen()?, write);
        self.has_written |= outcome.is_ok();
        self.end();
        outcome
    }

    /// What can be read has been committed.
    fn flush(&self) -> Result<()> {
        Ok(())
    }

    fn check(&mut self) -> Result<Checkup> {
        Ok(Checkup { index_rebuilt: self.store.remote.recount(self.id)?, damaged_count: 0, damaged_lines: Vec::new() })
    }
}
