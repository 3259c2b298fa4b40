//! What an agent under `run` finds when its task comes back: invariant 6.

use agent_rooms_tests::*;

use super::kit::Queue;
use crate::team::kit::Running;

const LOOK: &str = r#"{ git status --short; ls; } >"$here/seen""#;

/// Has `ann` hand in the task `B`, which the queue has yet to see. The task `A` lands before it.
fn race_with<'a>(queue: &'a Queue, first: &str, second: &str) -> Running<'a> {
    queue.submit("A", first);
    queue.add_task("B", &["--for", "ann", "--reviewer", "rev"]);
    queue.work("ann", 1, &format!("{second}; finish"));
    let run = queue.start();
    queue.awaits("B", "working");
    run
}

#[track_caller]
fn approve(queue: &Queue, changed_files: &[&str]) {
    queue.awaits("B", "review");
    let diff = queue.diff();
    assert_eq!(Vec::from_iter(diff.lines().filter_map(|line| line.strip_prefix("+++ b/"))), changed_files, "{diff}");
    queue.act("rev", &["take", "r", "B"]);
    queue.act("rev", &["done", "r", "B"]);
    queue.awaits("B", "done");
}

#[test]
fn after_a_conflict_the_merge_has_begun_and_the_diff_is_the_tasks_own() {
    let queue = Queue::stopped();
    let _run = race_with(&queue, "echo first >a.txt; echo >other", "echo second >a.txt");
    let ann = queue.work("ann", 1, &format!("{LOOK}; echo both >a.txt; finish"));
    assert_eq!(ann.file("seen"), "UU a.txt\nA  other\na.txt\nother\n");
    assert_contains(ann.file("prompt1"), &["A merge has begun", "conflicts with team/r in a.txt"]);
    approve(&queue, &["a.txt"]);
    assert_eq!(queue.sh("git show team/r:a.txt"), "both");
}

#[test]
fn after_a_red_merge_the_teams_branch_is_merged_in() {
    let queue = Queue::stopped();
    let _run = race_with(&queue, "echo l >left", "echo r >right");
    let ann = queue.work("ann", 1, &format!("{LOOK}; mv right mended; finish"));
    assert_eq!(ann.file("seen"), "a.txt\nleft\nright\n");
    assert_contains(ann.file("prompt1"), &["one test is red", "is merged into the files"]);
    approve(&queue, &["mended"]);
}

#[test]
fn after_a_rewrite_of_the_teams_branch_the_work_is_moved_onto_it() {
    let queue = Queue::new();
    let _run = queue.open();
    queue.lands("A", "echo a >unwanted");
    queue.add_task("B", &["--for", "ann", "--reviewer", "rev", "--needs", "A"]);
    queue.work("ann", 1, "echo b >b.txt; git branch -f team/r main; finish");
    queue.awaits("B", "working");
    assert_eq!(queue.work("ann", 1, &format!("{LOOK}; finish")).file("seen"), "?? b.txt\na.txt\nb.txt\n");
    approve(&queue, &["b.txt"]);
    assert_eq!(queue.files("team/r"), "a.txt b.txt");
}

#[test]
fn a_task_that_is_reopened_after_landing_starts_from_the_teams_branch() {
    let queue = Queue::new();
    let _run = queue.open();
    queue.add_task("B", &["--for", "ann", "--reviewer", "rev"]);
    queue.work("ann", 1, "echo b >b.txt; finish");
    approve(&queue, &["b.txt"]);
    queue.lands("A", "echo a >later");
    queue.data.cli(&["task", "reopen", "r", "B"]);
    queue.work("ann", 1, "cp later c.txt; finish");
    approve(&queue, &["c.txt"]);
}
