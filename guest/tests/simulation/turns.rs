//! When an agent that `run` has started gets a turn, when a turn must end, and when a run is over.

use agent_rooms_guest::model::error::Kind;
use agent_rooms_guest::rules::{delivery, erasing, members, pauses, rooms, tasks};
use agent_rooms_guest::wit::delivery::UnreadQuery;
use agent_rooms_guest::wit::tasks::TaskState::{Cancelled, Done, Failed, Ready, Stuck, Working};
use agent_rooms_guest::wit::tasks::{NewTask, TaskUpdate};
use agent_rooms_guest::wit::turns::Role;

use crate::calls::{send, taken_id, task, unread, update};
use crate::runner::{Runner, plain, reviewed};
use crate::world::World;

const NOT_IN_ROOM: Kind = Kind::Other("AGENT_NOT_IN_ROOM");

fn pause(world: &World) {
    pauses::pause_room(&world.alone(), "r".into(), "pat".into(), None, None).unwrap();
}

#[test]
fn only_mail_that_is_addressed_to_an_agent_starts_a_turn() {
    let mut ann = Runner::ann(|_| {});
    send(&ann.world.alone(), "bob", &["just thinking aloud"]).unwrap();
    assert_eq!(ann.step(), "rest");
    send(&ann.world.alone(), "bob", &["@ann hello"]).unwrap();
    assert_eq!(ann.step(), "turn");
    ann.read_mail();
    assert_eq!(ann.step(), "rest");
}

#[test]
fn a_task_gets_a_turn_and_a_reminder_and_then_shows_as_stuck() {
    let mut ann = Runner::ann(|_| {});
    ann.world.add(plain("T"));
    assert_eq!([ann.step(), ann.step(), ann.step(), ann.step()], ["task T", "reminder T", "rest", "rest"]);
    assert_eq!(ann.world.board().stuck[0].id.as_deref(), Some("T"));

    ann.restart();
    assert_eq!(ann.step(), "task T", "a person who starts it again wants it to go on");
    assert_eq!(ann.world.board().stuck, []);
}

#[test]
fn talk_ends_after_ten_turns_across_restarts_until_a_person_writes() {
    let mut ann = Runner::ann(|_| {});
    for round in 0..12 {
        send(&ann.world.alone(), "bob", &["@ann thanks"]).unwrap();
        ann.restart();
        assert_eq!(ann.step(), if round < 10 { "turn" } else { "rest" }, "round {round}");
    }
    ann.world.person_says("@ann go on");
    assert_eq!(ann.step(), "turn");
}

#[test]
fn in_a_pause_a_question_from_a_person_starts_one_turn_and_is_read_first_however_much_mail_is_before_it() {
    let mut ann = Runner::ann(|_| {});
    let cx = ann.world.alone();
    ann.world.add(plain("T"));
    send(&cx, "bob", &vec![format!("@ann {}", "x".repeat(990)); 40]).unwrap();
    pause(&ann.world);
    assert_eq!(ann.step(), "rest");
    ann.world.person_says("@ann what are you doing?");
    assert_eq!(ann.step(), "turn");

    let for_a_prompt = UnreadQuery { mentions_only: Some(true), max_bytes: Some(7000), ..unread("ann") };
    let mail = delivery::peek_unread(&cx, for_a_prompt.clone(), false).unwrap();
    assert_eq!((&*mail.messages.last().unwrap().message, mail.has_more), ("@ann what are you doing?", true));
    delivery::mark_read(&cx, mail.token).unwrap();
    assert_eq!(ann.step(), "rest");
    let rest = delivery::peek_unread(&cx, for_a_prompt, false).unwrap();
    assert_eq!(rest.messages[0].seq, 2, "the mail before the question is still unread");
}

#[test]
fn a_task_that_comes_back_within_a_turn_gets_a_new_turn_and_an_approval_gets_none() {
    let mut ann = Runner::ann(|_| {});
    let cx = ann.world.alone();
    ann.world.add(reviewed("T"));
    for round in 0..6 {
        assert_eq!(ann.step(), "task T");
        ann.set("T", Done, None);
        match round % 3 {
            0 => drop(tasks::update_task(&cx, update("rev", "T", Working)).unwrap()),
            1 => ann.world.person_sets("T", Working),
            _ => ann.world.person_sets("T", Ready),
        }
    }
    assert_eq!(ann.step(), "task T");
    ann.set("T", Done, None);
    tasks::update_task(&cx, update("rev", "T", Done)).unwrap();
    assert_eq!(ann.step(), "rest");
    let mail = delivery::peek_unread(&cx, unread("ann"), false).unwrap();
    assert_eq!((mail.messages.len(), mail.needs_turn), (1, false));
}

#[test]
fn a_reviewer_takes_only_reviews_and_an_agent_that_is_out_of_turns_takes_nothing() {
    let mut ann = Runner::ann(|_| {});
    let mut rev = Runner::start(&ann.world, "rev", |run| run.role = Role::Reviewer);
    ann.world.add(plain("A"));
    ann.query.is_out_of_turns = true;
    assert_eq!([ann.step(), rev.step()], ["rest", "rest"]);
    assert_eq!(ann.world.board().ready[0].id.as_deref(), Some("A"));

    ann.query.is_out_of_turns = false;
    ann.world.person_sets("A", Cancelled);
    for id in ["B", "C"] {
        ann.world.add(reviewed(id));
        ann.step();
        ann.set(id, Done, None);
    }
    assert_eq!([rev.step(), rev.step()], ["task B", "reminder B"]);
    rev.read_mail();
    assert_eq!([rev.step(), rev.step()], ["rest", "task C"], "a review that it has left holds up no other");
    assert!(rev.assignment.unwrap().is_review);
}

#[test]
fn what_another_does_to_its_task_ends_a_turn_which_cannot_get_the_task_back() {
    let reassign = TaskUpdate { state: None, for_: Some("bob".into()), ..update("lead", "T", Ready) };
    let by_person = |state| TaskUpdate { person: Some(true), ..update("pat", "T", state) };
    for change in [reassign, update("lead", "T", Cancelled), by_person(Ready), by_person(Done), by_person(Failed)] {
        let mut ann = Runner::ann(|_| {});
        let cx = ann.world.alone();
        ann.world.add(plain("T"));
        ann.step();
        assert_eq!(ann.check(), Ok(None));
        tasks::update_task(&cx, change.clone()).unwrap();
        let state = ann.world.task("T").state;
        assert_eq!(taken_id(tasks::take_task(&cx, "ann".into(), "r".into(), None).unwrap()), None);
        assert!(tasks::update_task(&cx, update("ann", "T", Ready)).is_err());
        assert_eq!(ann.world.task("T").state, state);
        assert!(ann.check().unwrap().is_some(), "{change:?}");
    }
}

#[test]
fn an_agents_own_update_never_ends_its_turn_whatever_follows() {
    for (own, next) in [(Done, Done), (Done, Working), (Ready, Cancelled), (Failed, Ready)] {
        let mut ann = Runner::ann(|_| {});
        ann.world.add(reviewed("T"));
        ann.step();
        // An earlier loss of the task is forgotten.
        ann.world.person_sets("T", Ready);
        assert_eq!(ann.step(), "task T");
        ann.set("T", own, None);
        assert_eq!(ann.check(), Ok(None));
        ann.world.person_sets("T", next);
        assert_eq!(ann.check(), Ok(None), "{own:?}, then {next:?}");
    }
}

#[test]
fn a_persons_verdict_ends_the_reviewers_turn_and_its_own_does_not() {
    let mut ann = Runner::ann(|_| {});
    let mut rev = Runner::start(&ann.world, "rev", |_| {});
    ann.world.add(reviewed("T"));
    ann.step();
    ann.set("T", Done, None);
    assert_eq!(rev.step(), "task T");
    ann.world.person_sets("T", Working);
    assert_eq!(rev.check(), Ok(Some("T no longer waits for its review".into())));
    ann.set("T", Done, None);
    assert_eq!((rev.step(), rev.check()), ("task T".into(), Ok(None)));
    rev.set("T", Done, None);
    assert_eq!(rev.check(), Ok(None));
}

#[test]
fn a_kicked_agents_turn_cannot_bring_it_back_but_a_new_run_can() {
    let mut ann = Runner::ann(|_| {});
    let cx = ann.world.alone();
    let kick = || members::kick_member(&cx, "r".into(), "pat".into(), "ann".into()).unwrap();
    ann.world.add(plain("T"));
    ann.step();
    kick();
    let attempts = [
        send(&cx, "ann", &["still here"]).map(drop),
        members::enter_room(&cx, "ann".into(), "r".into(), None).map(drop),
        tasks::take_task(&cx, "ann".into(), "r".into(), None).map(drop),
        ann.check().map(drop),
        ann.try_step().map(drop),
    ];
    assert_eq!(attempts.map(|outcome| outcome.unwrap_err().kind), [NOT_IN_ROOM; 5]);
    ann.restart();
    assert_eq!(ann.step(), "task T");

    kick();
    ann.record(ann.attempt("last", 7, None));
    ann.end(Some("it was kicked"));
    let board = ann.world.board();
    assert_eq!((board.needs_you, board.stopped[0].tokens), (vec![], 7));
    send(&cx, "ann", &["a kick is no ban"]).unwrap();
}

#[test]
fn an_agent_under_run_takes_no_task_by_itself() {
    for role in [Role::Worker, Role::Reviewer, Role::Lead] {
        let mut ann = Runner::ann(|run| run.role = role);
        let take = || taken_id(tasks::take_task(&ann.world.alone(), "ann".into(), "r".into(), None).unwrap());
        ann.world.add(plain("T"));
        assert_eq!((take(), ann.world.task("T").state), (None, Ready));
        assert_eq!(ann.step(), if role == Role::Worker { "task T" } else { "rest" });
    }
}

#[test]
fn a_turn_is_not_tried_again_once_its_task_is_finished_or_in_a_pause() {
    for has_worktree in [false, true] {
        let mut ann = Runner::ann(|run| run.has_worktree = has_worktree);
        ann.world.add(plain("T"));
        ann.step();
        assert!(ann.needs_retry());
        pause(&ann.world);
        assert!(!ann.needs_retry());
        ann.world.person_says("@ann what is wrong?");
        assert!(ann.needs_retry());
        ann.set("T", Done, None);
        assert!(!ann.needs_retry());
    }
}

#[test]
fn a_room_that_was_deleted_and_made_again_is_not_the_runs_room() {
    let mut ann = Runner::ann(|_| {});
    let cx = ann.world.alone();
    erasing::delete_room(&cx, "r".into(), true).unwrap();
    assert_eq!(ann.check().unwrap_err().kind, Kind::RoomNotFound);
    rooms::create_room(&cx, "r".into(), None).unwrap();
    send(&cx, "ann", &["its turn joins the new one"]).unwrap();
    assert_eq!([ann.check().unwrap_err().kind, ann.try_step().unwrap_err().kind], [NOT_IN_ROOM; 2]);
}

#[test]
fn agents_that_give_a_task_back_to_each_other_come_to_rest() {
    let first = Runner::ann(|_| {});
    let world = first.world.clone();
    let mut agents = [first, Runner::start(&world, "bob", |_| {})];
    world.add(plain("T"));
    let mut turns = 0;
    for _ in 0..10 {
        for agent in &mut agents {
            if agent.step() == "task T" {
                turns += 1;
                agent.set("T", Ready, None);
                // A lead that reopens whatever is given back.
                let _ = tasks::update_task(&world.alone(), update("lead", "T", Ready));
            }
        }
    }
    assert_eq!((turns, world.task("T").state), (10, Stuck));
}

/// A worker with `until-done` whose first seconds are over.
fn until_done(world: &World, agent: &str) -> Runner {
    Runner::start(world, agent, |run| {
        run.until_done = true;
        run.min_time_ms = Some(0);
    })
}

#[test]
fn until_done_waits_five_seconds_and_judges_only_the_tasks_that_it_saw_open() {
    let mut ann = Runner::ann(|run| run.until_done = true);
    ann.world.add(plain("A"));
    ann.world.add(task("B", vec!["A".into()], vec![]));
    ann.step();
    ann.set("A", Failed, None);
    assert_eq!(ann.step(), "rest");
    ann.world.wait(5);
    assert_eq!(ann.step(), "has stopped: no task can move on. A has failed, B is blocked");

    ann.world.person_sets("B", Cancelled);
    ann.restart();
    assert_eq!(ann.step(), "rest");
    ann.world.add(plain("C"));
    ann.step();
    ann.set("C", Done, None);
    ann.world.wait(5);
    assert_eq!(ann.step(), "success");
}

#[test]
fn until_done_waits_for_an_agent_that_is_in_a_turn_or_about_to_be_unless_it_is_dead() {
    let mut lead = Runner::start(&crate::calls::with_room(0), "lead", |run| run.role = Role::Lead);
    let mut ann = until_done(&lead.world, "ann");
    assert_eq!(ann.step(), "rest", "the lead is starting");
    lead.world.add(plain("T"));
    assert_eq!([lead.step(), ann.step()], ["rest", "task T"]);
    ann.set("T", Failed, None);
    assert_eq!(ann.step(), "rest", "the lead has been told, and may reopen it");
    assert_eq!([lead.step(), ann.step()], ["turn", "rest"]);
    lead.world.wait(20);
    assert_eq!(ann.step(), "has stopped: no task can move on. T has failed");
}

#[test]
fn until_done_does_not_wait_for_what_nobody_will_do() {
    let start = |task: NewTask| {
        let world = crate::calls::with_room(0);
        world.add(task);
        until_done(&world, "ann")
    };
    let mut ann = start(NewTask { for_: Some("nobody".into()), ..plain("T") });
    assert!(ann.step().ends_with("T has no agent that can take it"));

    let mut ann = start(plain("T"));
    ann.step();
    ann.set("T", Ready, None);
    assert!(ann.step().ends_with("T has no agent that can take it"));

    let mut ann = start(plain("T"));
    assert_eq!([ann.step(), ann.step()], ["task T", "reminder T"]);
    assert!(ann.step().ends_with("T was left unfinished by ann"));

    let mut ann = start(task("T", vec![], vec!["src".into()]));
    let review = TaskUpdate { state: None, reviewer: Some("rev".into()), ..update("lead", "T", Ready) };
    tasks::update_task(&ann.world.alone(), review).unwrap();
    ann.world.add(task("U", vec![], vec!["src".into()]));
    ann.step();
    ann.set("T", Done, None);
    assert!(ann.step().contains("T waits for rev's review"));

    send(&ann.world.alone(), "rev", &["I am at my desk"]).unwrap();
    assert_eq!(ann.step(), "rest");
    ann.world.wait(301);
    pause(&ann.world);
    assert_eq!(ann.step(), "rest", "whoever has paused the room may put things right");
    pauses::resume_room(&ann.world.alone(), "r".into(), "pat".into()).unwrap();
    ann.read_mail();
    assert!(ann.step().contains("T waits for rev's review"));
}
