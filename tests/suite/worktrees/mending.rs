//! A worktree that is not whole is mended, or the cure is named.

use agent_rooms_tests::*;

use super::project::Project;

const LOOK: &str = r#"{ git branch --show-current; git status --short; cat half.txt; } >"$here/seen""#;
const WHOLE: &str = "task/r/A\n?? half.txt\nhalf\n";

/// `ann` holds the task `A`, and has stopped with an unfinished edit.
fn with_unfinished_task(project: Project) -> Project {
    project.add_task("A", &[]);
    project.turn("echo half >half.txt");
    project
}

#[test]
fn damage_between_runs_is_mended_and_the_edits_are_still_there() {
    let project = with_unfinished_task(Project::new());
    project.sh("git checkout -qb other; echo o >o.txt; git add .; git commit -qm Other; git checkout -q main");
    let before = project.belongings();
    for damage in [
        "rm -rf ../ann",
        "rm -rf ../ann; git -C $T/project worktree prune",
        "rm -rf $git_dir",
        "rm .git",
        "rm $git_dir/index",
        "echo garbage >$git_dir/index",
        ": >$git_dir/HEAD",
        "touch $git_dir/index.lock $git_dir/HEAD.lock $T/project/.git/refs/agent-rooms/unfinished/task/r/A.lock",
        "git checkout -q other",
        "git checkout -q --detach",
        "git checkout -q --orphan new",
        "rm -r $T/project/.git/agent-rooms-worktrees",
    ] {
        project.sh_in("project.worktrees/ann", &format!("git_dir=$(git rev-parse --git-dir); {damage}"));
        assert_eq!(project.turn(LOOK).file("seen"), WHOLE, "{damage}");
    }
    assert_eq!(project.belongings(), before);
}

#[test]
fn a_project_that_is_moved_or_copied_has_a_worktree_of_its_own() {
    let project = Project::new();
    project.add_submodule();
    let project = with_unfinished_task(project);
    for (change, dir) in [
        ("mv project renamed", "renamed"),
        ("mkdir deep; mv renamed renamed.worktrees deep", "deep/renamed"),
        ("cp -a deep copy", "copy/renamed"),
        ("cp -a deep/renamed twin", "twin"),
        ("", "deep/renamed"),
    ] {
        project.sh_in(".", change);
        let mut command = project.one_turn(&["--setup", r#"pwd >"$T/set-up""#]);
        let script = format!(r#"{LOOK}; cat lib/l.txt >>"$here/seen"; git rev-parse --git-common-dir >"$here/owner""#);
        let ann = project.finish("ann", &script, command.current_dir(project.data.path(dir)), 0);
        assert_eq!(ann.file("seen"), format!("{WHOLE}l\n"), "{change}");
        assert!(ann.file("owner").ends_with(&format!("/{dir}/.git\n")), "{change}");
        assert!(change.is_empty() || project.data.read("set-up").ends_with(&format!("/{dir}.worktrees/ann\n")));
    }
}

#[test]
fn a_checkout_that_was_cut_short_is_made_again() {
    let project = Project::new();
    project.sh("echo m >m.big; echo z >z.txt; echo '*.big filter=slow' >.gitattributes; git add .; git commit -qm Big");
    project.sh(r#"git config filter.slow.smudge '[ -e "$T/begun" ] || { touch "$T/begun"; kill -9 $PPID; }; cat'"#);
    assert_eq!(project.finish("ann", "", &mut project.one_turn(&[]), 1).turns(), 0);
    assert_eq!(project.turn(r#"{ git status --short; ls; } >"$here/seen""#).file("seen"), "a.txt\nm.big\nz.txt\n");
}

#[test]
fn an_agent_that_changes_branches_still_hands_in_its_work() {
    let project = Project::new();
    project.add_task("A", &[]);
    project.work("ann", 1, "git checkout -qb mine; echo b >b.txt; git add .; git commit -qm B; echo c >c.txt; finish");
    assert_eq!(project.files("task/r/A"), "a.txt b.txt c.txt");
}

#[test]
fn what_cannot_be_mended_is_refused_with_its_cure() {
    for (damage, cure) in [
        ("mkdir ../project.worktrees; ln -s ../project ../project.worktrees/ann", "Remove the link"),
        ("git clone -q . ../project.worktrees/ann", "Move it away"),
        ("git branch task", "git branch -m"),
        ("git checkout -q --orphan new", "first commit"),
        ("rm -rf .git", "not in a git repository"),
    ] {
        let project = Project::new();
        project.sh(damage);
        let ann = project.finish("ann", "", &mut project.one_turn(&[]), 1);
        assert_contains(ann.file("output"), &[cure]);
        assert_eq!((ann.turns(), project.data.read("project/a.txt")), (0, "a\n".into()));
    }
}
