//! Tasks as callers see them.

use super::plans::{find, outline, plan};
use super::{holding, usage};
use crate::model::error::Result;
use crate::model::job::Job;
use crate::model::names::RoomName;
use crate::model::task::{Note, Plan, RECENT_NOTES_BYTES, State, Task};
use crate::rules::reply_limit::{MAX_REPLY_BYTES, ReplyLimit};
use crate::rules::threads::shorten;
use crate::rules::{Context, current_job, lookup};
use crate::store::Room;
use crate::wit::board::{self, PlannedTask};
use crate::wit::tasks::{self as wit, TaskCounts, TaskList, TaskState};

/// A list has this much of each task's text.
const LISTED_CHARS: usize = 100;
const PLANNED_IN_A_STATE: usize = 200;
pub const NOTES_BYTES: usize = RECENT_NOTES_BYTES;

/// Without its notes and its usage.
pub fn describe(task: &Task, state: State) -> wit::Task {
    let changes = task.changes().cloned().unwrap_or_default();
    let is_unheld = matches!(state, State::Ready | State::Stuck);
    wit::Task {
        id: task.id.clone(),
        text: task.definition.text.clone(),
        state: state.into(),
        needs: task.needs().into(),
        paths: task.definition.paths.clone(),
        for_: task.assignee().map(Into::into),
        reviewer: task.definition.reviewer.clone(),
        held_by: if is_unheld { None } else { task.status.holder.clone() },
        setbacks: task.status.history.setbacks,
        commit: task.status.commit.clone(),
        landed: task.status.landed.clone(),
        lost: None,
        outside_paths: changes.outside_paths,
        changed_tests: changes.changed_tests,
        unchanged: task.status.is_unchanged,
        tokens: 0,
        cost: None,
        notes: Vec::new(),
    }
}

/// For a task that may be done. Only the room's job knows which merges the team's branch has lost.
fn describe_with_loss(job: Option<&Job>, task: &Task, state: State) -> wit::Task {
    let described = describe(task, state);
    match job.and_then(|job| job.lost_merge(task)) {
        Some(merge) => wit::Task { landed: None, lost: Some(merge.clone()), ..described },
        None => described,
    }
}

fn describe_with_notes(cx: &Context, room: &dyn Room, task: &Task) -> Result<wit::Task> {
    let state = holding::state_of(cx, room.members()?, task);
    let notes = latest(task.notes.iter().map(describe_note), 2 * NOTES_BYTES);
    Ok(wit::Task { notes, ..describe_with_usage(room, task, state)? })
}

pub fn describe_with_usage(room: &dyn Room, task: &Task, state: State) -> Result<wit::Task> {
    let usage = usage::of_task(room, task)?;
    let described = describe_with_loss(current_job::read(room)?.as_ref(), task, state);
    Ok(wit::Task { tokens: usage.tokens(), cost: usage.dollars(), ..described })
}

/// A task that has failed or is stuck comes with the start of its last note, which says why.
fn describe_with_reason(job: Option<&Job>, task: &Task, state: State) -> wit::Task {
    let mut brief = describe_briefly(job, task, state);
    if matches!(state, State::Failed | State::Stuck) {
        brief.notes.extend(task.notes.iter().rfind(|(_, note)| note.text.is_some()).map(describe_note));
        brief.notes.iter_mut().flat_map(|note| &mut note.note).for_each(|text| shorten(text, LISTED_CHARS));
    }
    brief
}

fn describe_briefly(job: Option<&Job>, task: &Task, state: State) -> wit::Task {
    let mut brief =
        wit::Task { outside_paths: Vec::new(), changed_tests: Vec::new(), ..describe_with_loss(job, task, state) };
    if brief.text.chars().nth(LISTED_CHARS).is_some() {
        shorten(&mut brief.text, LISTED_CHARS - 1);
    }
    brief
}

pub fn describe_note((seq, note): (&u64, &Note)) -> wit::Note {
    let attachment_seq = if note.has_attachment { Some(*seq) } else { None };
    wit::Note { id: None, agent_name: note.agent_name.clone(), note: note.text.clone(), attachment_seq }
}

/// The last notes that fit into so many bytes, in their order.
pub fn latest(notes: impl DoubleEndedIterator<Item = wit::Note>, bytes: usize) -> Vec<wit::Note> {
    let mut limit = ReplyLimit::new(usize::MAX, bytes);
    let mut fitting = Vec::from_iter(notes.rev().take_while(|note| limit.admits(note)));
    fitting.reverse();
    fitting
}

/// Up to `most` of the tasks that an agent holds, or is to review.
pub fn of_agent(cx: &Context, room: &dyn Room, agent: &str, most: usize) -> Result<Vec<wit::Task>> {
    let members = room.members()?;
    let plan = outline(cx, room)?;
    let own = plan.held().filter(|task| task.holder() == agent || task.waits_for(agent));
    let live = own.filter(|task| !holding::has_lapsed(cx, members, task));
    Ok(live.take(most).map(|task| describe(task, task.state)).collect())
}

/// All tasks, oldest first, with their states as of now.
fn with_states<'p>(cx: &Context, room: &dyn Room, plan: &'p Plan) -> Result<Vec<(&'p Task, State)>> {
    let members = room.members()?;
    Ok(plan.all().into_iter().map(|task| (task, holding::state_of(cx, members, task))).collect())
}

fn count(tasks: &[(&Task, State)]) -> TaskCounts {
    let count_of = |counted| tasks.iter().filter(|(_, state)| *state == counted).count() as u32;
    let [blocked, ready, working, checking, review, landing, stuck, done, failed, cancelled] = State::ALL.map(count_of);
    TaskCounts { blocked, ready, working, checking, review, landing, stuck, done, failed, cancelled }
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
        room.read_members_first()?;
        let plan = plan(cx, room)?;
        let all = with_states(cx, room, &plan)?;
        let warning = lookup::damage_warning(room)?;
        let mut list = TaskList { tasks: Vec::new(), counts: count(&all), has_more: false, warning };
        if let Some(id) = &id {
            list.tasks.push(describe_with_notes(cx, room, find(&plan, room, id)?)?);
            return Ok(list);
        }

        let job = current_job::read(room)?;
        let mut limit = ReplyLimit::new(usize::MAX, MAX_REPLY_BYTES);
        let chosen = all.into_iter().filter(|(_, state)| wanted.is_none_or(|wanted| wanted == *state));
        for (task, state) in chosen.skip(offset.unwrap_or(0) as usize) {
            let brief = describe_briefly(job.as_ref(), task, state);
            if !limit.admits(&brief) {
                list.has_more = true;
                break;
            }
            list.tasks.push(brief);
        }
        Ok(list)
    })
}

pub fn get_plan(cx: &Context, room_name: String) -> Result<board::Plan> {
    cx.read(&RoomName::parse(&room_name)?, |room| {
        room.read_members_first()?;
        let plan = plan(cx, room)?;
        let all = with_states(cx, room, &plan)?;
        let job = current_job::read(room)?;
        let mut shown: Vec<(&Task, State)> = Vec::new();
        for state in State::ALL {
            let tasks = Vec::from_iter(all.iter().filter(|(_, own)| *own == state));
            // Of those that have ended the last matter most, and of the others the first.
            let skipped = if state.has_ended() { tasks.len().saturating_sub(PLANNED_IN_A_STATE) } else { 0 };
            shown.extend(tasks.into_iter().skip(skipped).take(PLANNED_IN_A_STATE));
        }
        shown.sort_by_key(|(task, _)| task.definition.number);
        let tasks = shown.into_iter().map(|(task, state)| PlannedTask {
            task: describe_with_reason(job.as_ref(), task, state),
            blocked_by: task.needs().iter().filter(|need| !plan.is_done(need)).cloned().collect(),
            attachment_seq: task.status.handed_in_seq(),
            changed_at: task.changed_at(),
        });
        Ok(board::Plan { tasks: tasks.collect(), counts: count(&all) })
    })
}
