//! Hooks, filters, signatures and diffs.

use agent_rooms_tests::*;

use super::project::Project;

const PRE_COMMIT: &str = "project/.git/hooks/pre-commit";

#[test]
fn a_hooks_edits_get_one_more_try_whether_or_not_it_fails() {
    for code in [0, 1] {
        let project = Project::new();
        project.install(PRE_COMMIT, &format!("grep -q tidy new.txt || {{ echo tidy >new.txt; exit {code}; }}"));
        project.add_task("A", &[]);
        project.work("ann", 1, "echo messy >new.txt; finish");
        assert_eq!(project.sh("git log --format=%s main..task/r/A; git show task/r/A:new.txt"), "Do A\ntidy");
    }
}

#[test]
fn a_hooks_refusal_goes_back_to_the_agent_with_the_end_of_its_output() {
    let project = Project::new();
    project.install(PRE_COMMIT, "grep -q good new.txt || { seq 100000; echo 'line 1 is bad' >&2; exit 3; }");
    project.add_task("A", &[]);
    let script = "if [ -e new.txt ]; then echo good >new.txt; else echo bad >new.txt; fi; finish";
    let ann = project.work("ann", 2, script);
    assert_contains(ann.file("prompt1"), &["line 1 is bad"]);
    assert_eq!(project.sh("git log --format=%s main..task/r/A; git show task/r/A:new.txt"), "Do A\ngood");
}

#[test]
fn a_hook_that_hangs_is_ended_with_all_that_it_started() {
    let mut project = Project::new();
    project.install(PRE_COMMIT, r#"sleep 300 & echo $! >"$T/pid"; wait"#);
    project.add_task("A", &[]);
    let mut ann = project.start("ann", "echo new >new.txt; finish", &[]);
    eventually("the hook runs", || {
        std::fs::read_to_string(project.data.path("pid")).is_ok_and(|pid| pid.ends_with('\n'))
    });
    signal(ann.process.id(), "TERM");
    assert_eq!(ann.status(), Some(0));
    drop(ann);
    assert!(has_ended(project.data.read("pid").trim()));

    project.data = project.data.with_durations(&[("worktree-hook", 300)]);
    project.start("ann", "", &[]).says("gets A back: A commit hook refuses the work: git commit was ended after");
}

#[test]
fn filters_and_signing_apply_and_unfinished_edits_need_no_signature() {
    let project = Project::new();
    project.install("signer", "cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signed");
    project.sh("echo '*.up filter=upper' >.gitattributes; git add .; git commit -qm Filter");
    project.sh(r#"git config filter.upper.clean 'tr a-z A-Z'; git config commit.gpgSign true; git config gpg.program "$T/signer""#);
    project.add_task("A", &[]);
    project.work("ann", 1, "echo quiet >x.up; finish");
    assert_contains(project.sh("git cat-file commit task/r/A; git show task/r/A:x.up"), &["gpgsig signed", "QUIET"]);

    project.install("signer", "echo 'no pinentry' >&2; exit 2");
    project.add_task("B", &[]);
    let ann = project.finish("ann", "echo b >b.txt; finish", &mut project.command("ann", &[]), 1);
    let output = ann.file("output");
    assert_contains(output.split("runs in").next().unwrap(), &["signing does not work without a person"]);
    assert_contains(output, &["cannot commit its work"]);
    assert_eq!(project.files("refs/agent-rooms/unfinished/task/r/B"), ".gitattributes a.txt b.txt");
}

#[test]
fn missing_hooks_and_a_missing_identity_are_named_at_the_start() {
    let project = Project::new();
    project.install("project/.husky/_/pre-commit", "");
    project.sh("echo '*' >.husky/_/.gitignore; git config core.hooksPath .husky/_");
    project.data.write("home/.gitconfig", "[user]\nuseConfigOnly = true\n");
    let ann = project.turn("echo new >new.txt");
    assert_contains(ann.file("output"), &["hooks will not work", ".husky/_", "does not know who you are"]);
    assert_eq!(project.sh("git log -1 --format=%an agent/ann"), "agent-rooms");

    project.sh("echo .husky/_ >.worktreeinclude");
    assert!(!project.turn("").file("output").contains("hooks will not work"));
}

#[test]
fn a_note_brings_no_escape_sequence_into_the_history() {
    let project = Project::new();
    project.add_task("A", &[]);
    project.work("ann", 1, r#"echo b >b.txt; finish "$(printf 'Add\033[2J b')""#);
    assert_eq!(project.sh("git log -1 --format=%s task/r/A"), "Add [2J b");
}

#[test]
fn a_diff_that_is_too_long_becomes_a_summary() {
    let project = Project::new();
    project.add_task("A", &[]);
    project.work("ann", 1, "seq 200000 >numbers; finish");
    assert_contains(project.diff(), &["too long", "numbers | 200000 +"]);
}

#[test]
fn a_task_that_changes_nothing_gets_no_commit() {
    let project = Project::new();
    project.add_task("A", &[]);
    let ann = project.work("ann", 2, "touch a.txt; finish");
    assert_contains(ann.file("output"), &["nothing changed"]);
    assert_eq!(project.task("A")["state"], "done");
    assert_eq!(project.sh("git rev-list --count main..task/r/A"), "0");
}

#[test]
fn work_that_no_commit_can_hold_is_refused() {
    let project = Project::new();
    project.add_submodule();
    project.add_task("A", &[]);
    let ann = project.work("ann", 1, "git init -q inner; echo x >inner/x; finish");
    assert_contains(ann.file("output"), &["gets A back: inner/ is a git repository of its own"]);
    let ann = project.work("ann", 1, "rm -rf inner/.git; echo mine >>lib/l.txt; finish");
    assert_contains(ann.file("output"), &["gets A back: lib is a submodule"]);

    project.data.cli(&["task", "cancel", "r", "A"]);
    assert_eq!(project.turn(r#"cp lib/l.txt "$here/seen""#).file("seen"), "l\n");
    assert_eq!(project.sh_in("project.worktrees/ann/lib", "git show stash:l.txt"), "l\nmine");
}
