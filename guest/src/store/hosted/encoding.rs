//! How a message is encoded as a row. This is part of the stored format, which `docs/postgres.md` describes.
//!
//! A row's *summary* is a list of 64-bit numbers: the `seq` that it replies to or 0, and then the hashes of its id,
//! its sender, its flags and its tags. Selects are answered from summaries, without parsing any line.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::remote::{self, NewRow};
use crate::model::error::{Error, Result};
use crate::model::facts::family;
use crate::model::mentions::EVERYONE;
use crate::model::record::{Record, id_hash};
use crate::model::words;
use crate::store::{Row, Tag};

/// The seeds of the hashes, which keep equal texts of different kinds apart.
#[derive(Clone, Copy)]
enum Kind {
    From = 1,
    For = 2,
    ReplyTo = 3,
    Sets = 4,
    Flag = 5,
}

fn hash(kind: Kind, text: &str) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), kind as u64)
}

fn flag(name: &str) -> u64 {
    hash(Kind::Flag, name)
}

pub fn sender(agent: &str) -> u64 {
    hash(Kind::From, agent)
}

fn addressee(name: &str) -> u64 {
    hash(Kind::For, &name.to_ascii_lowercase())
}

/// A [`Tag`] as a condition on a summary: it must have one of the hashes in `any_of`, and none in `none_of`.
pub struct TagFilter {
    pub any_of: Vec<u64>,
    none_of: Vec<u64>,
    /// Whether the database has an index of these hashes. Otherwise rows are filtered here.
    pub is_indexed: bool,
}

impl From<Tag<'_>> for TagFilter {
    fn from(tag: Tag) -> Self {
        let indexed = |any_of| Self { any_of, none_of: Vec::new(), is_indexed: true };
        let plain = |hash, none_of| Self { any_of: vec![hash], none_of, is_indexed: false };
        let reaching = |agent| [agent, EVERYONE].map(addressee).into();
        match tag {
            Tag::Id(id) => indexed(vec![id_hash(id)]),
            Tag::Key(agent, key) => indexed(vec![xxh3_64_with_seed(key.as_bytes(), sender(agent))]),
            Tag::For(agent) => indexed(reaching(agent)),
            Tag::Names(agent) => indexed(vec![addressee(agent)]),
            Tag::ReplyTo(seq) => indexed(vec![hash(Kind::ReplyTo, &seq.to_string())]),
            Tag::Threaded => indexed(vec![flag("threaded")]),
            Tag::Person => indexed(vec![flag("person")]),
            Tag::Sets(family) => indexed(vec![hash(Kind::Sets, family)]),
            Tag::From(agent) => plain(sender(agent), Vec::new()),
            Tag::WaitNotice => plain(flag("wait notice"), Vec::new()),
            Tag::Bypasses(agent) => plain(flag("quiet"), reaching(agent)),
        }
    }
}

pub fn hashes_of<'t>(tags: impl IntoIterator<Item = Tag<'t>>) -> Vec<u64> {
    tags.into_iter().flat_map(|tag| TagFilter::from(tag).any_of).collect()
}

/// The stored line leaves out the `seq`, because the database may give the row a higher one.
pub fn encode(record: &Record) -> Result<NewRow> {
    let seq = record.seq.expect("a record is numbered before it is stored");
    let reply_to = record.reply_to.filter(|parent| (1..seq).contains(parent));
    let key = record.idempotency_key.iter().map(|key| Tag::Key(&record.agent_name, key));
    let threaded = (reply_to.is_some() || record.expects_reply).then_some(Tag::Threaded);
    let families = record.sets.keys().map(|key| Tag::Sets(family(key)));
    let mut tags = hashes_of(key.chain(reply_to.map(Tag::ReplyTo)).chain(threaded).chain(families));
    tags.extend(record.addressees().map(addressee));
    tags.sort_unstable();
    tags.dedup();

    let flags = [
        ("wait notice", record.is_wait_notice()),
        ("person", record.person),
        ("quiet", record.quiet),
        ("request", record.expects_reply),
    ];
    let flags = flags.into_iter().filter(|(_, is_set)| *is_set).map(|(name, _)| flag(name));
    let id = id_hash(&record.id);
    let sender = sender(&record.agent_name);
    let numbers = [reply_to.unwrap_or(0), id, sender].into_iter().chain(flags).chain(tags.iter().copied());
    let summary = numbers.flat_map(u64::to_le_bytes).collect();
    // The summary has these two already, and the index needs them too.
    tags.push(id);
    tags.extend(hashes_of(record.person.then_some(Tag::Person)));
    let attachment = record.attachment.as_ref().and_then(|attachment| {
        let text = attachment.text.clone().map(Into::into);
        Some((attachment.file.clone()?, text))
    });
    let mut texts = vec![record.agent_name.to_string(), record.message.to_string()];
    texts.extend(words::of_facts(&record.sets));
    let words = fold_case(&texts.join("\n"));
    Ok(NewRow { seq, summary, line: Record { seq: None, ..record.clone() }.line()?, words, sender, tags, attachment })
}

/// Removes differences of letter case. Each character is folded without regard to its neighbours, so if one text
/// contains another in any case, the folded text contains the folded other.
pub fn fold_case(text: &str) -> String {
    let text = text.replace('\0', " ");
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

/// A row that has been read from the database.
pub struct StoredRow {
    pub row: Row,
    pub hashes: Vec<u64>,
    /// The database leaves out a long line, which is then fetched when it is needed.
    pub line: Option<Vec<u8>>,
}

impl StoredRow {
    pub fn decode(remote::Row { seq, summary, size, line }: remote::Row) -> Result<Self> {
        let mut hashes = Vec::from_iter(summary.as_chunks().0.iter().copied().map(u64::from_le_bytes));
        let [reply_to, id_hash, ..] = hashes[..] else { return Err(damaged(seq, "its summary is cut short")) };
        hashes.remove(0);
        let reply_to = (reply_to != 0).then_some(reply_to);
        let expects_reply = hashes.contains(&flag("request"));
        let row = Row { seq, id_hash, reply_to, expects_reply, bytes: size, locator: (0, 0) };
        Ok(Self { row, hashes, line })
    }

    pub fn passes(&self, filter: &TagFilter) -> bool {
        let has_any = |hashes: &[u64]| hashes.iter().any(|hash| self.hashes.contains(hash));
        has_any(&filter.any_of) && !has_any(&filter.none_of)
    }
}

pub fn record(seq: u64, line: &[u8]) -> Result<Record<'_>> {
    let record = Record::parse(Some(line)).map_err(|reason| damaged(seq, &reason))?;
    Ok(Record { seq: Some(seq), ..record.ok_or_else(|| damaged(seq, "it is blank"))? })
}

fn damaged(seq: u64, reason: &str) -> Error {
    Error::storage(format!("message #{seq} in the database is damaged: {reason}. Restore it from a backup."))
}
