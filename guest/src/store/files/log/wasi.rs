//! [`Disk`] on WASI descriptors. `std::fs` is slower under wasmtime and cannot write under jco.

use std::cell::Cell;
use std::io::{self, ErrorKind};
use std::sync::OnceLock;

use wasip2::clocks::{monotonic_clock, wall_clock};
use wasip2::filesystem::preopens;
use wasip2::filesystem::types::{
    Descriptor, DescriptorFlags, DescriptorStat, DescriptorType, ErrorCode, OpenFlags, PathFlags,
};
use wasip2::random::random;

use super::disk::{Access, Disk, File, Stat};
use super::in_use::in_use;
use super::open::PENDING;
use crate::model::error::{Error, Result};
use crate::model::runtime::System;

pub struct Directory {
    own: Descriptor,
    /// The `.pending` directory, kept open. Each write links or removes three names in it, and the host would
    /// otherwise open the directory again for each of them.
    pending: Cell<Option<Descriptor>>,
}

impl Directory {
    /// The directory that the host has preopened as `/rooms`, or else the only one that it has preopened.
    pub fn preopened() -> Result<Self> {
        let mut all = preopens::get_directories();
        let named_rooms = all.iter().position(|(_, name)| name.trim_matches('/') == "rooms");
        let only_one = (all.len() == 1).then_some(0);
        match named_rooms.or(only_one) {
            Some(chosen) => Ok(Self::of(all.swap_remove(chosen).0)),
            None => Err(Error::storage(format!(
                "the host preopened {} directories; preopen one, or name one /rooms",
                all.len()
            ))),
        }
    }

    fn of(own: Descriptor) -> Self {
        Self { own, pending: Cell::default() }
    }

    fn subdirectory(&self, path: &str) -> io::Result<Descriptor> {
        let open = |flags| self.own.open_at(PathFlags::SYMLINK_FOLLOW, path, OpenFlags::DIRECTORY, flags);
        let dir = open(DescriptorFlags::READ | DescriptorFlags::MUTATE_DIRECTORY).or_else(|code| match code {
            ErrorCode::NotPermitted | ErrorCode::ReadOnly | ErrorCode::Unsupported => open(DescriptorFlags::READ),
            _ => Err(code),
        });
        dir.map_err(io_error)
    }

    /// Runs `work` in `.pending`. After a failure the directory is closed, as it may have been removed and made again.
    fn in_pending(&self, work: impl FnOnce(&Descriptor) -> std::result::Result<(), ErrorCode>) -> io::Result<()> {
        let pending = match self.pending.take() {
            Some(pending) => pending,
            None => self.subdirectory(PENDING)?,
        };
        work(&pending).map_err(io_error)?;
        self.pending.set(Some(pending));
        Ok(())
    }
}

fn pending_name(path: &str) -> Option<&str> {
    path.strip_prefix(PENDING)?.strip_prefix('/')
}

impl Disk for Directory {
    fn open(&self, path: &str, access: Access) -> io::Result<Box<dyn File>> {
        let read_write = DescriptorFlags::READ | DescriptorFlags::WRITE;
        let (open, flags) = match access {
            Access::Read => (OpenFlags::empty(), DescriptorFlags::READ),
            Access::Update => (OpenFlags::empty(), read_write),
            Access::Write => (OpenFlags::CREATE, read_write),
            Access::Create => (OpenFlags::CREATE | OpenFlags::EXCLUSIVE, read_write),
        };
        Ok(Box::new(self.own.open_at(PathFlags::SYMLINK_FOLLOW, path, open, flags).map_err(io_error)?))
    }

    fn open_dir(&self, path: &str) -> io::Result<Box<dyn Disk>> {
        Ok(Box::new(Self::of(self.subdirectory(path)?)))
    }

    fn stat(&self, path: &str) -> io::Result<Stat> {
        self.own.stat_at(PathFlags::SYMLINK_FOLLOW, path).map(stat).map_err(io_error)
    }

    fn list(&self, dir: &str) -> io::Result<Vec<String>> {
        let dir = self
            .own
            .open_at(PathFlags::SYMLINK_FOLLOW, dir, OpenFlags::DIRECTORY, DescriptorFlags::READ)
            .map_err(io_error)?;
        let entries = dir.read_directory().map_err(io_error)?;
        let mut names = Vec::new();
        loop {
            match entries.read_directory_entry() {
                Ok(Some(entry)) => names.push(entry.name),
                Ok(None) => return Ok(names),
                // The entry was removed meanwhile, or its name is not UTF-8 and so is not one of ours.
                Err(ErrorCode::NoEntry | ErrorCode::IllegalByteSequence) => {}
                Err(code) => return Err(io_error(code)),
            }
        }
    }

    fn create_dir(&self, path: &str) -> io::Result<()> {
        self.own.create_directory_at(path).map_err(io_error)
    }

    fn link(&self, from: &str, to: &str) -> io::Result<()> {
        match pending_name(from).zip(pending_name(to)) {
            Some((from, to)) => self.in_pending(|dir| dir.link_at(PathFlags::empty(), from, dir, to)),
            None => self.own.link_at(PathFlags::empty(), from, &self.own, to).map_err(io_error),
        }
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.own.rename_at(from, &self.own, to).map_err(io_error)
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        match pending_name(path) {
            Some(name) => self.in_pending(|dir| dir.unlink_file_at(name)),
            None => self.own.unlink_file_at(path).map_err(io_error),
        }
    }

    fn remove_dir(&self, path: &str) -> io::Result<()> {
        self.own.remove_directory_at(path).map_err(io_error)
    }

    fn is_windows(&self) -> bool {
        is_windows()
    }
}

/// WASI does not name the system. But only Windows takes a backslash for a separator, and so finds this path.
fn is_windows() -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    let finds_path = |root: Directory| root.own.stat_at(PathFlags::SYMLINK_FOLLOW, ".\\.").is_ok();
    *ANSWER.get_or_init(|| Directory::preopened().is_ok_and(finds_path))
}

pub struct Wasi;

impl System for Wasi {
    fn now_ms(&self) -> u64 {
        nanoseconds(wall_clock::now()) / 1_000_000
    }

    fn pause(&self) {
        monotonic_clock::subscribe_duration(1_000_000).block();
    }

    fn random(&self) -> u64 {
        random::get_random_u64()
    }
}

impl File for Descriptor {
    fn read(&self, offset: u64, len: usize) -> io::Result<Vec<u8>> {
        Ok(Descriptor::read(self, len as u64, offset).map_err(io_error)?.0)
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> io::Result<usize> {
        Ok(Descriptor::write(self, bytes, offset).map_err(io_error)? as usize)
    }

    fn stat(&self) -> io::Result<Stat> {
        let found = Descriptor::stat(self).map(stat).map_err(io_error)?;
        // On Windows a directory has the size 0, and would pass for an empty file.
        if found.is_dir { Err(ErrorKind::IsADirectory.into()) } else { Ok(found) }
    }

    fn sync(&self) -> io::Result<()> {
        self.sync_data().map_err(io_error)
    }
}

fn stat(stat: DescriptorStat) -> Stat {
    Stat {
        size: stat.size,
        modified_ns: stat.data_modification_timestamp.map_or(0, nanoseconds),
        is_dir: stat.type_ == DescriptorType::Directory,
        is_unlinked: stat.link_count == 0,
    }
}

fn nanoseconds(time: wall_clock::Datetime) -> u64 {
    time.seconds.saturating_mul(1_000_000_000).saturating_add(time.nanoseconds.into())
}

fn io_error(code: ErrorCode) -> io::Error {
    match code {
        ErrorCode::NoEntry => ErrorKind::NotFound.into(),
        ErrorCode::Exist => ErrorKind::AlreadyExists.into(),
        ErrorCode::Unsupported => ErrorKind::Unsupported.into(),
        ErrorCode::Access if is_windows() => in_use(),
        ErrorCode::Access | ErrorCode::NotPermitted | ErrorCode::ReadOnly => {
            io::Error::new(ErrorKind::PermissionDenied, "permission denied (read-only, or outside the rooms directory)")
        }
        ErrorCode::InsufficientSpace | ErrorCode::Quota => io::Error::new(ErrorKind::StorageFull, "the disk is full"),
        ErrorCode::FileTooLarge => io::Error::new(ErrorKind::FileTooLarge, "the file size limit is reached"),
        ErrorCode::NotDirectory | ErrorCode::Loop => ErrorKind::NotADirectory.into(),
        // wasmtime gives this one code for all of these causes.
        ErrorCode::Io if lacks_descriptors() => io::Error::other("too many files are open (see ulimit -n)"),
        ErrorCode::Io => io::Error::other("the file system is read-only or over its quota, or the disk has failed"),
        other => io::Error::other(other.name()),
    }
}

/// Whether the host is unable to open as many files as one operation may need at once.
fn lacks_descriptors() -> bool {
    const MOST_NEEDED: usize = 4;
    let Ok(root) = Directory::preopened() else { return false };
    let open = |_| root.own.open_at(PathFlags::empty(), ".", OpenFlags::DIRECTORY, DescriptorFlags::READ);
    let held: Vec<_> = (0..MOST_NEEDED).map(open).collect();
    held.iter().any(|opened| matches!(opened, Err(ErrorCode::Io)))
}
