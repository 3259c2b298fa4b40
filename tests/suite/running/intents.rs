//! What becomes of a `done` whose turn does not end well, for an agent with a worktree.

use super::troubles::usage_limit;
use crate::worktrees::project::Project;

#[test]
fn a_done_outlasts_a_kill_and_the_next_run_commits_it_without_a_turn() {
    // On a database, the name of a run that is killed stays in use for this long.
    let project = Project { data: Project::new().data.with_durations(&[("serves-for", 1000)]) };
    project.add_task("A", &[]);
    drop(project.start_endless_turn("ann", "echo b >b.txt; finish 'Add b'"));
    assert_eq!(project.task("A")["state"], "working");

    let ann = project.finish("ann", "", &mut project.command("ann", &["--until-done"]), 0);
    assert_eq!(ann.turns(), 1);
    assert_eq!(project.task("A")["commit"], project.sh("git rev-parse task/r/A"));
    assert_eq!(project.sh("git log -1 --format=%s task/r/A"), "Add b");
    assert_eq!(project.files("task/r/A"), "a.txt b.txt");
}

#[test]
fn finished_work_is_committed_before_a_usage_limit_is_waited_for() {
    let project = Project::new();
    project.add_task("A", &[]);
    let script = format!("echo b >b.txt; finish; {}", usage_limit(3600));
    let ann = project.finish("ann", &script, &mut project.command("ann", &["--until-done"]), 0);
    assert_eq!((ann.turns(), project.files("task/r/A")), (1, "a.txt b.txt".into()));
}
