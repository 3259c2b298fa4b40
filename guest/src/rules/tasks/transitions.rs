//! The state machine of a task: who may do what in which state, and what follows.
//!
//! A new state is new rows in [`TABLE`]. In a room that lands work, `commits` turns every action that would make a
//! changed task done into one that leads to the queue.

use Action::{
    Admit, Approve, Cancel, Continue, Enqueue, Fail, Finish, GiveBack, HandIn, Insist, Intend, Land, Overrule, Pass,
    Query, Refuse, Reopen, SendBack, Submit,
};
use Effect::{CountHandIn, CountSetback, Judge, Release, RememberGiver, Restart, Vouch};
use Role::{Anyone, Author, Holder, InWorktree, Person, Queue, Reviewer};

use super::commits;
use super::request::Request;
use crate::model::error::{Error, Result};
use crate::model::task::State::{Blocked, Cancelled, Checking, Done, Failed, Landing, Ready, Review, Stuck, Working};
use crate::model::task::{State, Status, Task};
use crate::types::Verdict;

/// What a caller is to a task. One caller can have several roles.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Also once the task has ended.
    Holder,
    /// A holder whose work `run` commits.
    InWorktree,
    Reviewer,
    Author,
    Person,
    Anyone,
    /// The merge queue, which is no caller.
    Queue,
}

/// What an update means. Callers only name a state, and `done` means one thing from a holder and another from a reviewer.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    /// No change of state: a note, or an edit.
    Continue,
    HandIn,
    Finish,
    Approve,
    SendBack,
    GiveBack,
    Fail,
    Cancel,
    Reopen,
    /// The holder is done, and `run` is yet to commit its work. `HandIn`, `Finish` or one of the next three follows.
    Intend,
    /// The work changes nothing, and the holder is asked whether it means that.
    Query,
    /// It does, and has said why.
    Insist,
    /// The work cannot be accepted as it is.
    Refuse,
    /// A commit is handed in to be checked, and then reviewed.
    Submit,
    /// A commit that needs no review is handed in to land.
    Enqueue,
    /// The commit under review is approved.
    Admit,
    /// A person has a commit land, whatever has become of its task.
    Overrule,
    /// The commit has passed its check, and goes to the reviewer.
    Pass,
    Land,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// The holder lets go of the task and its paths.
    Release,
    /// The caller is not offered the task again.
    RememberGiver,
    /// Counts towards `stuck`, unless the caller is a person.
    CountSetback,
    /// Like `CountSetback`, but a person, and once the author, gives the task a fresh start.
    Restart,
    CountHandIn,
    /// The caller gives this verdict on the hand-in.
    Judge(Verdict),
    /// The caller is recorded as the one who approved it.
    Vouch,
}

pub struct Transition {
    from: &'static [State],
    who: &'static [Role],
    pub action: Action,
    /// `None` leaves the state as it is.
    pub to: Option<State>,
    pub effects: &'static [Effect],
    /// The words for it in the room's log.
    pub verb: Option<&'static str>,
}

const fn moves(
    from: &'static [State],
    who: &'static [Role],
    action: Action,
    to: State,
    effects: &'static [Effect],
    verb: &'static str,
) -> Transition {
    Transition { from, who, action, to: Some(to), effects, verb: Some(verb) }
}

const fn stays(from: &'static [State], who: &'static [Role], action: Action) -> Transition {
    Transition { from, who, action, to: None, effects: &[], verb: None }
}

const IN_CHARGE: &[Role] = &[Author, Person];
const JUDGES: &[Role] = &[Reviewer, Person];
const QUEUED: &[State] = &[Checking, Landing];
const HELD: &[State] = &[Working, Checking, Review, Landing];
const GIVEN_UP: &[State] = &[Ready, Stuck, Failed, Cancelled];

/// The first row that matches applies, and anything else is refused. A blocked task is `Ready` here.
///
/// Every row by which an agent moves a task backwards counts a setback. That is why every loop ends. A `Query` is
/// none, but the next hand-in without a change is accepted or refused.
#[rustfmt::skip]
const TABLE: &[Transition] = &[
    moves(&[Working], &[Holder, Person], HandIn,   Review,    &[CountHandIn],                           "handed in"),
    moves(&[Working], &[Holder],         Finish,   Done,      &[],                                      "finished"),
    moves(&[Working], &[Holder],         Fail,     Failed,    &[],                                      "failed"),
    moves(&[Working], &[Holder],         GiveBack, Ready,     &[Release, RememberGiver, CountSetback],  "gave back"),
    moves(&[Review],  JUDGES,            Approve,  Done,      &[Judge(Verdict::Approve), Vouch],        "approved"),
    moves(&[Review],  JUDGES,            SendBack, Working,   &[Judge(Verdict::Reject), CountSetback],  "sent back"),
    moves(&[Review],  JUDGES,            Fail,     Failed,    &[Judge(Verdict::Reject)],                "failed"),

    stays(&[Working], &[InWorktree], Intend),
    moves(&[Working], &[Holder],     Query,  Working, &[],             "changed nothing for"),
    moves(&[Working], &[Holder],     Insist, Done,    &[],             "changed nothing, and finished"),
    moves(&[Working], &[Holder],     Refuse, Working, &[CountSetback], "could not hand in"),

    // A room that lands work.
    moves(&[Working, Checking],          &[Holder, Person], Submit,   Checking,  &[CountHandIn],                          "handed in"),
    moves(&[Review, Landing],            &[Holder, Person], Submit,   Checking,  &[CountHandIn, CountSetback],            "handed in"),
    moves(&[Working, Checking, Landing], &[Holder],         Enqueue,  Landing,   &[CountHandIn],                          "handed in"),
    moves(&[Review],                     JUDGES,            Admit,    Landing,   &[Judge(Verdict::Approve), Vouch],       "approved"),
    moves(&[Checking],                   &[Person],         Admit,    Landing,   &[Judge(Verdict::Approve), Vouch],       "approved"),
    moves(&[Landing],                    JUDGES,            SendBack, Working,   &[Judge(Verdict::Reject), CountSetback], "sent back"),
    moves(&[Checking],                   &[Person],         SendBack, Working,   &[Judge(Verdict::Reject)],               "sent back"),
    moves(HELD,                          &[Person],         Overrule, Landing,   &[CountHandIn, Vouch],                   "approved a commit for"),
    moves(GIVEN_UP,                      &[Person],         Overrule, Landing,   &[Release, Restart, CountHandIn, Vouch], "approved a commit for"),
    moves(QUEUED,                        IN_CHARGE,         Cancel,   Cancelled, &[],                                     "cancelled"),
    moves(QUEUED,                        IN_CHARGE,         Reopen,   Ready,     &[Release, Restart],                     "reopened"),
    moves(QUEUED,                        &[Person],         Fail,     Failed,    &[],                                     "failed"),
    moves(QUEUED,                        &[Queue],          SendBack, Working,   &[CountSetback],                         "sent back"),
    moves(&[Checking],                   &[Queue],          Pass,     Review,    &[],                                     "checked"),
    moves(&[Checking],                   &[Queue],          Enqueue,  Landing,   &[],                                     "checked"),
    moves(&[Landing],                    &[Queue],          Land,     Done,      &[],                                     "landed"),

    moves(&[Ready, Working, Review, Stuck, Failed],           IN_CHARGE, Cancel, Cancelled, &[],                 "cancelled"),
    moves(&[Working, Review, Stuck, Done, Failed, Cancelled], IN_CHARGE, Reopen, Ready,     &[Release, Restart], "reopened"),
    moves(&[Ready, Working, Stuck, Failed, Cancelled],        &[Person], Finish, Done,      &[],                 "finished"),
    moves(&[Ready, Working, Stuck, Done, Cancelled],          &[Person], Fail,   Failed,    &[],                 "failed"),
    moves(&[Done],                                            &[Person], Cancel, Cancelled, &[],                 "cancelled"),
    // Nobody has it, but those who gave it back can be offered it again.
    Transition { effects: &[Restart], ..stays(&[Ready], IN_CHARGE, Reopen) },

    // These are repeats, by a caller whose first reply may have been lost, or who has something to add.
    stays(&[Review, Done], &[Holder, Person],           HandIn),
    stays(QUEUED,          &[Holder, Person],           HandIn),
    stays(QUEUED,          &[Holder],                   Finish),
    stays(&[Landing],      JUDGES,                      Finish),
    stays(&[Done],         &[Holder, Reviewer, Person], Finish),
    stays(&[Failed],       &[Holder, Reviewer, Person], Fail),
    stays(&[Cancelled],    IN_CHARGE,                   Cancel),

    stays(&State::ALL, &[Anyone], Continue),
];

pub fn roles_of(agent: &str, is_person: bool, task: &Task) -> Vec<Role> {
    let roles = [
        (Holder, task.holder() == agent),
        (Reviewer, task.is_reviewed_by(agent)),
        (Author, task.definition.author == agent),
        (Person, is_person),
        (Anyone, true),
    ];
    roles.into_iter().filter(|(_, applies)| *applies).map(|(role, _)| role).collect()
}

pub fn is_in_charge(roles: &[Role]) -> bool {
    IN_CHARGE.iter().any(|role| roles.contains(role))
}

/// The transition that asking for a state stands for, or the reason why the caller cannot make it.
pub fn transition(task: &Task, request: &Request, roles: &[Role], lands_work: bool) -> Result<&'static Transition> {
    let (agent, asked) = (&*request.agent, request.state);
    let action = action(task, roles, asked)?;
    // An agent that believes itself at work must learn that it is not, even if it only sends a note.
    let has_lost_task = task.status.handed_over_from.as_deref() == Some(agent) && !roles.contains(&Holder);
    let was_called_off = task.status.state == Cancelled && roles.contains(&Holder);
    let is_mistaken = (has_lost_task || was_called_off) && !is_in_charge(roles) && !roles.contains(&Reviewer);
    let expects_working = asked == Some(Working) && action == Continue;
    let is_not_working = task.status.state != Working || roles == [Anyone];
    let is_refused = is_mistaken || (expects_working && is_not_working);

    let refuse = || refusal(task, roles, has_lost_task, asked);
    if is_refused {
        return Err(refuse());
    }
    let action = commits::redirect(task, roles, action, request.commit.as_deref(), lands_work)?;
    row(task, roles, action).ok_or_else(refuse)
}

pub fn row(task: &Task, roles: &[Role], action: Action) -> Option<&'static Transition> {
    TABLE.iter().find(|row| {
        row.action == action && row.from.contains(&task.status.state) && row.who.iter().any(|role| roles.contains(role))
    })
}

fn action(task: &Task, roles: &[Role], asked: Option<State>) -> Result<Action> {
    let Some(asked) = asked else { return Ok(Continue) };
    let id = &task.id;
    let is_holder = roles.contains(&Holder);
    let has_reviewer = task.reviewer().is_some();
    Ok(match (task.status.state, asked) {
        (_, Blocked) => return Err(Error::validation("a task is blocked by its needs: give needs instead")),
        (_, Stuck) => return Err(Error::validation("a task gets stuck by itself: set it to failed to give it up")),
        (_, Checking | Landing) => return Err(Error::validation("a task enters the queue by itself: set it to done")),
        (_, Review) if !has_reviewer => return Err(Error::validation(format!("{id} has no reviewer; set it to done"))),
        (Working, Review | Done) if roles.contains(&InWorktree) => Intend,
        (_, Review) => HandIn,
        (Working | Checking | Review | Landing | Done, Done) if is_holder && has_reviewer => HandIn,
        (Checking | Review, Done) if !is_holder => Approve,
        (_, Done) => Finish,
        (Checking | Landing, Working) if task.status.holder.is_none() => Reopen,
        (Checking | Review | Landing, Working) if !is_holder => SendBack,
        (_, Working) => Continue,
        (Working, Ready) if is_holder => GiveBack,
        (_, Ready) => Reopen,
        (_, Failed) => Fail,
        (_, Cancelled) => Cancel,
    })
}

fn refusal(task: &Task, roles: &[Role], has_lost_task: bool, asked: Option<State>) -> Error {
    let id = &task.id;
    let holder = task.holder();
    let author = &task.definition.author;
    let now = task.state.name();
    let wanted = asked.map_or(now, State::name);
    match (task.status.state, asked) {
        (Working, _) => Error::forbidden(format!("{id} is held by {holder}")),
        (Review, _) => {
            let reviewer = task.reviewer().unwrap_or_default();
            Error::forbidden(format!("{id} was handed in by {holder}, and waits for {reviewer}"))
        }
        (Checking | Landing, _) => Error::forbidden(format!("{id} is {now}: it waits for the merge queue")),
        _ if has_lost_task && holder.is_empty() => Error::forbidden(format!("you no longer hold {id}; it is {now}")),
        _ if has_lost_task => Error::forbidden(format!("you no longer hold {id}; it went to {holder}, and is {now}")),
        (Cancelled, _) if roles.contains(&Holder) => Error::forbidden(format!("{id} was cancelled")),
        (_, Some(Ready | Cancelled)) if !is_in_charge(roles) => {
            Error::forbidden(format!("only {author}, who added {id}, or a person can do that"))
        }
        (Ready, _) => {
            Error::validation(format!("{id} is {now}, so it cannot become {wanted}: someone must take it first"))
        }
        _ => Error::validation(format!("{id} is {now}, so it cannot become {wanted}: set it to ready first")),
    }
}

impl Transition {
    pub fn verdict(&self) -> Option<Verdict> {
        self.effects.iter().find_map(|effect| match effect {
            Judge(verdict) => Some(*verdict),
            _ => None,
        })
    }

    /// The status that it leads to. Recording a verdict is left to the caller, since that needs the room.
    pub fn apply(&self, task: &Task, agent: &str, is_person: bool) -> Result<Status> {
        let mut status = task.status.clone();
        status.state = self.to.unwrap_or(status.state);
        status.is_unchanged &= status.state == Done;
        status.approved_by.take_if(|_| !matches!(status.state, Landing | Done));
        if matches!(self.action, Cancel | Reopen) {
            let was_at_dead_end = status.history.was_at_dead_end || matches!(task.status.state, Failed | Stuck);
            status.history.was_at_dead_end = was_at_dead_end && !is_person;
        }
        for effect in self.effects {
            match effect {
                Release => status = Status { state: status.state, ..status.released() },
                RememberGiver if !task.was_given_back_by(agent) => status.history.given_back_by.push(agent.into()),
                CountSetback if !is_person => status.count_setback(),
                Restart => self.restart(&task.id, &mut status, is_person)?,
                CountHandIn => {
                    status.history.hand_ins += 1;
                    status.given_to = None;
                    status.approved_by = None;
                    status.is_flaky = false;
                }
                Vouch => status.approved_by = Some(agent.into()),
                // What was rejected must not go to the reviewer again, unless the holder attaches it anew.
                Judge(Verdict::Reject) => status.handed_in = None,
                RememberGiver | CountSetback | Judge(_) => {}
            }
        }
        Ok(status)
    }

    fn restart(&self, id: &str, status: &mut Status, is_person: bool) -> Result<()> {
        status.history.given_back_by.clear();
        if is_person {
            status.history.setbacks = 0;
        } else if status.is_out_of_tries() {
            if status.history.was_restarted_by_author {
                return Err(Error::forbidden(format!("{id} has got stuck twice, so only a person can reopen it")));
            }
            status.history.was_restarted_by_author = true;
            status.history.setbacks = 0;
        } else if self.to.is_some() {
            status.count_setback();
        }
        Ok(())
    }
}
