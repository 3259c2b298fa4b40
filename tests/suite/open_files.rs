//! Replacing and removing files that other processes have open, which Windows refuses to do.

use std::fs::File;

use agent_rooms_tests::*;

fn clear(server: &mut Client) -> Outcome {
    server.try_call("clear_room_messages", json!({ "roomName": "r", "confirm": true }))
}

fn with_room() -> Data {
    let data = Data::on_files();
    data.cli(&["create", "r"]);
    data
}

/// Opens a file as most editors on Windows do, so that others may read and write it but not remove it.
fn hold_open(path: std::path::PathBuf) -> File {
    let mut options = File::options();
    #[cfg(windows)]
    {
        const SHARE_READ_AND_WRITE: u32 = 3;
        std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, SHARE_READ_AND_WRITE);
    }
    options.read(true).open(path).unwrap()
}

#[test]
fn a_room_on_files_works_after_a_clear_and_a_redaction() {
    let data = with_room();
    let mut server = data.server();
    server.send("a", "cleared");
    assert_eq!(clear(&mut server).unwrap()["clearedCount"], 1);
    server.send("a", "hunter2");
    data.cli(&["redact", "r", "--text", "hunter2", "--confirm"]);
    assert_eq!(server.send("a", "last")["seq"], 3);
    assert_eq!(pluck(&data.stored().into(), "seq"), json!([2, 3]));
    assert!(!data.contents().contains("hunter2"));
}

#[test]
fn mail_on_files_keeps_coming_after_the_members_are_compacted() {
    let data = with_room();
    // So many calls can outlast the watchdog under Wine.
    let (mut sender, mut reader) = (data.server().without_watchdog(), data.server().without_watchdog());
    reader.call("enter_room", json!({ "agentName": "b", "roomName": "r" }));
    for round in 0..600 {
        sender.send("a", &round.to_string());
        assert_eq!(reader.unread("b"), [round.to_string()]);
    }
    assert!(data.path("rooms/r/.state/members.generation").exists());
}

#[test]
fn three_writers_on_files_lose_nothing_beside_clears() {
    let data = with_room();
    let cleared = race(4, |n, start| {
        let mut server = data.server();
        start.wait();
        if n < 3 {
            (0..100).for_each(|_| drop(server.send(&format!("w{n}"), "m")));
            return 0;
        }
        (0..10).map(|_| clear(&mut server).unwrap()["clearedCount"].as_u64().unwrap()).sum()
    });
    let mut server = data.server();
    assert_eq!(cleared[3] as usize + server.history().len(), 300);
    assert_eq!(server.send("a", "last")["seq"], 301);
}

#[test]
fn a_room_on_files_is_deleted_beside_servers_that_wait_and_write() {
    let data = with_room();
    let mut waiter = data.server();
    waiter.send("a", "hunter2");
    waiter.call("enter_room", json!({ "agentName": "b", "roomName": "r" }));
    let wait = json!({ "agentName": "b", "roomName": "r", "mentionsOnly": true, "timeout": 300 });
    let wait = waiter.begin("wait_for_messages", wait);
    eventually("the wait begins", || waiter.user("b")["waiting"] == true);
    race(4, |n, start| {
        let mut server = data.server();
        (0..20).for_each(|_| drop(server.send("a", "m")));
        start.wait();
        if n == 0 {
            // The calls that are under way must end first, which takes seconds under Wine on a busy machine.
            return drop(data.cli(&["--lock-timeout", "30000", "delete", "r", "--confirm"]));
        }
        let message = json!({ "agentName": "a", "roomName": "r", "message": "m" });
        let mut refusal = None;
        eventually("the room is gone", || {
            refusal = (0..50).find_map(|_| server.try_call("send_message", &message).err());
            refusal.is_some()
        });
        assert_contains(refusal.unwrap(), &["ROOM_NOT_FOUND"]);
    });
    assert_contains(waiter.try_finish(wait).unwrap().unwrap_err(), &["ROOM_NOT_FOUND"]);
    assert!(!data.contents().contains("hunter2"));

    data.cli(&["create", "r"]);
    let wait = waiter.begin_waiting("b");
    assert_eq!(data.server().send("a", "anew")["seq"], 1);
    assert_eq!(texts(&waiter.finish(wait)), ["anew"]);
}

#[test]
fn a_room_on_files_outlasts_another_program_that_has_its_log_open() {
    let data = with_room();
    let mut server = data.server_with(&["--lock-timeout", "0"]);
    server.send("a", "old");
    let editor = hold_open(data.log());
    let cleared = clear(&mut server);
    if cfg!(windows) {
        assert_contains(cleared.unwrap_err(), &["r/messages.jsonl", "another program has it open"]);
    } else {
        cleared.unwrap();
    }
    drop(editor);
    assert_eq!(server.send("a", "new")["seq"], 2);
    assert_eq!(server.history(), ["new"]);
}

#[test]
fn a_room_on_files_has_the_name_of_a_device_except_on_windows() {
    let data = Data::on_files();
    let mut server = data.server();
    for name in ["aux", "CON", "nul", "com1"] {
        let created = server.try_call("create_room", json!({ "roomName": name }));
        let sent = server.try_call("send_message", json!({ "agentName": name, "roomName": name, "message": "m" }));
        if cfg!(windows) {
            assert_contains(created.unwrap_err(), &["VALIDATION_ERROR", "device on Windows"]);
            assert_contains(sent.unwrap_err(), &["ROOM_NOT_FOUND"]);
        } else {
            assert_eq!(created.and(sent).unwrap()["seq"], 1);
        }
    }

    // Agents may have such names anywhere, and names that differ only in case.
    data.cli(&["create", "r"]);
    for agent in ["nul", "NUL"] {
        server.call("enter_room", json!({ "agentName": agent, "roomName": "r" }));
    }
    server.send("aux", "m");
    assert_eq!([server.unread("nul"), server.unread("NUL")], [["m"], ["m"]]);
}
