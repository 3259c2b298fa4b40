//! What the component can reach, and what happens when it is stopped.

use std::time::Duration;

use agent_rooms::types::Draft;
use agent_rooms::{Options, Rooms};
use agent_rooms_tests::*;

#[test]
fn paths_and_links_that_leave_the_rooms_directory_reach_nothing() {
    let data = Data::with_room();
    let secret = line(1, "secret");
    data.write("outside/messages.jsonl", &secret);
    symlink("../outside", data.path("rooms/relative"));
    symlink(data.path("outside"), data.path("rooms/absolute"));
    symlink("../../outside/messages.jsonl", data.log());
    let mut server = data.server();
    for (room, code) in [
        ("..", "VALIDATION_ERROR"),
        ("../outside", "VALIDATION_ERROR"),
        ("relative", "ROOM_NOT_FOUND"),
        ("absolute", "ROOM_NOT_FOUND"),
        ("r", "STORAGE_ERROR"),
    ] {
        for tool in ["get_messages", "send_message", "clear_room_messages"] {
            let refusal =
                server.refusal(tool, json!({ "roomName": room, "agentName": "a", "message": "m", "confirm": true }));
            assert!(refusal.starts_with(code), "{tool} in {room}: {refusal}");
        }
    }
    assert_eq!(data.read("outside/messages.jsonl"), secret);
    assert_eq!(std::fs::read_dir(data.path("outside")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_new_data_directory_is_private() {
    use std::os::unix::fs::PermissionsExt;
    let data = Data::empty();
    stdout(data.command(&["create", "r", "--data-dir", "~/new"]).env("HOME", data.dir()), "");
    assert_eq!(data.path("new").metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn a_vanished_data_directory_is_named_and_can_come_back() {
    let data = Data::with_room();
    let mut server = data.server();
    std::fs::remove_dir_all(data.path("rooms")).unwrap();
    assert_contains(server.refusal("list_rooms", "{}"), &["STORAGE_ERROR", data.dir().to_str().unwrap()]);
    data.cli(&["create", "r"]);
    assert_eq!(server.send("a", "back")["seq"], 1);
}

async fn assert_recovers(adjust: impl FnOnce(&mut Options), costly: &str, cause: &str) {
    let (data, mut options) = (Data::with_room(), Options::default());
    adjust(&mut options);
    let rooms = Rooms::open_with(data.dir(), options).await.unwrap();
    assert_contains(rooms.extract_mentions(costly).await.unwrap_err().to_string(), &["INTERNAL_ERROR", cause]);
    assert_eq!(rooms.send_message(&Draft::new("a", "r", "alive")).await.unwrap().seq, 1);
}

#[tokio::test]
async fn a_call_that_passes_the_memory_cap_fails_alone() {
    assert_recovers(|options| options.memory_bytes = 8 << 20, &"x".repeat(16 << 20), "memory").await;
}

#[tokio::test]
async fn a_call_that_passes_the_deadline_fails_alone() {
    let hurry = |options: &mut Options| {
        (options.call_deadline, options.lock_timeout) = (Duration::from_millis(500), Duration::ZERO);
    };
    assert_recovers(hurry, &"@a".repeat(100 << 20), "deadline").await;
}

#[tokio::test]
async fn one_process_can_have_several_directories_open_and_close_any() {
    let directories = [(); 3].map(|()| Data::with_room());
    let first = Rooms::open(directories[0].dir()).await.unwrap();
    let second = Rooms::open(directories[1].dir()).await.unwrap();
    first.send_message(&Draft::new("a", "r", "one")).await.unwrap();
    drop(first);
    for rooms in [second, Rooms::open(directories[2].dir()).await.unwrap()] {
        assert_eq!(rooms.send_message(&Draft::new("a", "r", "one")).await.unwrap().seq, 1);
    }
}
