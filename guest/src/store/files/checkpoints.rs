//! A room's checkpoints, which lie beside its index and are as safe to delete.
//!
//! Each is a file `checkpoint-GENERATION-NAME`, which is written as a draft with a random ending and then renamed. They
//! hold users' words, so none may outlast its generation of the log, even if its writer is paused or killed. A writer
//! therefore makes its draft empty, and fills it only if it then finds the log unchanged. Whoever replaces the log
//! later will find that draft, and remove it.

use std::io::ErrorKind;

use super::log::disk::{Access, Disk};
use super::log::{Folder, Log};
use crate::model::error::Result;

const DIR: &str = ".index";
const PREFIX: &str = "checkpoint-";

/// The start of the names of this generation's files.
fn prefix_of(log: &Log) -> String {
    format!("{PREFIX}{}-", log.generation())
}

pub fn read(log: &Log, folder: Folder, name: &str) -> Option<Vec<u8>> {
    folder.disk.read_file(&format!("{DIR}/{}{name}", prefix_of(log))).ok()?
}

pub fn save(log: &Log, folder: Folder, name: &str, bytes: &[u8]) {
    let file = format!("{}{name}", prefix_of(log));
    // These are the drafts of writers that were killed, or that this one makes unnecessary.
    let drafts = format!("{file}.");
    discard_where(folder.disk, |other| other.starts_with(&drafts));

    let draft = format!("{DIR}/{drafts}{:x}", folder.runtime.random());
    let Ok(opened) = folder.disk.open_in_dir(&draft, Access::Create) else { return };
    let is_written = is_current(log) && opened.write_fully(0, bytes).is_ok();
    drop(opened);
    if !is_written || folder.disk.rename(&draft, &format!("{DIR}/{file}")).is_err() {
        folder.disk.discard(&draft);
    }
}

/// Whether the log has been neither replaced nor deleted.
fn is_current(log: &Log) -> bool {
    let has_a_name = log.file().is_ok_and(|file| file.stat().is_ok_and(|stat| !stat.is_unlinked));
    has_a_name && log.is_replaced() == Ok(false)
}

/// Fails unless the checkpoints of all other generations are gone.
pub fn erase_outdated(log: &Log, folder: Folder) -> Result<()> {
    let current = prefix_of(log);
    // A draft that is renamed during the first pass is found by the second.
    for _ in 0..2 {
        let files = match folder.disk.list_if_present(DIR) {
            Err(error) if error.kind() == ErrorKind::NotADirectory => return Ok(()),
            listed => listed?,
        };
        for file in files {
            if file.starts_with(PREFIX) && !file.starts_with(&current) {
                folder.erase(&format!("{DIR}/{file}"))?;
            }
        }
    }
    Ok(())
}

pub fn discard_all(disk: &(dyn Disk + 'static)) {
    discard_where(disk, |file| file.starts_with(PREFIX));
}

fn discard_where(disk: &(dyn Disk + 'static), should_discard: impl Fn(&str) -> bool) {
    for file in disk.list(DIR).unwrap_or_default() {
        if should_discard(&file) {
            disk.discard(&format!("{DIR}/{file}"));
        }
    }
}
