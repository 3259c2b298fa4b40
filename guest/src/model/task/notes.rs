//! The notes of one task. They are most of a plan's bytes, and a call reads those of few tasks, so the ones that come
//! from a checkpoint are parsed only when they are first used.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Deref;

use super::definition::Note;

/// By the `seq` of their messages.
#[derive(Clone, Default)]
pub struct Notes {
    /// Empty unless they come from a checkpoint and have not changed since.
    json: Vec<u8>,
    parsed: OnceCell<BTreeMap<u64, Note>>,
}

impl Notes {
    /// Takes only what [`Self::write_json`] has written.
    pub(super) fn from_json(json: &[u8]) -> Self {
        Self { json: json.into(), parsed: OnceCell::new() }
    }

    pub(super) fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        match self.parsed.get() {
            Some(notes) if !notes.is_empty() => Ok(serde_json::to_writer(out, &Vec::from_iter(notes))?),
            _ => out.write_all(&self.json),
        }
    }

    pub fn insert(&mut self, seq: u64, note: Note) {
        let mut notes = self.parsed.take().unwrap_or_else(|| self.parse());
        notes.insert(seq, note);
        *self = Self { json: Vec::new(), parsed: notes.into() };
    }

    fn parse(&self) -> BTreeMap<u64, Note> {
        let mut notes = BTreeMap::new();
        if !self.json.is_empty() {
            let list: Vec<(u64, Note)> = serde_json::from_slice(&self.json).expect("a checkpoint has a checksum");
            notes.extend(list);
        }
        notes
    }
}

impl Deref for Notes {
    type Target = BTreeMap<u64, Note>;

    fn deref(&self) -> &Self::Target {
        self.parsed.get_or_init(|| self.parse())
    }
}
