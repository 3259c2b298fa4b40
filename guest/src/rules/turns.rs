//! Whether an agent that `run` has started gets a turn. Every turn costs tokens, so each needs a reason.

use serde::{Deserialize, Serialize};

use super::delivery::{Inbox, Senders};
use super::{Context, guard, presence, tasks};
use crate::model::error::{Error, Result};
use crate::model::names::{AgentName, RoomName};
use crate::model::presence::Waiting;
use crate::model::task::State;
use crate::wit::tasks::{Briefing, Taken, TaskState};
use crate::wit::turns::*;

/// How many turns in a row other agents' mail may start. Without a limit, two agents could thank each other all night.
const MAX_TURNS_OF_TALK: u32 = 10;

/// What one decision leaves for the next. The host keeps it as text, so that a restart forgets no count.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct Memory {
    told: Option<Told>,
    was_reminded: bool,
    /// How many of the room's tasks had ended. A change is progress, which allows more talk.
    ended_tasks: usize,
    turns_of_talk: u32,
}

/// The task that the agent has had a turn for.
#[derive(Deserialize, PartialEq, Serialize)]
struct Told {
    id: String,
    is_review: bool,
    /// A task that has come back, or a hand-in that has been replaced, is news again.
    setbacks: u32,
    attachment_seq: Option<u64>,
}

pub fn next_turn(cx: &Context, query: TurnQuery) -> Result<TurnDecision> {
    let agent = AgentName::parse(&query.run.agent_name)?;
    let room_name = RoomName::parse(&query.run.room_name)?;

    // Memory that cannot be read costs a few turns at worst, which is better than an agent that cannot start.
    let mut memory: Memory =
        query.memory.as_deref().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    if query.is_starting {
        // Its last turn may have been cut off.
        memory.told = None;
    }

    let (mail, rooms) = look_at_mail(cx, &agent)?;
    let step = decide(cx, &query, &room_name, &mail, &mut memory)?;
    let held = memory.told.as_ref();
    Ok(TurnDecision {
        step,
        assignment: held.map(|told| Assignment {
            id: told.id.clone(),
            is_review: told.is_review,
            commit: None,
            needs: Vec::new(),
        }),
        rooms,
        memory: serde_json::to_string(&memory).expect("stored types have string keys"),
    })
}

/// Who has written to the agent in any of its rooms, and the names of those rooms.
fn look_at_mail(cx: &Context, agent: &str) -> Result<(Senders, Vec<String>)> {
    let mut all = Senders::default();
    let mut rooms = Vec::new();
    let gather = |room: RoomName, here: Senders| {
        rooms.push(room.to_string());
        all.anyone |= here.anyone;
        all.a_person |= here.a_person;
        all.a_person_by_name |= here.a_person_by_name;
    };
    cx.read_rooms_of(agent, None, |room| Inbox::open(room, agent)?.senders(), gather)?;
    Ok((all, rooms))
}

fn decide(
    cx: &Context,
    query: &TurnQuery,
    room_name: &RoomName,
    mail: &Senders,
    memory: &mut Memory,
) -> Result<NextStep> {
    let progress = look_at_room(cx, &query.run.agent_name, room_name)?;
    if let Some(pause) = guard::check_action(cx, query.run.agent_name.clone(), Vec::new())?.refusal {
        // The line that announces a pause is itself a person's message to all, and must not start a turn.
        return Ok(if mail.a_person_by_name { turn_for_mail() } else { rest(format!("rests: {pause}")) });
    }

    if progress.ended_tasks != memory.ended_tasks || mail.a_person || query.has_prompt {
        memory.turns_of_talk = 0;
    }
    memory.ended_tasks = progress.ended_tasks;

    let mut reason_to_rest = None;
    if query.run.role != Role::Lead && !query.is_out_of_turns {
        match look_at_tasks(cx, &query.run.agent_name, room_name, memory)? {
            NextStep::Rest(Rest { reason }) => reason_to_rest = reason,
            step => return Ok(step),
        }
    }
    if query.has_prompt {
        return Ok(turn_for_mail());
    }
    if mail.anyone && memory.turns_of_talk < MAX_TURNS_OF_TALK {
        memory.turns_of_talk += 1;
        return Ok(turn_for_mail());
    }
    if query.run.until_done && progress.all_have_ended {
        return Ok(NextStep::End(RunEnd {
            reason: "is finished: all the room's tasks have ended".into(),
            is_success: true,
        }));
    }
    if mail.anyone {
        return Ok(rest(format!(
            "rests, because it has spent {MAX_TURNS_OF_TALK} turns in a row only on messages from other agents. Its \
             mail stays unread until a person writes to it, it gets a task, or a task ends."
        )));
    }
    Ok(NextStep::Rest(Rest { reason: reason_to_rest }))
}

struct Progress {
    ended_tasks: usize,
    /// False in a room that has no task yet.
    all_have_ended: bool,
}

/// Also shows the agent as waiting there, and fails if it has been removed.
fn look_at_room(cx: &Context, agent: &str, room_name: &RoomName) -> Result<Progress> {
    cx.read(room_name, |room| {
        if !room.has_member(agent)? {
            return Err(Error::not_in_room(agent, room_name));
        }
        room.set_waiting(agent, Waiting { since_ms: cx.now_ms(), ..Waiting::default() });
        let plan = tasks::plan(cx, room)?;
        let ended_states = State::ALL.into_iter().filter(|state| state.has_ended());
        let ended_tasks = ended_states.map(|state| plan.in_state(state).len()).sum();
        Ok(Progress { ended_tasks, all_have_ended: ended_tasks > 0 && ended_tasks == plan.count() })
    })
}

fn look_at_tasks(cx: &Context, agent: &str, room_name: &RoomName, memory: &mut Memory) -> Result<NextStep> {
    presence::note_activity(cx, agent);
    let reason = match cx.write(room_name, |room| tasks::take_unshown(cx, room, agent))? {
        Taken::Task(briefing) => return step_for_task(cx, agent, room_name, &briefing, memory),
        Taken::Standstill(why) => why.warning.map(|warning| format!("waits: {warning}")),
        Taken::MailFirst(_) | Taken::TimedOut(_) | Taken::Finished(_) => None,
    };
    memory.told = None;
    Ok(NextStep::Rest(Rest { reason }))
}

impl Told {
    fn of(briefing: &Briefing) -> Self {
        Self {
            id: briefing.task.id.clone(),
            is_review: briefing.task.state == TaskState::Review,
            setbacks: briefing.task.setbacks,
            attachment_seq: briefing.attachment_seq,
        }
    }
}

/// A task gets one turn, then one more as a reminder, and then shows as stuck.
fn step_for_task(
    cx: &Context,
    agent: &str,
    room_name: &RoomName,
    briefing: &Briefing,
    memory: &mut Memory,
) -> Result<NextStep> {
    let id = &briefing.task.id;
    if memory.told != Some(Told::of(briefing)) {
        // The briefing goes into the prompt, so the lines that it repeats need not go there as mail too.
        let taken = cx.write(room_name, |room| tasks::take_and_show(cx, room, agent, None))?;
        let Taken::Task(briefing) = taken else { return Ok(NextStep::Rest(Rest { reason: None })) };
        memory.told = Some(Told::of(&briefing));
        memory.was_reminded = false;
        return Ok(NextStep::Turn(Turn { briefing: Some(briefing), reminder: None }));
    }
    if !memory.was_reminded {
        memory.was_reminded = true;
        return Ok(NextStep::Turn(Turn { briefing: None, reminder: Some(id.clone()) }));
    }
    tasks::mark_stalled(cx, agent, room_name, id)?;
    Ok(rest(format!("has not finished {id}, which the board now shows as stuck")))
}

/// A turn with no task. The host puts the mail and the person's prompt into every turn.
fn turn_for_mail() -> NextStep {
    NextStep::Turn(Turn { briefing: None, reminder: None })
}

fn rest(reason: String) -> NextStep {
    NextStep::Rest(Rest { reason: Some(reason) })
}

pub fn start_run(cx: &Context, run: Run) -> Result<Option<String>> {
    super::members::enter_room(cx, run.agent_name, run.room_name, None)
}

pub fn check_turn(_: &Context, _: Run, _: Option<Assignment>) -> Result<Option<Interruption>> {
    Ok(None)
}

pub fn set_activity(_: &Context, _: Run, _: Activity) -> Result<()> {
    Ok(())
}

pub fn record_turn(_: &Context, _: Run, _: TurnRecord) -> Result<()> {
    Ok(())
}

pub fn hand_in(_: &Context, _: Run, _: String, _: Work) -> Result<TaskState> {
    Ok(TaskState::Done)
}

pub fn end_run(_: &Context, _: Run, _: Option<String>) -> Result<()> {
    Ok(())
}
