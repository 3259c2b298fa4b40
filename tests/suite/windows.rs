//! What the host does only on Windows. The program itself stands in for the clients, and for what they leave running.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use agent_rooms_tests::*;

const AWKWARD: &str = "{\"a\": \"b \\\"c\\\"\"} 100% %PATH% & ^ | <é> !x!\nsecond line\\";
/// How each `.cmd` file of npm's begins.
const SHIM_HEAD: &str =
    "@ECHO off\r\nGOTO start\r\n:find_dp0\r\nSET dp0=%~dp0\r\nEXIT /b\r\n:start\r\nSETLOCAL\r\nCALL :find_dp0\r\n";

/// Puts the program in the directory `my bin`, which is first on the `PATH` of a [`command`].
fn install(data: &Data, file_name: &str) {
    fs::create_dir_all(data.path("my bin")).unwrap();
    fs::copy(binary(), data.path("my bin").join(file_name)).unwrap();
}

fn command(data: &Data, arguments: &[&str]) -> Command {
    let mut dirs = vec![data.path("my bin"), binary().parent().unwrap().into()];
    dirs.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
    let mut command = data.command(arguments);
    command.env("PATH", std::env::join_paths(dirs).unwrap());
    command
}

/// Starts a command under a keeper, as `run` does. The keeper ends it when its stdin is closed.
fn keep(data: &Data, words: &[&str]) -> (Child, BufReader<ChildStdout>) {
    let mut keeper = command(data, &["keep", "--"]);
    let mut keeper = keeper.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    writeln!(keeper.stdin.as_mut().unwrap(), r#"{{"prompt":""}}"#).unwrap();
    let output = BufReader::new(keeper.stdout.take().unwrap());
    (keeper, output)
}

/// Gives whether the command succeeded, and what it printed.
fn finish(data: &Data, words: &[&str]) -> (bool, String) {
    let (mut keeper, mut output) = keep(data, words);
    let mut printed = String::new();
    output.read_to_string(&mut printed).unwrap();
    (keeper.wait().unwrap().success(), printed)
}

#[test]
fn a_program_behind_npms_cmd_file_gets_its_arguments_intact() {
    let data = Data::with_room();
    install(&data, "real.exe");
    data.write("my bin/claude", "#!/bin/sh\n");
    data.write("my bin/claude.cmd", format!("{SHIM_HEAD}\"%dp0%\\real.exe\"   %*\r\n"));
    assert!(finish(&data, &["claude", "--agent", "ann", "send", "r", AWKWARD]).0);
    assert_eq!(data.stored().last().unwrap()["message"], AWKWARD);
}

#[test]
fn a_script_behind_npms_cmd_file_is_given_to_node() {
    let data = Data::with_room();
    install(&data, "node.exe");
    // What stands for Node is told to take the script's path as its data directory, which shows that it is right.
    let rest = r#"
IF EXIST "%dp0%\node.exe" (
  SET "_prog=%dp0%\node.exe"
) ELSE (
  SET "_prog=node"
)

endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%" --data-dir "%dp0%\..\other" %*
"#;
    data.write("my bin/gemini.cmd", format!("{SHIM_HEAD}{}", rest.replace('\n', "\r\n")));
    data.cli(&["--data-dir", "other", "create", "there"]);
    assert!(finish(&data, &["gemini", "--agent", "ann", "send", "there", AWKWARD]).0);
    assert_contains(data.read("other/rooms/there/messages.jsonl"), &[&json!(AWKWARD).to_string()]);
}

#[test]
fn run_starts_a_client_that_is_any_other_batch_file() {
    let data = Data::with_room();
    let script = "@echo off\r\necho {\"type\":\"assistant\"}\r\necho {\"type\":\"result\"}\r\necho ran>ran\r\n";
    data.write("my bin/claude.cmd", script);
    let turn = |name| command(&data, &["run", "claude", "--agent", name, "--room", "r", "--max-turns", "1", "Go."]);
    stdout(&mut turn("aux"), "");
    assert_eq!(data.read("ran").trim(), "ran");
    assert!(data.path("runs/%61ux/log").exists());

    stdout(&mut turn("bob"), "");
    assert_contains(refusal(&mut turn("Bob"), ""), &[r#"cannot tell "Bob" from it"#]);
}

#[test]
fn a_users_line_reaches_cmd_as_it_was_written() {
    let data = Data::with_room();
    assert!(finish(&data, &["cmd", "/C", r#""agent-rooms" --agent ann send r "a & b (c)""#]).0);
    assert_eq!(data.stored().last().unwrap()["message"], "a & b (c)");
}

#[test]
fn several_lines_are_all_run() {
    let data = Data::with_room();
    let (has_passed, printed) = finish(&data, &["cmd", "/C", "agent-rooms rooms\necho (last)"]);
    assert!(has_passed && printed.contains("(last)"), "{printed}");
    assert!(!finish(&data, &["cmd", "/C", "agent-rooms rooms\nagent-rooms read missing"]).0);
}

/// This cannot pass under Wine 8, whose `cmd` goes on after `&&` whatever has happened.
#[test]
fn several_lines_fail_if_the_first_does() {
    assert!(!finish(&Data::with_room(), &["cmd", "/C", "agent-rooms read missing\nagent-rooms rooms"]).0);
}

#[test]
fn what_a_client_has_started_ends_with_it_with_the_runner_and_with_the_keeper() {
    let data = Data::with_room();
    data.cli(&["send", "r", "marker"]);
    let mut stranger = data.command(&["tail", "r"]).stdout(Stdio::null()).spawn().unwrap();
    // The inner `cmd` ends at once, so no line of parents leads from `tail` to the keeper.
    let client = "cmd /C start /B agent-rooms tail r & agent-rooms --agent ann wait r --mentions-only -t 600";
    let endings: [&dyn Fn(&mut Child); 3] = [&|keeper| keeper.stdin = None, &|keeper| keeper.kill().unwrap(), &|_| {
        _ = data.cli(&["send", "r", "@ann end"])
    }];
    for end in endings {
        let (mut keeper, mut output) = keep(&data, &["cmd", "/C", client]);
        assert!(output.by_ref().lines().any(|line| line.unwrap().contains("marker")));
        end(&mut keeper);
        // The output ends only when every process that has it is gone.
        let reader = std::thread::spawn(move || output.read_to_end(&mut Vec::new()));
        eventually("all have ended", || reader.is_finished());
        keeper.wait().unwrap();
    }
    assert!(stranger.try_wait().unwrap().is_none());
    stranger.kill().and_then(|()| stranger.wait()).unwrap();
}

#[test]
fn setup_and_doctor_know_their_own_hooks_at_an_awkward_path() {
    let data = Data::with_room();
    install(&data, "o'neil & co.exe");
    let program = |arguments: &[&str]| stdout(data.program(data.path("my bin/o'neil & co.exe")).args(arguments), "");
    for (client, file) in [("claude", ".claude/settings.json"), ("gemini", ".gemini/settings.json")] {
        program(&["setup", client, "--guard"]);
        assert_contains(data.read(file), &[r#"/my' bin/o'\"'\"'neil & co.exe' "#]);
        let report = program(&["doctor"]);
        assert_contains(&report, &[&format!("{client}: the server and the hooks are set up, with --guard")]);
        assert!(!report.contains("newer"), "{report}");
        program(&["setup", client, "--remove"]);
        assert!(!data.path(file).exists());
    }
}
