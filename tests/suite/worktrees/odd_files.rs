//! Files that git rejects or cannot name in UTF-8, and settings that change what it sees.

use agent_rooms_tests::*;

use super::project::Project;

/// Git rejects a `.nb` file that has only the line `bad`.
fn with_strict_filter() -> Project {
    let project = Project::new();
    project.sh("git config filter.nb.clean 'grep -v bad'; git config filter.nb.smudge cat
        git config filter.nb.required true; git config core.autocrlf input; git config core.safecrlf true
        echo '*.nb filter=nb' >.gitattributes; echo old >old.nb; git add .; git commit -qm Filter");
    project
}

#[test]
fn files_that_git_rejects_send_the_task_back_by_name() {
    let project = with_strict_filter();
    project.add_task("A", &[]);
    let script = r#"if [ -e good ]; then rm git~1 w.bat; echo new >n.nb
        else echo g >good; echo x >git~1; echo bad >n.nb; printf 'x\r\n' >w.bat; fi; finish"#;
    let ann = project.work("ann", 2, script);
    assert_contains(ann.file("output"), &[r#"gets A back: Git cannot add ["git~1", "n.nb", "w.bat"]"#]);
    assert_eq!(project.files("task/r/A"), ".gitattributes a.txt good n.nb old.nb");
}

#[test]
fn files_that_git_rejects_are_kept_when_their_task_is_left_and_the_others_are_saved() {
    let project = with_strict_filter();
    project.add_task("A", &[]);
    project.work("ann", 1, "echo g >good; echo bad >n.nb; echo bad >old.nb; touch -t 202001010000 old.nb");
    project.data.cli(&["task", "cancel", "r", "A"]);
    project.add_task("B", &[]);
    project.work("ann", 1, "echo b >b.txt; finish");
    assert_eq!(project.sh("git diff --name-only main task/r/B"), "b.txt");
    assert_eq!(project.sh("git diff --name-only main refs/agent-rooms/unfinished/task/r/A"), "good");
    assert_eq!(project.sh("cat ../project.worktrees/.kept/*/*.nb"), "bad\nbad");
}

#[test]
fn no_setting_of_the_users_hides_an_edit() {
    for setting in ["git config core.ignoreStat true", "git sparse-checkout set --cone other"] {
        let project = Project::new();
        project.sh(setting);
        project.add_task("A", &[]);
        project.work("ann", 1, "echo more >>a.txt; mkdir new; echo n >new/n.txt; finish");
        assert_eq!(project.sh("git diff --name-only main task/r/A"), "a.txt\nnew/n.txt", "{setting}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf_8_can_be_left_behind_and_can_conflict() {
    let project = Project::new();
    project.add_task("A", &[]);
    project.add_task("B", &[]);
    project.add_task("C", &["--needs", "A", "--needs", "B"]);
    let script = r#"name=$(printf 'x\377'); echo $id >"$name"
        if [ $id = A ]; then echo out >.gitignore; mkdir out; echo built >"out/$name"; fi; finish"#;
    project.work("ann", 3, script);
    assert_eq!(project.sh(r#"git show "task/r/C:$(printf 'x\377')""#), "C");
    assert_eq!(project.sh("cat ../project.worktrees/.kept/*/out/*"), "built");
}
