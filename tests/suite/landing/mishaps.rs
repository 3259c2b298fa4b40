//! Kills, a full disk and a collection of garbage lose nothing: invariants 8 and 10.

use agent_rooms_tests::*;

use super::kit::Queue;

#[test]
fn a_kill_just_before_or_after_the_move_lands_a_task_once() {
    for (moves, rebases) in [(false, false), (true, false), (true, true)] {
        let queue = Queue::stopped();
        let commit = queue.submit("A", "echo >b.txt");
        queue.at_next_move(&format!("{} kill -9 $PPID; exit 1", if moves { r#"git "$@";"# } else { "" }));
        let mut run = queue.start();
        run.process.wait().unwrap();
        assert_eq!(queue.has(&commit), moves);
        assert_contains(refusal(&mut queue.data.command(&["task", "cancel", "r", "A"]), ""), &["no longer be changed"]);
        if rebases {
            queue.sh("echo >c.txt; git add c.txt; git commit -qm C
                git rebase -q --rebase-merges main team/r 2>&1; git checkout -q main");
        }

        let _run = queue.start();
        queue.awaits("A", "done");
        assert_eq!(queue.task("A")["landed"], queue.sh("git rev-list --merges team/r"));
    }
}

#[test]
fn a_kill_in_a_check_leaves_no_process_no_file_and_no_lock_in_the_way() {
    let queue = Queue::new();
    let run = queue.open();
    queue.also_check(r#"echo >red; echo $$ >"$T/pid"; : >"$T/is-running"; sleep 300"#);
    queue.submit("A", "echo >b.txt");
    queue.awaits_file("is-running");
    run.kill();
    eventually("the check ends", || has_ended(queue.data.read("pid").trim()));

    queue.also_check("");
    queue.sh("touch -t 200001010000 .git/refs/heads/team/r.lock .git/worktrees/queue.r/index.lock");
    let _run = queue.start();
    queue.awaits("A", "done");
    assert_eq!(queue.checked(), ["a.txt", "a.txt b.txt", "a.txt b.txt"]);
}

#[test]
fn a_task_that_is_cancelled_in_its_check_does_not_land() {
    let queue = Queue::new();
    let _run = queue.open();
    queue.hold("A", "echo >cancelled");
    queue.data.cli(&["task", "cancel", "r", "A"]);
    queue.release();
    queue.lands("B", "echo >b.txt");
    assert_eq!(queue.files("team/r"), "a.txt b.txt");
}

#[test]
fn only_what_has_landed_or_is_under_a_ref_is_deleted() {
    let queue = Queue::stopped();
    let collect = || queue.sh("git reflog expire --expire=now --all; git gc -q --prune=now");
    queue.submit("A", "echo >b.txt");
    let red = queue.submit("B", "echo >red");
    collect();
    queue.data.write("project.worktrees/queue.r/notes", "by a person");
    let run = queue.start();
    queue.awaits("A", "done");
    queue.comes_back("B");
    queue.data.cli(&["task", "cancel", "r", "B"]);
    run.kill();

    queue.sh("git merge -q team/r");
    let _run = queue.open();
    collect();
    assert_eq!(queue.sh("git for-each-ref --format='%(objectname)' refs/agent-rooms/handed-in"), red);
    assert_eq!(queue.sh("git show refs/agent-rooms/leftovers/queue.r:notes"), "by a person");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_named_and_blames_nobody() {
    let queue = Queue::new();
    // The worktrees get a small disk, which only this run can see.
    let mount = r#"mkdir "$T/project.worktrees"; mount -t tmpfs -o size=6m small "$T/project.worktrees"; exec "$@""#;
    let mut command = queue.data.program("unshare");
    queue.isolate(&mut command, "bin");
    command.args(["--map-root-user", "--mount", "sh", "-ec", mount, "sh", "agent-rooms", "team", "run", "--stay"]);
    let run = queue.spawn_run(command.current_dir(queue.data.path("project")));
    run.says("Waiting for more work");
    let filler = format!("/proc/{}/root{}", run.process.id(), queue.data.path("project.worktrees/filler").display());

    let cases = [("merge", "head -c 2000000 /dev/zero >big"), ("check", "rm big; echo >small")];
    for (earlier, (id, script)) in cases.into_iter().enumerate() {
        std::fs::write(&filler, vec![1; 8 << 20]).unwrap_err();
        if id == "check" {
            // The merge frees the big file's space, and the check needs more than that.
            queue.also_check("head -c 3000000 /dev/zero >output || exit 1");
        }
        queue.submit(id, script);
        eventually("the disk is named", || run.output().matches("is full. Free some space").count() > earlier);
        assert_eq!(queue.task(id)["state"], "landing");
        std::fs::remove_file(&filler).unwrap();
        queue.awaits(id, "done");
    }
}

#[test]
fn a_move_that_git_refuses_is_reported_and_tried_again() {
    let queue = Queue::new();
    let run = queue.open();
    // A lock from the future never counts as stale.
    queue.sh("touch -t 209901010000 .git/refs/heads/team/r.lock");
    queue.submit("A", "echo >b.txt");
    run.says("team/r.lock");
    queue.sh("rm .git/refs/heads/team/r.lock");
    queue.awaits("A", "done");
    run.says("The queue goes on.");
}
