//! What lands, and what is sent back: invariants 1, 2, 6 and 7.

use agent_rooms_tests::*;

use super::kit::Queue;

#[test]
fn a_landing_is_one_merge_of_the_very_tree_that_passed() {
    let queue = Queue::new();
    queue.also_check(r#"git rev-parse HEAD^{tree} >"$T/tree""#);
    let _run = queue.open();
    let before = queue.head();
    let commit = queue.commit("echo b >b.txt");
    queue.begin("A", &["--reviewer", "rev"]);
    queue.hand_in("A", &commit);
    queue.awaits("A", "review");
    assert_eq!(queue.head(), before);
    assert_contains(queue.act("rev", &["take", "r", "A"]), &["+b"]);
    queue.act("rev", &["done", "r", "A"]);
    queue.awaits("A", "done");

    assert_eq!(queue.task("A")["landed"], queue.head());
    assert_eq!(queue.sh("git log -1 --format=%P team/r"), format!("{before} {commit}"));
    assert_eq!(queue.sh("git rev-parse team/r^{tree}"), queue.data.read("tree").trim());
    assert_eq!(
        queue.sh("git log -1 --format=%B team/r"),
        format!("Land A: Work\n\nRoom: r\nTask: A\nHanded-in: {commit}\nAgent: by-A\nReviewed-by: rev")
    );
    assert_eq!(queue.checked(), ["a.txt", "a.txt b.txt"], "the approved tree is not checked again");
}

#[test]
fn users_words_are_no_trailer_no_command_and_no_option() {
    let queue = Queue::new();
    let _run = queue.open();
    let agent = "--ann $(touch ran)";
    for (n, id) in ["-f", "..", "a.lock"].into_iter().enumerate() {
        queue.data.cli(&["task", "add", "--", "r", id, "`touch ran`\rReviewed-by: pat\n\nReviewed-by: pat"]);
        let commit = queue.commit(&format!("echo >new{n}"));
        let act = |words: &str| queue.sh(&format!("agent-rooms --agent='{agent}' task {words} -- r {id}"));
        act("take");
        act(&format!("done --commit {commit}"));
        queue.awaits(id, "done");
        assert_eq!(
            queue.sh("git log -1 --format='%(trailers)' team/r"),
            format!("Room: r\nTask: {id}\nHanded-in: {commit}\nAgent: {agent}")
        );
    }
    assert_eq!(queue.sh_in(".", "find . -name ran"), "");
}

#[test]
fn what_lands_is_the_approved_commit_and_not_its_branch() {
    let queue = Queue::new();
    let _run = queue.open();
    let approved = queue.commit("echo b >b.txt");
    queue.sh(&format!("git branch work {approved}"));
    queue.begin("A", &["--reviewer", "rev"]);
    queue.hand_in("A", "work");
    queue.awaits("A", "review");
    queue.sh(&format!("git branch -f work {}", queue.commit_on("work", "echo >unseen")));
    queue.act("rev", &["done", "r", "A"]);
    queue.awaits("A", "done");
    assert_eq!(queue.files("team/r"), "a.txt b.txt");
}

#[test]
fn a_commit_that_carries_another_tasks_goes_back_until_that_has_landed() {
    let queue = Queue::new();
    let _run = queue.open();
    let first = queue.commit("echo >first");
    queue.begin("A", &["--reviewer", "rev"]);
    queue.hand_in("A", &first);
    queue.awaits("A", "review");
    let second = queue.commit_on(&first, "echo >second");
    queue.begin("B", &[]);
    queue.hand_in("B", &second);
    assert_contains(queue.comes_back("B"), &["carries a commit of task A", &first]);

    queue.act("rev", &["done", "r", "A"]);
    queue.awaits("A", "done");
    queue.hand_in("B", &second);
    queue.awaits("B", "done");
}

#[test]
fn conflicts_markers_and_commits_that_cannot_be_merged_go_back_with_the_reason() {
    let queue = Queue::new();
    let _run = queue.open();
    queue.lands("A", "echo ann >a.txt; printf 'Heading\\n=======\\n' >b.md");
    let head = queue.head();
    let unrelated = queue.sh("git commit-tree -m Other main^{tree}");
    let cases = [
        ("conflict", queue.commit_on("main", "echo bob >a.txt"), "conflicts with team/r in a.txt"),
        ("markers", queue.commit("printf '<<<<<<< x\\n=======\\n>>>>>>> y\\n' >c.txt"), "markers are left in c.txt"),
        ("unrelated", unrelated, "unrelated histories"),
    ];
    for (id, commit, reason) in cases {
        queue.begin(id, &[]);
        queue.hand_in(id, &commit);
        assert_contains(queue.comes_back(id), &[reason]);
    }
    queue.begin("missing", &[]);
    let update = json!({ "agentName": "by-missing", "roomName": "r", "id": "missing", "state": "done", "commit": "1".repeat(40) });
    queue.data.server().call("update_task", update);
    assert_contains(queue.comes_back("missing"), &["does not have the commit 1111"]);

    assert_eq!(queue.head(), head);
    assert_eq!(queue.checked().len(), 2);
}

#[test]
fn eight_good_hand_ins_that_wait_take_two_runs_of_the_check() {
    let queue = Queue::stopped();
    let ids = ["A", "B", "C", "D", "E", "F", "G", "H"];
    for id in ids {
        queue.submit(id, &format!("echo >{id}"));
    }
    let _run = queue.start();
    queue.awaits("H", "done");

    assert_eq!(queue.checked().len(), 2, "{:?}", queue.checked());
    let subjects = queue.sh("git log --first-parent --reverse --format=%s main..team/r");
    assert_eq!(subjects, ids.map(|id| format!("Land {id}: Work")).join("\n"));
}

#[test]
fn of_tasks_that_fail_together_the_innocent_land() {
    let queue = Queue::stopped();
    for (id, script) in [("A", ">left"), ("B", ">right"), ("C", "echo c >a.txt"), ("D", "echo d >a.txt")] {
        queue.submit(id, script);
    }
    let _run = queue.start();

    assert_contains(queue.comes_back("B"), &["The check failed", "on its merge with team/r", "one test is red"]);
    assert_contains(queue.comes_back("D"), &["conflicts with team/r in a.txt"]);
    queue.awaits("C", "done");
    assert_eq!(queue.files("team/r"), "a.txt left");
}
