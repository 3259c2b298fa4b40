//! What agents at terminals and people see of a room that lands work.

use agent_rooms_tests::*;

use super::kit::Queue;
use crate::tasks::{by, set, take};
use crate::team::overview::Viewer;

#[test]
fn a_hand_in_over_mcp_waits_for_the_queue_and_its_reviewer_reads_gits_diff() {
    let queue = Queue::stopped();
    let mut server = queue.data.server();
    queue.add_task("A", &["--path", "src", "--reviewer", "rev"]);
    queue.add_task("B", &["--needs", "A"]);
    take(&mut server, "ann");
    assert_contains(set(&mut server, "ann", "A", "done").unwrap_err(), &["handed in with a commit"]);
    let commit = queue.commit("mkdir src; echo new >src/new.txt; echo outside >>a.txt");
    let hand_in = json!({ "id": "A", "state": "done", "commit": commit, "attachment": "+not the commit" });
    assert_eq!(server.call("update_task", by("ann", hand_in))["state"], "checking");
    assert_contains(take(&mut server, "ann")["warning"].to_string(), &["A (it is in the merge queue)"]);
    eventually("the board says why A waits", || queue.data.cli(&["board"]).contains("until agent-rooms team run"));

    let _run = queue.start();
    queue.awaits("A", "review");
    let review = take(&mut server, "rev");
    assert_contains(review["diff"].to_string(), &["+new", "+outside"]);
    assert_eq!(review["task"]["outsidePaths"], json!(["a.txt"]));
    assert_eq!(queue.task("B")["state"], "blocked");
    assert_eq!(set(&mut server, "rev", "A", "done").unwrap()["state"], "landing");

    queue.awaits("A", "done");
    let task = queue.task("A");
    assert_eq!((&task["commit"], &task["landed"]), (&json!(commit), &json!(queue.head())));
    assert_contains(queue.data.cli(&["task", "show", "r", "A"]), &["Landed as", "outside its paths: a.txt"]);
    assert_contains(set(&mut server, "ann", "A", "failed").unwrap_err(), &["A is done"]);
}

#[test]
fn a_person_lands_a_revision_and_cannot_cancel_it_afterwards() {
    let queue = Queue::new();
    let _run = queue.open();
    queue.add_task("A", &[]);
    queue.sh(&format!("git tag -a -m Fix fix {}", queue.commit("echo b >b.txt")));
    let task = |arguments: &str| queue.sh(&format!("agent-rooms task {arguments} 2>&1 || echo refused"));
    for revision in ["no-such-branch", "--all", "HEAD^{tree}", "^HEAD"] {
        assert_contains(task(&format!("done r A '--commit={revision}'")), &["has no commit", "refused"]);
    }
    assert_eq!(task("done r A --commit fix"), "A: landing");
    queue.awaits("A", "done");
    assert_eq!(queue.task("A")["commit"], queue.sh("git rev-parse 'fix^{commit}'"));
    assert_contains(task("cancel r A"), &["has landed as", "refused"]);
}

#[test]
fn a_persons_late_approval_does_not_land_what_was_rejected() {
    let queue = Queue::new();
    let _run = queue.open();
    queue.begin("A", &["--reviewer", "rev"]);
    queue.hand_in("A", &queue.commit("echo >b.txt"));
    queue.awaits("A", "review");
    let seq = take(&mut queue.data.server(), "rev")["attachmentSeq"].to_string();
    queue.act("rev", &["reject", "r", "A", "--note", "No"]);
    let late = refusal(&mut queue.data.command(&["task", "done", "r", "A", "--attachment-seq", &seq]), "");
    assert_contains(late, &["HAND_IN_CHANGED"]);
    assert_eq!(queue.task("A")["state"], "working");
}

#[test]
fn each_version_that_is_sent_back_keeps_its_changes_outside_the_paths() {
    let queue = Queue::new();
    let _run = queue.open();
    queue.lands("first", "echo first >a.txt");
    queue.begin("A", &["--path", "src"]);
    for (script, reason) in [("echo other >a.txt", "conflicts"), ("echo >red", "one test is red")] {
        queue.hand_in("A", &queue.commit_on("main", &format!("mkdir -p src; echo >src/own; {script}")));
        assert_contains(queue.comes_back("A"), &[reason]);
    }
    let http = Http::start(&queue.data, &[]);
    let record = Viewer::new(&queue.data, &http, &["kim", "--person"]).json("task/r?id=A");
    assert_eq!(pluck(&record["versions"], "outsidePaths"), json!([["a.txt"], ["red"]]));
}

#[test]
fn a_new_text_needs_a_new_approval() {
    let queue = Queue::new();
    let run = queue.open();
    queue.begin("A", &["--reviewer", "rev"]);
    queue.hand_in("A", &queue.commit("echo >b.txt"));
    queue.awaits("A", "review");
    run.kill();
    queue.act("rev", &["done", "r", "A"]);
    assert_contains(queue.data.cli(&["task", "update", "r", "A", "--text", "Something else"]), &["A: checking"]);

    let _run = queue.start();
    queue.awaits("A", "review");
    assert_eq!(queue.files("team/r"), "a.txt");
    queue.act("rev", &["done", "r", "A"]);
    queue.awaits("A", "done");
}
