//! What `run` does when its own store fails.

use agent_rooms_tests::postgres::Cluster;
use agent_rooms_tests::*;

use super::agent::{Agent, gate};

#[test]
#[cfg(target_os = "linux")]
fn one_message_is_not_paid_for_again_and_again_when_the_disk_is_full_on_files() {
    let data = Data::with_room().with_durations(&[("store-pause", 10)]);
    let mut server = data.server();
    for number in 0..40 {
        let profile = json!({ "description": "x".repeat(1000) });
        server.call("enter_room", json!({ "agentName": format!("m{number}"), "roomName": "r", "profile": profile }));
    }
    let mut ann = Agent::start(&data, "ann", "", &[]);
    // No file of this process can grow past the size that the members' log has already.
    let limit = format!("--fsize={}:", data.read("rooms/r/.state/members.jsonl").len());
    stdout(data.program("prlimit").args([&limit, "--pid", &ann.process.id().to_string()]), "");
    data.cli(&["send", "r", "@ann deploy now", "--person"]);
    assert_eq!(ann.status(), Some(1));
    assert!(ann.turns() <= 1, "{}", ann.file("output"));
    assert_contains(ann.file("output"), &["read position cannot be saved"]);
    assert_eq!(server.unread("ann"), ["@ann deploy now"]);
}

#[test]
fn a_turn_that_ends_while_the_database_is_down_is_counted_once_it_is_back() {
    let cluster = Cluster::start("fsync = off");
    let data = Data::at(cluster.url(&cluster.database())).with_durations(&[("store-pause", 20)]);
    data.cli(&["create", "r"]);
    data.cli(&["send", "r", "@ann hello"]);
    let mut ann = Agent::start(&data, "ann", &gate("go"), &["--max-turns", "2"]);
    eventually("its turn has begun", || ann.turns() == 1);
    cluster.stop_server();
    data.write("ann/go", "");
    ann.says("is waiting for the store");
    cluster.start_server();

    data.cli(&["send", "r", "@ann again"]);
    assert_eq!((ann.status(), ann.turns()), (Some(0), 2));
    assert!(!ann.file("prompt1").contains("hello"));
    assert_contains(data.cli(&["board", "r"]), &["30 tokens"]);
}
