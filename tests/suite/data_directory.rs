//! A data directory that is missing, damaged, read-only, being removed, or shared between machines.

#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::process::Command;
use std::time::{Duration, SystemTime};

use agent_rooms_tests::*;

const READING_COMMANDS: [&[&str]; 9] = [
    &["rooms"],
    &["status"],
    &["read", "r"],
    &["who", "r"],
    &["export", "r"],
    &["task", "list", "r"],
    &["token", "list"],
    &["call", "list_rooms"],
    &["doctor"],
];

/// Everything that a command prints.
fn printed(command: &mut Command) -> String {
    let output = run(command, "");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

/// A command for which strace changes the outcome of one system call.
fn with_injection(data: &Data, injection: &str, arguments: &[&str]) -> Command {
    let mut command = data.program("strace");
    command.args(["-f", "-o", "/dev/null", "-e", &format!("inject={injection}")]).arg(binary()).args(arguments);
    command
}

/// A command to which the system says that every directory is on NFS.
fn on_nfs(data: &Data, arguments: &[&str]) -> Command {
    with_injection(data, "fstatfs:poke_exit=@arg2=6969000000000000", arguments)
}

#[test]
fn on_files_an_agents_rooms_are_found_among_many_whatever_becomes_of_the_cache() {
    let data = Data::on_files();
    let copy_in = |room: &str, member: &str| {
        data.write(&format!("copied/{room}/.state/members.jsonl"), format!("{}\n", json!({ "name": member })));
        std::fs::create_dir_all(data.path("rooms")).unwrap();
        std::fs::rename(data.path(&format!("copied/{room}")), data.path(&format!("rooms/{room}"))).unwrap();
    };
    (0..20).for_each(|n| copy_in(&format!("n{n}"), "other"));
    let mut server = data.server();
    let mut rooms_of_bob = || pluck(&server.call("list_rooms", json!({ "agentName": "bob" }))["rooms"], "name");
    assert_eq!(rooms_of_bob(), json!([]));

    data.server().call("enter_room", json!({ "agentName": "bob", "roomName": "n3" }));
    assert_eq!(rooms_of_bob(), json!(["n3"]));
    copy_in("Copy", "bob");
    eventually("the copy is found", || rooms_of_bob() == json!(["Copy", "n3"]));

    let cache = std::fs::read_dir(data.path("rooms/.memberships")).unwrap().next().unwrap().unwrap().path();
    let list = std::fs::read(cache.join(".list")).unwrap();
    for length in (0..list.len()).step_by(7) {
        std::fs::write(cache.join(".list"), &list[..length]).unwrap();
        assert_eq!(rooms_of_bob(), json!(["Copy", "n3"]), "cut at {length}");
    }
    std::fs::remove_file(cache.join("n3")).unwrap();
    assert_eq!(rooms_of_bob(), json!(["Copy", "n3"]));
    std::fs::remove_dir_all(&cache).unwrap();
    assert_eq!(rooms_of_bob(), json!(["Copy", "n3"]));
}

#[test]
fn on_files_only_a_command_that_can_make_a_room_makes_the_directory() {
    let data = Data::empty();
    let changing: [&[&str]; 4] =
        [&["send", "r", "m"], &["wait", "--timeout", "0"], &["clear", "r", "--confirm"], &["delete", "r", "--confirm"]];
    for arguments in READING_COMMANDS.into_iter().chain(changing) {
        let mut command = data.command(arguments);
        assert_contains(
            printed(command.args(["--data-dir", "typo"])),
            &["typo, given with --data-dir, does not exist"],
        );
        // This directory exists, but holds no rooms.
        run(&mut data.command(arguments), "");
        assert!(!data.path("typo").exists() && !data.path("rooms").exists(), "{arguments:?}");
    }
    data.cli(&["create", "r", "--data-dir", "new"]);
    assert!(data.path("new/rooms/r").is_dir());
}

#[test]
fn on_files_a_missing_default_directory_has_no_rooms_until_one_is_made() {
    let data = Data::empty();
    let as_new_user = |arguments: &[&str]| {
        let mut command = data.command(arguments);
        command.env_remove("AGENT_COMM_DATA_DIR").env("HOME", data.dir());
        command
    };
    assert_contains(stdout(&mut as_new_user(&["rooms"]), ""), &["No rooms yet"]);
    assert_contains(stdout(&mut as_new_user(&["doctor"]), ""), &["no rooms yet"]);
    assert_contains(refusal(&mut as_new_user(&["read", "r"]), ""), &["ROOM_NOT_FOUND"]);
    assert_eq!(fs::read_dir(data.dir()).unwrap().count(), 0);

    std::thread::scope(|scope| {
        let wait = scope.spawn(|| stdout(&mut as_new_user(&["--agent", "bob", "wait", "--timeout", "60"]), ""));
        stdout(&mut as_new_user(&["create", "r"]), "");
        stdout(&mut as_new_user(&["--agent", "bob", "send", "r", "here"]), "");
        stdout(&mut as_new_user(&["--agent", "ann", "send", "r", "@bob hello"]), "");
        assert_contains(wait.join().unwrap(), &["hello"]);
    });
}

#[test]
fn on_files_a_read_only_file_system_is_named() {
    let data = Data::with_room();
    let cause = refusal(&mut with_injection(&data, "linkat:error=EROFS", &["send", "r", "m"]), "");
    assert!(cause.contains("read-only") && !cause.contains("too many"), "{cause}");
}

#[test]
fn on_files_a_damaged_room_json_is_reported_and_outlives_a_write() {
    for damaged in [r#"{"format":1,"description":"Our plan",}"#, r#"{"description":["Our plan"]}"#] {
        let data = Data::with_room();
        data.write("rooms/r/room.json", damaged);
        assert_contains(
            printed(&mut data.command(&["doctor"])),
            &["PROBLEM", "rooms/r/room.json is damaged", "line 1"],
        );

        data.cli(&["send", "r", "m"]);
        let report = printed(&mut data.command(&["doctor"]));
        let kept = report.split([' ', ',']).find(|word| word.contains("room.json.damaged-")).expect(&report);
        assert_eq!(data.read(kept), damaged);
        fs::remove_file(data.path(kept)).unwrap();
        data.cli(&["doctor"]);
    }
}

#[test]
fn on_files_a_newer_room_json_of_another_shape_is_not_taken_for_damage() {
    let data = Data::with_room();
    let newer = r#"{"format":99,"description":{"en":"Our plan"}}"#;
    data.write("rooms/r/room.json", newer);
    assert_contains(refusal(&mut data.command(&["send", "r", "m"]), ""), &["format 99"]);
    assert_eq!(data.read("rooms/r/room.json"), newer);
}

#[test]
fn on_files_a_waiter_does_not_get_in_the_way_of_a_removal() {
    for _ in 0..10 {
        let data = Data::empty();
        data.cli(&["create", "r", "--data-dir", "live"]);
        let mut server = data.server_with(&["--data-dir", "live"]);
        server.send("a", "m");
        server.unread("b");
        let wait = server.begin_waiting("b");
        stdout(data.program("rm").args(["-r", "live"]), "");
        assert_contains(server.try_finish(wait).unwrap().unwrap_err(), &["No such file or directory"]);
        server.hang_up();
        assert!(!data.path("live").exists());
    }
}

#[test]
fn on_files_only_the_hook_of_a_new_session_makes_the_directory() {
    let data = Data::empty();
    let hook = |event: &str| {
        let mut command = data.command(&["--data-dir", "gone", "--agent", "bob", "hook", "claude"]);
        stdout(&mut command, json!({ "hook_event_name": event, "session_id": "s" }).to_string());
    };
    for event in ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"] {
        hook(event);
        assert!(!data.path("gone").exists(), "{event}");
    }
    hook("SessionStart");
    assert!(data.path("gone/sessions").is_dir());
}

#[test]
fn on_files_one_machine_at_a_time_writes_to_a_network_file_system() {
    let data = Data::with_room();
    stdout(&mut on_nfs(&data, &["send", "r", "one"]), "");
    stdout(&mut on_nfs(&data, &["send", "r", "two"]), "");
    assert_contains(stdout(&mut on_nfs(&data, &["doctor"]), ""), &["on NFS", "serve"]);

    // Under another name, the mark that this machine has left is that of another machine.
    let boot_id = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap();
    let own_mark = data.path(&format!("machines/{}", boot_id.trim()));
    fs::rename(&own_mark, data.path("machines/other")).unwrap();
    data.write("machines/other", "laptop");
    fs::remove_dir_all(data.path("rooms/r/.index")).unwrap();
    let writing: [&[&str]; 4] = [&["send", "r", "lost"], &["create", "s"], &["wait", "r", "--timeout", "0"], &[]];
    for arguments in writing {
        assert_contains(refusal(&mut on_nfs(&data, arguments), ""), &["laptop", "NFS", "agent-rooms serve"]);
    }
    // The file server, to which the directory is local, is refused too.
    assert_contains(refusal(&mut data.command(&["send", "r", "lost"]), ""), &["laptop", "agent-rooms serve"]);
    assert_contains(printed(&mut on_nfs(&data, &["doctor"])), &["PROBLEM  file system", "laptop"]);
    assert_contains(stdout(&mut on_nfs(&data, &["read", "r"]), ""), &["one", "two"]);
    assert!(!own_mark.exists() && !data.path("rooms/r/.index").exists());

    let long_ago = SystemTime::now() - Duration::from_secs(600);
    File::open(data.path("machines/other")).unwrap().set_modified(long_ago).unwrap();
    stdout(&mut on_nfs(&data, &["send", "r", "three"]), "");
    assert_eq!(data.stored().len(), 3);
}

#[test]
fn on_files_a_running_server_gives_way_to_another_machine() {
    let data = Data::with_room().with_durations(&[("renew-machine-mark", 0)]);
    let mut server = data.server();
    server.send("a", "one");
    data.write("machines/other", "laptop");
    let message = json!({ "agentName": "a", "roomName": "r", "message": "lost" });
    assert_contains(server.refusal("send_message", message), &["laptop", "agent-rooms serve"]);
}

#[tokio::test]
async fn on_files_the_library_gives_way_to_another_machine() {
    let data = Data::with_room();
    data.write("machines/other", "laptop");
    let refusal = agent_rooms::Rooms::open(data.dir()).await.err().expect("it was opened");
    assert_contains(refusal.message, &["laptop", "agent-rooms serve"]);
}
