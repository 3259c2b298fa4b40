//! Shows the recent failures that did not fail a call, and so were only logged.

use std::collections::BTreeMap;
use std::{fs, io};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::report::Report;
use crate::cli::context::Settings;
use crate::cli::output;
use crate::minor_failures;

const SUBJECT: &str = "minor failures";
const RECENT_DAYS: i64 = 7;

/// One line of the log.
struct Failure<'a> {
    time: Timestamp,
    /// For example, "could not save the session".
    summary: &'a str,
    cause: &'a str,
}

/// All recent failures that have the same summary.
struct Group<'a> {
    count: usize,
    last: Failure<'a>,
}

pub fn check(settings: &Settings, report: &Report) -> Result<()> {
    // Without a usable data directory, nothing can have been logged.
    let Ok(data_dir) = settings.data_dir() else { return Ok(()) };
    let path = minor_failures::log_path(&data_dir.path);
    let log = match fs::read(&path) {
        Ok(log) => log,
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => return Ok(()),
        Err(error) => return report.note(SUBJECT, &format!("cannot read {}: {error}", path.display())),
    };
    for Group { count, last } in group_recent(&String::from_utf8_lossy(&log)) {
        let Failure { time, summary, cause } = last;
        let time = output::local_time(&time.to_string());
        report.note(SUBJECT, &format!("{summary}, {count} time(s) in {RECENT_DAYS} days, last at {time}: {cause}"))?;
    }
    Ok(())
}

fn group_recent(log: &str) -> impl Iterator<Item = Group<'_>> {
    let oldest = Timestamp::now() - SignedDuration::from_hours(24 * RECENT_DAYS);
    let mut groups = BTreeMap::<&str, Group>::new();
    for failure in log.lines().filter_map(parse).filter(|failure| failure.time >= oldest) {
        let earlier_count = groups.get(failure.summary).map_or(0, |group| group.count);
        groups.insert(failure.summary, Group { count: earlier_count + 1, last: failure });
    }
    groups.into_values()
}

/// Gives `None` for a line that is incomplete, as after a write to a full disk.
fn parse(line: &str) -> Option<Failure<'_>> {
    let (time, text) = line.split_once(' ')?;
    let (summary, cause) = text.split_once(": ")?;
    Some(Failure { time: time.parse().ok()?, summary, cause })
}
