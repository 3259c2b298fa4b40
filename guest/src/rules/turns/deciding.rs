//! Whether an agent gets a turn. Every turn costs tokens, so each needs a reason.

use std::collections::{BTreeSet, VecDeque};

use super::memory::{Memory, Told};
use super::{finishing, recording, runs, stopping};
use crate::model::error::Result;
use crate::model::names::RoomName;
use crate::model::presence::Waiting;
use crate::model::run::Phase;
use crate::model::task::{Plan, State, Task};
use crate::rules::delivery::{Inbox, Senders};
use crate::rules::tasks::{self, Found};
use crate::rules::{Context, current_job, guard, presence};
use crate::store::Room;
use crate::wit::turns::{Assignment, Intent, NextStep, Rest, Role, RunEnd, TaskCommit, Turn, TurnDecision, TurnQuery};

/// How many turns in a row other agents' mail may start. Without a limit, two agents could thank each other all night.
const MAX_TURNS_OF_TALK: u32 = 10;

pub fn next_turn(cx: &Context, query: TurnQuery) -> Result<TurnDecision> {
    let (agent, room_name) = runs::names(&query.run)?;
    let mut memory = Memory::read(query.memory.as_deref());
    if query.is_starting {
        // Its last turn may have been cut off.
        memory.told = None;
    }

    let (mail, rooms) = look_at_mail(cx, &agent)?;
    let mut decision = Decision { cx, query: &query, agent: &agent, room_name: &room_name, memory, assignment: None };
    let step = decision.step(&mail)?;
    let Decision { memory, assignment, .. } = decision;

    // Other agents must see at once that this one has work, or they might end for want of any. A failure to show it
    // must not lose the decision, and the next one shows it again.
    let (phase, task) = match step {
        NextStep::Turn(_) | NextStep::Commit(_) => (Phase::Working, assignment.as_ref().map(|task| &task.id)),
        NextStep::Rest(_) | NextStep::End(_) => (Phase::Idle, None),
    };
    let _ = cx.write(&room_name, |room| {
        recording::keep_budget(room, &agent, query.run.budget)?;
        recording::show(cx, room, &agent, phase, task.cloned(), None)
    });
    Ok(TurnDecision { step, assignment, rooms, memory: memory.write() })
}

/// Who has written to the agent in any of its rooms, and the names of those rooms.
pub fn look_at_mail(cx: &Context, agent: &str) -> Result<(Senders, Vec<String>)> {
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

/// A decision that is being made.
struct Decision<'d> {
    cx: &'d Context,
    query: &'d TurnQuery,
    agent: &'d str,
    room_name: &'d RoomName,
    memory: Memory,
    assignment: Option<Assignment>,
}

/// What the room's tasks have for an agent.
enum Prospect {
    Turn(Box<Turn>),
    /// It has had its turn and its reminder for this task.
    Unfinished(String),
    /// With words for its user, if there is more to say than that.
    Nothing(Option<String>),
}

impl Decision<'_> {
    fn step(&mut self, mail: &Senders) -> Result<NextStep> {
        let Self { cx, query, agent, room_name, .. } = *self;
        if let Some(step) = cx.read(room_name, |room| self.look_at_room(room))? {
            return Ok(step);
        }
        if let Some(pause) = guard::pause_of(cx, agent)? {
            // The line that announces a pause is itself a person's message to all, and must not start a turn.
            if mail.a_person_by_name {
                return Ok(turn_for_mail());
            }
            return Ok(self.end_if_done(true)?.unwrap_or_else(|| rest(format!("rests: {pause}"))));
        }
        if mail.a_person || query.has_prompt {
            self.memory.turns_of_talk = 0;
        }

        if self.has_job_to_plan()? {
            self.memory.turns_of_talk = 0;
            return Ok(NextStep::Turn(Turn { briefing: None, reminder: None, is_planning: true }));
        }

        let takes_tasks = query.run.role != Role::Lead && !query.is_out_of_turns;
        let prospect = if takes_tasks { self.look_at_tasks()? } else { Prospect::Nothing(None) };
        let mut reason = match prospect {
            Prospect::Turn(turn) => return Ok(NextStep::Turn(*turn)),
            _ if query.has_prompt => return Ok(turn_for_mail()),
            // The mail may be the answer that its task was waiting for.
            _ if mail.anyone && self.memory.turns_of_talk < MAX_TURNS_OF_TALK => {
                self.memory.turns_of_talk += u32::from(!query.is_out_of_turns);
                return Ok(turn_for_mail());
            }
            Prospect::Unfinished(id) => {
                tasks::mark_stalled(cx, agent, room_name, &id)?;
                Some(format!("has not finished {id}, which the board now shows as stuck"))
            }
            Prospect::Nothing(reason) => reason,
        };
        if mail.anyone {
            reason = Some(format!(
                "rests, because it has spent {MAX_TURNS_OF_TALK} turns in a row only on messages from other agents. Its \
                 mail stays unread until a person writes to it, it gets a task, or a task ends."
            ));
        }
        Ok(self.end_if_done(false)?.unwrap_or(NextStep::Rest(Rest { reason })))
    }

    /// Gives a step that comes before any turn. Also shows the agent as waiting, and fails if it has been removed.
    fn look_at_room(&mut self, room: &dyn Room) -> Result<Option<NextStep>> {
        let Self { cx, query, agent, .. } = *self;
        let record = runs::current(room, agent)?;
        room.set_waiting(agent, Waiting { since_ms: cx.now_ms(), ..Waiting::default() });
        let plan = tasks::plan(cx, room)?;

        let ended_states = State::ALL.into_iter().filter(|state| state.has_ended());
        let ended_tasks = ended_states.map(|state| plan.in_state(state).len()).sum();
        if ended_tasks != self.memory.ended_tasks {
            self.memory.ended_tasks = ended_tasks;
            self.memory.turns_of_talk = 0;
        }
        if query.run.until_done {
            finishing::note_failures(&mut self.memory, &plan, record);
        }

        let own = Vec::from_iter(plan.held().filter(|task| task.waits_for(agent)));
        if query.run.has_worktree
            && let Some(task) = own.iter().find(|task| task.status.intent.is_some())
        {
            self.assignment = Some(assignment(&plan, task));
            return Ok(Some(NextStep::Commit(intent(task))));
        }
        let is_known = |task: &&&Task| self.memory.told.as_ref().is_some_and(|told| told.id == task.id);
        let is_its_work = |task: &&&Task| task.state == State::Working && query.run.role == Role::Worker;
        let current = own.iter().find(is_known).or_else(|| own.iter().find(is_its_work));
        self.assignment = current.map(|task| assignment(&plan, task));

        let reason = stopping::reason_to_end(cx, room, &query.run, record)?;
        Ok(reason.map(|why| NextStep::End(RunEnd { reason: format!("has stopped: {why}"), is_success: false })))
    }

    fn has_job_to_plan(&self) -> Result<bool> {
        let run = &self.query.run;
        if run.role != Role::Lead || run.job_budget.is_none() {
            return Ok(false);
        }
        let job = self.cx.read(self.room_name, current_job::attended)?;
        Ok(job.is_some_and(|job| job.is_to_be_planned_by(self.agent)))
    }

    /// A task gets one turn, and then one more as a reminder.
    fn look_at_tasks(&mut self) -> Result<Prospect> {
        let Self { cx, query, agent, room_name, .. } = *self;
        presence::note_activity(cx, agent);
        let only_reviews = query.run.role == Role::Reviewer;
        // A take that is overtaken after its first write finds the task its own when it runs again.
        let mut has_taken = false;
        cx.write(room_name, |room| {
            self.assignment = None;
            let (task, mut given) = match tasks::take_for_run(cx, room, agent, only_reviews, &mut has_taken)? {
                Found::Task(task, given) => (task, given),
                Found::Nothing(standstill) => {
                    self.memory.told = None;
                    return Ok(Prospect::Nothing(standstill.map(|why| format!("waits: {why}"))));
                }
            };
            room.read_members_first()?;
            self.assignment = Some(assignment(&*tasks::plan(cx, room)?, &task));

            let told = Some(Told::of(&task));
            if has_taken || self.memory.told != told {
                // The briefing goes into the prompt, so the lines that it repeats need not go there as mail too.
                tasks::mark_shown_lines_read(room, agent, &mut given)?;
                self.memory.told = told;
                self.memory.was_reminded = false;
                let turn = Turn { briefing: Some(given.briefing), reminder: None, is_planning: false };
                return Ok(Prospect::Turn(Box::new(turn)));
            }
            if std::mem::replace(&mut self.memory.was_reminded, true) {
                return Ok(Prospect::Unfinished(task.id));
            }
            Ok(Prospect::Turn(Box::new(Turn { briefing: None, reminder: Some(task.id), is_planning: false })))
        })
    }

    fn end_if_done(&self, is_paused: bool) -> Result<Option<NextStep>> {
        let Self { cx, query, room_name, .. } = *self;
        if !query.run.until_done {
            return Ok(None);
        }
        let end = cx.read(room_name, |room| finishing::end(cx, room, &query.run, &self.memory, is_paused))?;
        Ok(end.map(NextStep::End))
    }
}

fn assignment(plan: &Plan, task: &Task) -> Assignment {
    // A new branch starts from the team's, which has all that has landed, even if a person has rebased it since.
    let may_predate_needs = task.status.needs.is_some() || task.status.handed_over_from.is_some();
    // The next holder goes on from what the last one has handed in.
    let last_commit = task.unlanded_commits().last().filter(|_| plan.lands_work() && task.state == State::Working);
    let mut needs = Vec::new();
    let mut seen = BTreeSet::new();
    let mut to_visit = VecDeque::from_iter(task.needs());
    while let Some(id) = to_visit.pop_front() {
        let Some(need) = plan.get(id).filter(|_| seen.insert(id)) else { continue };
        match need.status.landed.as_ref().or(need.status.commit.as_ref()) {
            Some(_) if need.status.landed.is_some() && !may_predate_needs => {}
            Some(commit) => needs.push(TaskCommit { id: id.clone(), commit: commit.clone() }),
            None => to_visit.extend(need.needs()),
        }
    }
    Assignment {
        id: task.id.clone(),
        is_review: task.state == State::Review,
        commit: task.status.commit.as_ref().or(last_commit).cloned(),
        needs,
        team_commit: task.status.history.team_commit.clone(),
    }
}

fn intent(task: &Task) -> Intent {
    let note = task.note_of_intent();
    let words = note.unwrap_or(&task.definition.text).trim();
    let (subject, rest) = words.split_once('\n').unwrap_or((words, ""));
    let body = if note.is_some() { rest.trim() } else { "" };
    Intent { id: task.id.clone(), subject: subject.trim().into(), body: body.into() }
}

/// A turn with no task. The host puts the mail and the person's prompt into every turn.
fn turn_for_mail() -> NextStep {
    NextStep::Turn(Turn { briefing: None, reminder: None, is_planning: false })
}

fn rest(reason: String) -> NextStep {
    NextStep::Rest(Rest { reason: Some(reason) })
}
