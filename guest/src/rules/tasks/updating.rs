//! Changing a task: who may, what follows, and whom it concerns.

use super::adding::{check_needs, check_roles, parse_name, parse_needs};

use super::taking::Taking;
use super::{MAX_TEXT_CHARS, find, holding, plan};
use crate::model::error::{Error, Result};
use crate::model::facts::{Facts, TASK, fact};
use crate::model::names::{AgentName, RoomName};
use crate::model::record::{Attachment, Record, verdict_word};
use crate::model::task::{Note, Plan, State, Status, Task};
use crate::model::validate;
use crate::rules::attachments;
use crate::rules::facts::announcement;
use crate::rules::threads::shorten;
use crate::rules::verdicts;
use crate::rules::{Context, members};
use crate::store::{Room, Write};
use crate::types::Verdict;
use crate::wit::tasks::{TaskUpdate, Updated};

const ANNOUNCED_CHARS: usize = 200;

struct Update {
    agent: AgentName,
    is_person: bool,
    id: String,
    state: Option<State>,
    note: Option<String>,
    attachment: Option<Attachment>,
    /// An empty name is anyone.
    assignee: Option<String>,
    needs: Option<Vec<String>>,
}

pub fn update_task(cx: &Context, given: TaskUpdate) -> Result<Updated> {
    validate::optional_length("note", given.note.as_deref(), MAX_TEXT_CHARS)?;
    let update = Update {
        agent: AgentName::parse(&given.agent_name)?,
        is_person: given.person == Some(true),
        id: given.id,
        state: given.state.map(State::from),
        note: given.note.filter(|note| !note.is_empty()),
        attachment: attachments::parse(given.attachment, None)?,
        assignee: given.for_.as_deref().map(parse_name).transpose()?.map(Option::unwrap_or_default),
        needs: given.needs.map(parse_needs).transpose()?,
    };
    let (mut stored, mut taking) = (None, Taking::default());
    let outcome = cx.write(&RoomName::parse(&given.room_name)?, |room| {
        if stored.is_none() {
            members::join_if_needed(cx, room, &update.agent, |room| update.decide(cx, room).map(drop))?;
            let (line, updated) = update.decide(cx, room)?;
            line.map(|line| room.commit(Write::Append(&mut [line]))).transpose()?;
            stored = Some(updated);
        }
        (given.next == Some(true)).then(|| taking.run(cx, room, &update.agent, None)).transpose()
    });
    // Once the change is stored, failing to take the next task must not look as if it were not.
    match stored {
        Some(updated) => Ok(Updated { next: outcome.ok().flatten(), ..updated }),
        None => Err(outcome.expect_err("only a failure stores nothing")),
    }
}

/// Records that a task's holder or reviewer has stopped without ending it. Its author is told, and the board shows it
/// as stuck until it next changes.
pub fn mark_stalled(cx: &Context, agent: &str, room_name: &RoomName, id: &str) -> Result<()> {
    cx.write(room_name, |room| {
        let task = find(&*plan(cx, room)?, room, id)?.clone();
        if task.status.stalled || !task.waits_for(agent) {
            return Ok(());
        }
        let sets = [task.status_fact(&Status { stalled: true, ..task.status.clone() })].into();
        let line = announcement(cx, agent, format!("stopped without ending {id}"), vec![task.definition.author], sets);
        room.commit(Write::Append(&mut [line]))
    })
}

impl Update {
    /// The line to store, unless nothing changes.
    fn decide<'a>(&self, cx: &Context, room: &dyn Room) -> Result<(Option<Record<'a>>, Updated)> {
        let (members, plan) = (room.members()?, plan(cx, room)?);
        let (stored, seq) = (find(&plan, room, &self.id)?, room.head()?.last_seq + 1);
        let was = if holding::has_lapsed(cx, members, stored) {
            holding::freed(&stored.status)
        } else {
            stored.status.clone()
        };
        let (mut status, mut did) = self.transition(stored, &was)?;
        let is_repeat =
            self.state.is_some_and(|state| state != State::Working) && status == was && was.state != State::Ready;
        self.replan(&plan, stored, &mut status, &mut did)?;

        let (mut sets, has_words) = (Facts::new(), !is_repeat && (self.note.is_some() || self.attachment.is_some()));
        let is_holder = was.state == State::Working && was.holder.as_deref() == Some(&self.agent);
        if has_words {
            let note = Note {
                agent_name: self.agent.to_string(),
                text: self.note.clone(),
                has_attachment: self.attachment.is_some(),
            };
            sets.extend([fact(format!("{TASK}/{}/note/{seq}", self.id), &note)]);
            if let Some(text) = self.attachment.as_ref().and_then(|file| file.text.as_ref()).filter(|_| is_holder) {
                status.handed_in = Some((seq, verdicts::sha256(text.as_bytes())));
            }
            let closes = matches!(status.state, State::Done | State::Review) && (is_holder || status.result.is_none());
            status.result = if closes { Some(seq) } else { status.result };
        }
        status.stalled &= status.state == was.state && !has_words;
        let verdict = match (was.state, status.state) {
            (State::Review, State::Done) => Some(Verdict::Approve),
            (State::Review, State::Working | State::Failed) => Some(Verdict::Reject),
            _ => None,
        };
        let judged = verdict.zip(was.handed_in.as_ref());
        sets.extend(judged.map(|(verdict, handed_in)| verdicts::judgement(&self.agent, verdict, handed_in)));
        sets.extend((status != stored.status).then(|| stored.status_fact(&status)));

        let updated = outcome(&plan, stored, &status);
        let mut text = format!("{} {}", if did.is_empty() { "noted on".into() } else { did.join(" and ") }, self.id);
        if let Some(mut note) = self.note.as_ref().map(|note| note.split_whitespace().collect::<Vec<_>>().join(" ")) {
            shorten(&mut note, ANNOUNCED_CHARS);
            text = format!("{text}: {note}");
        }
        let line = (!sets.is_empty()).then(|| Record {
            person: self.is_person,
            verdict: judged.map(|(verdict, _)| verdict_word(verdict).into()),
            attachment: self.attachment.clone(),
            ..announcement(cx, &self.agent, text, concerned(&plan, stored, &status), sets)
        });
        Ok((line, updated))
    }

    fn is_in_charge(&self, task: &Task) -> bool {
        self.is_person || task.definition.author == *self.agent
    }

    /// The status that `state` leads to, and the words for that.
    fn transition(&self, task: &Task, was: &Status) -> Result<(Status, Vec<&'static str>)> {
        let (id, holder, author) = (&self.id, was.holder.as_deref().unwrap_or_default(), &task.definition.author);
        let (is_holder, is_reviewer) = (holder == &*self.agent, task.is_reviewed_by(&self.agent));
        let (is_in_charge, reviewer) = (self.is_in_charge(task), task.definition.reviewer.as_deref());
        let to = |state, did| Ok((Status { state, ..was.clone() }, vec![did]));
        let (same, refuse) = (|| Ok((was.clone(), Vec::new())), |why: String| Err(Error::forbidden(why)));
        let has_lost_it = !is_holder && was.handed_over_from.as_deref() == Some(&self.agent);
        let now = if was.state == State::Ready && task.state == State::Blocked { task.state } else { was.state }.name();
        use State::{Blocked, Cancelled, Done, Failed, Ready, Review, Working};
        match (was.state, self.state) {
            (_, Some(Blocked)) => Err(Error::validation("a task is blocked by its needs: give needs instead")),
            (_, Some(Review)) if reviewer.is_none() => {
                Err(Error::validation(format!("{id} has no reviewer; set it to done")))
            }
            (Working, Some(Done | Review)) if is_holder && reviewer.is_some() => to(Review, "handed in"),
            (Working, Some(Done)) if is_holder => to(Done, "finished"),
            (Working, Some(Failed)) if is_holder => to(Failed, "failed"),
            (Working, Some(Ready)) if is_holder => Ok((holding::freed(was), vec!["gave back"])),
            (Review, Some(Done)) if is_reviewer => to(Done, "approved"),
            (Review, Some(Working)) if is_reviewer => to(Working, "sent back"),
            (Review, Some(Failed)) if is_reviewer => to(Failed, "failed"),
            // A retry, whose first reply may have been lost.
            (Review, Some(Done | Review)) | (Working, Some(Working)) if is_holder => same(),
            (Done, Some(Done)) | (Failed, Some(Failed)) | (Working, Some(Working)) if is_holder || is_reviewer => {
                same()
            }
            (Ready, Some(Ready)) | (Cancelled, Some(Cancelled)) if is_in_charge => same(),
            (_, Some(Ready)) if is_in_charge => Ok((holding::freed(was), vec!["reopened"])),
            (Ready | Working | Review | Failed, Some(Cancelled)) if is_in_charge => to(Cancelled, "cancelled"),
            (_, None) if is_holder || is_reviewer || is_in_charge => same(),
            (Working, _) => refuse(format!("{id} is held by {holder}")),
            (Review, _) => {
                refuse(format!("{id} was handed in by {holder}, and waits for {}", reviewer.unwrap_or_default()))
            }
            (Ready, _) if has_lost_it => refuse(format!("you no longer hold {id}; it is {now}")),
            (_, _) if has_lost_it => refuse(format!("you no longer hold {id}; it went to {holder}, and is {now}")),
            (Cancelled, _) if is_holder => refuse(format!("{id} was cancelled")),
            (_, None | Some(Ready | Cancelled)) if !is_in_charge => {
                refuse(format!("only {author}, who added {id}, or a person can do that"))
            }
            (Ready, Some(state)) => {
                Err(Error::validation(format!("{id} is {now}, so it cannot become {}: take it first", state.name())))
            }
            (_, state) => {
                Err(Error::validation(format!("{id} is {now}, so it cannot become {}", state.map_or(now, State::name))))
            }
        }
    }

    /// Applies `for` and `needs`, where they differ.
    fn replan(&self, plan: &Plan, task: &Task, status: &mut Status, did: &mut Vec<&str>) -> Result<()> {
        let assignee = self.assignee.as_ref().filter(|name| **name != task.assignee().unwrap_or_default());
        let needs = self.needs.as_ref().filter(|needs| *needs != task.needs());
        let is_holder = task.state.is_held() && task.holder() == &*self.agent;
        if !self.is_in_charge(task) && (assignee.is_some() || (needs.is_some() && !is_holder)) {
            let author = &task.definition.author;
            return Err(Error::forbidden(format!("only {author}, who added {}, or a person can change that", self.id)));
        }
        if let Some(name) = assignee {
            check_roles(Some(name), task.definition.reviewer.as_deref())?;
            if status.state.is_held() && !name.is_empty() && !name.eq_ignore_ascii_case(task.holder()) {
                *status = holding::freed(status);
            }
            status.assignee = Some(name.clone());
            did.push("reassigned");
        }
        if let Some(needs) = needs {
            check_needs(plan, &[(&*task.id, &needs[..])].into(), |id| plan.get(id).map_or(&[], Task::needs))?;
            if status.state.is_held() && !needs.iter().all(|need| plan.is_done(need)) {
                *status = holding::freed(status);
            }
            status.needs = Some(needs.clone());
            did.push("changed the needs of");
        }
        Ok(())
    }
}

fn outcome(plan: &Plan, task: &Task, status: &Status) -> Updated {
    let needs = status.needs.as_deref().unwrap_or(task.needs());
    let is_blocked = status.state == State::Ready && !needs.iter().all(|need| plan.is_done(need));
    let is_freed = |other: &&Task| {
        other.state == State::Blocked && other.needs().iter().all(|need| *need == task.id || plan.is_done(need))
    };
    let unblocked = plan.dependents(&task.id).filter(|_| status.state == State::Done).filter(is_freed);
    Updated {
        state: if is_blocked { State::Blocked } else { status.state }.into(),
        unblocked: unblocked.map(|other| other.id.clone()).collect(),
        next: None,
    }
}

fn concerned(plan: &Plan, task: &Task, status: &Status) -> Vec<String> {
    let (was, now, author) = (task.status.state, status.state, &task.definition.author);
    let ends_the_last = now.has_ended() && !was.has_ended() && plan.unended_of(author) == 1;
    let assignee = status.assignee.as_deref().or(task.assignee()).filter(|name| !name.is_empty());
    let names = [
        assignee.filter(|_| now == State::Ready && (was != now || assignee != task.assignee())),
        task.definition.reviewer.as_deref().filter(|_| now == State::Review && was != now),
        Some(task.holder()).filter(|_| was.is_held() && now != was && now != State::Done),
        Some(&**author).filter(|_| ends_the_last || (now == State::Failed && was != now)),
    ];
    names.into_iter().flatten().map(Into::into).collect()
}
