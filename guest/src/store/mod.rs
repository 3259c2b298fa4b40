//! The seam between rules and storage. Rules decide. A store keeps lines, finds them by tag, and refuses a write
//! whose premises have changed. `tests/simulation/contract.rs` holds any store to what is said here.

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
use crate::model::presence::{Presence, Sign, Waiting};
use crate::model::record::{Attachment, Record};
use crate::types::DamagedLine;
use crate::wit::upkeep::Checkup;

pub trait Store {
    /// Nothing else makes a room. Of racing callers one wins.
    fn create(&self, name: &RoomName, info: &Info) -> Result<Creation>;

    /// A write that is under way ends before it, or fails.
    fn delete(&self, name: &RoomName) -> Result<()>;

    /// Takes over the rooms in agent-communication-mcp's `rooms.json`.
    fn adopt(&self, json: &[u8]) -> Result<()>;

    /// By name, in any letter case. With `member` it may leave out the rooms that this agent is not in.
    fn list(&self, member: Option<&str>) -> Result<Vec<RoomName>>;

    /// Runs `work` in a room, and again whenever it fails as overtaken. Every run is in the same room, even if
    /// another has taken its name since.
    fn open(&self, name: &RoomName, intent: Intent, work: &mut dyn FnMut(&mut dyn Room) -> Result<()>) -> Result<()>;

    fn presence(&self, agent: &str) -> Presence;

    fn sign(&self, agent: &str, sign: Sign, now_ms: u64) -> Result<()>;

    /// Since when signs could be given, if the store runs apart from those who give them.
    fn up_since_ms(&self) -> Option<u64>;
}

/// A room at one moment, which a commit ends. Its members are never newer than its messages, so a read position
/// never names a message that is yet to come. Asking for the members first saves a second run.
pub trait Room {
    fn name(&self) -> &RoomName;

    fn info(&self) -> Result<Info>;

    fn head(&self) -> Result<Head>;

    fn damage(&self) -> Result<Option<Damage>>;

    fn members(&self) -> Result<&Members>;

    fn select<'r>(&'r self, select: Select<'r>) -> Result<Rows<'r>>;

    fn has(&self, row: &Row, tag: Tag) -> Result<bool>;

    /// Calls `visit` once.
    fn read(&self, row: &Row, visit: &mut dyn FnMut(Record)) -> Result<()>;

    /// Visits, newest first, at least the messages whose lines hold all `needles` in any letter case. It may fail
    /// as busy; `seqs` is then what is left.
    fn scan(
        &self,
        needles: &[String],
        seqs: &mut Range<u64>,
        visit: &mut dyn FnMut(&Row, Record) -> ControlFlow<()>,
    ) -> Result<()>;

    /// How many messages each agent has sent.
    fn sent_by(&self, agents: &[&str]) -> Result<Vec<u32>>;

    /// The `seq` of each id, at a cost that suits an import of the whole room.
    fn seqs_of(&self, ids: &[&str]) -> Result<Vec<Option<u64>>>;

    /// `None` if it is gone.
    fn attachment(&self, attachment: &Attachment) -> Result<Option<String>>;

    /// The facts of a family that the last clear or rewrite kept. The lines that set facts go over them.
    fn kept(&self, family: &str) -> Result<Facts>;

    /// It is only a hint, so nothing about it fails.
    fn waiting(&self, agent: &str) -> Waiting;

    fn set_waiting(&self, agent: &str, waiting: Waiting);

    /// All of it or none. It fails as overtaken if its premises have changed, and may do so more often.
    fn commit(&mut self, write: Write) -> Result<()>;

    /// Makes the messages of this moment as durable as a commit would have.
    fn flush(&self) -> Result<()>;

    /// Checks all that the store has derived, and mends it.
    fn check(&mut self) -> Result<Checkup>;
}

#[derive(Debug, PartialEq)]
pub enum Creation {
    Made,
    /// By this name, which differs by letter case at most.
    Taken(String),
}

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

#[derive(Clone, Copy)]
pub struct Head {
    /// While this stays the same, messages have only been added.
    pub epoch: u64,
    pub count: u32,
    pub bytes: u64,
    /// The highest that has been given out, and the highest that has been cleared away.
    pub last_seq: u64,
    pub cleared_seq: u64,
}

/// Lines that are not messages.
pub struct Damage {
    pub count: u64,
    pub first: DamagedLine,
    /// Where a person would find them.
    pub source: String,
}

#[derive(Clone, Copy)]
pub enum Tag<'a> {
    Id(&'a str),
    /// A sender, and its idempotency key.
    Key(&'a str, &'a str),
    From(&'a str),
    /// Addressed to this agent, or to everyone.
    For(&'a str),
    ReplyTo(u64),
    /// A request or a reply.
    Threaded,
    WaitNotice,
    /// Sets a fact of this family.
    Sets(&'a str),
    /// Sent by a person.
    Person,
    /// Quiet, and not addressed to this agent.
    Bypasses(&'a str),
}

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
    /// Where the store finds the rest.
    pub locator: (u32, u64),
}

/// Found as they are asked for, so that a select costs what is taken of it.
pub type Rows<'r> = Box<dyn Iterator<Item = Result<Row>> + 'r>;

pub enum Write<'w, 'a> {
    /// Numbers the records and stores them with their attachments, unless any message has come or gone.
    Append(&'w mut [Record<'a>]),
    /// Like `Append`, but a store may put them after messages that have come meanwhile, if none has such a tag.
    Post { records: &'w mut [Record<'a>], unless: &'w [Tag<'w>] },
    /// Like `Append`, but the records keep their `seq`s, which ascend from beyond the last.
    Restore(&'w mut [Record<'a>]),
    /// Unless any message has come or gone. The `seq`s up to `last_seq`, which is at least the room's, stay used.
    Clear { keep: &'w Facts, last_seq: u64 },
    /// Puts `records`, which keep their `seq`s, in place of the messages in `seqs`, and removes the attachments
    /// that no line names any more. Unless any message has come or gone.
    Rewrite { seqs: Range<u64>, records: &'w [Record<'a>], keep: &'w Facts },
    /// Unless any member has changed, other than in its position.
    Members(Vec<Change>),
    /// Unless that member has changed, other than in its position. It sets no claims, so others do not matter.
    Join(Change),
    /// Unless that member's position has changed.
    Position(&'w str, Position),
}

impl dyn Room + '_ {
    pub fn first<'r>(&'r self, select: Select<'r>) -> Result<Option<Row>> {
        self.select(Select { expected: 1, ..select })?.next().transpose()
    }

    pub fn row(&self, seq: u64) -> Result<Option<Row>> {
        self.first(Select::oldest(seq..seq.saturating_add(1)))
    }

    pub fn with_record<T>(&self, row: &Row, read: impl FnOnce(Record) -> T) -> Result<T> {
        let (mut read, mut outcome) = (Some(read), None);
        self.read(row, &mut |record| outcome = read.take().map(|read| read(record)))?;
        Ok(outcome.expect("a store visits a row once"))
    }

    pub fn has_member(&self, agent: &str) -> Result<bool> {
        Ok(self.members()?.get(agent).is_some_and(|member| !member.left))
    }
}
