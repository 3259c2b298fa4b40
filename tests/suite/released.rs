//! A released server on the same directory as ours, as after an upgrade.

use agent_rooms_tests::*;

#[test]
fn a_released_server_shares_a_room_with_ours() {
    let (data, packages) = (Data::with_room(), Installed::released());
    let (mut ours, mut released) = (data.server(), packages.embed("released.py", &data));
    let mut old = |tool, mut arguments: Value| {
        arguments["roomName"] = "r".into();
        released.call(tool, &arguments).unwrap()
    };
    let for_bob = json!({ "agentName": "bob", "roomName": "r", "mentionsOnly": true });
    for round in 0..20 {
        let (from_old, from_new) = (format!("@bob old {round}"), format!("@bob new {round}"));
        old("send_message", json!({ "agentName": "old", "message": from_old }));
        ours.send("new", &from_new);
        let pages = [old("get_messages", for_bob.clone()), ours.call("get_messages", &for_bob)];
        assert!(pages.iter().all(|page| texts(page)[..2] == [&*from_new, &*from_old]));
        // They take turns with one read position.
        let mail = match round % 2 {
            0 => texts(&old("wait_for_messages", json!({ "agentName": "bob", "timeout": 0 }))),
            _ => (ours.unread("bob"), ours.unread("bob")).0,
        };
        assert_eq!(mail, [from_old, from_new]);
        match round {
            6 => drop(old("clear_room_messages", json!({ "confirm": true }))),
            13 => drop(ours.call("clear_room_messages", json!({ "roomName": "r", "confirm": true }))),
            _ => {}
        }
    }
    assert_eq!(pluck(&data.stored().into(), "seq"), json!(Vec::from_iter(29..=40)));
    assert_eq!(old("claim", json!({ "agentName": "old", "keys": ["src/"] }))["granted"], true);
    assert_eq!(ours.call("claim", json!({ "agentName": "new", "roomName": "r", "keys": ["src/a"] }))["granted"], false);
    assert_contains(data.cli(&["doctor"]), &["the index is sound"]);
}

#[test]
fn a_join_through_either_release_is_seen_among_many_rooms() {
    let (data, packages) = (Data::with_room(), Installed::released());
    let (mut ours, mut released) = (data.server(), packages.embed("released.py", &data));
    (0..40).for_each(|n| data.write(&format!("rooms/n{n}/messages.jsonl"), line(n, "m")));
    let enter = |room: &str| json!({ "agentName": "a", "roomName": room });
    ours.call("enter_room", enter("r"));
    let mut rooms_once_remembered = || {
        let remembered = || std::fs::read_dir(data.path("rooms/.memberships")).is_ok_and(|files| files.count() == 1);
        let rooms = pluck(&ours.call("list_rooms", json!({ "agentName": "a" }))["rooms"], "name");
        eventually("the list is kept", || (ours.call("list_rooms", json!({ "agentName": "a" })), remembered()).1);
        rooms
    };
    assert_eq!(rooms_once_remembered(), json!(["r"]));
    released.call("enter_room", &enter("n1")).unwrap();
    assert_eq!(rooms_once_remembered(), json!(["n1", "r"]));
    data.server().call("enter_room", enter("n2"));
    assert_eq!(rooms_once_remembered(), json!(["n1", "n2", "r"]));
}

#[test]
fn a_running_released_server_refuses_a_room_once_it_has_facts() {
    let (data, packages) = (Data::with_room(), Installed::released());
    let mut released = packages.embed("released.py", &data);
    let draft = json!({ "agentName": "old", "roomName": "r", "message": "m" });
    released.call("send_message", &draft).unwrap();
    data.cli(&["pause", "r"]);
    let (room, clear) = (json!({ "roomName": "r" }), json!({ "roomName": "r", "confirm": true }));
    for (tool, arguments) in [("send_message", draft), ("get_messages", room), ("clear_room_messages", clear)] {
        assert_contains(released.call(tool, &arguments).unwrap_err(), &["format 2", "upgrade"]);
    }
    assert_eq!(data.stored().len(), 2);
}
