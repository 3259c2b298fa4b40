//! The interface between the rules and storage.
//!
//! The rules make every decision. A store only keeps messages, finds them by tag, and refuses a write if the room
//! has changed since the rule read it. Such a write fails as *overtaken* ([`Error::overtaken`]), and the store runs
//! the rule again. `tests/simulation/contract.rs` checks every store against what is promised here.
//!
//! [`Error::overtaken`]: crate::model::error::Error::overtaken

pub mod files;
pub mod hosted;
pub mod limited;

use std::ops::{ControlFlow, Range};

use serde::{Deserialize, Serialize};

use crate::model::error::Result;
use crate::model::facts::Facts;
use crate::model::member::{Change, Members};
use crate::model::names::RoomName;
use crate::model::position::Position;
use crate::model::presence::{Presence, PresenceEvent, Waiting};
use crate::model::record::{Attachment, Record};
use crate::model::sought::Sought;
use crate::types::DamagedLine;
use crate::wit::upkeep::Checkup;

pub trait Store {
    /// This is the only way to make a room. If several callers race for one name, exactly one of them makes it.
    fn create(&self, name: &RoomName, info: &Info) -> Result<Creation>;

    /// A write that races with the deletion either completes before it or fails. Even if the room does not exist, this
    /// finishes any deletion that was cut short.
    fn delete(&self, name: &RoomName) -> Result<()>;

    /// Takes over the rooms in agent-communication-mcp's `rooms.json`.
    fn adopt(&self, json: &[u8]) -> Result<()>;

    /// Lists the rooms, sorted by name without regard to letter case. If `member` is given, the store may leave out
    /// rooms that this agent is not in, but it need not.
    fn list(&self, member: Option<&str>) -> Result<Vec<RoomName>>;

    /// Runs `work` on a snapshot of a room, and again on a new snapshot whenever it fails as overtaken. If the room
    /// is deleted and another is created under its name meanwhile, `work` never sees the new one.
    fn open(&self, name: &RoomName, intent: Intent, work: &mut dyn FnMut(&mut dyn Room) -> Result<()>) -> Result<()>;

    /// Like [`Self::open`], for work that is likely to end by adding the messages of one sender. A store may run it on
    /// the room as it was when last seen, and let the commit check that what the work has read still holds. That check
    /// leaves out the totals in [`Head`] and the read positions of other members, so the outcome must not rest on those.
    fn open_to_send(&self, name: &RoomName, work: &mut dyn FnMut(&mut dyn Room) -> Result<()>) -> Result<()> {
        self.open(name, Intent::Write, work)
    }

    fn presence(&self, agent: &str) -> Presence;

    fn record_presence(&self, agent: &str, event: PresenceEvent, now_ms: u64) -> Result<()>;

    /// When the store last started or could be reached again, if it is a separate server. Before then, agents may have
    /// been unable to record their presence.
    fn up_since_ms(&self) -> Option<u64>;
}

/// A snapshot of a room. After a commit, further reads see a new snapshot.
///
/// The members are never newer than the messages, so a read position never names a message that the snapshot lacks.
/// To keep that promise, a store may have to run a rule again if it asks for the members only after the messages.
pub trait Room {
    fn name(&self) -> &RoomName;

    fn info(&self) -> Result<Info>;

    fn head(&self) -> Result<Head>;

    fn damage(&self) -> Result<Option<Damage>>;

    fn members(&self) -> Result<&Members>;

    fn select<'r>(&'r self, select: Select<'r>) -> Result<Rows<'r>>;

    fn has(&self, row: &Row, tag: Tag) -> Result<bool>;

    /// Reads the message of a row, and calls `visit` with it exactly once.
    fn read(&self, row: &Row, visit: &mut dyn FnMut(Record)) -> Result<()>;

    /// Visits, newest first, every message in `seqs` that meets the conditions in `sought`. It may visit other
    /// messages too. A long scan may fail as busy; `seqs` then holds the range that is still to scan.
    fn scan(
        &self,
        sought: &Sought,
        seqs: &mut Range<u64>,
        visit: &mut dyn FnMut(&Row, Record) -> ControlFlow<()>,
    ) -> Result<()>;

    /// How many messages each agent has sent.
    fn sent_by(&self, agents: &[&str]) -> Result<Vec<u32>>;

    /// Finds the `seq` of each message id. It is meant for many ids at once, as in an import, and is costly for one.
    fn seqs_of(&self, ids: &[&str]) -> Result<Vec<Option<u64>>>;

    /// Returns the text of an attachment, or `None` if that has been removed.
    fn attachment(&self, attachment: &Attachment) -> Result<Option<String>>;

    /// The facts of one family that were saved at the last clear or rewrite. Facts set by messages override them.
    fn kept(&self, family: &str) -> Result<Facts>;

    /// The bytes that were last saved under this name, if the store still has them. They may be damaged, or be of
    /// another snapshot or epoch, so the caller checks them.
    fn checkpoint(&self, name: &str) -> Result<Option<Vec<u8>>>;

    /// Saves what a rule has derived from this snapshot, to spare other processes the work. The name is one word. This
    /// only saves time, so it never fails. No checkpoint outlasts a clear or a rewrite that this snapshot lacks.
    fn save_checkpoint(&self, name: &str, bytes: Vec<u8>);

    /// Whether an agent is waiting in this room. This is only a hint, so reading or setting it never fails.
    fn waiting(&self, agent: &str) -> Waiting;

    fn set_waiting(&self, agent: &str, waiting: Waiting);

    /// Stores all of a write or none of it. It fails as overtaken under the condition that its [`Write`] variant
    /// gives, and a store may also fail it so when that condition is not met.
    fn commit(&mut self, write: Write) -> Result<()>;

    /// Makes the messages of this snapshot as durable as a commit would have made them.
    fn flush(&self) -> Result<()>;

    /// Verifies what the store has derived from the messages, such as an index, and repairs it.
    fn check(&mut self) -> Result<Checkup>;
}

#[derive(Debug, PartialEq)]
pub enum Creation {
    Made,
    /// A room with this name exists already. The name may differ in letter case from the one asked for.
    Taken(String),
}

/// Whether a call expects to write, so that the store can open the room suitably.
#[derive(Clone, Copy, PartialEq)]
pub enum Intent {
    Read,
    Write,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Info {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    pub created_at: Option<String>,
}

/// Totals about a room's messages.
#[derive(Clone, Copy)]
pub struct Head {
    /// While this stays the same, messages have only been added.
    /// While there are none, it may change for no reason.
    pub epoch: u64,
    /// How often the room has been cleared or rewritten.
    pub rewrites: u64,
    pub count: u32,
    pub bytes: u64,
    /// The highest `seq` that has been given out.
    pub last_seq: u64,
    /// The highest `seq` that has been cleared or pruned away.
    pub cleared_seq: u64,
}

/// Stored lines that cannot be parsed as messages.
pub struct Damage {
    pub count: u64,
    pub first: DamagedLine,
    /// The file that holds them, for use in a warning.
    pub source: String,
}

/// A property by which messages can be selected.
#[derive(Clone, Copy)]
pub enum Tag<'a> {
    Id(&'a str),
    /// A sender, and its idempotency key.
    Key(&'a str, &'a str),
    From(&'a str),
    /// Addressed to this agent, or to everyone.
    For(&'a str),
    /// Addressed to this very name.
    Names(&'a str),
    ReplyTo(u64),
    /// A request or a reply.
    Threaded,
    /// A line that agent-communication-mcp wrote to announce that an agent was waiting.
    WaitNotice,
    /// Sets a fact of this family.
    Sets(&'a str),
    /// Sent by a person.
    Person,
    /// Quiet, and not addressed to this agent.
    Bypasses(&'a str),
}

/// A query for the messages in `seqs` that have every tag in `all` and no tag in `none`.
pub struct Select<'a> {
    pub seqs: Range<u64>,
    pub all: Vec<Tag<'a>>,
    pub none: Vec<Tag<'a>>,
    pub newest_first: bool,
    pub skip: u64,
    /// How many rows the caller will probably take.
    pub expected: u32,
}

impl<'a> Select<'a> {
    pub const EVERY_SEQ: Range<u64> = 0..u64::MAX;

    pub fn oldest(seqs: Range<u64>) -> Self {
        Self { seqs, all: Vec::new(), none: Vec::new(), newest_first: false, skip: 0, expected: 64 }
    }

    pub fn newest(seqs: Range<u64>) -> Self {
        Self { newest_first: true, ..Self::oldest(seqs) }
    }

    pub fn with(mut self, tags: impl IntoIterator<Item = Tag<'a>>) -> Self {
        self.all.extend(tags);
        self
    }

    pub fn without(mut self, tags: impl IntoIterator<Item = Tag<'a>>) -> Self {
        self.none.extend(tags);
        self
    }
}

/// What a store knows of a message without reading its line.
#[derive(Clone, Copy)]
pub struct Row {
    pub seq: u64,
    pub id_hash: u64,
    pub reply_to: Option<u64>,
    pub expects_reply: bool,
    pub bytes: u32,
    /// Where the store finds the message. Only the store that made the row knows what the numbers mean.
    pub locator: (u32, u64),
}

/// Rows are found lazily, so a caller pays only for those that it takes.
pub type Rows<'r> = Box<dyn Iterator<Item = Result<Row>> + 'r>;

pub enum Write<'w, 'a> {
    /// Numbers the records and stores them with their attachments. Overtaken if any message was added or removed.
    Append(&'w mut [Record<'a>]),
    /// Like `Append`, but the store may put the records after messages that were added meanwhile, provided that
    /// none of those has a tag in `unless`.
    Post { records: &'w mut [Record<'a>], unless: &'w [Tag<'w>] },
    /// Like `Append`, but the records keep their `seq`s, which must ascend and be above the room's last one.
    Restore(&'w mut [Record<'a>]),
    /// Removes all messages and saves the facts in `keep`. No `seq` up to `last_seq`, which is at least the room's
    /// last one, is given out again. Overtaken if any message was added or removed.
    Clear { keep: &'w Facts, last_seq: u64 },
    /// Edits the messages, and removes every attachment that no message then refers to. Overtaken if any message was
    /// changed or removed. Messages that were added meanwhile stay, and overtake it only as [`Rewrite`] says.
    Rewrite(Rewrite<'w>),
    /// Stores the room's info, and removes every earlier version of it and of the members.
    Purge(&'w Info),
    /// Changes members. Overtaken if anything but a read position has changed about any member. The store wakes those
    /// who wait for keys if [the changes concern them](crate::model::releases).
    Members(Vec<Change>),
    /// Adds one member. Overtaken if anything but the read position has changed about that member. A join sets no
    /// claims, so it cannot conflict with changes to other members.
    Join(Change),
    /// Moves one member's read position. Overtaken if that position has changed.
    Position(&'w str, Position),
}

pub struct Rewrite<'w> {
    /// In ascending order. If the last one adds a message, the write is overtaken by any other new message.
    pub edits: &'w [Edit],
    /// These replace all the facts that were kept before.
    pub keep: &'w Facts,
    /// The new value of [`Head::cleared_seq`].
    pub cleared_seq: u64,
    /// The write is overtaken by a new message that has one of these tags.
    pub unless: &'w [Tag<'w>],
}

/// Removes the messages in `seqs`, and puts `line`, if there is one, under the first of those numbers.
pub struct Edit {
    pub seqs: Range<u64>,
    pub line: Option<Vec<u8>>,
}

impl Rewrite<'_> {
    /// The `seq` of the message that this adds to a room whose newest is `last_seq`, if it adds one.
    pub fn added_seq(&self, last_seq: u64) -> Option<u64> {
        let last = self.edits.last()?;
        if last.line.is_some() && last.seqs.start > last_seq { Some(last.seqs.start) } else { None }
    }
}

impl dyn Room + '_ {
    /// Reads the members before any message is read. A rule that needs them only later calls this at its start.
    /// The members must never be newer than the messages (see [`Room`]), so reading them second can force the store
    /// to run the whole rule again.
    pub fn read_members_first(&self) -> Result<()> {
        self.members()?;
        Ok(())
    }
    pub fn first<'r>(&'r self, select: Select<'r>) -> Result<Option<Row>> {
        self.select(Select { expected: 1, ..select })?.next().transpose()
    }

    pub fn row(&self, seq: u64) -> Result<Option<Row>> {
        self.first(Select::oldest(seq..seq.saturating_add(1)))
    }

    pub fn with_record<T>(&self, row: &Row, read: impl FnOnce(Record) -> T) -> Result<T> {
        // The visitor must be `FnMut`, so `read` is taken out of an `Option` to be called once.
        let mut read = Some(read);
        let mut outcome = None;
        self.read(row, &mut |record| outcome = read.take().map(|read| read(record)))?;
        Ok(outcome.expect("a store visits a row once"))
    }

    pub fn has_member(&self, agent: &str) -> Result<bool> {
        Ok(self.members()?.get(agent).is_some_and(|member| !member.left))
    }
}
