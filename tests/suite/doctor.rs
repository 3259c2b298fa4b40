//! `doctor` and `completions`.

use agent_rooms_tests::*;

#[test]
fn doctor_passes_a_sound_setup() {
    let data = Data::with_room();
    data.cli(&["send", "r", "m"]);
    data.cli(&["setup", "claude"]);
    let report = data.cli(&["doctor"]);
    assert_contains(&report, &["the index is sound", "claude: the server and the hooks"]);
    match data.url {
        None => assert_contains(report, &["hard links: work", "file events: work"]),
        Some(_) => assert_contains(report, &["commits are flushed", "notices: arrive"]),
    }
    assert_contains(
        String::from_utf8(run(&mut data.command(&["doctor", "--data-dir", "other"]), "").stdout).unwrap(),
        &["other settings"],
    );
    assert_contains(data.cli(&["completions", "bash"]), &["--legacy-tools"]);
}

#[test]
fn on_files_doctor_names_each_problem_and_its_remedy() {
    let data = Data::with_room();
    data.append(line(1, "m") + "null\n" + &line(2, "m") + "{\n");
    data.write("rooms.json", "{");
    data.cli(&["setup", "codex"]);
    std::fs::remove_file(data.path(".codex/hooks.json")).unwrap();
    let output = run(&mut data.command(&["doctor"]), "");
    assert_eq!(output.status.code(), Some(1));
    let findings = [
        "2 damaged",
        "line 2: ",
        "line 4: ",
        "Mend or delete",
        "PROBLEM  rooms.json",
        "hooks.json lacks",
        "Run: agent-rooms setup codex",
    ];
    assert_contains(String::from_utf8(output.stdout).unwrap(), &findings);
}

#[test]
fn on_files_doctor_rebuilds_an_index_that_an_edit_slipped_past() {
    let data = Data::with_room();
    data.append(line(0, "@ann") + &line(1, &"x".repeat(5000)));
    data.cli(&["status"]);
    let modified = data.log().metadata().unwrap().modified().unwrap();
    std::fs::write(data.log(), data.read("rooms/r/messages.jsonl").replace("@ann", "@bob")).unwrap();
    std::fs::File::options().write(true).open(data.log()).unwrap().set_modified(modified).unwrap();
    assert_contains(data.cli(&["doctor"]), &["has been rebuilt"]);
    assert_contains(data.cli(&["--agent", "bob", "read", "r", "--mentions-only"]), &["@bob"]);
}

#[test]
fn doctor_says_whether_hooks_have_run_and_accepts_an_older_setup() {
    let data = Data::empty();
    data.cli(&["setup", "gemini"]);
    assert_contains(data.cli(&["doctor"]), &["hooks have never run here", "trust the folder"]);
    stdout(&mut data.command(&["hook", "gemini"]), r#"{"hook_event_name":"SessionStart"}"#);
    data.write(".gemini/settings.json", data.read(".gemini/settings.json").replace("3660000", "1"));
    assert_contains(data.cli(&["doctor"]), &["hooks last ran here", "a longer time-out"]);
}

#[test]
fn on_files_doctor_counts_the_recent_failures_that_did_not_fail_a_call() {
    let data = Data::with_room();
    assert!(!data.cli(&["doctor"]).contains("minor failures"));

    data.write("minor-failures.log", "2020-01-01T00:00:00Z could not do this: it was long ago\nan incomplete line\n");
    // With a file in the place of their directory, no lock can be taken, and readers go on without one.
    data.write("locks", "");
    data.cli(&["--agent", "ann", "wait", "r", "--timeout", "0"]);
    let count_after_command = data.read("minor-failures.log").matches("could not open a lock file").count();
    let event = json!({ "hook_event_name": "UserPromptSubmit", "session_id": "s" });
    stdout(&mut data.command(&["--agent", "ann", "hook", "claude"]), event.to_string());
    let count = data.read("minor-failures.log").matches("could not open a lock file").count();
    assert!(0 < count_after_command && count_after_command < count, "{count_after_command}, then {count}");

    let report = data.cli(&["doctor"]);
    let note = format!("note     minor failures: could not open a lock file, {count} time(s) in 7 days, last at 20");
    assert_contains(&report, &[&note]);
    assert_eq!(report.matches("minor failures").count(), 1, "{report}");
}
