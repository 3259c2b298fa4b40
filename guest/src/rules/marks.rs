//! What calls for one person's attention: the board's lines, mentions, and unread messages.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::context::RoomOutcome;
use super::{Context, board, presence};
use crate::model::error::Result;
use crate::model::names::AgentName;
use crate::model::validate;
use crate::store::{Room, Select, Tag};
use crate::wit::board::{Board, BoardItem, BoardItemKind};
use crate::wit::marks::{Mark, MarkedItem, MarksQuery, PersonMarks, RoomMarks, SeqRange};
use crate::wit::tasks::TaskState;

const MAX_RANGES: usize = 1000;
const MAX_LISTED: usize = 100;
/// One cause, such as a queue that has stopped, can hold up every task of a room, and the page asks at each change.
const MAX_STUCK_TASKS: usize = 20;
/// The search for unread messages and for mentions skips the person's own, and gives up after this many.
const MAX_PASSED: usize = 5000;

pub fn get_marks(cx: &Context, MarksQuery { by, is_watching, seen }: MarksQuery) -> Result<PersonMarks> {
    let person = AgentName::parse(&by)?;
    for room in &seen {
        validate::within("the number of ranges", room.ranges.len(), 0..=MAX_RANGES)?;
    }
    if is_watching {
        presence::note_watching(cx, &person);
    }
    let seen = BTreeMap::from_iter(seen.into_iter().map(|room| (room.room_name, room.ranges)));
    let mut marks = PersonMarks { items: Vec::new(), rooms: Vec::new() };
    for name in cx.one_or_all_rooms(None, None)? {
        let ranges = seen.get(&*name).map_or(&[][..], Vec::as_slice);
        let read = |room: &dyn Room| Ok((board::of_room(cx, room, Some(&by))?, of_messages(room, &person, ranges)?));
        match RoomOutcome::classify(None, cx.read(&name, read))? {
            RoomOutcome::Read((mut board, messages)) => {
                let more_stuck = cut_stuck(&mut board.stuck);
                marks.items.extend(of_board(board));
                marks.rooms.push(RoomMarks { more_stuck, ..messages });
            }
            RoomOutcome::Gone => {}
            RoomOutcome::Unreadable(why) => marks.items.extend(of_board(board::of_unreadable_room(&name, why))),
        }
    }
    Ok(marks)
}

/// Gives how many lines it has removed.
fn cut_stuck(stuck: &mut Vec<BoardItem>) -> u32 {
    let count = stuck.len();
    let mut tasks = 0;
    stuck.retain(|item| {
        let is_task = item.kind == BoardItemKind::Task;
        tasks += usize::from(is_task);
        !is_task || tasks <= MAX_STUCK_TASKS
    });
    stuck.truncate(board::MAX_ITEMS);
    (count - stuck.len()) as u32
}

fn of_board(board: Board) -> impl Iterator<Item = MarkedItem> {
    let needs = board.needs_you.into_iter().take(board::MAX_ITEMS).map(|item| {
        let is_question = item.kind == BoardItemKind::Request || item.state == Some(TaskState::Review);
        marked(if is_question { Mark::Question } else { Mark::Action }, item)
    });
    let stuck = board.stuck.into_iter().map(|item| marked(Mark::Stuck, item));
    let waits = board.working.into_iter().filter(|item| item.kind == BoardItemKind::Wait).take(board::MAX_ITEMS);
    needs.chain(stuck).chain(waits.map(|item| marked(Mark::Waiting, item)))
}

fn marked(mark: Mark, item: BoardItem) -> MarkedItem {
    let needs_you = matches!(mark, Mark::Question | Mark::Action);
    MarkedItem { key: format!("{:x}", board::key_of(&item)), mark, needs_you, item }
}

fn of_messages(room: &dyn Room, person: &str, seen: &[SeqRange]) -> Result<RoomMarks> {
    let last_seq = room.head()?.last_seq;
    let mut unread = unread(room, person, gaps(seen, last_seq))?;
    let has_more = unread.len() > MAX_LISTED;
    unread.truncate(MAX_LISTED);
    Ok(RoomMarks {
        room_name: room.name().to_string(),
        last_seq,
        unread,
        has_more,
        mentions: mentions(room, person)?,
        more_stuck: 0,
    })
}

/// The stretches up to `last_seq` that no range covers, oldest first.
fn gaps(seen: &[SeqRange], last_seq: u64) -> Vec<Range<u64>> {
    let mut seen = seen.to_vec();
    seen.sort_unstable_by_key(|range| range.first);
    let end = last_seq.saturating_add(1);
    let mut gaps = Vec::new();
    let mut start = 1;
    for range in seen.into_iter().filter(|range| range.first <= range.last) {
        gaps.push(start..range.first.min(end));
        start = start.max(range.last.saturating_add(1));
    }
    gaps.push(start..end);
    gaps.retain(|gap| !gap.is_empty());
    gaps
}

/// Newest first, and one more than is listed if there are that many.
fn unread(room: &dyn Room, person: &str, gaps: Vec<Range<u64>>) -> Result<Vec<u64>> {
    let mut unread = Vec::new();
    let mut answered = BTreeSet::new();
    let mut passed = 0;
    for gap in gaps.into_iter().rev() {
        for row in room.select(Select::newest(gap))? {
            let row = row?;
            if room.has(&row, Tag::From(person))? {
                answered.extend(row.reply_to);
            } else if !answered.contains(&row.seq) {
                unread.push(row.seq);
            }
            passed += 1;
            if unread.len() > MAX_LISTED || passed == MAX_PASSED {
                return Ok(unread);
            }
        }
    }
    Ok(unread)
}

/// A request is left out, because it is a question for as long as it is open, and calls for nothing afterwards.
fn mentions(room: &dyn Room, person: &str) -> Result<Vec<u64>> {
    let mut mentions = Vec::new();
    for row in room.select(Select::newest(Select::EVERY_SEQ).with([Tag::Names(person)]))?.take(MAX_PASSED) {
        let row = row?;
        if !row.expects_reply && !room.has(&row, Tag::From(person))? {
            mentions.push(row.seq);
        }
        if mentions.len() == MAX_LISTED {
            break;
        }
    }
    Ok(mentions)
}
