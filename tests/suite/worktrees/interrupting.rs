//! A kick, a cancellation and a budget also reach a set-up or a commit hook.

use agent_rooms_tests::*;

use super::project::Project;

const PRE_COMMIT: &str = "project/.git/hooks/pre-commit";
const HANG: &str = r#"echo $$ >"$T/staged"; mv "$T/staged" "$T/pid"; exec sleep 300"#;

/// Does something once [`HANG`] runs, and waits until that has ended it.
#[track_caller]
fn interrupt_with(project: &Project, arguments: &[&str]) {
    eventually("it hangs", || project.data.path("pid").exists());
    project.data.cli(arguments);
    eventually("it is ended", || has_ended(project.data.read("pid").trim()));
}

#[test]
fn a_kick_ends_the_first_setup() {
    let project = Project::new();
    let mut ann = project.start("ann", "", &["--setup", HANG]);
    interrupt_with(&project, &["kick", "r", "ann"]);
    assert_eq!(ann.status(), Some(1));
    assert_contains(ann.file("output"), &["it was kicked"]);
}

#[test]
fn a_kick_ends_the_hook_for_edits_without_a_task_and_they_are_saved() {
    let project = Project::new();
    project.install(PRE_COMMIT, HANG);
    let mut ann = project.start("ann", "echo b >b.txt", &["Go."]);
    interrupt_with(&project, &["kick", "r", "ann"]);
    assert_eq!(ann.status(), Some(1));
    assert_eq!(project.files("refs/agent-rooms/unfinished/agent/ann"), "a.txt b.txt");
}

#[test]
fn a_cancellation_ends_a_setup_or_a_hook_and_the_agent_goes_on() {
    let hang_on_a = format!("if [ -e A.lock ]; then {HANG}; fi");
    // The new lock file makes the set-up run again before the reminder.
    for (flags, ending) in [(&["--setup", hang_on_a.as_str()][..], "[ $id = A ] || finish"), (&[], "finish")] {
        let project = Project::new();
        project.install(PRE_COMMIT, &hang_on_a);
        project.add_task("A", &[]);
        project.add_task("B", &[]);
        let ann = project.start("ann", &format!("echo x >$id.lock; {ending}"), flags);
        interrupt_with(&project, &["task", "cancel", "r", "A"]);
        project.awaits("B", "done");
        ann.says("A was cancelled");
        assert_eq!(project.files("task/r/B"), "B.lock a.txt");
        assert_eq!(project.files("refs/agent-rooms/unfinished/task/r/A"), "A.lock a.txt");
    }
}

#[test]
fn max_time_ends_a_setup() {
    let project = Project::new();
    let ann = project.finish("ann", "", &mut project.command("ann", &["--setup", HANG, "--max-time", "1s"]), 1);
    assert_contains(ann.file("output"), &["has stopped: the budget is spent"]);
}

#[test]
fn a_spent_budget_gives_the_last_commit_some_time_and_then_ends_its_hook() {
    let mut project = Project { data: Project::new().data.with_durations(&[("last-commit", 300)]) };
    project.install(PRE_COMMIT, HANG);
    project.add_task("A", &[]);
    let ann = project.finish("ann", "echo b >b.txt; finish", &mut project.command("ann", &["--max-tokens", "1"]), 1);
    assert_contains(ann.file("output"), &["has stopped: the budget is spent"]);
    assert_eq!(project.files("refs/agent-rooms/unfinished/task/r/A"), "a.txt b.txt");
    drop(ann);

    project = Project::new();
    project.install(PRE_COMMIT, "true");
    project.add_task("A", &[]);
    project.finish("ann", "echo b >b.txt; finish", &mut project.command("ann", &["--max-tokens", "1"]), 1);
    assert_eq!(project.task("A")["state"], "done");
}
