//! Tasks as callers see them.

use super::{find, holding, plan};
use crate::model::error::Result;
use crate::model::names::RoomName;
use crate::model::task::{Note, Plan, State, Task};
use crate::rules::reply_limit::{MAX_REPLY_BYTES, ReplyLimit};

use crate::rules::threads::shorten;
use crate::rules::{Context, lookup};
use crate::store::Room;
use crate::wit::board::{self, PlannedTask};
use crate::wit::tasks::{self as wit, TaskCounts, TaskList, TaskState};

const LISTED_CHARS: usize = 100;
const PLANNED_IN_A_STATE: usize = 200;
pub const NOTES_BYTES: usize = 8000;

pub fn describe(task: &Task, state: State) -> wit::Task {
    wit::Task {
        id: task.id.clone(),
        text: task.definition.text.clone(),
        state: state.into(),
        needs: task.needs().into(),
        paths: task.definition.paths.clone(),
        for_: task.assignee().map(Into::into),
        reviewer: task.definition.reviewer.clone(),
        held_by: task.status.holder.clone().filter(|_| state != State::Ready),
        notes: Vec::new(),
    }
}

pub fn describe_note((seq, note): (&u64, &Note)) -> wit::Note {
    let attachment_seq = note.has_attachment.then_some(*seq);
    wit::Note { id: None, agent_name: note.agent_name.clone(), note: note.text.clone(), attachment_seq }
}

/// The last that fit, in their order.
pub fn latest(notes: impl DoubleEndedIterator<Item = wit::Note>, bytes: usize) -> Vec<wit::Note> {
    let mut budget = ReplyLimit::new(usize::MAX, bytes);
    let mut fitting = Vec::from_iter(notes.rev().take_while(|note| budget.admits(note)));
    fitting.reverse();
    fitting
}

/// Up to `most` that an agent holds, or is to review.
pub fn of_agent(cx: &Context, room: &dyn Room, agent: &str, most: usize) -> Result<Vec<wit::Task>> {
    let (members, plan) = (room.members()?, plan(cx, room)?);
    let is_its = |task: &&Task| task.holder() == agent || (task.state == State::Review && task.is_reviewed_by(agent));
    let own = plan.held().filter(is_its).filter(|task| !holding::has_lapsed(cx, members, task));
    Ok(own.take(most).map(|task| describe(task, task.state)).collect())
}

/// Oldest first, as they stand now.
fn with_states<'p>(cx: &Context, room: &dyn Room, plan: &'p Plan) -> Result<(Vec<(&'p Task, State)>, TaskCounts)> {
    let members = room.members()?;
    let all = Vec::from_iter(plan.all().into_iter().map(|task| (task, holding::state_of(cx, members, task))));
    let [blocked, ready, working, review, done, failed, cancelled] =
        State::ALL.map(|counted| all.iter().filter(|(_, state)| *state == counted).count() as u32);
    Ok((all, TaskCounts { blocked, ready, working, review, done, failed, cancelled }))
}

fn whole(cx: &Context, room: &dyn Room, task: &Task) -> Result<wit::Task> {
    let notes = latest(task.notes.iter().map(describe_note), 2 * NOTES_BYTES);
    Ok(wit::Task { notes, ..describe(task, holding::state_of(cx, room.members()?, task)) })
}

fn brief(task: &Task, state: State) -> wit::Task {
    let mut brief = describe(task, state);
    if brief.text.chars().nth(LISTED_CHARS).is_some() {
        shorten(&mut brief.text, LISTED_CHARS - 1);
    }
    brief
}

pub fn list_tasks(
    cx: &Context,
    room_name: String,
    id: Option<String>,
    state: Option<TaskState>,
    offset: Option<u32>,
) -> Result<TaskList> {
    let wanted = state.map(State::from);
    cx.read(&RoomName::parse(&room_name)?, |room| {
        let plan = plan(cx, room)?;
        let (all, counts) = with_states(cx, room, &plan)?;
        let list = |tasks, has_more| Ok(TaskList { tasks, counts, has_more, warning: lookup::damage_warning(room)? });
        if let Some(id) = &id {
            return list(vec![whole(cx, room, find(&plan, room, id)?)?], false);
        }
        let (mut budget, mut tasks) = (ReplyLimit::new(usize::MAX, MAX_REPLY_BYTES), Vec::new());
        let chosen = all.into_iter().filter(|(_, state)| wanted.is_none_or(|wanted| wanted == *state));
        for (task, state) in chosen.skip(offset.unwrap_or(0) as usize) {
            let brief = brief(task, state);
            if !budget.admits(&brief) {
                return list(tasks, true);
            }
            tasks.push(brief);
        }
        list(tasks, false)
    })
}

pub fn get_plan(cx: &Context, room_name: String, id: Option<String>) -> Result<board::Plan> {
    cx.read(&RoomName::parse(&room_name)?, |room| {
        let plan = plan(cx, room)?;
        let (all, counts) = with_states(cx, room, &plan)?;
        let planned = |task: &Task, described| PlannedTask {
            task: described,
            blocked_by: task.needs().iter().filter(|need| !plan.is_done(need)).cloned().collect(),
            attachment_seq: task.handed_in_seq(),
            changed_at: task.changed_at(),
        };
        if let Some(id) = &id {
            let task = find(&plan, room, id)?;
            return Ok(board::Plan { tasks: vec![planned(task, whole(cx, room, task)?)], counts });
        }
        let mut shown = Vec::new();
        for state in State::ALL {
            let tasks = Vec::from_iter(all.iter().filter(|(_, own)| *own == state));
            let older = if state.has_ended() { tasks.len().saturating_sub(PLANNED_IN_A_STATE) } else { 0 };
            shown.extend(tasks.into_iter().skip(older).take(PLANNED_IN_A_STATE));
        }
        shown.sort_by_key(|(task, _)| task.definition.number);
        let tasks = shown.into_iter().map(|(task, state)| planned(task, brief(task, state))).collect();
        Ok(board::Plan { tasks, counts })
    })
}
