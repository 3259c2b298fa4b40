//! All that has happened to one task, and the moves that someone who looks at it can make.

mod offers;
mod past;

pub(super) use offers::Seen;
pub use offers::move_task;
use past::Past;

use super::reply_limit::ReplyLimit;
use super::tasks::{self, holding, transitions};
use super::{Context, lookup};
use crate::model::error::{Error, Result};
use crate::model::names::{AgentName, RoomName};
use crate::model::words::Worded;
use crate::store::Room;
use crate::wit::histories::{HistoryQuery, TaskRecord};

const MAX_VERSIONS: usize = 100;
const MAX_STEPS: usize = 200;
const MAX_STEPS_BYTES: usize = 200_000;

pub fn get_task_record(cx: &Context, query: HistoryQuery) -> Result<Option<TaskRecord>> {
    let agent = AgentName::parse(&query.agent_name)?;
    cx.read(&RoomName::parse(&query.room_name)?, |room| {
        let members = room.members()?;
        let plan = tasks::plan(cx, room)?;
        let Some(id) = task_id(room, &query)? else { return Ok(None) };
        let task = &*holding::as_of_now(cx, members, tasks::find(&plan, room, &id)?);
        let Past { mut versions, mut steps, .. } = Past::read(room, task)?;
        if query.id.is_none() && !versions.iter().any(|version| version.diff_seq == query.attachment_seq) {
            return Ok(None);
        }

        versions.drain(..versions.len().saturating_sub(MAX_VERSIONS));
        let mut limit = ReplyLimit::new(MAX_STEPS, MAX_STEPS_BYTES);
        let earlier_steps = steps.len() - steps.iter().rev().take_while(|step| limit.admits(step)).count();
        steps.drain(..earlier_steps);

        let roles = transitions::roles_of(&agent, query.person, task);
        Ok(Some(TaskRecord {
            task: tasks::describe_with_usage(room, task, task.state)?,
            blocked_by: task.needs().iter().filter(|need| !plan.is_done(need)).cloned().collect(),
            changed_at: task.changed_at(),
            versions,
            is_handed_in: task.state.is_handed_in(),
            steps,
            earlier_steps: earlier_steps as u32,
            moves: offers::open_to(&plan, task, &agent, query.person),
            may_edit: transitions::is_in_charge(&roles) && task.status.pledge.is_none(),
        }))
    })
}

/// `None` if the query names a message that is no note on a task.
fn task_id(room: &dyn Room, query: &HistoryQuery) -> Result<Option<String>> {
    if query.id.is_some() {
        return Ok(query.id.clone());
    }
    let seq = query.attachment_seq.ok_or_else(|| Error::validation("give id or attachmentSeq"))?;
    let sets = room.with_record(&lookup::find(room, "attachmentSeq", &seq.to_string())?, |record| record.sets)?;
    Ok(sets.keys().find_map(|key| match Worded::of(key) {
        Some(Worded::Note(id, _)) => Some(id.into()),
        _ => None,
    }))
}
