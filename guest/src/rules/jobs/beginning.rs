//! Recording a new job, or taking up the last one again.

use super::memory::Memory;
use crate::model::budget::Budget;
use crate::model::error::{Error, Result};
use crate::model::facts::{Facts, JOB_TEXT, TASK, fact};
use crate::model::job::{Job, Teammate};
use crate::model::names::{AgentName, RoomName};
use crate::model::record::Record;
use crate::model::task::{Definition, Plan, State, Task};
use crate::model::validate;
use crate::rules::facts::some_of;
use crate::rules::tasks::request::{MAX_TEXT_CHARS, Request};
use crate::rules::tasks::{self, in_jobs};
use crate::rules::threads::shorten;
use crate::rules::{Context, attachments, current_job};
use crate::store::{Room, Write};
use crate::wit::jobs::{JobOrder, JobStart};

/// In UTF-8 this still fits an attachment.
const MAX_JOB_CHARS: usize = 200_000;
/// A lead that ends its turn without a plan is asked once more.
const PLANNING_TURNS: u32 = 2;
const ATTACHMENT_NAME: &str = "job.md";

struct Order {
    by: AgentName,
    text: Option<String>,
    is_new: bool,
    agents: Vec<Teammate>,
    budget: Budget,
}

pub fn begin_job(cx: &Context, given: JobOrder) -> Result<JobStart> {
    let room_name = RoomName::parse(&given.room_name)?;
    let order = Order::parse(given)?;
    let mut remarks = Vec::new();
    if order.is_new {
        remarks.extend(cancel_open_tasks(cx, &room_name, &order.by)?);
    }
    let (remark, memory) = cx.write(&room_name, |room| {
        room.read_members_first()?;
        let (line, remark, memory) = decide(cx, room, &order)?;
        room.commit(Write::Append(&mut [line]))?;
        Ok((remark, memory))
    })?;
    remarks.extend(remark);
    Ok(JobStart { remarks, memory: memory.write() })
}

impl Order {
    fn parse(given: JobOrder) -> Result<Self> {
        let mut agents = Vec::new();
        for agent in given.agents {
            agents.push(Teammate { name: AgentName::parse(&agent.name)?.to_string(), role: agent.role.into() });
        }
        let text = given.text.as_deref().map(parse_text).transpose()?;
        Ok(Self { by: AgentName::parse(&given.by)?, text, is_new: given.is_new, agents, budget: given.budget.into() })
    }
}

/// A job is the same one however its file was saved.
fn parse_text(given: &str) -> Result<String> {
    let text = given.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let text = text.trim();
    if text.is_empty() {
        return Err(Error::validation("the job is empty. Say what is to be done, or give no job to go on."));
    }
    if text.contains('\0') {
        return Err(Error::validation("the job is not text, since it holds a zero byte. Save it as UTF-8."));
    }
    validate::length("the job", text, 1..=MAX_JOB_CHARS)?;
    Ok(text.into())
}

/// A task that cannot be cancelled, because it is just landing, goes on to the new job.
fn cancel_open_tasks(cx: &Context, room_name: &RoomName, by: &AgentName) -> Result<Option<String>> {
    let open = cx.read(room_name, |room| {
        let Some(job) = current_job::read(room)? else { return Ok(Vec::new()) };
        let plan = tasks::plan(cx, room)?;
        Ok(job.tasks(&plan).into_iter().filter(|task| !task.state.has_ended()).map(|task| task.id.clone()).collect())
    })?;
    let mut cancelled = Vec::new();
    for id in open {
        let request =
            Request { is_person: true, state: Some(State::Cancelled), ..Request::without_changes(by.clone(), &id) };
        match tasks::apply_request(cx, room_name, &request, false) {
            Ok(_) => cancelled.push(id),
            Err(error) if error.is_storage_failure() => return Err(error),
            Err(_) => {}
        }
    }
    Ok((!cancelled.is_empty()).then(|| format!("Cancelled what was left of the last job: {}.", some_of(&cancelled))))
}

/// The line to store, a remark for the person, and the memory from which events are told.
fn decide<'a>(cx: &Context, room: &dyn Room, order: &Order) -> Result<(Record<'a>, Option<String>, Memory)> {
    let plan = tasks::plan(cx, room)?;
    let last = current_job::read(room)?;
    let is_new_text = order.text.is_some() && (order.is_new || order.text != current_job::last_text(room)?);
    let goes_on = |last: &Job| {
        let has_more_work = last.end.is_some_and(|end| end.is_success) && plan.all().into_iter().any(is_under_way);
        let begins_anew = is_new_text || order.is_new || (order.text.is_none() && has_more_work);
        !begins_anew
    };
    let (mut job, mut did, remark) = match last {
        Some(mut job) if goes_on(&job) => {
            let elapsed_ms = current_job::elapsed_ms(cx, room, &job);
            current_job::stop_clock(room, &mut job, elapsed_ms)?;
            let (did, remark) = (format!("went on with job {}", job.number), describe_return(&job));
            (job, did, remark)
        }
        last => {
            if let Some(last) = last.as_ref().filter(|_| !order.is_new) {
                refuse_if_unfinished(last, &plan)?;
            }
            let job = successor(last.as_ref(), &plan, is_new_text);
            let adopted = Vec::from_iter(&job.adopted);
            let remark = (is_new_text && !adopted.is_empty())
                .then(|| format!("The job takes over the tasks that are still open: {}.", some_of(&adopted)));
            let did = format!("began job {}", job.number);
            (job, did, remark)
        }
    };
    job.by = order.by.to_string();
    job.agents.clone_from(&order.agents);
    job.is_attended = true;
    job.team_since_ms = cx.now_ms();
    job.running_since_ms = Some(cx.now_ms());
    job.budget = order.budget;
    current_job::count_from_now(room, &mut job)?;
    job.end = None;

    let mut sets = in_jobs::give_reviewers(&job, &plan);
    let text = if is_new_text { order.text.clone() } else { current_job::text(room, &job)? };
    arrange_planning(&mut job, &plan, text.as_deref(), &mut sets);
    let mut attachment = None;
    if let Some(text) = text.filter(|_| is_new_text) {
        let start = tasks::quote(&text);
        did += &format!(": {start}");
        sets.extend([fact(JOB_TEXT, &text)]);
        if start != text {
            attachment = attachments::parse(Some(text), Some(ATTACHMENT_NAME.into()))?;
        }
    }
    let mut line = Record { person: true, attachment, ..current_job::line(cx, &job, &order.by, did, Vec::new()) };
    line.sets.extend(sets);
    Ok((line, remark, Memory::at_start(room.head()?.last_seq, &plan)))
}

pub fn is_under_way(task: &Task) -> bool {
    task.state == State::Ready || task.state.is_held()
}

fn describe_return(job: &Job) -> Option<String> {
    if job.end.is_some_and(|end| end.is_success) {
        return Some("This job is done already. To have it done once more, add --new.".into());
    }
    job.has_text.then(|| "Going on with the job that was begun before.".into())
}

/// New words may be a slip in the command that was to go on, or may be meant to replace the job or to follow it. Any
/// guess could spend a night's tokens on the wrong thing.
fn refuse_if_unfinished(last: &Job, plan: &Plan) -> Result<()> {
    let open = Vec::from_iter(last.tasks(plan).into_iter().filter(|task| is_under_way(task)).map(|task| &task.id));
    if last.end.is_some() || !last.has_text || open.is_empty() {
        return Ok(());
    }
    let message = format!(
        "The room has a different job that is unfinished, with these tasks open: {}. To go on with it, give no job. \
         To cancel them and begin this one, add --new.",
        some_of(&open)
    );
    Err(Error::other("JOB_UNFINISHED", message))
}

/// What an earlier job has left at a dead end is no concern of a later one, unless somebody opens it again.
fn successor(last: Option<&Job>, plan: &Plan, has_text: bool) -> Job {
    let first_task = plan.count() as u32;
    let first_unjudged = last.map_or(0, |last| last.end.map_or(first_task, |end| end.next_task));
    let is_open =
        |task: &&Task| is_under_way(task) || (!task.state.has_ended() && task.definition.number >= first_unjudged);
    Job {
        number: last.map_or(0, |last| last.number).saturating_add(1),
        has_text,
        first_task,
        adopted: plan.all().into_iter().filter(is_open).map(|task| task.id.clone()).collect(),
        ..Job::default()
    }
}

/// A job that has no task of its own yet is given to the lead or, with none, becomes one task.
fn arrange_planning(job: &mut Job, plan: &Plan, text: Option<&str>, sets: &mut Facts) {
    let has_own_tasks = plan.count() as u32 > job.first_task;
    match (text, job.lead()) {
        (Some(_), Some(_)) if has_own_tasks => {}
        (Some(_), Some(_)) => job.planning_turns_left = PLANNING_TURNS,
        (Some(text), None) if !has_own_tasks => {
            job.planning_turns_left = 0;
            add_only_task(job, plan, text, sets);
        }
        _ => job.planning_turns_left = 0,
    }
}

fn add_only_task(job: &mut Job, plan: &Plan, text: &str, sets: &mut Facts) {
    let mut ids = (job.number..).map(|number| format!("job-{number}"));
    let id = ids.find(|id| plan.get(id).is_none()).expect("a room has fewer tasks than there are numbers");
    let mut text = text.to_owned();
    if text.chars().count() > MAX_TEXT_CHARS {
        let sequel = format!("\n\nThe whole text is the attachment of the message \"began job {}\".", job.number);
        shorten(&mut text, MAX_TEXT_CHARS - sequel.len() - 1);
        text += &sequel;
        job.whole_task = Some(id.clone());
    }
    let mut task = Definition { number: plan.count() as u32, author: job.by.clone(), text, ..Definition::default() };
    task.reviewer = in_jobs::reviewer_for(job, &task, None);
    sets.extend([fact(format!("{TASK}/{id}"), &task)]);
}
