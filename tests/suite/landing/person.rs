//! A person who goes on using the repository: invariants 1 and 9.

use agent_rooms_tests::*;

use super::kit::Queue;

#[test]
fn the_persons_branch_index_files_and_stash_are_never_touched() {
    let queue = Queue::new();
    queue.sh("echo stashed >a.txt; git stash -q; echo staged >b.txt; git add b.txt; echo edited >a.txt");
    queue.sh("git config merge.autostash true; git config merge.ff only; git config pull.twohead ours");
    for hook in ["post-checkout", "pre-merge-commit", "commit-msg", "post-merge", "reference-transaction"] {
        queue.install(&format!("project/.git/hooks/{hook}"), r#"[ -z "$IS_QUEUE" ] || : >"$T/hooked""#);
    }
    let before = queue.belongings();
    let mut command = queue.team_command(&["run", "--stay"]);
    command
        .env("GIT_DIR", queue.data.path("project/.git"))
        .env("GIT_INDEX_FILE", queue.data.path("project/.git/index"));
    let run = queue.spawn_run(command.env("IS_QUEUE", "1"));
    run.says("Waiting for more work");
    queue.lands("A", "echo ann >a.txt");
    queue.begin("B", &[]);
    queue.hand_in("B", &queue.commit_on("main", "echo bob >a.txt"));
    queue.comes_back("B");

    assert_eq!(queue.sh("git show team/r:a.txt"), "ann");
    assert_eq!(queue.belongings(), before);
    assert!(!queue.data.path("hooked").exists());
}

#[test]
fn landing_waits_while_the_branch_is_checked_out_rebased_or_bisected_anywhere() {
    let queue = Queue::new();
    let run = queue.open();
    queue.sh("git worktree add -q --detach ../other");
    let uses = [
        ("project", "", ""),
        ("other", "", ""),
        ("other", "GIT_SEQUENCE_EDITOR='echo break >' git rebase -i HEAD", "git rebase --abort"),
        ("project", "git bisect start team/r main", "git bisect reset"),
    ];
    for (earlier, (dir, begin, end)) in uses.into_iter().enumerate() {
        let id = format!("T{earlier}");
        let head = queue.head();
        queue.sh_in(dir, &format!("git checkout -q team/r; {begin}"));
        queue.submit(&id, &format!("echo >{id}"));
        eventually("it says why", || run.output().matches("Landing waits").count() > earlier);
        assert_contains(queue.data.cli(&["board", "r"]), &["team/r is checked out in", dir]);
        assert_eq!(queue.head(), head);
        queue.sh_in(dir, &format!("{end}\ngit checkout -q --detach"));
        queue.awaits(&id, "done");
    }
}

#[test]
fn a_checkout_at_the_very_moment_of_the_move_does_not_undo_the_landing() {
    let queue = Queue::new();
    let run = queue.open();
    queue.at_next_move(r#"git -C "$T/project" checkout -q team/r"#);
    queue.submit("A", "echo >b.txt");
    run.says("Landing waits");
    assert_eq!(queue.sh("git status --short"), "");

    queue.sh("echo >c.txt; git add c.txt; git commit -qm C; git checkout -q main");
    queue.awaits("A", "done");
    assert_eq!(queue.files("team/r"), "a.txt b.txt c.txt");
}

#[test]
fn a_commit_on_the_branch_after_the_check_is_kept_and_checked_with_the_task() {
    let queue = Queue::new();
    let _run = queue.open();
    let by_person = queue.commit("echo >left");
    queue.at_next_move(&format!("git branch -f team/r {by_person}"));
    queue.submit("A", "echo >right");
    assert_contains(queue.comes_back("A"), &["one test is red"]);
    assert_eq!(queue.head(), by_person);
}

#[test]
fn what_a_person_has_taken_off_the_branch_does_not_come_back_with_a_later_task() {
    let queue = Queue::new();
    let _run = queue.open();
    queue.lands("A", "echo >unwanted");
    queue.hold("B", "echo >b.txt");
    queue.sh("git branch -f team/r main");
    queue.release();
    assert_contains(queue.comes_back("B"), &["a commit that a person has taken off team/r"]);

    queue.hand_in("B", &queue.commit("echo >b.txt"));
    queue.awaits("B", "done");
    assert_eq!(queue.files("team/r"), "a.txt b.txt");
}

#[test]
fn a_deleted_branch_is_named_and_waited_for() {
    let queue = Queue::new();
    let run = queue.open();
    queue.sh("git branch -D team/r");
    run.says("the branch team/r is gone");
    queue.sh("git branch team/r");
    queue.lands("A", "echo >b.txt");
}
