//! One room's directory, as the seam shows it.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashSet;
use std::ops::{ControlFlow, Range};

use super::attachments::{self, Staged};
use super::history::{Draft, History, HistoryCache, MESSAGES};
use super::log::disk::{Stat, found};
use super::log::{Contest, Folder, LogCache};
use super::roster::{MEMBERS, Roster};
use super::{info, kept, memberships, presence};
use crate::model::error::{Error, Kind, Result};
use crate::model::facts::Facts;
use crate::model::member::{Change, Members};
use crate::model::names::RoomName;
use crate::model::presence::Waiting;
use crate::model::record::{self, Attachment, Record};
use crate::model::time;
use crate::store::{Damage, Head, Info, Intent, Room, Row, Rows, Select, Tag, Write};
use crate::wit::upkeep::Checkup;

/// What is kept between calls. Each part is checked against the files whenever it is used.
#[derive(Default)]
pub struct RoomCache {
    /// When this changes, the room may be another, and nothing is kept.
    pub info_stat: Option<Stat>,
    pub info: Info,
    format: Cell<u32>,
    pub history: HistoryCache,
    roster: RefCell<Roster>,
    roster_log: LogCache,
    /// Those whose wait is under way.
    waiting: RefCell<HashSet<String>>,
    /// A checkup found it so, and has yet to say it.
    index_was_wrong: Cell<bool>,
}

impl RoomCache {
    pub fn new(info_stat: Option<Stat>, (format, info): (u32, Info)) -> Self {
        Self { info_stat, info, format: format.into(), ..Self::default() }
    }
}

/// What lasts through all the runs of one call.
pub struct Visit<'a> {
    root: Folder<'a>,
    folder: Folder<'a>,
    name: &'a RoomName,
    cache: &'a RoomCache,
    intent: Intent,
    needs_members: Cell<bool>,
    for_messages: Contest<'a>,
    for_members: Contest<'a>,
    staged: Staged<'a>,
    draft: Draft<'a>,
}

impl<'a> Visit<'a> {
    pub fn new(root: Folder<'a>, folder: Folder<'a>, name: &'a RoomName, cache: &'a RoomCache, intent: Intent) -> Self {
        let (for_messages, for_members) = (Contest::new(folder, &MESSAGES), Contest::new(folder, &MEMBERS));
        let (needs_members, staged) = (Cell::new(false), Staged::new(folder));
        Self {
            root,
            folder,
            name,
            cache,
            intent,
            needs_members,
            for_messages,
            for_members,
            staged,
            draft: Draft::new(folder),
        }
    }

    /// Whether the directory has been removed. Only then can it be empty while its name is not.
    pub fn room_is_gone(&self) -> bool {
        matches!(found(self.folder.disk.list(".")).as_ref().map(Option::as_deref), Ok(None | Some([])))
            && matches!(found(self.root.disk.list(self.name)).as_ref().map(Option::as_deref), Ok(None | Some([_, ..])))
    }
}

/// Each part is read when it is first asked for.
pub struct Moment<'v> {
    visit: &'v Visit<'v>,
    roster: OnceCell<Roster>,
    history: OnceCell<History<'v>>,
}

impl<'v> Moment<'v> {
    pub fn new(visit: &'v Visit<'v>) -> Self {
        Self { visit, roster: OnceCell::new(), history: OnceCell::new() }
    }

    fn history(&self) -> Result<&History<'v>> {
        if let Some(history) = self.history.get() {
            return Ok(history);
        }
        let Visit { folder, cache, intent, .. } = *self.visit;
        if intent == Intent::Write {
            self.visit.for_messages.give_way();
        }
        if self.visit.needs_members.get() {
            self.members()?;
        }
        let history = History::open(folder, &cache.history, intent)?;
        Ok(self.history.get_or_init(|| history))
    }

    fn history_mut(&mut self) -> Result<&mut History<'v>> {
        self.history()?;
        Ok(self.history.get_mut().expect("it has just been opened"))
    }

    fn commit_messages(&mut self, write: impl FnOnce(&mut History) -> Result<()>) -> Result<()> {
        let visit = self.visit;
        let history = self.history_mut()?;
        match write(history) {
            Err(error) if error.kind == Kind::Overtaken => visit.for_messages.lose().and(Err(error)),
            Ok(()) if history.log.stat.is_unlinked && visit.room_is_gone() => {
                Err(Error::room_not_found(visit.name, None))
            }
            outcome => outcome,
        }
    }

    fn replace_messages(&mut self, write: impl FnOnce(&mut History) -> Result<()>) -> Result<()> {
        self.commit_messages(write)?;
        // Opening the new generation removes what the old one left.
        self.history.take();
        let _ = History::open(self.visit.folder, &self.visit.cache.history, Intent::Write);
        Ok(())
    }

    /// Comes before every write, so that an older server refuses the room rather than misread what we add to it.
    fn upgrade_format(&self) -> Result<()> {
        if self.visit.cache.format.get() < info::CURRENT_FORMAT {
            info::upgrade(self.visit.folder, &self.info()?)?;
            self.visit.cache.format.set(info::CURRENT_FORMAT);
        }
        Ok(())
    }

    fn commit_members(&mut self, changes: &[Change], premise: impl Fn(&Roster) -> bool) -> Result<()> {
        let Visit { root, folder, cache, for_members, .. } = self.visit;
        let roster = self.roster.get_mut().expect("the premise was read from it");
        roster.commit(*folder, &cache.roster_log, for_members, changes, premise)?;
        changes.iter().filter(|change| change.is_join()).for_each(|join| memberships::note_join(*root, &join.name));
        Ok(())
    }

    fn roster(&self) -> Result<&Roster> {
        if let Some(roster) = self.roster.get() {
            return Ok(roster);
        } else if self.history.get().is_some() {
            self.visit.needs_members.set(true);
            return Err(Error::overtaken());
        }
        let mut roster = self.visit.cache.roster.take();
        roster.refresh(self.visit.folder, &self.visit.cache.roster_log)?;
        Ok(self.roster.get_or_init(|| roster))
    }

    fn append(&mut self, records: &mut [Record]) -> Result<()> {
        let visit = self.visit;
        let outcome = self.commit_messages(|history| history.append(records, &visit.staged));
        if outcome.as_ref().err().is_none_or(|error| error.kind == Kind::OutcomeOpen) {
            visit.staged.keep(records.iter().filter_map(|record| record.attachment.as_ref()));
        }
        outcome
    }

    fn apply(&mut self, write: Write) -> Result<()> {
        let visit = self.visit;
        match write {
            Write::Append(records) | Write::Post { records, .. } => {
                record::number(records, self.head()?.last_seq + 1);
                self.append(records)
            }
            Write::Restore(records) => self.append(records),
            Write::Clear { keep, last_seq } => self.replace_messages(|history| history.clear(keep, last_seq)),
            Write::Rewrite { seqs, records, keep } => {
                self.replace_messages(|history| history.rewrite(&seqs, records, keep, &visit.draft))
            }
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

    fn end(&mut self) {
        self.history.take();
        if let Some(roster) = self.roster.take() {
            self.visit.cache.roster.replace(roster);
        }
    }
}

impl Drop for Moment<'_> {
    fn drop(&mut self) {
        self.end();
    }
}

impl Room for Moment<'_> {
    fn name(&self) -> &RoomName {
        self.visit.name
    }

    fn info(&self) -> Result<Info> {
        let mut info = self.visit.cache.info.clone();
        if info.created_at.is_none() {
            info.created_at = Some(time::format(self.visit.folder.disk.stat(".")?.modified_ns / 1_000_000));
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
        needles: &[String],
        seqs: &mut Range<u64>,
        visit: &mut dyn FnMut(&Row, Record) -> ControlFlow<()>,
    ) -> Result<()> {
        self.history()?.scan(needles, seqs, visit)
    }

    fn sent_by(&self, agents: &[&str]) -> Result<Vec<u32>> {
        self.history()?.sent_by(agents)
    }

    fn seqs_of(&self, ids: &[&str]) -> Result<Vec<Option<u64>>> {
        self.history()?.seqs_of(ids)
    }

    fn attachment(&self, attachment: &Attachment) -> Result<Option<String>> {
        attachments::load(self.visit.folder, attachment)
    }

    fn kept(&self, family: &str) -> Result<Facts> {
        kept::read(&self.history()?.log, self.visit.folder, family)
    }

    fn waiting(&self, agent: &str) -> Waiting {
        presence::waiting(self.visit.folder, agent)
    }

    fn set_waiting(&self, agent: &str, waiting: Waiting) {
        let mut under_way = self.visit.cache.waiting.borrow_mut();
        let starts = waiting.since_ms != 0 && under_way.insert(agent.into());
        if waiting.since_ms == 0 {
            under_way.remove(agent);
        }
        presence::set_waiting(self.visit.folder, agent, waiting, starts);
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
        let was_wrong = &self.visit.cache.index_was_wrong;
        let checkup = self.history_mut()?.check();
        let checkup = checkup.inspect_err(|error| was_wrong.set(was_wrong.get() || error.kind == Kind::Stale))?;
        Ok(Checkup { index_rebuilt: was_wrong.take(), ..checkup })
    }
}
