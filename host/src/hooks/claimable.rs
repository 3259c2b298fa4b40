//! The paths under which a file could have been claimed.
//!
//! A claim gives a path from a project's root, and links give one file several such paths.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::git::Checkout;
use crate::platform::RealPath;
use crate::sessions::SessionStore;

/// A longer chain of links is taken for a loop, as Linux takes it.
const MAX_LINKS_FOLLOWED: usize = 40;
/// A search for links ends after this many entries of directories, because it delays an edit.
const MAX_ENTRIES_SEARCHED: usize = 20_000;
/// Large directories that hold nothing that agents edit.
const NOT_SEARCHED: [&str; 5] = [".git", ".venv", "__pycache__", "node_modules", "target"];

/// The files that one tool call would edit.
pub struct EditedFiles {
    /// Their absolute paths, both through the links that the call gave and without any.
    paths: BTreeSet<PathBuf>,
    /// The directories from which a claim's path may start.
    roots: BTreeSet<PathBuf>,
}

impl EditedFiles {
    pub fn new(working_dir: &Path, given: &[String], sessions: &SessionStore) -> Self {
        let mut files = Self { paths: BTreeSet::new(), roots: BTreeSet::new() };
        if given.is_empty() {
            return files;
        }
        let working_dir = resolve(working_dir).real;
        // A submodule in which `init` has made the rooms in use is a project of its own.
        let root_around =
            |dir: &Path| Some(Checkout::around(dir)?.project(|git_dir| sessions.is_within(git_dir)).root.to_owned());
        files.roots.insert(root_around(&working_dir).unwrap_or(working_dir.clone()));
        for path in given {
            let Resolved { real, through_links } = resolve(&working_dir.join(path));
            files.roots.extend(root_around(&real));
            files.paths.insert(real);
            for (dir, rest) in through_links {
                files.roots.extend(root_around(&dir));
                files.paths.insert(dir.join(rest));
            }
        }
        files
    }

    /// The paths as a claim would give them.
    pub fn claimable_paths(&self) -> Vec<String> {
        let mut claimable = Vec::new();
        for root in &self.roots {
            let below_root = self.paths.iter().filter_map(|path| path.strip_prefix(root).ok());
            claimable.extend(below_root.map(|path| path.to_string_lossy().into_owned()));
        }
        claimable.retain(|path| !path.is_empty());
        claimable
    }

    /// More claimable paths of the same files: those that lead to them through a link in or above one of `places`.
    /// A file does not know the links to it, so they have to be looked for.
    pub fn paths_through_links(&self, places: &[String]) -> Vec<String> {
        let mut found = Vec::new();
        for root in &self.roots {
            if !self.paths.iter().any(|path| path.starts_with(root)) {
                continue;
            }
            let places = Vec::from_iter(places.iter().map(|place| root.join(place)));
            for link in links_in(&places).iter().chain(&places) {
                let Ok(link_from_root) = link.strip_prefix(root) else { continue };
                let target = resolve(link).real;
                if target != *link {
                    let below_target = self.paths.iter().filter_map(|path| path.strip_prefix(&target).ok());
                    found.extend(below_target.map(|rest| link_from_root.join(rest).to_string_lossy().into_owned()));
                }
            }
        }
        found
    }
}

/// The links in these directories and below, the shallowest first.
fn links_in(dirs: &[PathBuf]) -> Vec<PathBuf> {
    let mut links = Vec::new();
    let mut to_search = VecDeque::from(dirs.to_vec());
    let mut searched = 0;
    while let Some(dir) = to_search.pop_front() {
        for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
            searched += 1;
            if searched > MAX_ENTRIES_SEARCHED {
                return links;
            }
            let Ok(kind) = entry.file_type() else { continue };
            if kind.is_symlink() {
                links.push(entry.path());
            } else if kind.is_dir() && !NOT_SEARCHED.iter().any(|name| entry.file_name() == *name) {
                to_search.push_back(entry.path());
            }
        }
    }
    links
}

struct Resolved {
    /// The path without links.
    real: PathBuf,
    /// For each link on the way, the real directory that holds it, and the path from there.
    through_links: Vec<(PathBuf, PathBuf)>,
}

/// Follows the links in a path one at a time. The path need not exist, and neither need a link's target.
fn resolve(path: &Path) -> Resolved {
    let mut real = PathBuf::new();
    let mut through_links = Vec::new();
    let mut links_followed = 0;
    let mut rest = path.to_owned();
    loop {
        let mut components = rest.components();
        let Some(next) = components.next() else { break };
        let mut after = components.as_path().to_owned();
        if next == Component::ParentDir {
            real.pop();
        } else if let Ok(target) = real.join(next).read_link()
            && links_followed < MAX_LINKS_FOLLOWED
        {
            links_followed += 1;
            // After a link, `..` leaves the link's target, so the path as written would name another file.
            if !after.components().any(|component| component == Component::ParentDir) {
                through_links.push((as_stored(&real), rest.clone()));
            }
            after = target.join(after);
        } else if next != Component::CurDir {
            real.push(next);
        }
        rest = after;
    }
    Resolved { real: as_stored(&real), through_links }
}

/// Spells as much of a path as exists in the file system's own way, which on Windows also expands short names.
fn as_stored(path: &Path) -> PathBuf {
    let respell = |dir: &Path| {
        let mut stored = dir.real_path().ok()?;
        stored.extend(path.strip_prefix(dir).ok()?);
        Some(stored)
    };
    path.ancestors().find_map(respell).unwrap_or(path.to_owned())
}
