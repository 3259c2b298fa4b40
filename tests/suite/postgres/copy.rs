//! `copy`, in both directions.

use std::process::Stdio;

use agent_rooms_tests::postgres::*;
use agent_rooms_tests::relay::{Fault, Relay};
use agent_rooms_tests::*;

use crate::frozen;

fn place(data: &Data) -> String {
    data.url.clone().unwrap_or_else(|| data.dir().display().to_string())
}

#[test]
fn frozen_data_opens_whole_after_a_copy_there_and_back() {
    let (original, database, back) = (frozen::data("format-2"), Data::on_postgres(), Data::on_files());
    let token = original.cli(&["token", "add", "ann", "--room", "r"]);
    assert_contains(original.cli(&["copy", "--to", &place(&database)]), &["verified 1 room(s)", "1 token(s)"]);
    database.cli(&["copy", "--to", &place(&back)]);
    for copy in [&database, &back] {
        assert_eq!(copy.cli(&["export", "r"]), original.cli(&["export", "r"]));
        assert_contains(
            Http::start(copy, &[]).begin(&token, None, "list_rooms", json!({})).result(),
            &["messageCount"],
        );
        frozen::assert_gives_the_answers(copy, &repository().join("tests/frozen/format-2"));
    }
    assert_contains(back.read("rooms/r/room.json"), &[r#""format":3"#]);
}

#[test]
fn a_copy_keeps_what_a_clear_left_and_who_holds_what() {
    let (from, to) = (frozen::data("format-1"), Data::on_postgres());
    let mut server = from.server();
    let tasks = json!([{ "id": "T", "text": "t" }]);
    server.call("create_room", json!({ "roomName": "cleared" }));
    server.call("add_tasks", json!({ "agentName": "a", "roomName": "cleared", "tasks": tasks }));
    server.call("take_task", json!({ "agentName": "b", "roomName": "cleared" }));
    server.call("clear_room_messages", json!({ "roomName": "cleared", "confirm": true }));
    from.cli(&["copy", "--to", &place(&to)]);
    let mut copy = to.server();
    for (tool, room) in [("list_tasks", "cleared"), ("list_room_users", "r"), ("get_messages", "r")] {
        assert_eq!(copy.call(tool, json!({ "roomName": room })), server.call(tool, json!({ "roomName": room })));
    }
    assert_eq!(copy.unread("bob"), server.unread("bob"));
    assert_eq!(copy.call("send_message", json!({ "agentName": "a", "roomName": "cleared", "message": "m" }))["seq"], 3);
}

#[test]
fn a_copy_goes_on_after_a_kill_and_adds_what_came_since() {
    for (from, to) in [(Data::on_files(), Data::on_postgres()), (Data::on_postgres(), Data::on_files())] {
        from.cli(&["create", "r"]);
        from.append(String::from_iter((0..6000).map(|n| line(n, &"word ".repeat(150)))));
        let (mut watcher, command) = (to.server(), ["copy", "--to", &place(&to)]);
        let mut count = || {
            watcher
                .try_call("get_message_count", json!({ "roomName": "r" }))
                .map_or(0, |it| it["count"].as_u64().unwrap())
        };
        let mut copying = from.command(&command).stdout(Stdio::null()).spawn().unwrap();
        eventually("some are copied", || count() > 0);
        copying.kill().and_then(|()| copying.wait()).unwrap();
        from.cli(&["send", "r", "since"]);
        assert_contains(from.cli(&command), &["6001 message(s)"]);
        assert_eq!(to.cli(&["export", "r"]), from.cli(&["export", "r"]));
    }
}

#[test]
fn a_copy_changes_nothing_in_a_store_that_has_other_data() {
    let (from, used, foreign) = (Data::on_files(), Data::on_postgres(), Data::on_postgres());
    from.cli(&["create", "r"]);
    from.cli(&["copy", "--to", &place(&used)]);
    foreign.cli(&["create", "r"]);
    [&from, &used].iter().for_each(|data| drop(data.cli(&["send", "r", "its own"])));
    from.cli(&["create", "another"]);
    for (to, cause) in [(&used, "differs after message #0"), (&foreign, "a room 'r' of its own")] {
        let before = to.cli(&["rooms", "--json"]);
        assert_contains(refusal(&mut from.command(&["copy", "--to", &place(to)]), ""), &[cause, "empty"]);
        assert_eq!(to.cli(&["rooms", "--json"]), before);
    }
    assert_contains(refusal(&mut from.command(&["copy", "--to", "postgress://u:hunter2@h/d"]), ""), &["--to must be"]);
}

fn both_directions() -> [(Data, Data); 2] {
    [(Data::on_files(), Data::on_postgres()), (Data::on_postgres(), Data::on_files())]
}

fn token_names(data: &Data) -> Value {
    let listed: Value = serde_json::from_str(&data.cli(&["token", "list", "--json"])).unwrap();
    pluck(&listed["tokens"], "name")
}

#[test]
fn a_second_copy_carries_a_revocation_over_and_revives_no_token() {
    for (from, to) in both_directions() {
        let copy = ["copy", "--to", &place(&to)];
        for name in ["kept", "leaked", "lost"] {
            from.cli(&["token", "add", name]);
        }
        from.cli(&copy);
        from.cli(&["token", "revoke", "leaked"]);
        assert_contains(from.cli(&copy), &["verified", "2 token(s)"]);
        assert_eq!(token_names(&to), json!(["kept", "lost"]));

        to.cli(&["token", "revoke", "lost"]);
        assert_contains(refusal(&mut from.command(&copy), ""), &["revoked in the destination", r#""lost""#]);
        assert_eq!(token_names(&to), json!(["kept"]));
        from.cli(&["token", "revoke", "lost"]);

        to.cli(&["token", "add", "stranger"]);
        assert_contains(refusal(&mut from.command(&copy), ""), &[r#""stranger" there"#]);
        to.cli(&["token", "revoke", "stranger"]);
        assert_contains(from.cli(&copy), &["verified", "1 token(s)"]);
    }
}

#[test]
fn a_second_copy_is_not_verified_while_it_holds_what_was_erased() {
    let (from, to) = (Data::on_files(), Data::on_postgres());
    let copy = ["copy", "--to", &place(&to)];
    from.cli(&["create", "r"]);
    let mut server = from.server();
    server.send("a", "hunter2");
    server.send("a", "harmless");
    from.cli(&copy);
    from.cli(&["redact", "r", "1"]);
    assert_contains(refusal(&mut from.command(&copy), ""), &["room 'r'", "still holds what was erased"]);
    to.cli(&["delete", "r", "--confirm"]);
    assert_contains(from.cli(&copy), &["verified"]);
    assert!(!to.cli(&["export", "r"]).contains("hunter2"));
}

/// Runs a copy of room `r`, and calls `meanwhile` after the copy has read the room and before it can write the messages.
fn copy_around(from: &Data, meanwhile: impl FnOnce(&Data)) -> (Data, std::process::Output) {
    let relay = Relay::to(SHARED.port);
    let name = SHARED.database();
    let to = Data::at(SHARED.url(&name));
    // This makes the schema, whose text would otherwise be what the relay holds.
    to.cli(&["rooms"]);
    relay.set(Fault::Hold("agent_rooms.append"));
    let mut command = from.command(&["copy", "--to", &url_at(relay.port, &name)]);
    let copying = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually("the copy writes its messages", || relay.is_holding());
    meanwhile(&to);
    relay.set(Fault::None);
    (to, copying.wait_with_output().unwrap())
}

#[test]
fn a_copy_is_not_verified_if_the_source_changes_under_it() {
    let claim = json!({ "agentName": "a", "roomName": "r", "keys": ["k"] });
    type Change<'a> = &'a dyn Fn(&Data);
    let changes: [(Change, &str); 3] = [
        (&|from: &Data| drop(from.cli(&["redact", "r", "1"])), "still holds what was erased"),
        (&|from: &Data| drop(from.server().call("claim", &claim)), "members"),
        (&|from: &Data| drop(from.cli(&["token", "revoke", "leaked"])), "tokens were added or revoked"),
    ];
    for (change, cause) in changes {
        let from = Data::on_files();
        from.cli(&["create", "r"]);
        from.cli(&["token", "add", "leaked"]);
        let mut server = from.server();
        server.call("enter_room", json!({ "agentName": "a", "roomName": "r" }));
        server.send("a", "hunter2");
        let (_to, output) = copy_around(&from, |_| change(&from));
        assert!(!output.status.success(), "{cause}");
        assert_contains(String::from_utf8_lossy(&output.stderr), &[cause]);
    }
}

#[test]
fn doctor_fails_on_a_copy_until_it_is_verified() {
    let doctor = |data: &Data| String::from_utf8_lossy(&run(&mut data.command(&["doctor"]), "").stdout).into_owned();
    let from = Data::on_files();
    from.cli(&["create", "r"]);
    from.cli(&["send", "r", "m"]);
    let (to, output) = copy_around(&from, |to| assert_contains(doctor(to), &["PROBLEM  copy"]));
    assert!(output.status.success());
    assert!(!doctor(&to).contains("PROBLEM  copy"));

    let (relay, back) = (Relay::to(SHARED.port), Data::on_files());
    let through_relay = Data::at(place(&to).replace(&format!(":{}/", SHARED.port), &format!(":{}/", relay.port)));
    relay.set(Fault::CutAt("agent_rooms.select_rows"));
    refusal(&mut through_relay.command(&["copy", "--to", &place(&back)]), "");
    assert_contains(doctor(&back), &["PROBLEM  copy", "copy again"]);
    to.cli(&["copy", "--to", &place(&back)]);
    assert!(!doctor(&back).contains("PROBLEM  copy"));
}

#[test]
fn an_export_names_what_it_leaves_behind() {
    let data = Data::on_postgres();
    let mut server = data.server();
    server.call("create_room", json!({ "roomName": "r", "description": "d" }));
    server.call("add_tasks", json!({ "agentName": "a", "roomName": "r", "tasks": [{ "id": "T", "text": "t" }] }));
    server.call("claim", json!({ "agentName": "a", "roomName": "r", "keys": ["k"] }));
    for format in ["jsonl", "markdown"] {
        let output = run(&mut data.command(&["export", "r", "--format", format]), "");
        let warning = String::from_utf8_lossy(&output.stderr);
        assert_contains(&warning, &["description", "members", "claims", "tasks", "agent-rooms copy"]);
        assert!(!warning.contains("pins"), "{warning}");
    }

    let warning = || String::from_utf8(run(&mut data.command(&["export", "r"]), "").stderr).unwrap();
    data.cli(&["pin", "r", "1"]);
    data.cli(&["pause", "r"]);
    assert_contains(warning(), &["pins", "pause"]);
    data.cli(&["resume", "r"]);
    data.cli(&["unpin", "r", "1"]);
    let warning = warning();
    assert!(!warning.contains("pins") && !warning.contains("pause"), "{warning}");
}
