//! `copy`, in both directions.

use std::process::Stdio;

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
    assert_contains(back.read("rooms/r/room.json"), &[r#""format":2"#]);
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
