//! Where in an attachment a search has found its words.

use super::matcher::Matcher;
use crate::model::error::Result;
use crate::model::names::RoomName;
use crate::rules::{Context, lookup};
use crate::wit::live::FoundLine;
use crate::wit::search::SearchQuery;

const SHOWN_CHARS: usize = 200;
const CHARS_BEFORE_MATCH: usize = 60;

pub fn find_line(cx: &Context, room_name: String, message: String, query: SearchQuery) -> Result<Option<FoundLine>> {
    let matcher = Matcher::new(&query)?;
    cx.read(&RoomName::parse(&room_name)?, |room| {
        let row = lookup::find(room, "message", &message)?;
        let (missing, attachment) =
            room.with_record(&row, |record| (matcher.missing_in(&record), record.attachment))?;
        let Some(attachment) = attachment else { return Ok(None) };
        let Some(text) = room.attachment(&attachment)? else { return Ok(None) };
        let Some(first) = missing.iter().filter_map(|pattern| pattern.find(&text)).map(|found| found.start()).min()
        else {
            return Ok(None);
        };
        // A line that has all the words is a better answer than the first that has one of them.
        let with_all = text.lines().enumerate().find_map(|(index, line)| {
            let starts: Option<Vec<_>> = missing.iter().map(|pattern| Some(pattern.find(line)?.start())).collect();
            Some(found_line(index, line, starts?.into_iter().min()?))
        });
        Ok(Some(with_all.unwrap_or_else(|| line_at(&text, first))))
    })
}

fn line_at(text: &str, offset: usize) -> FoundLine {
    let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[start..].split('\n').next().unwrap_or_default();
    found_line(text[..start].matches('\n').count(), line, offset - start)
}

fn found_line(index: usize, line: &str, match_offset: usize) -> FoundLine {
    let skipped = line[..match_offset].chars().count().saturating_sub(CHARS_BEFORE_MATCH);
    let mut rest = line.chars().skip(skipped);
    let shown: String = rest.by_ref().take(SHOWN_CHARS).collect();
    let before = if skipped > 0 { "…" } else { "" };
    let after = if rest.next().is_some() { "…" } else { "" };
    FoundLine { number: index as u32 + 1, text: format!("{before}{}{after}", shown.trim()) }
}
