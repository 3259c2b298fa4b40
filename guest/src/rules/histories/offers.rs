//! The moves that the table of transitions allows someone, and making one of them.

use super::past::Past;
use crate::model::error::{Error, Result};
use crate::model::names::{AgentName, RoomName};
use crate::model::task::{Plan, State, Task};
use crate::rules::tasks::request::{Request, parse_note};
use crate::rules::tasks::transitions::{self, Action};
use crate::rules::{Context, attachments, tasks};
use crate::store::Room;
use crate::wit::histories::{ChosenMove, TaskMove};

/// What a caller saw when it chose a move. One state that is asked for means different things as a task moves on: a
/// person's `done` approves a commit in review, but overrules a reviewer who has just rejected it.
pub struct Seen {
    task_move: TaskMove,
    version_seq: Option<u64>,
}

impl Seen {
    pub fn require_unchanged(&self, room: &dyn Room, plan: &Plan, task: &Task, request: &Request) -> Result<()> {
        let id = &task.id;
        let last = Past::read(room, task)?.versions.pop();
        let change = if last.as_ref().map(|version| version.seq) != self.version_seq {
            let number = last.map_or(0, |version| version.number);
            format!("the last version of {id} is now version {number}, which is not the one shown")
        } else if !open_to(plan, task, &request.agent, request.is_person).contains(&self.task_move) {
            format!("{id} is {} now, and you cannot do that to it", task.state.name())
        } else {
            return Ok(());
        };
        Err(Error::other("HAND_IN_CHANGED", format!("{change}. Nothing was stored.")))
    }
}

pub fn open_to(plan: &Plan, task: &Task, agent: &AgentName, is_person: bool) -> Vec<TaskMove> {
    if task.status.pledge.is_some() {
        return Vec::new();
    }
    let roles = transitions::roles_of(agent, is_person, task);
    let move_to = |state| {
        let request = Request { state: Some(state), is_person, ..Request::without_changes(agent.clone(), &task.id) };
        let transition = transitions::transition(task, &request, &roles, plan.lands_work()).ok()?;
        let status = transition.apply(task, agent, is_person).ok()?;
        let forgets_givers = status.history.given_back_by != task.status.history.given_back_by;
        move_of(transition.action)
            .filter(|task_move| state_for(*task_move) == state && (transition.to.is_some() || forgets_givers))
    };
    [State::Done, State::Working, State::Ready, State::Cancelled].into_iter().filter_map(move_to).collect()
}

fn move_of(action: Action) -> Option<TaskMove> {
    match action {
        Action::Approve | Action::Admit => Some(TaskMove::Approve),
        Action::SendBack => Some(TaskMove::Reject),
        Action::Overrule => Some(TaskMove::Overrule),
        Action::Finish | Action::HandIn => Some(TaskMove::Finish),
        Action::Reopen | Action::GiveBack => Some(TaskMove::Reopen),
        Action::Cancel => Some(TaskMove::Cancel),
        _ => None,
    }
}

/// The state that an update asks for to make a move.
fn state_for(task_move: TaskMove) -> State {
    match task_move {
        TaskMove::Approve | TaskMove::Overrule | TaskMove::Finish => State::Done,
        TaskMove::Reject => State::Working,
        TaskMove::Reopen => State::Ready,
        TaskMove::Cancel => State::Cancelled,
    }
}

pub fn move_task(cx: &Context, chosen: ChosenMove) -> Result<()> {
    let ChosenMove { task_move, version_seq, .. } = chosen;
    let request = Request {
        is_person: chosen.person,
        state: Some(state_for(task_move)),
        note: parse_note(chosen.note)?,
        attachment: attachments::parse(chosen.attachment, None)?,
        seen: Some(Seen { task_move, version_seq }),
        ..Request::without_changes(AgentName::parse(&chosen.agent_name)?, &chosen.id)
    };
    tasks::apply_request(cx, &RoomName::parse(&chosen.room_name)?, &request, false).map(drop)
}
