//! `team run` from a job's words to its landing, on every system: it needs git, but no shell.

use std::fs;
use std::path::Path;
use std::process::Command;

use agent_rooms_tests::*;

use crate::team::kit::Running;

const TEAM: &str = r#"
room = "r"
base = "main"
check = "stand-in check"

[agents]
lead = { client = "claude", role = "lead" }
ann = { client = "claude" }
rev = { client = "claude", role = "reviewer" }
"#;

/// Git for Windows converts line ends unless it is told not to, so that is tested on every system.
const GIT_SETTINGS: &str = "[user]\nname = Pat\nemail = pat@example.com\n[core]\nautocrlf = true\n";

/// Where npm unpacks the client, and what it puts on the `PATH` for it on Windows.
const NPM_PROGRAM: &str = "node_modules/@anthropic-ai/claude-code/bin/claude.exe";
const NPM_SHIM: &str = r#"@ECHO off
GOTO start
:find_dp0
SET dp0=%~dp0
EXIT /b
:start
SETLOCAL
CALL :find_dp0
"%dp0%\node_modules\@anthropic-ai\claude-code\bin\claude.exe"   %*
"#;

/// Users' directories have spaces in their names, above all on Windows.
const PROJECT: &str = "my project";
const PROGRAMS: &str = "my programs";

fn install_stand_in(data: &Data) {
    let stand_in = Path::new(env!("CARGO_BIN_EXE_stand-in"));
    let dir = data.path(PROGRAMS);
    fs::create_dir_all(dir.join(NPM_PROGRAM).parent().unwrap()).unwrap();
    if cfg!(windows) {
        fs::copy(stand_in, dir.join(NPM_PROGRAM)).unwrap();
        fs::copy(stand_in, dir.join("stand-in.exe")).unwrap();
        fs::write(dir.join("claude.cmd"), NPM_SHIM.replace('\n', "\r\n")).unwrap();
    } else {
        symlink(stand_in, dir.join("claude"));
        symlink(stand_in, dir.join("stand-in"));
    }
}

/// Has a command run in the project, where it finds the stand-in first, and none of the user's settings for git.
fn in_project(data: &Data, mut command: Command) -> Command {
    let mut dirs = vec![data.path(PROGRAMS), binary().parent().unwrap().into()];
    dirs.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
    command.env("PATH", std::env::join_paths(dirs).unwrap()).current_dir(data.path(PROJECT));
    command.env("HOME", data.path("home")).env("USERPROFILE", data.path("home"));
    command.env("GIT_CONFIG_NOSYSTEM", "1").env_remove("XDG_CONFIG_HOME");
    command
}

#[track_caller]
fn git(data: &Data, arguments: &str) -> String {
    stdout(in_project(data, data.program("git")).args(arguments.split(' ')), "")
}

#[test]
fn a_team_lands_its_job_after_a_failed_check_and_cleans_up() {
    let data = Data::empty().with_durations(&[("until-done", 0), ("keeper-grace", 200)]);
    install_stand_in(&data);
    data.write("home/.gitconfig", GIT_SETTINGS);
    data.write(&format!("{PROJECT}/agent-rooms.toml"), TEAM.replace('\n', "\r\n"));
    for arguments in ["init -q -b main", "add .", "commit -qm Start"] {
        git(&data, arguments);
    }

    let mut command = in_project(&data, data.command(&["team", "run", "Add two files.\nKeep \"100%\" & more."]));
    let run = Running::start(&data, "output".into(), &mut command);
    // Each step is awaited by itself, because git is slow to start under Wine.
    for step in ["main passes its check", "planned 2 tasks", "handed in", "approved by rev", "sent back"] {
        run.says(step);
    }
    assert_contains(run.ends_with(0), &["2 of 2 landed on team/r"]);

    git(&data, "merge -q team/r");
    for file in ["first.txt", "second.txt"] {
        assert_eq!(data.read(&format!("{PROJECT}/{file}")), "done\r\n");
    }
    stdout(&mut in_project(&data, data.command(&["team", "clean"])), "");
    assert_eq!(git(&data, "worktree list").lines().count(), 1);
    assert_eq!(git(&data, "status --porcelain"), "");
}
