//! Agents find no way round a pause, and can still answer a person.

use agent_rooms_tests::*;

use crate::tasks::by;

/// The person pat has asked ann something in message 1, and paused the room in message 2.
fn paused_room() -> (Data, Client) {
    let data = Data::with_room();
    let mut server = data.server();
    data.cli(&["--agent", "pat", "send", "r", "@ann why?", "--person"]);
    data.cli(&["--agent", "pat", "pause", "r"]);
    for name in ["ann", "bob", "pat"] {
        server.unread(name);
    }
    (data, server)
}

fn reply(server: &mut Client, parent: u64, text: &str) -> Outcome {
    server.try_call("send_message", by("ann", json!({ "message": text, "replyTo": parent })))
}

#[test]
fn an_answer_in_a_pause_goes_to_the_person_alone() {
    let (data, mut server) = paused_room();
    data.cli(&["--agent", "pat", "pin", "r", "1"]);
    for line_of_the_room in [2, 3] {
        assert_contains(reply(&mut server, line_of_the_room, "psst").unwrap_err(), &["ROOM_PAUSED"]);
    }
    for text in ["@bob go on", "@all go on", "`@bob`", "＠bob", "@newcomer"] {
        assert_contains(reply(&mut server, 1, text).unwrap_err(), &["ROOM_PAUSED", "cannot mention"]);
        let batch = by("ann", json!({ "messages": [{ "message": text, "replyTo": 1 }] }));
        assert_contains(server.refusal("send_messages", batch), &["ROOM_PAUSED", "cannot mention"]);
    }
    let answer = "@pat bob and I upgraded @types/node";
    reply(&mut server, 1, answer).unwrap();
    assert_eq!(server.unread("pat"), [answer]);
    assert!(server.unread("bob").is_empty());
}

#[test]
fn answers_in_a_pause_run_out_until_a_person_writes_but_each_question_gets_one() {
    let (data, mut server) = paused_room();
    data.cli(&["--agent", "pat", "send", "r", "@ann and where?", "--person", "--expects-reply"]);
    assert_eq!((0..9).filter(|_| reply(&mut server, 1, "m").is_ok()).count(), 5);
    reply(&mut server, 3, "there").unwrap();
    assert_contains(reply(&mut server, 3, "m").unwrap_err(), &["ROOM_PAUSED", "5 replies"]);
    data.cli(&["--agent", "pat", "send", "r", "go on", "--person"]);
    reply(&mut server, 1, "m").unwrap();
}

#[test]
fn a_member_cannot_leave_a_pause_or_talk_through_its_profile() {
    let (data, mut server) = paused_room();
    assert_contains(server.refusal("leave_room", by("ann", json!({}))), &["ROOM_PAUSED"]);
    let profile = json!({ "profile": { "description": "bob, go on" } });
    assert_contains(server.refusal("enter_room", by("ann", profile)), &["ROOM_PAUSED"]);
    server.call("enter_room", by("ann", json!({})));
    data.cli(&["kick", "r", "ann"]);
}

#[test]
fn neither_a_batch_nor_a_race_passes_the_limit_of_an_automatic_pause() {
    let data = Data::with_room();
    let mut server = data.server();
    let batch = |count| by("ann", json!({ "messages": vec![json!({ "message": "m" }); count] }));
    let sent = |server: &mut Client| server.history().iter().filter(|text| *text == "m").count();
    data.cli(&["pause", "r", "--after", "10"]);
    server.call("send_messages", batch(3));
    assert_contains(server.refusal("send_messages", batch(8)), &["takes 7 more"]);
    server.call("send_messages", batch(7));
    assert_contains(server.refusal("send_messages", batch(1)), &["ROOM_PAUSED"]);
    assert_eq!(sent(&mut server), 10);

    data.cli(&["resume", "r"]);
    race(4, |_, start| {
        let mut server = data.server();
        start.wait();
        while server.try_call("send_messages", batch(2)).is_ok() {}
    });
    assert_eq!(sent(&mut server), 20);
}
