//! What each agent under `run` is doing, what it waits for, and what it has used. The board and the page show these.

use super::facts::some_of;
use super::tasks::obstacles::Obstacles;
use super::{Context, claims, current_job, live_runs, pauses, presence, tasks, threads};
use crate::model::error::Result;
use crate::model::job::Job;
use crate::model::run::{Phase, Role, RunRecord};
use crate::model::task::State;
use crate::store::Room;
use crate::wit::board::{AgentState, BoardAgent, Spending};

/// An idle agent is shown to wait for a reply only if its question is among this many of the room's latest.
const REQUESTS_SEARCHED: usize = 50;
const MAX_AWAITED: usize = 9;

/// A row for everyone whom `run` has ever started in the room, by name.
pub fn all(cx: &Context, room: &dyn Room) -> Result<Vec<BoardAgent>> {
    let job = current_job::read(room)?;
    let mut rows = Vec::new();
    for (name, member) in room.members()? {
        let Some(run) = member.run.as_deref() else { continue };
        let is_alive = !member.left && live_runs::of(cx, room, name)?.is_some();
        let state = match run.phase {
            Phase::Idle if is_alive => AgentState::Idle,
            Phase::Working if is_alive => AgentState::Working,
            Phase::Waiting if is_alive => AgentState::Waiting,
            _ => AgentState::Stopped,
        };
        rows.push(BoardAgent {
            name: name.clone(),
            room_name: room.name().to_string(),
            state,
            task: run.task.clone().filter(|_| is_alive),
            seconds: cx.now_ms().saturating_sub(run.since_ms) / 1000,
            waits_for: if is_alive { awaited(cx, room, name, run)? } else { None },
            last_action: None,
            tokens: run.usage.tokens(),
            cost: run.usage.dollars(),
            own_budget: own_spending(cx, run, is_alive),
            job_budget: job.as_ref().map_or(Ok(None), |job| spending_for_job(cx, room, job, name))?,
            stopped_by: run.stopped_by.clone(),
        });
    }
    Ok(rows)
}

fn own_spending(cx: &Context, run: &RunRecord, is_alive: bool) -> Option<Spending> {
    let until_ms = if is_alive { cx.now_ms() } else { run.since_ms };
    let spending = run.budget.spending(until_ms.saturating_sub(run.started_ms), run.usage.since(run.usage_at_start));
    (!run.budget.is_unlimited()).then_some(spending)
}

fn spending_for_job(cx: &Context, room: &dyn Room, job: &Job, agent: &str) -> Result<Option<Spending>> {
    let used = current_job::used_by(room, job, agent)?;
    Ok(used.map(|used| job.budget.spending(current_job::elapsed_ms(cx, room, job), used)))
}

/// Words that follow the agent's name.
fn awaited(cx: &Context, room: &dyn Room, agent: &str, run: &RunRecord) -> Result<Option<String>> {
    match run.phase {
        Phase::Working => awaited_in_turn(cx, room, agent),
        Phase::Idle if pauses::notice(room)?.is_some() => Ok(Some("waits for the end of the pause".into())),
        Phase::Idle => match reply_to_own_question(room, agent, None)? {
            None if run.role == Role::Worker => paths_of_next_task(cx, room, agent),
            reply => Ok(reply),
        },
        Phase::Waiting | Phase::Ended => Ok(run.detail.clone()),
    }
}

/// In a turn, an agent waits only while one of its tools does.
fn awaited_in_turn(cx: &Context, room: &dyn Room, agent: &str) -> Result<Option<String>> {
    if let Some(seq) = room.waiting(agent).reply_to.filter(|_| presence::is_waiting(cx, room, agent)) {
        return reply_to_own_question(room, agent, Some(seq));
    }
    let claims = claims::waiting::awaited_by(cx, room, agent)?;
    let held = Vec::from_iter(claims.iter().map(|claim| format!("{}, which {} holds", claim.key, claim.held_by)));
    Ok((!held.is_empty()).then(|| format!("waits for {}", some_of(&held))))
}

/// About the request `seq`, or else about the agent's latest one that is open.
fn reply_to_own_question(room: &dyn Room, agent: &str, seq: Option<u64>) -> Result<Option<String>> {
    for request in threads::requests(room)?.take(REQUESTS_SEARCHED) {
        let request = request?;
        let is_wanted = match seq {
            Some(seq) => request.row.seq == seq,
            None => room.with_record(&request.row, |line| line.agent_name == agent)?,
        };
        if is_wanted && let Some(open) = request.excerpt_if_open(room, None, MAX_AWAITED, 0)? {
            let names = open.waiting_for.unwrap_or_default();
            let from = if names.is_empty() { "anyone".into() } else { some_of(&names) };
            return Ok(Some(format!("waits for a reply to #{} from {from}", open.seq)));
        }
    }
    Ok(seq.map(|seq| format!("waits for a reply to #{seq}")))
}

/// A worker stays idle beside a ready task while somebody holds that task's paths.
fn paths_of_next_task(cx: &Context, room: &dyn Room, agent: &str) -> Result<Option<String>> {
    let plan = tasks::outline(cx, room)?;
    let Some(task) = plan.in_state(State::Ready).find(|task| task.is_offered_to(agent)) else { return Ok(None) };
    let obstacle = Obstacles::for_agent(cx, room, agent)?.first(&task.definition.paths);
    Ok(obstacle.map(|obstacle| format!("waits to take {}: {obstacle}", task.id)))
}
