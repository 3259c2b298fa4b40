//! The code that a task starts from.

use agent_rooms_tests::*;

use super::project::Project;

#[test]
fn a_task_starts_with_the_code_of_its_needs_and_its_diff_has_only_its_own() {
    let project = Project::new();
    project.sh("git config merge.ff only");
    project.add_task("A", &[]);
    project.add_task("B", &[]);
    project.add_task("C", &["--needs", "A,B"]);
    project.work("ann", 2, "echo $id >$id.new; finish");
    project.sh("echo later >b.txt; git add .; git commit -qm Later");
    project.work("bob", 1, "cat A.new B.new b.txt >C.new; finish");

    assert_eq!(project.sh("git show task/r/C:C.new"), "A\nB\nlater");
    assert_eq!(project.diff().matches("diff --git").count(), 1);
    project.sh("git merge-base --is-ancestor task/r/A task/r/C; git merge-base --is-ancestor task/r/B task/r/C");
}

#[test]
fn a_task_starts_from_the_teams_branch_if_there_is_one() {
    let project = Project::new();
    project.sh("git checkout -qb team/r; echo t >team.txt; git add .; git commit -qm Team; git checkout -q main");
    project.add_task("A", &[]);
    project.work("ann", 1, "echo new >new.txt; finish");
    assert_eq!(project.sh("git rev-parse task/r/A~"), project.sh("git rev-parse team/r"));
}

#[test]
fn a_conflict_is_left_as_a_merge_that_outlasts_its_holder_and_markers_are_refused() {
    let project = Project::new();
    ["A", "B", "C"].iter().for_each(|id| project.add_task(id, &[]));
    project.add_task("D", &["--needs", "A,B,C", "--for", "ann"]);
    project.work("ann", 3, "echo $id >a.txt; echo $id >$id.new; finish");

    let look = r#"git status --short a.txt >"$here/seen"; cat *.new >>"$here/seen""#;
    let ann = project.work("ann", 1, &format!("{look}; finish"));
    assert_eq!(ann.file("seen"), "UU a.txt\nA\nB\nC\n");
    assert_contains(ann.file("prompt3"), &["A merge has begun", "a.txt"]);
    assert_contains(ann.file("output"), &["gets D back: Conflict markers are left in: a.txt"]);

    project.data.cli(&["task", "update", "r", "D", "--for", "bob"]);
    let bob = project.work("bob", 1, &format!("{look}; printf 'Heading\\n=======\\n' >a.txt; finish"));
    assert_eq!(bob.file("seen"), "UU a.txt\nA\nB\nC\n");
    assert_eq!(project.task("D")["state"], "done");
    assert_eq!(project.sh("git branch --list 'task/*' --no-merged task/r/D"), "");
    assert_eq!(project.sh("git log --format=%s main..task/r/D | sort"), "Do A\nDo B\nDo C\nDo D");
    assert_eq!(project.diff().matches("diff --git").count(), 1);
}

#[test]
fn a_need_that_is_added_later_joins_the_unfinished_edits() {
    let project = Project::new();
    project.add_task("A", &[]);
    project.work("ann", 1, "echo half >half.txt; agent-rooms task fail r A --note 'It needs B' >&2");
    project.add_task("B", &[]);
    project.work("ann", 1, "echo b >b.txt; finish");
    project.data.cli(&["task", "reopen", "r", "A", "--needs", "B"]);
    project.work("bob", 1, "cat b.txt >>half.txt; finish");

    assert_eq!(project.sh("git show task/r/A:half.txt"), "half\nb");
    assert_eq!(project.diff().matches("diff --git").count(), 1);
    project.sh("git merge-base --is-ancestor task/r/B task/r/A");
}
