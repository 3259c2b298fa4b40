//! A branch for each task, and unfinished edits that stay with their task.

use agent_rooms_tests::*;

use super::project::Project;

#[test]
fn each_task_is_committed_on_its_own_branch_and_nothing_of_the_users_is_touched() {
    let project = Project::new();
    project.sh("echo stashed >a.txt; git stash -q; echo staged >b.txt; git add b.txt; echo edited >a.txt");
    project.sh("git config diff.noprefix true; git config color.ui always");
    let before = project.belongings();
    project.add_task("A", &[]);
    project.add_task("B", &[]);
    project.work("ann", 2, r#"echo "$id" >"$id.new"; finish "$(printf '#%s --amend\n\nBecause.' "$id")""#);

    assert_eq!([project.files("task/r/A"), project.files("task/r/B")], ["A.new a.txt", "B.new a.txt"]);
    assert_eq!(project.sh("git log --format='%an: %s|%b' main..task/r/B"), "Pat: #B --amend|Because.");
    assert_eq!(project.diff().trim_end(), project.sh("git -c diff.noprefix=false diff --no-color main task/r/B"));
    assert_eq!(project.task("B")["state"], "done");
    assert_eq!(project.sh_in("project.worktrees/ann", "git branch --no-color --show-current; ls"), "agent/ann\na.txt");
    assert_eq!(project.sh("git for-each-ref refs/agent-rooms/unfinished"), "");
    assert_eq!(project.belongings(), before);
}

#[test]
fn every_id_makes_a_branch_of_its_own() {
    let project = Project::new();
    let ids = ["-f", ".", "..", "a.", "a..b", "a.b", "a.lock", "HEAD"];
    ids.iter().for_each(|id| project.add_task(id, &[]));
    project.work("ann", 8, r#"echo "$id" >id.txt; finish Work"#);
    let listed =
        project.sh("for b in $(git for-each-ref --format='%(refname)' refs/heads/task); do git show $b:id.txt; done");
    assert_eq!(std::collections::BTreeSet::from_iter(listed.lines()), ids.into());
}

#[test]
fn ids_that_differ_only_in_case_never_share_a_branch() {
    let project = Project::new();
    project.sh("git branch task/r/a; git branch task/r/b");
    project.add_task("A", &[]);
    project.work("ann", 1, "echo new >new; finish");
    assert_eq!([project.files("task/r/A"), project.files("task/r/a")], ["a.txt new", "a.txt"]);

    project.sh("git config core.ignoreCase true");
    project.add_task("B", &[]);
    project.start("ann", "finish", &[]).says("cannot tell the branch task/r/B from task/r/b");
}

#[test]
fn a_reviewer_reads_the_commit_and_a_task_that_comes_back_goes_on() {
    let project = Project::new();
    project.add_task("A", &["--for", "ann", "--reviewer", "rev"]);
    project.work("ann", 1, "echo first >>work; finish");
    let review = r#"cp work "$here/seen"; echo mine >scribble; agent-rooms task reject r A --note More >&2"#;
    assert_eq!(project.work("rev", 1, review).file("seen"), "first\n");
    project.sh("echo later >b.txt; git add .; git commit -qm Later");
    project.work("ann", 1, "echo second >>work; finish");

    assert_eq!(project.sh("git rev-list --count main..task/r/A"), "2");
    assert_contains(project.diff(), &["+first\n+second"]);
    assert!(!project.diff().contains("b.txt"));
    assert_eq!(project.files("agent/rev"), "a.txt");
    assert_eq!(project.sh("git show refs/agent-rooms/leftovers/rev:scribble"), "mine");
}

#[test]
fn edits_without_a_task_are_committed_on_a_branch_that_follows_the_user() {
    let project = Project::new();
    project.turn("");
    project.sh("echo b >b.txt; git add .; git commit -qm B");
    project.turn("echo ann >>a.txt");
    assert_eq!(project.sh("git rev-parse agent/ann~"), project.sh("git rev-parse main"));
    project.sh("echo c >c.txt; git add .; git commit -qm C");
    project.turn("");
    assert_eq!(project.files("agent/ann"), "a.txt b.txt c.txt");

    project.sh("echo pat >>a.txt; git commit -qam Conflict");
    let before = project.sh("git rev-parse agent/ann");
    assert_eq!(project.turn(r#"cp a.txt "$here/seen""#).file("seen"), "a\nann\n");
    assert_eq!(project.sh("git rev-parse agent/ann"), before);
}

#[test]
fn the_edits_of_a_cancelled_task_are_saved_and_are_no_part_of_the_next() {
    let project = Project::new();
    project.install("project/.git/hooks/pre-commit", r#"git branch --show-current >>"$T/hooked""#);
    project.add_task("A", &[]);
    let edits = "echo half >>a.txt; echo out >.gitignore; mkdir out; echo built >out/x; git init -q inner";
    let _ann = project.start_endless_turn("ann", edits);
    project.data.write("ann/script", "echo b >b.txt; agent-rooms task done r B --note B >&2");
    project.add_task("B", &[]);
    project.data.cli(&["task", "cancel", "r", "A"]);
    project.awaits("B", "done");

    assert_eq!(project.sh("git diff --name-only main task/r/B"), "b.txt");
    assert_eq!(project.sh("git show refs/agent-rooms/unfinished/task/r/A:a.txt"), "a\nhalf");
    assert_eq!(project.sh("git rev-list --count main..task/r/A"), "0");
    assert_eq!(project.data.read("hooked"), "task/r/B\n");
    assert_eq!(project.sh_in("project.worktrees/.kept", "cat */out/x; ls -A */inner"), "built\n.git");
}

#[test]
fn the_next_holder_finds_the_edits_of_a_live_or_a_dead_agent() {
    for is_killed in [false, true] {
        let project = Project::new();
        project.add_task("A", &["--for", "ann"]);
        let ann = project.start_endless_turn("ann", "rm a.txt; echo half >new.txt");
        let _ann = (!is_killed).then_some(ann);
        project.data.cli(&["task", "update", "r", "A", "--for", "bob"]);
        let bob = project.work("bob", 1, r#"git status --short >"$here/seen"; echo whole >>new.txt; finish"#);

        assert_eq!(bob.file("seen"), " D a.txt\n?? new.txt\n");
        assert_contains(bob.file("prompt0"), &["unfinished edits"]);
        assert_eq!(project.sh("git log --format=%s main..task/r/A; git show task/r/A:new.txt"), "Do A\nhalf\nwhole");
    }
}

#[test]
fn an_edit_in_an_idle_worktree_is_saved_and_is_no_part_of_the_next_task() {
    let project = Project::new();
    let ann = project.start("ann", "echo $id >$id.new; finish", &[]);
    let at_rest = || project.sh_in("project.worktrees/ann", "git branch --show-current") == "agent/ann";
    ann.says("runs in");
    for (id, edit, saved) in
        [("A", "echo pat >a.txt", "leftovers/ann:a.txt"), ("B", "echo pat >new.txt", "unfinished/agent/ann:new.txt")]
    {
        eventually("it rests", at_rest);
        project.sh_in("project.worktrees/ann", edit);
        project.add_task(id, &[]);
        project.awaits(id, "done");
        assert_eq!(project.sh(&format!("git diff --name-only main task/r/{id}")), format!("{id}.new"));
        assert_eq!(project.sh(&format!("git show refs/agent-rooms/{saved}")), "pat");
    }
}

#[test]
fn a_task_does_not_get_the_work_of_its_namesake_in_a_deleted_room() {
    let project = Project::new();
    project.add_task("A", &[]);
    project.turn("echo old >old.txt");
    project.data.cli(&["delete", "r", "--confirm"]);
    project.data.cli(&["create", "r"]);
    project.add_task("A", &[]);
    assert_contains(project.turn("echo new >new.txt; finish").file("output"), &["Its branch is now earlier/"]);
    assert_eq!(project.files("task/r/A"), "a.txt new.txt");
    assert_eq!(project.files("$(git for-each-ref --format='%(refname)' refs/agent-rooms/unfinished)"), "a.txt old.txt");
}

#[test]
fn a_branch_that_a_person_has_is_waited_for_and_their_commit_is_kept() {
    let project = Project::new();
    project.add_task("A", &[]);
    project.work("ann", 1, "echo half >new.txt; agent-rooms task fail r A --note No >&2");
    project.sh("git checkout -q task/r/A; echo pat >>a.txt; git commit -qam Help");
    project.data.cli(&["task", "reopen", "r", "A"]);
    let mut bob = project.start("bob", "finish", &["--max-turns", "1"]);
    bob.says("waits for the branch task/r/A: it is checked out in");
    project.sh("git checkout -q main");
    assert_eq!(bob.status(), Some(0));
    assert_eq!(project.sh("git show task/r/A:a.txt task/r/A:new.txt"), "a\npat\nhalf");
}

#[test]
fn agents_that_start_at_one_moment_each_get_a_worktree_and_a_slot() {
    let project = Project::new();
    project.add_submodule();
    let script = r#"echo "$AGENT_COMM_SLOT $(cat lib/l.txt)" >"$here/seen""#;
    let agents = ["ann", "bob", "cy", "d. é"].map(|name| project.start(name, script, &["--max-turns", "1", "Go."]));
    let mut seen = agents.map(|mut agent| {
        assert_eq!(agent.status(), Some(0), "{}", agent.file("output"));
        agent.file("seen")
    });
    seen.sort();
    assert_eq!(seen, ["1 l\n", "2 l\n", "3 l\n", "4 l\n"]);
}
