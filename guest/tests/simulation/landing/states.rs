//! What agents and people can make of a task in a room that lands work.

use agent_rooms_guest::rules::{erasing, members, tasks};
use agent_rooms_guest::wit::landing::{ChangedFile, QueueStep};
use agent_rooms_guest::wit::tasks::TaskState::{
    Blocked, Cancelled, Checking, Done, Failed, Landing, Ready, Review, Working,
};
use agent_rooms_guest::wit::tasks::{Briefing, NewTask, Taken, TaskUpdate};
use agent_rooms_guest::wit::turns::{Committed, Work};

use super::queue::Nature::{self, Good, Red};
use super::queue::Queue;
use crate::calls::{task, update, with_room};
use crate::intents::{briefing, last_note};
use crate::runner::{Runner, plain, reviewed};

fn with_paths(task: NewTask) -> NewTask {
    NewTask { paths: Some(vec!["src".into()]), ..task }
}

fn take(queue: &Queue, agent: &str) -> Taken {
    tasks::take_task(&queue.world.alone(), agent.into(), "r".into(), None).unwrap()
}

fn review(queue: &Queue) -> Briefing {
    match take(queue, "rev") {
        Taken::Task(briefing) => briefing,
        other => panic!("{other:?} is no review"),
    }
}

fn in_worktree(queue: &Queue, agent: &str) -> Runner {
    Runner::start(&queue.world, agent, |run| run.has_worktree = true)
}

/// Ends the runner's turn on a task with a commit, which it gives.
fn finish(runner: &mut Runner, queue: &mut Queue, id: &str, nature: Nature) -> String {
    let commit = queue.commit(nature);
    runner.set(id, Done, Some("Mended."));
    assert!(runner.step().starts_with("commit"));
    runner.hand_in(id, Work::Committed(Committed { commit: commit.clone(), diff: "+a".into() }));
    commit
}

#[test]
fn paths_stay_held_and_dependents_blocked_until_the_commit_has_landed() {
    let mut queue = Queue::new();
    queue.begin(with_paths(reviewed("A")));
    queue.world.add(with_paths(plain("B")));
    queue.world.add(task("C", vec!["A".into()], vec![]));
    assert!(queue.done("A", "A", None).unwrap_err().message.contains("handed in with a commit"));
    assert!(queue.done("A", "A", Some("--all")).unwrap_err().message.contains("full id"));
    let commit = queue.commit(Good);
    let assert_waits = |queue: &Queue, state| {
        assert_eq!([queue.state("A"), queue.state("C")], [state, Blocked]);
        assert!(matches!(take(queue, "bob"), Taken::TimedOut(_)));
        assert_eq!(queue.done("A", "A", Some(&commit)).unwrap(), state, "a repeat changes nothing");
    };

    queue.done("A", "A", Some(&commit)).unwrap();
    assert_waits(&queue, Checking);
    assert!(queue.done("rev", "A", None).is_err());
    queue.run();
    assert_waits(&queue, Review);
    assert_eq!(review(&queue).diff, Some(format!("+{commit}")));
    queue.done("rev", "A", None).unwrap();
    assert_waits(&queue, Landing);
    queue.run();
    assert_eq!([queue.state("A"), queue.state("C")], [Done, Ready]);
    assert!(matches!(take(&queue, "bob"), Taken::Task(_)));
}

#[test]
fn a_new_commit_needs_a_new_approval() {
    let mut queue = Queue::new();
    let first = queue.hand_in(reviewed("A"), Good);
    queue.run();
    assert_eq!(queue.done("rev", "A", Some(&first)).unwrap(), Landing);
    let second = queue.commit(Good);
    assert_eq!(queue.done("A", "A", Some(&second)).unwrap(), Checking);
    queue.run();
    assert!(queue.done("rev", "A", None).unwrap_err().message.contains("has changed"));
    assert_eq!(review(&queue).diff, Some(format!("+{second}")));
    assert!(queue.done("rev", "A", Some(&first)).unwrap_err().message.contains(&second));
    queue.done("rev", "A", None).unwrap();
    queue.run();
    assert_eq!(queue.tree(), [second]);
}

#[test]
fn a_rejected_or_cancelled_commit_cannot_land_under_another_task() {
    let mut queue = Queue::new();
    let commit = queue.hand_in(plain("A"), Good);
    queue.world.person_sets("A", Ready);
    queue.world.person_sets("A", Cancelled);
    queue.begin(plain("B"));
    assert!(queue.done("B", "B", Some(&commit)).unwrap_err().message.contains("a commit of its own"));
    queue.hand_in(plain("C"), Good);
    let QueueStep::Check(trial) = queue.ask() else { panic!("C is not tried") };
    assert!(trial.unlanded.iter().any(|unlanded| unlanded.id == "A" && unlanded.commit == commit));
}

#[test]
fn a_persons_done_lands_the_last_commit_from_any_state() {
    for state in [Checking, Review, Working, Ready, Failed, Cancelled] {
        let mut queue = Queue::new();
        let commit = queue.hand_in(reviewed("A"), Good);
        match state {
            Checking => {}
            Review => queue.run(),
            _ => queue.world.person_sets("A", state),
        }
        assert_eq!(queue.state("A"), state);
        assert_eq!(queue.done("pat", "A", None).unwrap(), Landing);
        let QueueStep::Check(trial) = queue.ask() else { panic!("A is not tried") };
        assert_eq!((&*trial.candidates[0].agent_name, trial.candidates[0].approved_by.as_deref()), ("A", Some("pat")));
        queue.run();
        assert_eq!((queue.tree(), queue.world.task("A").held_by), (vec![commit], Some("A".into())));
    }
}

#[test]
fn only_a_task_with_nothing_to_land_is_done_at_once() {
    let mut queue = Queue::new();
    queue.begin(plain("A"));
    assert!(queue.done("pat", "A", None).unwrap_err().message.contains("nothing for A that could land"));
    assert_eq!(queue.done("A", "A", None).unwrap(), Done);
    queue.world.add(with_paths(plain("B")));
    assert_eq!(queue.done("pat", "B", None).unwrap(), Done);
    assert!(queue.world.task("A").unchanged && queue.world.task("B").unchanged);

    queue.hand_in(plain("C"), Red);
    queue.run();
    assert!(queue.done("C", "C", None).is_err(), "it has changed something");
    queue.world.add(plain("D"));
    let commit = queue.commit(Red);
    assert_eq!(queue.done("pat", "D", Some(&commit)).unwrap(), Landing);
    queue.run();
    assert_eq!(queue.state("D"), Ready, "it has no holder to go back to");
}

#[test]
fn a_commit_that_the_branch_has_already_goes_back_once() {
    let mut queue = Queue::new();
    queue.begin(with_paths(plain("A")));
    for expected in [Working, Done] {
        queue.done("A", "A", Some(&queue.head())).unwrap();
        queue.run();
        assert_eq!(queue.state("A"), expected);
    }
    assert!(queue.world.task("A").unchanged && queue.world.task("A").landed.is_none());
}

#[test]
fn a_review_from_before_the_room_landed_work_ends_only_through_the_queue() {
    let world = with_room(0);
    let commit = "a".repeat(40);
    for (new, commit) in [(reviewed("A"), Some(commit.clone())), (with_paths(reviewed("B")), None)] {
        let id = new.id.clone();
        world.add(new);
        tasks::take_task(&world.alone(), "ann".into(), "r".into(), Some(id.clone())).unwrap();
        let hand_in = TaskUpdate { commit, attachment: Some("+a".into()), ..update("ann", &id, Done) };
        assert_eq!(tasks::update_task(&world.alone(), hand_in).unwrap().state, Review);
    }
    let mut queue = Queue::open(world);
    queue.natures.insert(commit, Good);
    assert_eq!(queue.done("rev", "A", None).unwrap(), Landing);
    assert!(review(&queue).warning.unwrap().contains("cannot land"));
    assert!(queue.done("rev", "B", None).is_err() && queue.done("pat", "B", None).is_err());
    queue.run();
    assert_eq!((queue.landed(), queue.state("B")), ("A".into(), Review));
}

#[test]
fn the_reviewer_is_told_of_changes_outside_the_paths_and_to_tests() {
    let mut queue = Queue::new();
    let file = |path: &str, is_new| ChangedFile { path: path.into(), is_new };
    let old = ["src/a.py", "src/contest.py", "src/a_test.go", "src/tests/data.txt", "secret.md"];
    queue.files.extend(old.map(|path| file(path, false)));
    queue.files.extend(["src/test_new.py", "src/conftest.py"].map(|path| file(path, true)));
    queue.files.extend((0..30).map(|number| file(&format!("docs/{number}.md"), true)));
    queue.hand_in(with_paths(reviewed("A")), Good);
    queue.run();
    let Briefing { task, warning, .. } = review(&queue);
    assert!(warning.unwrap().contains("outside the task's paths, and existing tests"));
    assert_eq!(task.changed_tests, ["src/a_test.go", "src/tests/data.txt", "src/conftest.py"]);
    assert_eq!([&task.outside_paths[0], &task.outside_paths[20]], ["secret.md", "and 11 more"]);

    erasing::redact_text(&queue.world.alone(), "r".into(), "secret".into(), true).unwrap();
    assert_eq!(queue.world.task("A").outside_paths[0], "docs/0.md");
}

#[test]
fn a_task_that_goes_back_to_a_busy_holder_gets_its_turn_and_a_landing_starts_none() {
    let mut queue = Queue::new();
    let mut ann = in_worktree(&queue, "ann");
    queue.world.add(plain("A"));
    queue.world.add(plain("B"));
    queue.world.add(task("C", vec!["A".into()], vec![]));
    assert_eq!(ann.step(), "task A");
    let commit = finish(&mut ann, &mut queue, "A", Red);
    assert_eq!(ann.step(), "task B");
    queue.run();
    assert_eq!(ann.check().unwrap(), None);
    finish(&mut ann, &mut queue, "B", Good);

    assert_eq!(ann.step(), "task A");
    assert!(last_note(&ann).contains("test_a is red"));
    let assignment = ann.assignment.clone().unwrap();
    assert_eq!((assignment.commit, assignment.team_commit), (Some(commit), Some(queue.head())));
    finish(&mut ann, &mut queue, "A", Good);
    assert_eq!(ann.step(), "rest");
    queue.run();
    assert_eq!(ann.step(), "task C");
    assert_eq!(briefing(&ann).results[0].note.as_deref(), Some("Mended."));
    assert_eq!(ann.assignment.as_ref().unwrap().needs, [], "the team's branch has them");
}

#[test]
fn a_task_that_goes_back_to_a_holder_who_has_left_is_taken_over_with_its_commit() {
    let mut queue = Queue::new();
    let commit = queue.hand_in(plain("A"), Red);
    members::leave_room(&queue.world.alone(), "A".into(), "r".into()).unwrap();
    queue.run();
    let mut bob = in_worktree(&queue, "bob");
    assert_eq!(bob.step(), "task A");
    assert!(last_note(&bob).contains("test_a is red"));
    assert_eq!(bob.assignment.unwrap().commit, Some(commit));
}

#[test]
fn until_done_waits_for_a_queue_that_is_alive_and_for_no_other() {
    for is_alive in [true, false] {
        let mut queue = Queue::new();
        let mut ann = Runner::start(&queue.world, "ann", |run| {
            (run.has_worktree, run.until_done, run.min_time_ms) = (true, true, Some(0));
        });
        queue.world.add(plain("A"));
        ann.step();
        finish(&mut ann, &mut queue, "A", Good);
        assert_eq!(ann.step(), "rest");
        if is_alive {
            queue.run();
        } else {
            queue.world.wait(20);
        }
        let step = ann.step();
        assert!(step.ends_with(if is_alive { "success" } else { "A waits for the merge queue" }), "{step}");
    }
}
