//! Opening the queue, and taking one step: the last result is stored in one write, and then the next step is chosen.

use super::hindrances::{digest, reason_to_wait};
use super::judging::Judge;
use super::memory::Memory;
use super::moves::Moves;
use super::{choosing, hindrances};
use crate::model::error::{Error, Result};
use crate::model::names::RoomName;
use crate::model::task::{Plan, Queue, State};
use crate::rules::tasks::{self, commits};
use crate::rules::{Context, pauses};
use crate::store::Room;
use crate::wit::landing::{BranchMove, QueueDecision, QueueQuery, QueueReport, QueueStep, Settlement};

pub fn open_queue(cx: &Context, room_name: String, is_from_red: bool) -> Result<()> {
    cx.write(&RoomName::parse(&room_name)?, |room| {
        let plan = tasks::plan(cx, room)?;
        // A person who starts the queue again may have mended what the check needs, which leaves no trace in git.
        let queue = Queue { is_from_red, ..Queue::default() };
        let mut moves = Moves::new(cx, room, &plan)?;
        if plan.queue() != Some(&queue) {
            moves.set_queue(queue, "opened the merge queue: a task is done once it has landed".into());
        }
        let lines = moves.into_lines();
        drop(plan);
        lines.commit(room)
    })
}

pub fn next_queue_step(cx: &Context, query: QueueQuery) -> Result<QueueDecision> {
    let room_name = RoomName::parse(&query.room_name)?;
    let mut memory = Memory::read(query.memory.as_deref());
    if let Some(report) = &query.report {
        let branch_move;
        (memory, branch_move) = cx.write(&room_name, |room| take_in(cx, room, &query, report, memory.clone()))?;
        if let Some(branch_move) = branch_move {
            return Ok(QueueDecision {
                step: QueueStep::Land(branch_move),
                needs_person: None,
                memory: memory.write(),
            });
        }
    }

    memory.conditions = digest(query.conditions.as_deref().unwrap_or_default());
    let decide = |room: &dyn Room, plan: &Plan| {
        require_queue(plan, room)?;
        let mut memory = memory.clone();
        let step = choosing::choose(room, plan, &mut memory, query.obstacle.is_some())?;
        Ok(QueueDecision { step, needs_person: reason_to_wait(room, plan)?, memory: memory.write() })
    };
    // An idle queue asks again and again, so the usual case is one read.
    let decision = cx.read(&room_name, |room| {
        let plan = tasks::plan(cx, room)?;
        hindrances::is_stored(&plan, &query).then(|| decide(room, &plan)).transpose()
    })?;
    if let Some(decision) = decision {
        return Ok(decision);
    }
    cx.write(&room_name, |room| {
        hindrances::store_obstacle(cx, room, &query)?;
        decide(room, &*tasks::plan(cx, room)?)
    })
}

/// A room that was deleted and made again has none.
fn require_queue(plan: &Plan, room: &dyn Room) -> Result<()> {
    if plan.lands_work() {
        return Ok(());
    }
    Err(Error::validation(format!("room '{}' does not land work: no merge queue was opened there", room.name())))
}

/// Stores what follows from a report. Gives the memory after it, and the move of the branch if one has been pledged.
fn take_in(
    cx: &Context,
    room: &mut dyn Room,
    query: &QueueQuery,
    report: &QueueReport,
    mut memory: Memory,
) -> Result<(Memory, Option<BranchMove>)> {
    room.read_members_first()?;
    let plan = tasks::plan(cx, room)?;
    require_queue(&plan, room)?;
    let mut moves = Moves::new(cx, room, &plan)?;
    let mut branch_move = None;
    match report {
        QueueReport::Tried(result) => {
            let may_land = query.obstacle.is_none() && pauses::notice(room)?.is_none();
            branch_move = Judge { plan: &plan, result, may_land, memory: &mut memory, moves: &mut moves }.judge()?;
        }
        QueueReport::Settled(settlement) => settle(&plan, settlement, &mut moves)?,
    }
    let lines = moves.into_lines();
    drop(plan);
    lines.commit(room)?;
    Ok((memory, branch_move))
}

fn settle<'m>(plan: &'m Plan, settlement: &Settlement, moves: &mut Moves<'m>) -> Result<()> {
    for task in choosing::in_order(plan.in_state(State::Landing).filter(|task| task.status.pledge.is_some())) {
        match settlement.landed.iter().find(|landed| landed.id == task.id) {
            Some(landed) => moves.land(task, Some(&commits::parse_id(&landed.commit)?))?,
            None => moves.withdraw_pledge(task),
        }
    }
    Ok(())
}
