//! `export` and `import`, a piece at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::args::ExportFormat;
use super::show;
use crate::Rooms;
use crate::types::{MessageV2, PageQuery};

const PIECE_BYTES: usize = 1 << 20;
/// More than the guest accepts, so that a line cut here is still refused as too long.
const LONGEST_KEPT_LINE_BYTES: u64 = 17 << 20;

pub async fn export(rooms: &Rooms, room: &str, format: ExportFormat) -> Result<()> {
    let (total, mut done, mut after) = (rooms.get_message_count(room).await?, 0, 0);
    if format == ExportFormat::Markdown {
        show::print(&format!("# {room}"))?;
    }
    loop {
        let (text, count, has_more, warning) = match format {
            ExportFormat::Jsonl => {
                let piece = rooms.export_lines(room, after).await?;
                after = piece.last_seq;
                let lines: String = piece.lines.lines().map(|line| show::json(line) + "\n").collect();
                (lines, piece.lines.lines().count(), piece.has_more, piece.warning)
            }
            ExportFormat::Markdown => {
                let query = PageQuery { after: Some(after.to_string()), limit: Some(1000), ..PageQuery::new(room) };
                let page = rooms.get_messages_v2(&query).await?;
                after = page.messages.last().map_or(after, |message| message.seq);
                (page.messages.iter().map(markdown).collect(), page.messages.len(), page.has_more, page.warning)
            }
        };
        show::progress("");
        io::stdout().write_all(text.as_bytes())?;
        done += count;
        if !has_more {
            show::warn(warning.as_deref());
            return Ok(());
        }
        show::progress(&format!("exported {done} of {total}"));
    }
}

/// Users' text goes only into code, so that it cannot become markup.
fn markdown(message: &MessageV2) -> String {
    let fence = |text: &str, least: usize| {
        "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(least, usize::max))
    };
    let head = show::line(&format!("{} at {}{}", message.agent_name, message.timestamp, show::remarks(message)));
    let text = show::block(&message.message, "");
    let (inline, block) = (fence(&head, 1), fence(&text, 3));
    format!("\n**#{}** {inline} {head} {inline}\n\n{block}text\n{text}\n{block}\n", message.seq)
}

pub async fn import(rooms: &Rooms, room: &str, path: &Path) -> Result<()> {
    let cannot_read = || format!("cannot read {}", path.display());
    let mut input: Box<dyn BufRead> = match path.to_str() {
        Some("-") => Box::new(io::stdin().lock()),
        _ => Box::new(BufReader::new(File::open(path).with_context(cannot_read)?)),
    };
    let (mut added, mut duplicates, mut damaged, mut first_damaged, mut lines_before) = (0, 0, 0, None, 0);
    let (mut missing, mut without_facts) = (0, 0);
    loop {
        let (piece, lines) = read_piece(&mut input).with_context(cannot_read)?;
        let report = rooms.import_lines_v2(room, &piece).await?;
        (added, duplicates, damaged) = (added + report.added, duplicates + report.duplicates, damaged + report.damaged);
        first_damaged = first_damaged.or(report.first_damaged.map(|first| (lines_before + first.line, first.reason)));
        (lines_before, missing) = (lines_before + lines, missing + report.missing_attachments);
        without_facts += report.without_facts;
        show::progress(&format!("imported {added}"));
        if lines == 0 {
            break;
        }
    }
    show::print(&format!("Imported {added} message(s); {duplicates} were there already"))?;
    if without_facts > 0 {
        let left_out = "had set tasks, approvals, pins or a pause; an import leaves those out";
        show::warn(Some(&format!("{without_facts} message(s) {left_out}")));
    }
    if missing > 0 {
        show::warn(Some(&format!(
            "{missing} attachment(s) were not in the file: an export holds them, a room's log does not"
        )));
    }
    if let Some((line, reason)) = first_damaged {
        bail!(
            "{damaged} line(s) of {} are not messages. The first is line {line}: {reason}. Each line must be one message, as `export` writes them.",
            path.display()
        );
    }
    Ok(())
}

/// Whole lines, and how many.
fn read_piece(input: &mut impl BufRead) -> io::Result<(Vec<u8>, u64)> {
    let (mut piece, mut lines) = (Vec::new(), 0);
    while piece.len() < PIECE_BYTES && input.take(LONGEST_KEPT_LINE_BYTES).read_until(b'\n', &mut piece)? > 0 {
        lines += 1;
        if !piece.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
    }
    Ok((piece, lines))
}
