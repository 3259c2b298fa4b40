//! Where a team stands, for a person.

use std::collections::BTreeSet;

pub use super::tasks::get_plan;
use super::{pauses, pins};
use crate::model::error::Result;
use crate::model::names::RoomName;
use crate::model::task::{State, Task};
use crate::rules::context::RoomOutcome;
use crate::rules::delivery::deadlocks;
use crate::rules::facts::some_of;
use crate::rules::tasks::{self, holding};
use crate::rules::threads;
use crate::rules::{Context, lookup, presence};
use crate::store::{Room, Select, Tag};
use crate::wit::board::{Board, BoardItem, BoardItemKind, RoomState};

const MAX_ITEMS: usize = 200;
const SHOWN_CHARS: usize = 100;
/// People are known by this many of their latest messages.
const PEOPLE_FROM: usize = 200;

fn empty() -> Board {
    Board { needs_you: Vec::new(), stuck: Vec::new(), working: Vec::new(), done: Vec::new() }
}

fn lists(board: &mut Board) -> [&mut Vec<BoardItem>; 4] {
    [&mut board.needs_you, &mut board.stuck, &mut board.working, &mut board.done]
}

fn item(kind: BoardItemKind, room_name: &str, text: String) -> BoardItem {
    let (id, seq, agent_name, state, waiting_for, attachment_seq, changed_at) = Default::default();
    let room_name = room_name.into();
    BoardItem { kind, room_name, id, seq, agent_name, text, state, waiting_for, attachment_seq, changed_at }
}

pub fn get_board(cx: &Context, room_name: Option<String>, by: Option<String>) -> Result<Board> {
    let mut board = empty();
    for name in cx.one_or_all_rooms(room_name.as_deref(), None)? {
        match RoomOutcome::classify(room_name.as_deref(), cx.read(&name, |room| of_room(cx, room, by.as_deref())))? {
            RoomOutcome::Read(mut one) => lists(&mut board)
                .into_iter()
                .zip(lists(&mut one))
                .for_each(|(all, own)| all.extend(own.drain(..).take(MAX_ITEMS))),
            RoomOutcome::Gone => {}
            RoomOutcome::Unreadable(why) => board.needs_you.push(item(BoardItemKind::Damage, &name, why)),
        }
    }
    Ok(board)
}

fn of_room(cx: &Context, room: &dyn Room, by: Option<&str>) -> Result<Board> {
    let (members, mut board) = (room.members()?, empty());
    let mut people = BTreeSet::from_iter(by.map(str::to_ascii_lowercase));
    for row in room.select(Select::newest(Select::EVERY_SEQ).with([Tag::Person]))?.take(PEOPLE_FROM) {
        people.insert(room.with_record(&row?, |record| record.agent_name.to_ascii_lowercase())?);
    }
    let is_person = |name: &str| people.contains(&name.to_ascii_lowercase());
    let is_away = |name: &str| {
        !members
            .iter()
            .any(|(member, about)| member.eq_ignore_ascii_case(name) && !about.left && presence::is_online(cx, member))
    };
    board.needs_you.extend(pauses::notice(room)?.map(|notice| item(BoardItemKind::Pause, room.name(), notice)));
    board
        .needs_you
        .extend(lookup::damage_warning(room)?.map(|warning| item(BoardItemKind::Damage, room.name(), warning)));
    add_tasks(cx, room, &mut board, &is_person, &is_away)?;
    add_requests(room, &mut board, &is_person, &is_away)?;
    for name in members.keys() {
        let ring = deadlocks::warning_for(cx, room, name)?;
        board.stuck.extend(
            ring.map(|text| BoardItem {
                agent_name: Some(name.clone()),
                ..item(BoardItemKind::Ring, room.name(), text)
            }),
        );
    }
    Ok(board)
}

type Test<'a> = &'a dyn Fn(&str) -> bool;

fn add_tasks(cx: &Context, room: &dyn Room, board: &mut Board, is_person: Test, is_away: Test) -> Result<()> {
    let (members, plan) = (room.members()?, tasks::plan(cx, room)?);
    let about = |task: &Task, agent: Option<&str>, remark: &str| {
        let (mut text, state) = (task.definition.text.clone(), holding::state_of(cx, members, task));
        threads::shorten(&mut text, SHOWN_CHARS);
        BoardItem {
            id: Some(task.id.clone()),
            agent_name: agent.map(Into::into),
            state: Some(state.into()),
            waiting_for: match state {
                State::Review => task.definition.reviewer.as_deref(),
                State::Ready => task.assignee(),
                _ => None,
            }
            .map_or_else(Vec::new, |name| vec![name.into()]),
            attachment_seq: task.handed_in_seq(),
            changed_at: task.changed_at(),
            ..item(BoardItemKind::Task, room.name(), format!("{remark}{text}"))
        }
    };
    let dead_end = |need: &String| plan.get(need).filter(|need| need.state.has_ended() && need.state != State::Done);
    let has_workers = members.keys().any(|name| !is_person(name) && !is_away(name));
    for task in plan.all() {
        let (holder, reviewer) =
            (task.status.holder.as_deref(), task.definition.reviewer.as_deref().unwrap_or_default());
        let (list, agent, remark) = match (holding::state_of(cx, members, task), task.assignee()) {
            (State::Failed, _) => (&mut board.needs_you, holder, "Failed: ".into()),
            (State::Review, _) if is_person(reviewer) => {
                (&mut board.needs_you, holder, format!("For {reviewer}'s review: "))
            }
            (State::Ready, Some(name)) if is_person(name) => (&mut board.needs_you, Some(name), "Ready: ".into()),
            (State::Review, _) if is_away(reviewer) => {
                (&mut board.stuck, holder, format!("Its reviewer, {reviewer}, is offline: "))
            }
            (State::Ready, Some(name)) if is_away(name) => {
                (&mut board.stuck, Some(name), "Ready, but its agent is offline: ".into())
            }
            (State::Ready, _) if task.state == State::Working => {
                (&mut board.stuck, holder, "Its holder is gone: ".into())
            }
            (State::Ready, _) if !has_workers => (&mut board.stuck, None, "Ready, but no agent is online: ".into()),
            (State::Blocked, _) if let Some(need) = task.needs().iter().find_map(dead_end) => {
                (&mut board.stuck, None, format!("Blocked behind {} ({}): ", need.id, need.state.name()))
            }
            (State::Review, _) if task.status.stalled => {
                (&mut board.stuck, holder, format!("Its reviewer, {reviewer}, stopped without a verdict: "))
            }
            (State::Working, _) if task.status.stalled => {
                (&mut board.stuck, holder, "Its holder stopped without ending it: ".into())
            }
            (State::Review, _) => (&mut board.working, holder, format!("In review with {reviewer}: ")),
            (State::Working, _) => (&mut board.working, holder, String::new()),
            _ => continue,
        };
        list.push(about(task, agent, &remark));
    }
    let done = plan.in_state(State::Done);
    let older = done.len().saturating_sub(MAX_ITEMS);
    board.done.extend(done.skip(older).map(|task| about(task, task.status.holder.as_deref(), "")));
    Ok(())
}

fn add_requests(room: &dyn Room, board: &mut Board, is_person: Test, is_away: Test) -> Result<()> {
    let requests = threads::requests(room)?.map(|request| request?.excerpt_if_open(room, None, MAX_ITEMS, SHOWN_CHARS));
    for request in requests.filter_map(Result::transpose).take(2 * MAX_ITEMS) {
        let request = request?;
        let awaited = request.waiting_for.unwrap_or_default();
        let away = Vec::from_iter(awaited.iter().filter(|name| is_away(name)));
        let (list, remark) = match () {
            () if awaited.iter().any(|name| is_person(name)) => (&mut board.needs_you, "Asks".into()),
            () if awaited.is_empty() && !is_person(&request.agent_name) => (&mut board.needs_you, "Asks anyone".into()),
            () if !away.is_empty() => (&mut board.stuck, format!("Awaits {} (offline)", some_of(&away))),
            () => continue,
        };
        let text = format!("{remark}: {}", request.message);
        list.push(BoardItem {
            seq: Some(request.seq),
            agent_name: Some(request.agent_name),
            waiting_for: awaited,
            ..item(BoardItemKind::Request, room.name(), text)
        });
    }
    Ok(())
}

pub fn get_room_state(cx: &Context, room_name: String) -> Result<RoomState> {
    cx.read(&RoomName::parse(&room_name)?, |room| {
        let edition = format!("{:x}", room.head()?.epoch);
        Ok(RoomState { edition, paused: pauses::notice(room)?, pinned: pins::excerpts(room)? })
    })
}
