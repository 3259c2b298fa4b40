//! Members, who is online, and servers pinned to one name. Time-outs of minutes are in the guest's simulation.

use std::time::Duration;

use agent_rooms_tests::*;

#[test]
fn everyone_enters_when_eight_processes_do_at_once() {
    let data = Data::with_room();
    let servers = race(8, |n, start| {
        let mut server = data.server();
        start.wait();
        (0..40).for_each(|k| {
            drop(server.call("enter_room", json!({ "agentName": format!("a{n}-{k}"), "roomName": "r" })))
        });
        server
    });
    let mut server = data.server();
    assert_eq!(server.call("list_room_users", json!({ "roomName": "r" }))["onlineCount"], 320);
    (0..200).for_each(|k| drop(server.send(&format!("a{}-{}", k / 40, k % 40), "m")));
    assert_eq!(
        [server.user("a0-0"), server.user("a4-39"), server.user("a7-0")].map(|user| user["messageCount"].clone()),
        [1, 1, 0]
    );
    drop(servers);
}

#[test]
fn a_kill_while_entering_leaves_the_old_state_or_the_new() {
    let data = Data::with_room();
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..25 {
        let mut server = data.server();
        let name = |k| format!("a{round}-{k}");
        let ids: Vec<_> =
            (0..20).map(|k| server.begin("enter_room", json!({ "agentName": name(k), "roomName": "r" }))).collect();
        // The sleep waits for nothing. It picks a random moment for the kill.
        std::thread::sleep(Duration::from_micros(rng.u64(..4000)));
        server.killer()();
        let acknowledged = ids.into_iter().take_while(|id| server.try_finish(*id).is_some()).count();
        let listed = data.server().call("list_room_users", json!({ "roomName": "r" })).to_string();
        (0..acknowledged).for_each(|k| assert_contains(&listed, &[&format!("{:?}", name(k))]));
    }
}

#[test]
fn entering_again_keeps_the_profile_and_the_read_position() {
    let data = Data::with_room();
    let mut server = data.server();
    let profile = json!({ "role": "lead", "capabilities": ["rust"], "metadata": { "snake_case": 1 } });
    server.call("enter_room", json!({ "agentName": "bob", "roomName": "r", "profile": profile }));
    server.send("alice", "read");
    server.unread("bob");
    server.send("alice", "unread");
    server.call("leave_room", json!({ "agentName": "bob", "roomName": "r" }));
    assert_eq!(server.user("bob")["status"], "offline");
    assert_eq!(server.call("list_rooms", json!({ "agentName": "bob" })), json!({ "rooms": [] }));
    assert_eq!(server.call("enter_room", json!({ "agentName": "bob", "roomName": "r" })), json!({ "success": true }));
    assert_eq!(server.user("bob")["profile"], profile);
    assert_eq!(server.unread("bob"), ["unread"]);
    assert_eq!(server.call("list_rooms", json!({ "agentName": "bob" }))["rooms"][0]["userCount"], 2);
    assert_eq!(server.user("alice")["messageCount"], 2);
    let warning = server.call("enter_room", json!({ "agentName": "All", "roomName": "r" }))["warning"].to_string();
    assert_contains(warning, &["cannot be @mentioned"]);
}

#[test]
fn a_silent_agent_stays_online_and_a_killed_one_does_not() {
    let data = Data::with_room();
    let [mut silent, mut exits, mut killed, mut observer] = [(); 4].map(|()| data.server());
    silent.send("silent", "m");
    exits.send("exits", "m");
    killed.unread("killed");
    killed.begin_waiting("killed");
    exits.hang_up();
    assert_eq!(observer.user("exits")["status"], "offline");
    drop(killed);
    silent.call("catch_up", json!({ "agentName": "killed" }));
    // This takes 25 seconds. The time is a rule in the component, which has no durations that a test can replace.
    eventually("the killed agent goes offline", || observer.user("killed")["status"] == "offline");
    assert_eq!(observer.user("killed")["waiting"], false);
    assert_eq!(observer.user("silent")["status"], "online");
    assert_eq!(observer.call("get_status", "{}")["totalOnlineUsers"], 1);
}

#[test]
fn a_pinned_server_needs_no_name_and_refuses_any_other() {
    let data = Data::with_room();
    let mut server = data.server_with(&["--agent", "alice"]);
    assert_contains(server.handshake["instructions"].to_string(), &["alice"]);
    let tools = server.ask("tools/list", "{}")["result"]["tools"].take();
    assert!(!pluck(&pluck(&tools, "inputSchema"), "required").to_string().contains("agentName"));
    assert_eq!(server.call("list_rooms", "{}")["rooms"][0]["name"], "r");
    server.call("send_message", json!({ "roomName": "r", "message": "m" }));
    server.send("alice", "m");
    assert!(
        server
            .refusal("send_message", json!({ "agentName": "bob", "roomName": "r", "message": "m" }))
            .starts_with("FORBIDDEN")
    );
    assert_eq!(pluck(&data.stored().into(), "agentName"), json!(["alice", "alice"]));
    assert_contains(refusal(&mut data.command(&["--agent", &"x".repeat(51)]), ""), &["agentName", "50"]);
}

#[test]
fn entering_warns_of_another_live_server_under_that_name() {
    let data = Data::with_room();
    let [mut first, mut second] = [(); 2].map(|()| data.server_with(&["--agent", "bob"]));
    assert_contains(second.call("enter_room", json!({ "roomName": "r" })).to_string(), &["Another live server"]);
    first.hang_up();
    assert_eq!(second.user("bob")["status"], "online");
    assert_eq!(second.call("enter_room", json!({ "roomName": "r" })), json!({ "success": true }));
}
