//! Checks a data directory and the file system that it is on.

use std::path::Path;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use anyhow::{Result, ensure};
use tempfile::NamedTempFile;

use super::report::Report;
use crate::backend::files::{Directory, machines};
use crate::cli::context::data_dir::Source;
use crate::{Rooms, env};

/// This is well under the interval at which waits poll, so only a file event can arrive within it.
const EVENT_TIMEOUT: Duration = Duration::from_secs(1);
/// The probe needs some content, because an empty file fits even on a full disk.
const PROBE_BYTES: usize = 8192;

pub fn report_unusable(error: anyhow::Error, report: &mut Report) -> Result<()> {
    let remedy = format!("Give --data-dir, or {}, a directory that you can write to.", env::DATA_DIR);
    report.problem("data directory", error, &remedy)
}

pub async fn check(rooms: &Rooms, directory: &Directory, source: Source, report: &mut Report) -> Result<()> {
    let rooms_dir = directory.path.join("rooms");
    if !rooms_dir.exists() {
        return report.ok("data directory", &format!("{}, {source}; it has no rooms yet", directory.path.display()));
    }
    match write_probe(&rooms_dir) {
        Ok(probe) => {
            report.ok("data directory", &format!("{}, {source}", directory.path.display()))?;
            check_hard_links(probe.path(), report)?;
            check_file_events(rooms, directory, probe.path(), report).await?;
        }
        Err(error) => report_unwritable(&rooms_dir, error, report)?,
    }
    check_machines(directory, report)?;
    if let Err(error) = rooms.adopt_original().await {
        let remedy = "Fix or remove that file. Until then, rooms that are listed only there are missing.";
        report.problem("rooms.json", error, remedy)?;
    }
    Ok(())
}

fn write_probe(dir: &Path) -> io::Result<NamedTempFile> {
    let probe = NamedTempFile::new_in(dir)?;
    fs::write(&probe, [0; PROBE_BYTES])?;
    Ok(probe)
}

fn report_unwritable(dir: &Path, error: io::Error, report: &mut Report) -> Result<()> {
    let cannot_write = format!("cannot write in {}", dir.display());
    if matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded) {
        let remedy = "Free some space there. Until then no message or read position can be saved.";
        return report.problem("data directory", format!("{cannot_write}, whose disk is full: {error}"), remedy);
    }
    if error.kind() == io::ErrorKind::ReadOnlyFilesystem {
        let remedy = "Mount it for writing, or move the data directory. Until then its rooms can only be read.";
        return report.problem("data directory", format!("{cannot_write}, whose file system is read-only"), remedy);
    }
    report_unusable(anyhow::Error::new(error).context(cannot_write), report)
}

fn check_machines(directory: &Directory, report: &mut Report) -> Result<()> {
    const SUBJECT: &str = "file system";
    let machines = &directory.machines;
    match (machines.other_writer(SystemTime::now()), machines.network) {
        (Ok(Some(other)), _) => report.problem(SUBJECT, machines.describe_conflict(&other), machines::REMEDY),
        (Ok(None), Some(kind)) => {
            let limit = format!("it is on {kind}, so only one machine at a time may write to it");
            report.note(SUBJECT, &format!("{limit}. Others can reach it through agent-rooms serve"))
        }
        (Ok(None), None) => Ok(()),
        (Err(error), _) => {
            let remedy = "Make machines/ in the data directory readable, or delete it while nothing is running.";
            report.problem(SUBJECT, format!("cannot tell which machines use it: {error}"), remedy)
        }
    }
}

fn check_hard_links(probe: &Path, report: &mut Report) -> Result<()> {
    let link = probe.with_extension("link");
    match fs::hard_link(probe, &link).and_then(|()| fs::remove_file(&link)) {
        Ok(()) => report.ok("hard links", "work"),
        Err(error) => {
            let remedy = "Move the data directory to a file system that has them. FAT and some shared mounts do not.";
            report.problem("hard links", error, remedy)
        }
    }
}

async fn check_file_events(rooms: &Rooms, directory: &Directory, probe: &Path, report: &mut Report) -> Result<()> {
    if !rooms.options().file_events {
        return report.ok("file events", "not used, because of --poll");
    }
    match cause_and_await_event(rooms, directory, probe).await {
        Ok(()) => report.ok("file events", "work"),
        Err(error) => {
            let remedy = "Waits will be slow to wake. Use --poll or, on Linux, raise fs.inotify.max_user_instances.";
            report.problem("file events", error, remedy)
        }
    }
}

async fn cause_and_await_event(rooms: &Rooms, directory: &Directory, probe: &Path) -> Result<()> {
    let mut changes = rooms.changes();
    directory.watcher.check_events()?;
    // The first call starts to watch the directory.
    changes.next(&[], true).await;
    fs::write(probe, "probe")?;
    let event = tokio::time::timeout(EVENT_TIMEOUT, changes.relevant(&[], true)).await;
    ensure!(event.is_ok(), "a change was not reported");
    Ok(())
}
