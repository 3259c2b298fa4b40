//! Files and directories in memory, which know what a power loss could take from them.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};

use agent_rooms_guest::store::files::log::disk::Stat;
use fastrand::Rng;

pub type Id = usize;
pub const ROOT: Id = 0;

#[derive(Clone, Default)]
pub struct Node {
    pub is_dir: bool,
    pub bytes: Vec<u8>,
    pub modified_ms: u64,
    flushed: Vec<u8>,
    entries: BTreeMap<String, Id>,
    links: u32,
}

/// One atomic change of names: in which directory, which name, and for what from now on.
#[derive(Clone)]
struct Renaming {
    changes: Vec<(Id, String, Option<Id>)>,
    is_flushed: bool,
}

#[derive(Clone)]
pub struct Medium {
    pub nodes: Vec<Node>,
    journal: Vec<Renaming>,
}

impl Default for Medium {
    fn default() -> Self {
        Self { nodes: vec![Node { is_dir: true, links: 1, ..Node::default() }], journal: Vec::new() }
    }
}

impl Medium {
    pub fn find(&self, dir: Id, path: &str) -> io::Result<Id> {
        let mut names = path.split('/').filter(|name| *name != ".");
        names.try_fold(dir, |dir, name| self.nodes[dir].entries.get(name).copied()).ok_or(ErrorKind::NotFound.into())
    }

    /// The directory that a path is in, and its name there. Nothing can be put in a removed one.
    fn place(&self, dir: Id, path: &str) -> io::Result<(Id, String)> {
        let (parent, name) = path.rsplit_once('/').unwrap_or((".", path));
        let parent = self.find(dir, parent)?;
        if self.nodes[parent].links == 0 { Err(ErrorKind::NotFound.into()) } else { Ok((parent, name.into())) }
    }

    pub fn names(&self, dir: Id) -> Vec<String> {
        self.nodes[dir].entries.keys().cloned().collect()
    }

    /// Every file below a directory.
    pub fn files(&self, dir: Id) -> Vec<Id> {
        let below = |id: &Id| if self.nodes[*id].is_dir { self.files(*id) } else { vec![*id] };
        self.nodes[dir].entries.values().flat_map(below).collect()
    }

    /// Whether `id` is `outer`, or is somewhere below it.
    pub fn is_within(&self, id: Id, outer: Id) -> bool {
        id == outer || self.nodes[outer].entries.values().any(|inner| self.is_within(id, *inner))
    }

    /// Every file that has ever had a name in some directory, oldest first.
    pub fn ever_named(&self, wanted: &str) -> Vec<Id> {
        let changes = self.journal.iter().flat_map(|renaming| &renaming.changes);
        changes.filter(|(_, name, _)| name == wanted).filter_map(|(.., id)| *id).collect()
    }

    pub fn stat(&self, id: Id) -> Stat {
        let Node { is_dir, bytes, modified_ms, links, .. } = &self.nodes[id];
        Stat {
            size: bytes.len() as u64,
            modified_ns: modified_ms * 1_000_000,
            is_dir: *is_dir,
            is_unlinked: *links == 0,
        }
    }

    pub fn create(&mut self, dir: Id, path: &str, is_dir: bool, now_ms: u64) -> io::Result<Id> {
        self.nodes.push(Node { is_dir, modified_ms: now_ms, ..Node::default() });
        let id = self.nodes.len() - 1;
        self.link(id, dir, path, false).map(|()| id)
    }

    pub fn link(&mut self, id: Id, dir: Id, path: &str, replaces: bool) -> io::Result<()> {
        let (parent, name) = self.place(dir, path)?;
        if !replaces && self.nodes[parent].entries.contains_key(&name) {
            return Err(ErrorKind::AlreadyExists.into());
        }
        self.change(vec![(parent, name, Some(id))]);
        Ok(())
    }

    pub fn rename(&mut self, dir: Id, from: &str, to: &str) -> io::Result<()> {
        let (id, from_place, to_place) = (self.find(dir, from)?, self.place(dir, from)?, self.place(dir, to)?);
        if self.nodes[id].is_dir && self.find(dir, to).is_ok() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        self.change(vec![(from_place.0, from_place.1, None), (to_place.0, to_place.1, Some(id))]);
        Ok(())
    }

    /// With all that is below it.
    pub fn remove(&mut self, dir: Id, path: &str) -> io::Result<()> {
        let (id, (parent, name)) = (self.find(dir, path)?, self.place(dir, path)?);
        self.names(id).iter().try_for_each(|inner| self.remove(id, inner))?;
        self.change(vec![(parent, name, None)]);
        Ok(())
    }

    pub fn flush(&mut self, id: Id) {
        self.nodes[id].flushed = self.nodes[id].bytes.clone();
        if self.nodes[id].is_dir {
            let touching =
                self.journal.iter_mut().filter(|renaming| renaming.changes.iter().any(|(dir, ..)| *dir == id));
            touching.for_each(|renaming| renaming.is_flushed = true);
        }
    }

    /// Of what was not flushed, it keeps some first changes of names, and some first bytes of each file.
    pub fn lose_power(&mut self, rng: &mut Rng) {
        for node in &mut self.nodes {
            let kept = if rng.bool() { node.flushed.len() } else { rng.usize(node.flushed.len()..=node.bytes.len()) };
            node.bytes.truncate(kept);
            (node.entries, node.links) = (BTreeMap::new(), 0);
        }
        self.nodes[ROOT].links = 1;
        let journal = std::mem::take(&mut self.journal);
        let kept = rng.usize(..=journal.len());
        for (_, renaming) in journal.into_iter().enumerate().filter(|(at, renaming)| *at < kept || renaming.is_flushed)
        {
            self.change(renaming.changes);
        }
    }

    fn change(&mut self, changes: Vec<(Id, String, Option<Id>)>) {
        for (dir, name, id) in &changes {
            let entries = &mut self.nodes[*dir].entries;
            let old = match id {
                Some(id) => entries.insert(name.clone(), *id),
                None => entries.remove(name),
            };
            old.into_iter().for_each(|old| self.nodes[old].links -= 1);
            id.iter().for_each(|id| self.nodes[*id].links += 1);
        }
        self.journal.push(Renaming { changes, is_flushed: false });
    }
}
