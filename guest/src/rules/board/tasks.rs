//! Which list of the board a task is in, and why.

use super::people::People;
use super::queue::Delays;
use super::sections::{SHOWN_CHARS, item};
use crate::model::error::Result;
use crate::model::job::Job;
use crate::model::run::Role;
use crate::model::task::{MAX_SETBACKS, Plan, RECENTLY_DONE, State, Task};
use crate::rules::tasks::{self, commits, holding};
use crate::rules::{Context, current_job, threads};
use crate::store::Room;
use crate::wit::board::{Board, BoardItem, BoardItemKind};

const NOTE_CHARS: usize = 1000;

/// Each holds the words that go before the task's text.
enum Section {
    NeedsYou(String),
    NeedsOthers(String),
    Stuck(String),
    Working(String),
    Ready,
}

pub fn add_to(board: &mut Board, cx: &Context, room: &dyn Room, people: &People) -> Result<()> {
    let members = room.members()?;
    let delays = Delays::of(cx, room)?;
    let job = current_job::read(room)?;
    // A task that the team's branch has lost may have been done long ago.
    let has_losses = job.as_ref().is_some_and(|job| !job.lost.is_empty());
    let plan = if has_losses { tasks::plan(cx, room)? } else { tasks::outline(cx, room)? };
    let is_lost = |task: &Task| job.as_ref().is_some_and(|job| job.lost_merge(task).is_some());
    for task in plan.at_hand() {
        let state = holding::state_of(cx, members, task);
        let lead = job.as_ref().and_then(|job| lead_in_charge(job, task, people));
        let (list, remark) = match section(&plan, task, state, people, &delays, lead) {
            Some(Section::NeedsOthers(remark)) => (&mut board.needs_others, remark),
            Some(Section::NeedsYou(remark)) => (&mut board.needs_you, remark),
            Some(Section::Stuck(remark)) => (&mut board.stuck, remark),
            Some(Section::Working(remark)) => (&mut board.working, remark),
            Some(Section::Ready) => (&mut board.ready, String::new()),
            None if is_lost(task) => (&mut board.needs_you, "Lost from the team's branch: ".into()),
            None => continue,
        };
        list.push(describe(room, task, state, &remark));
    }
    let done = plan.in_state(State::Done);
    let older = done.len().saturating_sub(RECENTLY_DONE);
    for task in done.skip(older).filter(|task| !is_lost(task)) {
        board.done.push(describe(room, task, State::Done, &remark_on_done(task)));
    }
    Ok(())
}

/// The lead who is told if this task fails. Once the job has ended, the lead has done what it could.
fn lead_in_charge<'j>(job: &'j Job, task: &Task, people: &People) -> Option<&'j str> {
    job.lead().filter(|lead| job.end.is_none() && !job.comes_after(task) && people.run_of(lead).is_some())
}

fn waits_for_person(name: &str, people: &People, remark: String) -> Section {
    if people.is_viewer(name) { Section::NeedsYou(remark) } else { Section::NeedsOthers(remark) }
}

fn remark_on_done(task: &Task) -> String {
    match task.status.landed.as_deref().map(commits::short) {
        Some(merge) if task.status.is_flaky => format!("Landed as {merge}, with a flaky check: "),
        Some(merge) => format!("Landed as {merge}: "),
        None if task.status.is_unchanged => "Unchanged: ".into(),
        None => String::new(),
    }
}

/// `None` for a task that has ended well, or that waits for needs which are under way.
fn section(
    plan: &Plan,
    task: &Task,
    state: State,
    people: &People,
    delays: &Delays,
    lead: Option<&str>,
) -> Option<Section> {
    let reviewer = task.reviewer().unwrap_or_default();
    // An agent that has been started again, or has got the answer that it waited for, is back at the task.
    let is_left_by = |name| task.status.stalled && !people.run_of(name).is_some_and(|run| run.is_busy_with(&task.id));
    let has_intent = task.status.intent.is_some();
    Some(match state {
        State::Failed => match lead {
            Some(lead) => Section::Stuck(format!("Failed, and left to its lead, {lead}: ")),
            None => Section::NeedsYou("Failed: ".into()),
        },
        State::Stuck => Section::NeedsYou(format!("Stuck after {MAX_SETBACKS} setbacks: ")),
        State::Checking | State::Landing => match delays.remark_on(task) {
            Some(remark) => Section::Stuck(remark.into()),
            None if state == State::Checking => Section::Working(format!("Being checked for {reviewer}'s review: ")),
            None => Section::Working("Landing: ".into()),
        },
        State::Review if people.is_person(reviewer) => {
            waits_for_person(reviewer, people, format!("For {reviewer}'s review: "))
        }
        State::Review if people.is_away(reviewer) => Section::Stuck(format!("Its reviewer, {reviewer}, is offline: ")),
        State::Review if is_left_by(reviewer) => {
            Section::Stuck(format!("Its reviewer, {reviewer}, stopped without a verdict: "))
        }
        State::Review => Section::Working(format!("In review with {reviewer}: ")),
        State::Working if has_intent && people.run_of(task.holder()).is_none() => {
            Section::Stuck("Done but not committed, until its holder's run is started again: ".into())
        }
        State::Working if has_intent => Section::Working("About to be committed: ".into()),
        State::Working if is_left_by(task.holder()) => Section::Stuck("Its holder stopped without ending it: ".into()),
        State::Working => Section::Working(String::new()),
        State::Ready => section_of_ready(task, people),
        State::Blocked => {
            let mut needs = task.needs().iter().filter_map(|id| plan.get(id));
            let dead_end = needs.find(|need| matches!(need.state, State::Stuck | State::Failed | State::Cancelled))?;
            Section::Stuck(format!("Blocked behind {} ({}): ", dead_end.id, dead_end.state.name()))
        }
        State::Done | State::Cancelled => return None,
    })
}

fn section_of_ready(task: &Task, people: &People) -> Section {
    let takes_tasks = |name: &str| people.run_of(name).is_none_or(|run| run.role == Role::Worker);
    let would_take = |name: &str| task.is_offered_to(name) && takes_tasks(name);
    let was_given_back = !task.status.history.given_back_by.is_empty();
    let remark = match task.assignee() {
        Some(name) if people.is_person(name) => return waits_for_person(name, people, "Ready: ".into()),
        Some(name) if people.is_away(name) => "Ready, but its agent is offline: ",
        _ if task.state == State::Working => "Its holder is gone: ",
        _ if people.agents_online().next().is_none() => "Ready, but no agent is online: ",
        _ if was_given_back && !people.agents_online().any(|name| would_take(name)) => {
            "Given back, and no other agent can take it: "
        }
        _ => return Section::Ready,
    };
    Section::Stuck(remark.into())
}

/// The note that a person needs in order to move the task on.
fn reason(task: &Task, state: State) -> Option<String> {
    let note = match state {
        State::Review => task.notes.get(&task.status.result?)?,
        State::Failed | State::Stuck => task.notes.values().rev().find(|note| note.text.is_some())?,
        _ => return None,
    };
    let mut text = format!("{}: {}", note.agent_name, note.text.as_ref()?);
    threads::shorten(&mut text, NOTE_CHARS);
    Some(text)
}

fn describe(room: &dyn Room, task: &Task, state: State, remark: &str) -> BoardItem {
    let mut text = task.definition.text.clone();
    threads::shorten(&mut text, SHOWN_CHARS);
    let holder = task.status.holder.as_deref();
    let (agent, awaited) = match state {
        State::Ready => (task.assignee().or(holder), task.assignee()),
        State::Review => (holder, task.reviewer()),
        State::Stuck => (holder.or(task.status.handed_over_from.as_deref()), None),
        _ => (holder, None),
    };
    BoardItem {
        id: Some(task.id.clone()),
        agent_name: agent.map(Into::into),
        note: reason(task, state),
        state: Some(state.into()),
        waiting_for: Vec::from_iter(awaited.map(Into::into)),
        attachment_seq: task.status.handed_in_seq(),
        changed_at: task.changed_at(),
        ..item(BoardItemKind::Task, room.name(), format!("{remark}{text}"))
    }
}
