//! The order of the queue, and how it finds whom to blame.

use agent_rooms_guest::rules::{erasing, landing, pauses};
use agent_rooms_guest::wit::board::BoardItemKind;
use agent_rooms_guest::wit::landing::{Pledge, QueueStep};
use agent_rooms_guest::wit::tasks::TaskState::{
    Cancelled, Checking, Done, Failed, Landing, Ready, Review, Stuck, Working,
};
use agent_rooms_guest::wit::tasks::TaskUpdate;

use super::queue::Nature::{self, Conflicting, Flaky, Good, Red, Rival};
use super::queue::Queue;
use crate::calls::{clear, page, texts, update};
use crate::runner::{plain, reviewed};

/// The tasks are A, B, C and so on.
fn with_hand_ins(natures: &[Nature]) -> Queue {
    let mut queue = Queue::new();
    for (id, nature) in ('A'..).zip(natures) {
        queue.hand_in(plain(&id.to_string()), *nature);
    }
    queue
}

fn mail_of(queue: &Queue, agent: &str) -> Vec<String> {
    texts(page(&queue.world.alone(), Some(agent)).unwrap().messages)
}

#[test]
fn eight_good_hand_ins_take_two_checks_and_land_oldest_first() {
    let mut queue = Queue::new();
    queue.begin(plain("Z"));
    for id in ["A", "B", "C", "D", "E", "F", "G"] {
        queue.hand_in(plain(id), Good);
    }
    let commit = queue.commit(Good);
    queue.done("Z", "Z", Some(&commit)).unwrap();
    queue.run();
    assert_eq!(queue.checks, ["ABCD", "EFGZ"]);
    let last = queue.world.task("Z");
    assert_eq!((last.state, last.commit, last.landed), (Done, Some(commit), Some(queue.head())));
    assert_eq!(mail_of(&queue, "lead").len(), 1, "the author hears only of the last");
}

#[test]
fn what_was_checked_together_lands_without_another_check_in_whatever_order_it_is_approved() {
    let mut queue = Queue::new();
    for id in ["A", "B", "C"] {
        queue.hand_in(reviewed(id), Good);
    }
    queue.run();
    for id in ["C", "A", "B"] {
        assert_eq!(queue.done("rev", id, None).unwrap(), Landing);
    }
    queue.run();
    assert_eq!((queue.checks.join(" "), queue.landed()), ("ABC".into(), "ABC".into()));
}

#[test]
fn what_is_not_approved_is_never_tried_with_what_is() {
    let mut queue = with_hand_ins(&[Good]);
    queue.hand_in(reviewed("B"), Good);
    queue.hand_in(plain("C"), Good);
    queue.run();
    assert_eq!(queue.checks, ["AC", "B"]);
    assert_eq!((queue.landed(), queue.state("B")), ("AC".into(), Review));
}

#[test]
fn after_a_failure_the_innocent_land_and_the_guilty_is_tried_twice_before_the_branch_is() {
    let mut queue = with_hand_ins(&[Good, Red, Good]);
    queue.run();
    assert_eq!(queue.checks, ["ABC", "A", "B", "B", "", "C"]);
    assert_eq!(queue.landed(), "AC");
    let guilty = queue.world.task("B");
    let note = guilty.notes[0].note.as_deref().unwrap();
    assert_eq!((guilty.state, guilty.setbacks), (Working, 1));
    assert!(note.starts_with("The check fails.") && note.contains("test_a is red") && note.chars().count() <= 4000);
    assert!(mail_of(&queue, "B")[0].starts_with("sent back B: The check fails."));
    assert_eq!(mail_of(&queue, "lead"), [""; 0], "a check's output mentions nobody");
    assert!(queue.world.board().done.iter().all(|line| !line.text.contains("flaky")));
}

#[test]
fn of_two_that_fail_only_together_the_later_goes_back_and_a_conflict_costs_no_check() {
    let mut queue = with_hand_ins(&[Rival, Conflicting, Rival]);
    queue.run();
    assert_eq!(queue.checks, ["AC", "A", "C", "C", ""]);
    assert_eq!(["A", "B", "C"].map(|id| queue.state(id)), [Done, Working, Working]);
    assert_eq!(mail_of(&queue, "B"), ["sent back B: It conflicts in a.txt. @B"]);
}

#[test]
fn a_tree_that_passes_at_the_second_try_lands_and_is_reported() {
    for natures in [&[Flaky][..], &[Good, Flaky]] {
        let mut queue = with_hand_ins(natures);
        queue.run();
        let is_flaky = Vec::from_iter(queue.world.board().done.iter().map(|line| line.text.contains("flaky")));
        assert_eq!(is_flaky, Vec::from_iter(natures.iter().map(|nature| *nature == Flaky)));
    }
}

#[test]
fn a_branch_that_fails_alone_halts_the_queue_until_something_changes() {
    let mut queue = with_hand_ins(&[Good]);
    queue.failures_to_come = 4;
    queue.run();
    queue.hand_in(reviewed("B"), Good);
    clear(&queue.world.alone()).unwrap();
    queue.run();
    assert_eq!(queue.checks, ["A", "A", "", ""]);
    assert!(queue.needs_person.as_ref().unwrap().contains("test_a is red"));
    let board = queue.world.board();
    assert!(board.needs_you[0].kind == BoardItemKind::Queue && board.needs_you[0].text.contains("fails its check"));
    assert_eq!((board.stuck.len(), queue.world.task("A").setbacks), (2, 0));

    erasing::redact_text(&queue.world.alone(), "r".into(), "test_a".into(), true).unwrap();
    queue.run();
    assert_eq!(queue.needs_person.as_deref(), Some("[redacted]"));

    let (commit, merge) = (queue.commit(Good), queue.commit(Good));
    queue.branch.push(Pledge { id: "-".into(), commit, merge });
    queue.run();
    assert_eq!((queue.landed(), queue.state("B"), &queue.needs_person), ("-A".into(), Review, &None));
}

#[test]
fn one_failure_of_the_branch_halts_nothing_and_a_restart_ends_a_halt() {
    let mut queue = with_hand_ins(&[Red]);
    queue.failures_to_come = 3;
    queue.run();
    assert_eq!((queue.state("A"), &queue.needs_person), (Working, &None));

    queue.hand_in(plain("B"), Good);
    queue.failures_to_come = 4;
    queue.run();
    assert_eq!(queue.state("B"), Landing);
    queue.restart(false);
    queue.run();
    assert_eq!(queue.state("B"), Done);
}

#[test]
fn from_red_failures_go_to_the_holder_until_something_has_landed() {
    let mut queue = with_hand_ins(&[Good]);
    queue.restart(true);
    queue.failures_to_come = 2;
    queue.run();
    assert_eq!((queue.state("A"), queue.checks.len()), (Working, 2));
    queue.hand_in(plain("B"), Good);
    queue.run();
    queue.hand_in(plain("C"), Good);
    queue.failures_to_come = 4;
    queue.run();
    assert_eq!((queue.landed(), queue.state("C"), queue.needs_person.is_some()), ("B".into(), Landing, true));
}

#[test]
fn the_fifth_failure_leaves_a_task_stuck_and_tells_its_author() {
    let mut queue = with_hand_ins(&[Red]);
    for _ in 0..4 {
        queue.run();
        let commit = queue.commit(Red);
        assert_eq!(queue.done("A", "A", Some(&commit)).unwrap(), Landing);
    }
    queue.run();
    assert_eq!(queue.state("A"), Stuck);
    assert!(mail_of(&queue, "lead")[0].contains("stuck after 5 setbacks"));
}

#[test]
fn a_change_during_the_check_keeps_that_tree_from_landing() {
    let changes: [fn(&mut Queue); 4] = [
        |queue| queue.world.person_sets("A", Cancelled),
        |queue| queue.world.person_sets("A", Working),
        |queue| {
            let review = TaskUpdate { state: None, reviewer: Some("rev".into()), ..update("pat", "A", Ready) };
            assert_eq!(queue.change(review).unwrap(), Checking);
        },
        |queue| {
            let commit = queue.commit(Red);
            queue.done("A", "A", Some(&commit)).unwrap();
        },
    ];
    for change in changes {
        let mut queue = with_hand_ins(&[Good, Good]);
        queue.step();
        change(&mut queue);
        queue.run();
        assert_eq!(queue.landed(), "B");
    }
}

#[test]
fn a_pledged_task_takes_only_notes_and_a_kill_lands_it_once_or_not_at_all() {
    for has_moved in [false, true] {
        let mut queue = with_hand_ins(&[Good]);
        queue.step();
        let step = queue.ask();
        assert!(matches!(step, QueueStep::Land(_)));
        if has_moved {
            queue.perform(step);
        }
        let note = || TaskUpdate { state: None, note: Some("Good.".into()), ..update("pat", "A", Ready) };
        let edits =
            [TaskUpdate { text: Some("Other.".into()), ..note() }, TaskUpdate { for_: Some("B".into()), ..note() }];
        for change in
            [Cancelled, Ready, Failed, Working].map(|state| update("pat", "A", state)).into_iter().chain(edits)
        {
            assert!(queue.change(change).unwrap_err().message.contains("can no longer be changed"));
        }
        assert_eq!(queue.change(note()).unwrap(), Landing);

        clear(&queue.world.alone()).unwrap();
        queue.restart(false);
        queue.step();
        queue.ask();
        assert_eq!(queue.state("A"), if has_moved { Done } else { Landing });
        assert_eq!(queue.change(update("pat", "A", Cancelled)).is_ok(), !has_moved);
        queue.run();
        assert_eq!(queue.landed(), if has_moved { "A" } else { "" });
    }
}

#[test]
fn an_obstacle_holds_up_landing_but_no_review_and_the_board_says_why() {
    let mut queue = with_hand_ins(&[Good]);
    queue.hand_in(reviewed("B"), Good);
    queue.step();
    queue.query.obstacle = Some("you have team/r checked out".into());
    queue.run();
    let lines = page(&queue.world.alone(), None).unwrap().messages.len();
    queue.run();
    assert_eq!(page(&queue.world.alone(), None).unwrap().messages.len(), lines, "it is said once");
    assert_eq!([queue.state("A"), queue.state("B")], [Landing, Review]);
    assert_eq!(queue.world.board().needs_you[0].text, "Landing waits: you have team/r checked out");

    queue.query.obstacle = None;
    queue.run();
    assert_eq!((queue.landed(), queue.world.board().needs_you), ("A".into(), vec![]));
}

#[test]
fn nothing_lands_in_a_pause_not_even_what_was_being_checked() {
    let mut queue = with_hand_ins(&[Good]);
    queue.step();
    pauses::pause_room(&queue.world.alone(), "r".into(), "pat".into(), None, None).unwrap();
    queue.run();
    assert_eq!(queue.state("A"), Landing);
    pauses::resume_room(&queue.world.alone(), "r".into(), "pat".into()).unwrap();
    queue.run();
    assert_eq!((queue.state("A"), queue.checks.len()), (Done, 1));
}

#[test]
fn with_no_queue_alive_the_board_says_that_hand_ins_wait() {
    let stops: [fn(&Queue); 2] =
        [|queue| queue.world.wait(20), |queue| landing::keep_queue(&queue.world.alone(), "r".into(), false).unwrap()];
    for stop in stops {
        let mut queue = with_hand_ins(&[Good]);
        stop(&queue);
        assert!(queue.world.board().stuck[0].text.contains("team run"));
        queue.restart(false);
        assert_eq!(queue.world.board().working[0].text, "Landing: Work.");
    }
}

#[test]
fn an_idle_step_reads_no_more_in_a_large_plan() {
    let bytes_read = |count: usize| {
        let mut queue = Queue::new();
        (0..count).for_each(|number| queue.world.add(plain(&format!("T{number:03}"))));
        let cx = queue.world.alone();
        queue.ask_in(&cx).unwrap();
        let before = queue.world.state().bytes_read;
        assert_eq!(queue.ask_in(&cx).unwrap(), QueueStep::Rest);
        queue.world.state().bytes_read - before
    };
    assert!(bytes_read(300) <= bytes_read(30) + 100);
}
