//! `init`, and which data directory is in use.

use std::process::Command;

use agent_rooms_tests::*;

/// In a directory below `home`, with no data directory given.
fn within(home: &Data, dir: &str, arguments: &[&str]) -> Command {
    let mut command = home.command(arguments);
    command
        .env_remove("AGENT_COMM_DATA_DIR")
        .env("HOME", home.dir())
        .env("USERPROFILE", home.dir())
        .current_dir(home.path(dir));
    command
}

fn git(home: &Data, arguments: &str) -> String {
    stdout(
        home.program("git").args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(arguments.split(' ')),
        "",
    )
}

#[test]
fn on_files_each_repository_has_its_own_rooms_in_all_its_worktrees() {
    let home = Data::empty();
    for step in ["init a", "init b", "init plain", "-C a commit --allow-empty -m first", "-C a worktree add ../tree"] {
        git(&home, step);
    }
    home.write("tree/deep/.keep", "");
    let cli = |dir, arguments: &[&str]| stdout(&mut within(&home, dir, arguments), "");
    assert_contains(refusal(&mut within(&home, "", &["init"]), ""), &["no git repository"]);
    ["tree/deep", "a", "b"].iter().for_each(|dir| drop(cli(dir, &["init"])));
    for dir in ["a", "b", "plain"] {
        cli(dir, &["create", "dev"]);
        cli(dir, &["--agent", "w1", "wait", "dev", "-t", "0"]);
        cli(dir, &["--agent", "lead", "send", "dev", &format!("@w1 in {dir}.")]);
    }
    assert_eq!(git(&home, "-C a status --porcelain"), "");
    for (dir, text, why) in
        [("tree/deep", "in a.", "made by init"), ("b", "in b.", "made by init"), ("", "in plain.", "the default")]
    {
        assert!(cli(dir, &["read", "dev"]).lines().map(|line| line.ends_with(text)).eq([true]), "{dir}");
        assert_contains(cli(dir, &["doctor"]), &[why]);
    }
    assert_contains(
        stdout(within(&home, "a", &["doctor"]).env("AGENT_COMM_DATA_DIR", home.dir()), ""),
        &["given in AGENT_COMM"],
    );
    assert_contains(cli("tree", &["setup", "claude", "--print"]), &["--data-dir", ".git"]);

    let event = json!({ "hook_event_name": "Stop", "cwd": home.path("tree/deep") }).to_string();
    assert_contains(stdout(&mut within(&home, "b", &["--agent", "w1", "hook", "claude"]), event), &["in a."]);
}

#[test]
fn a_setting_that_was_not_expanded_is_refused() {
    let home = Data::empty();
    for (variable, value) in [
        ("AGENT_COMM_DATA_DIR", "${workspaceFolder}/data"),
        ("AGENT_COMM_DATA_DIR", "$HOME/data"),
        ("AGENT_COMM_DATA_DIR", r"%APPDATA%\data"),
        ("AGENT_COMM_AGENT_NAME", "{env:NAME}"),
    ] {
        let output = run(within(&home, "", &[]).env(variable, value), "");
        assert!(!output.status.success());
        assert_contains(String::from_utf8(output.stderr).unwrap(), &[value, "not expanded"]);
    }
    assert_eq!(std::fs::read_dir(home.dir()).unwrap().count(), 0);
}

#[test]
fn on_files_a_wrong_directory_is_named_and_not_made() {
    let home = Data::empty();
    git(&home, "init a");
    stdout(&mut within(&home, "a", &["init"]), "");
    assert_contains(
        refusal(&mut within(&home, "", &["send", "dev", "hi"]), ""),
        &[".agent-communication-mcp, the default"],
    );
    std::fs::rename(home.path("a"), home.path("b")).unwrap();
    for (dir, cause) in [("a/.git/agent-rooms", "has moved"), ("c\r", "carriage return")] {
        assert_contains(refusal(&mut home.command(&["--data-dir", dir, "create", "dev"]), ""), &[cause]);
        assert!(!home.path(dir).exists());
    }
}
