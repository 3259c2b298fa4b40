//! The command line.

use agent_rooms_tests::*;

#[test]
fn a_person_creates_sends_and_reads() {
    let data = Data::empty();
    assert_contains(data.cli(&["rooms"]), &["No rooms yet"]);
    data.cli(&["create", "r", "--description", "Parser work"]);
    assert_contains(stdout(data.command(&["send", "r", "- hi @bob"]).env("USER", "pat"), ""), &["#1"]);
    stdout(data.command(&["--agent", "bob", "send", "r", "-"]).env("AGENT_COMM_MAX_MESSAGE_CHARS", ""), "hello\n");
    let read = data.cli(&["read", "r"]);
    assert_eq!(read.lines().map(|line| &line[20..]).collect::<Vec<_>>(), ["#1 pat: - hi @bob", "#2 bob: hello"]);
    assert_contains(data.cli(&["rooms"]), &["ROOM", "Parser work"]);
    let status: Value = serde_json::from_str(&data.cli(&["status", "--json"])).unwrap();
    assert_contains(data.cli(&["status"]), &[&status["rooms"][0]["storageSize"].to_string()]);
    assert_eq!(data.cli(&["read", "r", "--json"]), data.cli(&["call", "get_messages", r#"{"roomName":"r"}"#]));
    assert_eq!(data.cli(&["rooms", "--json"]), data.cli(&["call", "list_rooms"]));
}

#[test]
fn exit_status_tells_refusal_from_misuse() {
    let data = Data::empty();
    assert!(refusal(&mut data.command(&["read", "missing"]), "").starts_with("ROOM_NOT_FOUND"));
    assert_contains(refusal(&mut data.command(&["call", "nope"]), ""), &["Unknown tool", "list_rooms"]);
    assert_contains(refusal(&mut data.command(&["call", "list_rooms", "{"]), ""), &["VALIDATION_ERROR"]);
    assert_eq!(run(&mut data.command(&["read"]), "").status.code(), Some(2));
    assert_contains(data.cli(&["--version"]), &[env!("CARGO_PKG_VERSION")]);
}

#[test]
fn users_text_cannot_drive_the_terminal() {
    let data = Data::with_room();
    let hostile = "\x1b[2J\r\u{9b}\u{202e}\nfake line";
    data.append(line(1, hostile));
    data.cli(&["create", "s", "-d", hostile]);
    for command in [&["read", "r"][..], &["rooms"], &["read", "r", "--json"]] {
        let shown = stdout(data.command(command).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR"), "");
        assert_contains(&shown, &["[2J", "9b", "202e"]);
        assert!(
            !shown.contains("\x1b[2J") && !shown.contains(['\r', '\u{9b}', '\u{202e}']) && !shown.contains("\nfake")
        );
    }
    assert!(!data.cli(&["read", "r"]).contains('\x1b'));
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_ends_quietly() {
    let data = Data::with_room();
    data.append((0..1000).map(|n| line(n, &"x".repeat(900))).collect::<String>());
    let output = run(data.program("sh").args(["-c", r#""$0" read r -n 1000 | head -c 1"#]).arg(binary()), "");
    assert_eq!((output.stdout.len(), output.stderr.len()), (1, 0));
}

#[test]
fn call_takes_arguments_as_windows_pipes_them() {
    let counted =
        stdout(&mut Data::with_room().command(&["call", "get_message_count", "-"]), "\u{feff}{\"roomName\":\"r\"}\r\n");
    assert_contains(counted, &[r#""count":0"#]);
}
