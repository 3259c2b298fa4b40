//! Rooms as MCP resources.

use agent_rooms_tests::*;

#[test]
fn a_subscriber_is_told_and_the_message_stays_unread() {
    let data = Data::with_room();
    let mut server = data.server();
    assert_eq!(pluck(&server.ask("resources/list", "{}")["result"]["resources"], "uri"), json!(["room://r"]));
    let typed = json!({ "ref": { "type": "ref/resource", "uri": "room://{name}" }, "argument": { "name": "name", "value": "" } });
    assert_eq!(server.ask("completion/complete", typed)["result"]["completion"]["values"], json!(["r"]));
    for missing in ["room://missing", "room://../r", "file:///etc"] {
        assert_eq!(server.ask("resources/subscribe", json!({ "uri": missing }))["error"]["code"], -32002);
    }
    server.unread("bob");
    server.ask("resources/subscribe", json!({ "uri": "room://r" }));
    data.server().send("alice", "news");
    assert_eq!(server.notice("notifications/resources/updated")["uri"], "room://r");
    let read = server.ask("resources/read", json!({ "uri": "room://r" }));
    assert_contains(read["result"]["contents"][0]["text"].as_str().unwrap(), &[r#""message":"news""#]);
    assert_eq!(server.unread("bob"), ["news"]);
}

#[test]
fn a_listener_of_the_stateless_revision_is_told() {
    let data = Data::with_room();
    let mut server = Client::spawn(&mut data.command(&[]));
    server.request(
        "subscriptions/listen",
        stateless(json!({ "notifications": { "resourceSubscriptions": ["room://r"] } })),
    );
    server.notice("notifications/subscriptions/acknowledged");
    data.server().send("alice", "news");
    assert_eq!(server.notice("notifications/resources/updated")["uri"], "room://r");
    assert!(server.hang_up().success());
}
