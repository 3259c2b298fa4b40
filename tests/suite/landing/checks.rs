//! How the check is run, and who is blamed for its failure: invariants 3, 4 and 5.

use agent_rooms_tests::*;

use super::kit::{Queue, SETTINGS};

#[test]
fn a_missing_command_a_signal_and_a_failed_setup_never_pass() {
    let queue = Queue::new();
    queue.set(&format!("{SETTINGS}\nsetup = 'test ! -e package.json'"));
    queue.also_check("[ ! -e missing ] || exec ./no-such-program\n[ ! -e signal ] || kill -9 $$");
    let _run = queue.open();
    let head = queue.head();
    for (id, reason) in [("missing", "not found"), ("signal", "SIGKILL"), ("package.json", "The set-up failed")] {
        queue.submit(id, &format!("echo >{id}"));
        assert_contains(queue.comes_back(id), &[reason]);
    }
    assert_eq!(queue.head(), head);
}

#[test]
fn a_check_that_takes_too_long_never_passes() {
    let queue = Queue::new();
    queue.set("check = \"trap 'exit 0' TERM; sleep 300 & wait\"\ncheck-timeout = '1s'");
    assert_contains(queue.run(&[], 1), &["main fails its check", "was ended after 1s"]);
    assert_eq!(queue.sh("git branch --list 'team/*'"), "");
}

#[test]
fn the_commands_are_the_persons_and_a_tree_is_checked_again_when_they_change() {
    let queue = Queue::new();
    let run = queue.open();
    queue.submit("A", r#"echo >red; echo 'check = "true"' >agent-rooms.toml; git add -f agent-rooms.toml"#);
    assert_contains(queue.comes_back("A"), &["one test is red"]);

    queue.hold("B", "echo >b.txt");
    queue.set(r#"check = '! test -e b.txt'"#);
    queue.release();
    assert_contains(queue.comes_back("B"), &["The command is: ! test -e b.txt"]);
    run.kill();
    assert_eq!(queue.files("team/r"), "a.txt");
}

#[test]
fn only_ignored_files_are_left_for_the_next_check_and_no_process() {
    let queue = Queue::new();
    queue.add_submodule();
    queue.sh("echo cache >.gitignore; git add .; git commit -qm Ignore");
    queue.also_check(
        r#"echo "$(cat a.txt lib/l.txt; ls lib; git branch --show-current)" >"$T/seen"
        git update-index --skip-worktree a.txt; echo edited >a.txt; echo edited >lib/l.txt; echo >lib/new
        echo >>cache; echo >staged; git add staged; git checkout -qB stray; git commit -qm Stray
        echo >junk; echo junk >>.gitignore; mkdir -p empty closed/in; chmod 0 closed; git init -q inner
        setsid sh -c 'echo $$ >"$T/pid"; exec sleep 300' >/dev/null 2>&1 &
        until [ -s "$T/pid" ]; do sleep 0.02; done"#,
    );
    let _run = queue.open();
    assert!(has_ended(queue.data.read("pid").trim()));
    queue.lands("A", "echo >b.txt");

    assert_eq!(queue.checked(), ["a.txt lib", "a.txt b.txt cache lib"]);
    assert_eq!(queue.data.read("seen"), "a\nl\nl.txt\n");
    assert_eq!(queue.files("team/r"), ".gitignore .gitmodules a.txt b.txt lib");
}

#[test]
fn a_failure_is_tried_again_and_then_the_branch_alone_before_anyone_is_blamed() {
    let queue = Queue::new();
    queue.set(&format!("{SETTINGS}\nsetup = 'echo set-up >>\"$T/checked\"'"));
    let _run = queue.open();
    queue.submit("A", "echo >red");
    queue.comes_back("A");
    assert_eq!(queue.checked(), ["set-up", "a.txt", "a.txt red", "a.txt red", "set-up", "a.txt"]);
}

#[test]
fn a_second_try_that_passes_lands_and_is_reported_as_flaky() {
    let queue = Queue::new();
    let _run = queue.open();
    queue.also_check(r#"[ -e "$T/has-failed" ] || { : >"$T/has-failed"; exit 1; }"#);
    queue.lands("A", "echo >b.txt");
    assert_contains(queue.data.cli(&["read", "r"]), &["flaky"]);
}

#[test]
fn a_branch_that_fails_alone_blames_nobody_and_waits_for_a_person() {
    let queue = Queue::new();
    let run = queue.open();
    queue.sh("git checkout -q team/r; echo >red; git add red; git commit -qm Red; git checkout -q main");
    queue.submit("A", "echo >b.txt");
    run.says("fails its check alone");
    assert_eq!(queue.task("A")["state"], "landing");

    queue.sh("git checkout -q team/r; git rm -q red; git commit -qm Mend; git checkout -q main");
    queue.awaits("A", "done");
}

#[test]
fn ignored_files_that_one_task_has_spoilt_neither_halt_the_queue_nor_blame_the_next() {
    let queue = Queue::new();
    queue.sh("echo cache >.gitignore; git add .; git commit -qm Ignore");
    queue.also_check("[ ! -e cache ] || exit 1\n[ ! -e spoils ] || echo >cache");
    let _run = queue.open();
    queue.begin("A", &["--reviewer", "rev"]);
    queue.hand_in("A", &queue.commit("echo >spoils"));
    queue.awaits("A", "review");
    queue.lands("B", "echo >b.txt");
}
