//! A machine or a checkout that is not ready for a team. It works, or the cure is named before a token is spent.

use agent_rooms_tests::*;

use super::kit::{Team, WORKS};
use super::running::PASSES;

/// Leaves the checkout on a branch `side` that conflicts with `main`.
const DIVERGE: &str =
    "git branch side; echo m >a.txt; git commit -qam M; git switch -q side; echo s >a.txt; git commit -qam S";

fn team() -> Team {
    let team = Team::new(PASSES);
    team.worker("ann", WORKS);
    team
}

#[test]
fn a_missing_client_or_first_commit_is_named() {
    let team = team();
    team.sh(r#"mkdir ../only-git; ln -s "$(command -v git)" ../only-git/"#);
    let said = refusal(team.team_command(&["run", "Work"]).env("PATH", team.data.path("only-git")), "");
    assert_contains(said, &["line 5: ann's client, claude, is not on the PATH. Install it"]);

    team.sh("rm -rf .git; git init -q -b main");
    assert_contains(team.run(&["Work"], 1), &["needs a first commit", "git commit"]);
    assert!(team.prompts("ann").is_empty() && !team.data.path("project.worktrees").exists());
}

#[test]
fn uncommitted_files_are_named_and_left_alone_and_git_needs_no_identity() {
    let team = team();
    team.data.write("home/.gitconfig", "[user]\nuseConfigOnly = true\n");
    team.sh("echo edit >a.txt; echo new >b.txt; git add b.txt; touch \"$(printf 'c\\033[2J')\"");
    let before = team.belongings();
    let output = team.run(&["Work"], 0);
    assert_contains(
        &output,
        &[r#"will not see what you have not committed: a.txt, b.txt, "c\u{1b}[2J""#, "set user.name"],
    );
    assert_eq!((team.belongings(), team.files("team/r").as_str()), (before, "a.txt job-1.txt"));
    assert_eq!(team.sh("git show team/r:a.txt"), "a");
}

#[test]
fn an_unfinished_rebase_or_merge_is_left_as_it_is() {
    for operation in ["rebase", "merge"] {
        let team = team();
        team.sh(&format!("{DIVERGE}; ! git {operation} main 2>&1"));
        let before = team.belongings();
        assert_contains(team.run(&["Work"], 0), &[&format!("in the middle of a {operation}"), "1 of 1 landed"]);
        assert_eq!((team.belongings(), team.sh("git show team/r:a.txt").as_str()), (before, "m"));
        team.sh(&format!("git {operation} --abort"));
    }
}

#[test]
fn without_a_base_the_team_does_not_start_from_half_a_rebase() {
    let team = team();
    let file = "project/agent-rooms.toml";
    team.data.write(file, team.data.read(file).replace("base = \"main\"\n", ""));
    team.sh(&format!("{DIVERGE}; ! git rebase main 2>&1"));
    assert_contains(team.run(&["Work"], 1), &["Finish or abort the rebase"]);
    assert!(team.prompts("ann").is_empty());
    team.sh("git rebase --abort");
    team.run(&["Work"], 0);
    assert_eq!(team.sh("git show team/r:a.txt"), "s");
}

#[test]
#[cfg(target_os = "linux")]
fn on_files_a_full_disk_is_named_and_the_same_commands_work_once_there_is_space() {
    let team = team();
    // The project gets a small disk, which only this script can see.
    let script = r#"
        mkdir ../disk; mount -t tmpfs -o size=8m small ../disk; cp -a . ../disk/project; cd ../disk/project
        export AGENT_COMM_DATA_DIR= PATH="$T/bin:$PATH"
        fill() { ! cat /dev/zero >../filler 2>/dev/null; }
        mv agent-rooms.toml "$T/saved"; agent-rooms init >/dev/null; fill
        agent-rooms team init 2>&1 || ls
        rm ../filler; cp "$T/saved" agent-rooms.toml; fill
        agent-rooms team run Work 2>&1 || ls "$T/ann"
        rm ../filler
        agent-rooms team run Work
    "#;
    team.data.write("script", script);
    let output = team.sh(r#"unshare --map-root-user --mount sh -e "$T/script""#);
    assert_contains(&output, &["agent-rooms.toml: No space left on device (os error 28)\na.txt\n", "1 of 1 landed"]);
    assert_contains(&output, &["is full. Free some space\nclaude\nscript\n"]);
}
