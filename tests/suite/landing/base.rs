//! The start: the base branch goes through the queue.

use agent_rooms_tests::*;

use super::kit::Queue;

#[test]
fn new_commits_on_the_base_join_the_teams_branch_unless_they_conflict_or_fail() {
    let queue = Queue::new();
    let run = queue.open();
    assert_contains(run.output(), &["main passes its check ("]);
    queue.lands("A", "echo ann >a.txt; echo >left");
    run.kill();
    let head = queue.head();

    queue.sh("echo pat >a.txt; git commit -qam Conflict");
    assert_contains(queue.run(&[], 1), &["main conflicts with team/r in a.txt", "Merge team/r into main"]);
    queue.sh("git reset -q --hard HEAD~; echo >right; git add .; git commit -qm Red");
    assert_contains(queue.run(&[], 1), &["team/r with main fails its check", "one test is red", "--from-red"]);
    assert_eq!(queue.head(), head);

    queue.sh("git mv right good; git commit -qm Good");
    queue.open().kill();
    assert_eq!(queue.files("team/r"), "a.txt good left");
    queue.sh("git merge -q --ff-only team/r; git commit -q --allow-empty -m Later");
    let runs = queue.checked().len();
    let _run = queue.open();
    assert_eq!(queue.head(), queue.sh("git rev-parse main"));
    assert_eq!(queue.checked().len(), runs, "a tree that has passed is remembered");
}

#[test]
fn work_that_was_taken_by_a_squash_or_a_rebase_does_not_undo_or_conflict_with_later_commits() {
    let squash = "git merge -q --squash team/r 2>&1; git commit -qm Squash";
    let rebase = "git cherry-pick $(git rev-list --reverse --topo-order --no-merges main..team/r)";
    for take in [squash, rebase] {
        let queue = Queue::new();
        let run = queue.open();
        queue.lands("A", "echo ann >a.txt; echo >unwanted");
        queue.lands("B", "echo bob >a.txt");
        run.kill();
        queue.sh(&format!("echo >mine; git add mine; git commit -qm Mine; {take}"));
        queue.sh("git rm -q unwanted; echo pat >a.txt; git commit -qam Later");
        queue.open().kill();
        assert_eq!(queue.sh("git diff main team/r"), "");
    }
}

#[test]
fn from_red_only_a_task_that_mends_the_check_lands() {
    let queue = Queue::new();
    queue.sh("echo >red; git add .; git commit -qm Red");
    let run = queue.start_run(&["--stay", "--from-red"]);
    run.says("Waiting for more work");
    queue.submit("A", "echo >b.txt");
    assert_contains(queue.comes_back("A"), &["one test is red"]);
    queue.lands("B", "rm red");
    assert_eq!(queue.files("team/r"), "a.txt");
}

#[test]
fn a_second_queue_and_a_branch_in_the_way_are_refused() {
    let queue = Queue::new();
    queue.sh("git branch team");
    assert_contains(queue.run(&[], 1), &["beside your branch team", "git branch -m"]);
    queue.sh("git branch -m team mine");
    let _run = queue.open();
    assert_contains(queue.run(&[], 1), &["already"]);
    queue.lands("A", "echo >b.txt");
}

#[test]
fn landings_are_signed_if_the_persons_commits_are_and_need_no_identity() {
    let queue = Queue::stopped();
    queue.submit("A", "echo >b.txt");
    queue.install("signer", "cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signature");
    queue.data.write("home/.gitconfig", "[user]\nuseConfigOnly = true\n");
    queue.sh(r#"git config commit.gpgSign true; git config gpg.program "$T/signer""#);
    let _run = queue.start();
    queue.awaits("A", "done");
    assert_contains(queue.sh("git cat-file commit team/r"), &["gpgsig signature", "author agent-rooms"]);
}
