//! Handing in through git: `done` records an intent, and `run` completes it.

use agent_rooms_guest::rules::{members, pauses, presence, tasks};
use agent_rooms_guest::wit::tasks::TaskState::{Done, Ready, Review, Stuck, Working};
use agent_rooms_guest::wit::tasks::{Briefing, NewTask, TaskUpdate};
use agent_rooms_guest::wit::turns::{Interruption, NextStep, Turn, Work};

use crate::calls::{clear, taken_id, task, update};
use crate::runner::{Runner, committed, plain, reviewed};
use crate::world::World;

fn at_work_on(task: NewTask) -> Runner {
    let mut ann = Runner::ann(|run| run.has_worktree = true);
    ann.world.add(task);
    assert_eq!(ann.step(), "task T");
    ann
}

pub fn briefing(runner: &Runner) -> &Briefing {
    match &runner.last_step {
        Some(NextStep::Turn(Turn { briefing: Some(briefing), .. })) => briefing,
        other => panic!("{other:?} has no briefing"),
    }
}

pub fn last_note(runner: &Runner) -> &str {
    briefing(runner).notes.last().unwrap().note.as_deref().unwrap()
}

#[test]
fn done_is_an_intent_and_the_reviewer_gets_gits_diff() {
    let mut ann = at_work_on(reviewed("T"));
    let cx = ann.world.alone();
    ann.world.add(task("U", vec!["T".into()], vec![]));
    ann.world.add(task("V", vec!["U".into()], vec![]));
    ann.world.add(NewTask { for_: Some("ann".into()), ..plain("other") });
    let own_diff = || TaskUpdate { attachment: Some("+mine".into()), ..update("ann", "T", Done) };
    let done = TaskUpdate { note: Some("Subject\n\nBody".into()), next: Some(true), ..own_diff() };
    let reply = tasks::update_task(&cx, done).unwrap();
    assert_eq!((reply.state, reply.next, reply.hint.is_some()), (Working, None, true));
    assert_eq!(taken_id(tasks::take_task(&cx, "ann".into(), "r".into(), Some("other".into())).unwrap()), None);

    assert_eq!(ann.step(), "commit T: Subject|Body");
    assert_eq!([ann.hand_in("T", committed("a")), ann.hand_in("T", committed("b"))], [Review, Review]);
    tasks::update_task(&cx, TaskUpdate { state: None, ..own_diff() }).unwrap();
    let mut rev = Runner::start(&ann.world, "rev", |_| {});
    assert_eq!(rev.step(), "task T");
    assert_eq!(briefing(&rev).diff.as_deref(), Some("+a"));
    assert_eq!(rev.assignment.as_ref().unwrap().commit, Some("a".repeat(40)));
    assert_eq!(rev.set("T", Done, None).state, Done);

    ann.world.person_sets("U", Done);
    assert_eq!(ann.step(), "task V");
    let needs = &ann.assignment.as_ref().unwrap().needs;
    assert_eq!(Vec::from_iter(needs.iter().map(|need| (&*need.id, need.commit.clone()))), [("T", "a".repeat(40))]);
}

#[test]
fn an_intent_outlasts_a_death_a_clear_a_failure_a_pause_and_a_spent_budget() {
    let mut ann = at_work_on(plain("T"));
    let cx = ann.world.alone();
    presence::keep_alive(&cx, "ann".into()).unwrap();
    ann.set("T", Done, Some("Mended."));
    ann.world.wait(3600);
    clear(&cx).unwrap();
    assert_eq!(Runner::start(&ann.world, "bob", |_| {}).step(), "rest");
    assert!(ann.world.board().stuck[0].text.starts_with("Done but not committed"));
    ann.end(Some("the client is gone"));

    ann.world.add(task("U", vec!["T".into()], vec![]));
    pauses::pause_room(&cx, "r".into(), "pat".into(), None, None).unwrap();
    ann.query.run.budget.max_time_ms = Some(0);
    ann.restart();
    assert_eq!(ann.step(), "commit T: Mended.|");
    assert_eq!(ann.hand_in("T", committed("a")), Done);
    assert_eq!(ann.world.task("T").commit, Some("a".repeat(40)));
    assert!(ann.step().contains("max-time"));

    pauses::resume_room(&cx, "r".into(), "pat".into()).unwrap();
    let mut bob = Runner::start(&ann.world, "bob", |_| {});
    bob.step();
    assert_eq!(briefing(&bob).results[0].note.as_deref(), Some("Mended."));
}

#[test]
fn an_intent_does_not_outlast_another_s_decision() {
    let changes: [fn(&World); 5] = [
        |world| world.person_sets("T", Working),
        |world| world.person_sets("T", Ready),
        |world| world.person_sets("T", Done),
        |world| {
            let reassign = TaskUpdate { state: None, for_: Some("bob".into()), ..update("lead", "T", Ready) };
            tasks::update_task(&world.alone(), reassign).unwrap();
        },
        |world| members::leave_room(&world.alone(), "ann".into(), "r".into()).unwrap(),
    ];
    for change in changes {
        let mut ann = at_work_on(plain("T"));
        ann.set("T", Done, None);
        assert_eq!(ann.step(), "commit T: Work.|");
        change(&ann.world);
        ann.restart();
        let before = ann.world.task("T");
        assert_eq!(ann.hand_in("T", committed("a")), before.state);
        assert_eq!(ann.world.task("T"), before);
        assert!(!ann.step().starts_with("commit"));
    }
}

#[test]
fn a_hand_in_that_changes_nothing_goes_back_until_a_note_insists() {
    let mut ann = at_work_on(reviewed("T"));
    for (note, setbacks) in [(Some("Nothing to do."), 0), (None, 1)] {
        ann.set("T", Done, note);
        assert_eq!(ann.hand_in("T", Work::Unchanged), Working);
        assert_eq!(ann.step(), "task T");
        assert!(last_note(&ann).contains("changed no file"));
        assert_eq!(ann.world.task("T").setbacks, setbacks);
    }
    ann.set("T", Done, Some("Nothing to do."));
    assert_eq!(ann.hand_in("T", Work::Unchanged), Done);
    assert!(ann.world.task("T").unchanged);
    assert_eq!(ann.world.board().done[0].text, "Unchanged: Work.");
    ann.world.person_sets("T", Ready);
    assert!(!ann.world.task("T").unchanged);
}

#[test]
fn a_refused_commit_goes_back_with_its_words_until_the_task_is_stuck() {
    let mut ann = at_work_on(plain("T"));
    let refused = || Work::Refused(Interruption { reason: "lint: @lead has a typo".into() });
    for _ in 0..4 {
        ann.set("T", Done, Some("Mended."));
        assert_eq!(ann.hand_in("T", refused()), Working);
        assert_eq!(ann.step(), "task T");
        assert!(last_note(&ann).ends_with("lint: @lead has a typo"));
    }
    ann.set("T", Done, None);
    assert_eq!(ann.hand_in("T", refused()), Stuck);
    assert_eq!(ann.step(), "rest");
}

#[test]
fn a_name_whose_run_has_died_can_be_used_at_a_terminal() {
    let mut ann = Runner::ann(|run| run.has_worktree = true);
    let cx = ann.world.alone();
    ann.step();
    ann.world.wait(20);
    presence::keep_alive(&cx, "ann".into()).unwrap();
    ann.world.add(plain("T"));
    assert_eq!(taken_id(tasks::take_task(&cx, "ann".into(), "r".into(), None).unwrap()).as_deref(), Some("T"));
    assert_eq!(ann.set("T", Done, None).state, Done);
    assert_eq!(ann.world.board().agents, []);
}
