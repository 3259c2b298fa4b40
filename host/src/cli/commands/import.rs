//! `import`: adds the messages of a file to a room, in batches, so that a file of any size fits in memory.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::cli::context::Settings;
use crate::cli::{input, output};

const BATCH_BYTES: usize = 1 << 20;
/// This is more than the component accepts, so a line that is cut off here is still refused as too long.
const MAX_LINE_BYTES: u64 = 17 << 20;

#[derive(clap::Args)]
pub struct Args {
    room: String,
    /// An export or a room's log; - reads stdin
    file: PathBuf,
}

#[derive(Default)]
struct Batch {
    bytes: Vec<u8>,
    line_count: u64,
}

#[derive(Default)]
struct Totals {
    lines: u64,
    added: u32,
    duplicates: u32,
    damaged: u32,
    /// The line's number in the whole file, and what is wrong with it.
    first_damaged: Option<(u64, String)>,
    missing_attachments: u32,
    without_facts: u32,
}

pub async fn run(settings: &Settings, Args { room, file }: Args) -> Result<()> {
    let rooms = settings.open().await?;
    let cannot_read = || format!("cannot read {}", file.display());
    let mut reader = BufReader::new(input::open(&file).with_context(cannot_read)?);
    let mut totals = Totals::default();
    loop {
        let batch = read_batch(&mut reader).with_context(cannot_read)?;
        // An empty batch is sent too, so that even an empty file fails if the room does not exist.
        let report = rooms.import_lines(&room, &batch.bytes).await?;
        totals.added += report.added;
        totals.duplicates += report.duplicates;
        totals.damaged += report.damaged;
        totals.missing_attachments += report.missing_attachments;
        totals.without_facts += report.without_facts;
        if totals.first_damaged.is_none() {
            totals.first_damaged = report.first_damaged.map(|first| (totals.lines + first.line, first.reason));
        }
        totals.lines += batch.line_count;
        output::show_progress(&format!("imported {}", totals.added));
        if batch.line_count == 0 {
            return print_summary(totals, &file);
        }
    }
}

/// Reads whole lines. At the end of the input, the batch is empty.
fn read_batch(reader: &mut impl BufRead) -> io::Result<Batch> {
    let mut batch = Batch::default();
    while batch.bytes.len() < BATCH_BYTES {
        let bytes_read = reader.take(MAX_LINE_BYTES).read_until(b'\n', &mut batch.bytes)?;
        if bytes_read == 0 {
            break;
        }
        batch.line_count += 1;
        if !batch.bytes.ends_with(b"\n") {
            reader.skip_until(b'\n')?;
        }
    }
    Ok(batch)
}

/// Fails if any line was damaged, although all the others have been imported.
fn print_summary(totals: Totals, file: &Path) -> Result<()> {
    output::print(&format!("Imported {} message(s); {} were there already", totals.added, totals.duplicates))?;
    if totals.without_facts > 0 {
        output::warn(&format!(
            "{} message(s) had set tasks, approvals, pins or a pause; an import leaves those out",
            totals.without_facts
        ));
    }
    if totals.missing_attachments > 0 {
        output::warn(&format!(
            "{} attachment(s) were not in the file: an export holds them, a room's log does not",
            totals.missing_attachments
        ));
    }
    if let Some((line, reason)) = totals.first_damaged {
        bail!(
            "{} line(s) of {} are not messages. The first is line {line}: {reason}. \
             Each line must be one message, as `export` writes them.",
            totals.damaged,
            file.display()
        );
    }
    Ok(())
}
