//! The [`Room`] trait on one room's directory.

use std::cell::OnceCell;
use std::ops::{ControlFlow, Range};

use super::call::CallState;
use super::history::History;
use super::memberships::{self, Memberships};
use super::roster::Roster;
use super::{attachments, checkpoints, creation, deletion, info, kept, presence};
use crate::model::error::{Error, Kind, Result};
use crate::model::facts::Facts;
use crate::model::member::{Change, Members};
use crate::model::names::RoomName;
use crate::model::presence::Waiting;
use crate::model::record::{self, Attachment, Record};
use crate::model::sought::Sought;
use crate::model::{releases, time};
use crate::store::{Damage, Head, Info, Intent, Rewrite, Room, Row, Rows, Select, Tag, Write};
use crate::wit::upkeep::Checkup;

/// A room as one run of a rule sees it. The members and the messages are each read when they are first needed.
pub struct Snapshot<'v> {
    call: &'v CallState<'v>,
    roster: OnceCell<Roster>,
    history: OnceCell<History<'v>>,
}

impl<'v> Snapshot<'v> {
    pub fn new(call: &'v CallState<'v>) -> Self {
        Self { call, roster: OnceCell::new(), history: OnceCell::new() }
    }

    fn history(&self) -> Result<&History<'v>> {
        if let Some(history) = self.history.get() {
            return Ok(history);
        }
        let CallState { folder, cache, intent, .. } = *self.call;
        if intent == Intent::Write {
            self.call.messages_retry.back_off();
        }
        if self.call.needs_members.get() {
            // An earlier run asked for the members too late; see `roster`.
            self.roster()?;
        }
        let history = History::open(folder, &cache.history, intent)?;
        Ok(self.history.get_or_init(|| history))
    }

    fn history_mut(&mut self) -> Result<&mut History<'v>> {
        self.history()?;
        Ok(self.history.get_mut().expect("it has just been opened"))
    }

    fn commit_messages(&mut self, write: impl FnOnce(&mut History) -> Result<()>) -> Result<()> {
        let call = self.call;
        let history = self.history_mut()?;
        match write(history) {
            Err(error) if error.kind == Kind::Overtaken => {
                call.messages_retry.record_conflict()?;
                Err(error)
            }
            Ok(()) if history.log.stat.is_unlinked && call.room_is_gone() => {
                Err(Error::room_not_found(call.name, None))
            }
            outcome => outcome,
        }
    }

    fn replace_messages(&mut self, write: impl FnOnce(&mut History) -> Result<()>) -> Result<()> {
        self.commit_messages(write)?;
        // Opening the log's new generation removes the files that only the old one needed.
        self.history.take();
        let _ = History::open(self.call.folder, &self.call.cache.history, Intent::Write);
        History::erase_remains(self.call.folder, &self.call.cache.history).map_err(|error| {
            Error::outcome_unknown(format!(
                "the messages are changed, but a file may still hold what was erased: {}. \
                 `agent-rooms doctor` removes it once it can",
                error.message
            ))
        })
    }

    /// After a lost race this goes on with the same draft, so a busy room costs it little more than a quiet one.
    fn rewrite(&mut self, rewrite: &Rewrite) -> Result<()> {
        let planned_on = self.head()?;
        let mut draft = self.history()?.begin_rewrite(rewrite.edits)?;
        loop {
            match self.replace_messages(|history| history.finish_rewrite(&mut draft, rewrite)) {
                Err(error) if error.kind == Kind::Overtaken => self.history.take(),
                outcome => return outcome,
            };
            if let Err(error) = self.require_still_valid(rewrite, planned_on) {
                draft.abandon();
                return Err(error);
            }
        }
    }

    fn require_still_valid(&self, rewrite: &Rewrite, planned_on: Head) -> Result<()> {
        if self.head()?.epoch != planned_on.epoch || rewrite.added_seq(planned_on.last_seq).is_some() {
            return Err(Error::overtaken());
        }
        for tag in rewrite.unless {
            if self
                .select(Select::newest(planned_on.last_seq + 1..u64::MAX).with([*tag]))?
                .next()
                .transpose()?
                .is_some()
            {
                return Err(Error::overtaken());
            }
        }
        Ok(())
    }

    fn purge(&mut self, new_info: &Info) -> Result<()> {
        let CallState { root, folder, name, cache, members_retry, .. } = self.call;
        self.roster()?;
        let roster = self.roster.get_mut().expect("it has just been read");
        roster.purge(*folder, &cache.roster_log, members_retry)?;
        info::erase_copies(*folder)?;
        if new_info.description != cache.info.description {
            info::write(*folder, new_info)?;
        }
        creation::erase_descriptions(*root, name)?;
        deletion::empty_trash(*root)
    }

    /// Comes before every write, so that an older server refuses the room rather than misread what we add to it.
    fn upgrade_format(&self) -> Result<()> {
        if self.call.cache.format.get() < info::CURRENT_FORMAT {
            info::write(self.call.folder, &self.info()?)?;
            self.call.cache.format.set(info::CURRENT_FORMAT);
        }
        Ok(())
    }

    fn commit_members(&mut self, changes: &[Change], is_unchanged: impl Fn(&Roster) -> bool) -> Result<()> {
        let CallState { root, folder, name, cache, members_retry, .. } = self.call;
        let roster = self.roster.get_mut().expect("the caller has read the roster");
        let joins = Vec::from_iter(changes.iter().filter(|change| change.is_join()));
        let mark_joins = || joins.iter().for_each(|join| Memberships::of(*root, &join.name).mark(name));
        let concerns_a_waiter = releases::concern_a_waiter(&roster.members, changes, folder.runtime.now_ms());

        mark_joins();
        roster.commit(*folder, &cache.roster_log, members_retry, changes, is_unchanged)?;
        mark_joins();

        if concerns_a_waiter {
            presence::announce_release(*folder);
        }
        if !joins.is_empty() {
            memberships::announce_join(*root);
        }
        Ok(())
    }

    fn roster(&self) -> Result<&Roster> {
        if let Some(roster) = self.roster.get() {
            return Ok(roster);
        }
        if self.history.get().is_some() {
            // Members read now could be newer than the messages, so the rule runs again and reads them first.
            self.call.needs_members.set(true);
            return Err(Error::overtaken());
        }
        let mut roster = self.call.cache.roster.take();
        roster.refresh(self.call.folder, &self.call.cache.roster_log)?;
        Ok(self.roster.get_or_init(|| roster))
    }

    fn append(&mut self, records: &mut [Record]) -> Result<()> {
        let call = self.call;
        let outcome = self.commit_messages(|history| history.append(records, &call.staged));
        let may_be_stored = outcome.as_ref().err().is_none_or(|error| error.kind == Kind::OutcomeUnknown);
        if may_be_stored {
            call.staged.keep(records.iter().filter_map(|record| record.attachment.as_ref()));
        }
        outcome
    }

    fn apply(&mut self, write: Write) -> Result<()> {
        match write {
            Write::Append(records) | Write::Post { records, .. } => {
                record::number(records, self.head()?.last_seq + 1);
                self.append(records)
            }
            Write::Restore(records) => self.append(records),
            Write::Clear { keep, last_seq } => self.replace_messages(|history| history.clear(keep, last_seq)),
            Write::Rewrite(rewrite) => self.rewrite(&rewrite),
            Write::Purge(info) => self.purge(info),
            Write::Join(change) => self.apply(Write::Members(vec![change])),
            Write::Members(changes) => {
                let version = self.roster()?.version;
                self.commit_members(&changes, |roster| roster.version == version)
            }
            Write::Position(agent, position) => {
                let position_in = |roster: &Roster| roster.members.get(agent).map(|member| member.position.clone());
                let seen = position_in(self.roster()?);
                let change = Change { position: Some(position), ..Change::to(agent) };
                self.commit_members(&[change], |roster| position_in(roster) == seen)
            }
        }
    }

    /// Ends this snapshot, so that the next read starts a new one. The roster goes back to the room's cache.
    fn end(&mut self) {
        self.history.take();
        if let Some(roster) = self.roster.take() {
            self.call.cache.roster.replace(roster);
        }
    }
}

impl Drop for Snapshot<'_> {
    fn drop(&mut self) {
        self.end();
    }
}

impl Room for Snapshot<'_> {
    fn name(&self) -> &RoomName {
        self.call.name
    }

    fn info(&self) -> Result<Info> {
        let mut info = self.call.cache.info.clone();
        if info.created_at.is_none() {
            info.created_at = Some(time::format(self.call.folder.disk.stat(".")?.modified_ns / 1_000_000));
        }
        Ok(info)
    }

    fn head(&self) -> Result<Head> {
        Ok(self.history()?.head())
    }

    fn damage(&self) -> Result<Option<Damage>> {
        self.history()?.damage()
    }

    fn members(&self) -> Result<&Members> {
        Ok(&self.roster()?.members)
    }

    fn select<'r>(&'r self, select: Select<'r>) -> Result<Rows<'r>> {
        self.history()?.select(select)
    }

    fn has(&self, row: &Row, tag: Tag) -> Result<bool> {
        self.history()?.has(row, tag)
    }

    fn read(&self, row: &Row, visit: &mut dyn FnMut(Record)) -> Result<()> {
        self.history()?.read(row, visit)
    }

    fn scan(
        &self,
        sought: &Sought,
        seqs: &mut Range<u64>,
        visit: &mut dyn FnMut(&Row, Record) -> ControlFlow<()>,
    ) -> Result<()> {
        self.history()?.scan(sought, seqs, visit)
    }

    fn sent_by(&self, agents: &[&str]) -> Result<Vec<u32>> {
        self.history()?.sent_by(agents)
    }

    fn seqs_of(&self, ids: &[&str]) -> Result<Vec<Option<u64>>> {
        self.history()?.seqs_of(ids)
    }

    fn attachment(&self, attachment: &Attachment) -> Result<Option<String>> {
        attachments::load(self.call.folder, attachment)
    }

    fn kept(&self, family: &str) -> Result<Facts> {
        kept::read(&self.history()?.log, self.call.folder, family)
    }

    fn checkpoint(&self, name: &str) -> Result<Option<Vec<u8>>> {
        Ok(checkpoints::read(&self.history()?.log, self.call.folder, name))
    }

    fn save_checkpoint(&self, name: &str, bytes: Vec<u8>) {
        // In a room of an earlier format, an older release could erase text and leave it in a checkpoint.
        if self.call.cache.format.get() == info::CURRENT_FORMAT
            && let Ok(history) = self.history()
            && history.is_indexed_on_disk()
        {
            checkpoints::save(&history.log, self.call.folder, name, &bytes);
        }
    }

    fn waiting(&self, agent: &str) -> Waiting {
        presence::waiting(self.call.folder, agent)
    }

    fn set_waiting(&self, agent: &str, waiting: Waiting) {
        let mut under_way = self.call.cache.waiting.borrow_mut();
        let starts = waiting.since_ms != 0 && under_way.insert(agent.into());
        if waiting.since_ms == 0 {
            under_way.remove(agent);
        }
        presence::set_waiting(self.call.folder, agent, waiting, starts);
    }

    fn commit(&mut self, write: Write) -> Result<()> {
        let outcome = self.upgrade_format().and_then(|()| self.apply(write));
        self.end();
        outcome
    }

    fn flush(&self) -> Result<()> {
        self.history()?.log.flush()
    }

    fn check(&mut self) -> Result<Checkup> {
        deletion::empty_trash(self.call.root)?;
        info::check(self.call.folder)?;
        // The log is closed first, since this opens it again and may have to put a new one in its place.
        self.history.take();
        History::erase_remains(self.call.folder, &self.call.cache.history)?;
        // Nothing but making them again would show whether they agree with the kept facts.
        checkpoints::discard_all(self.call.folder.disk);
        let was_wrong = &self.call.cache.index_was_wrong;
        match self.history_mut()?.check() {
            Ok(checkup) => Ok(Checkup { index_rebuilt: was_wrong.take(), ..checkup }),
            Err(error) => {
                if error.kind == Kind::Stale {
                    was_wrong.set(true);
                }
                Err(error)
            }
        }
    }
}
