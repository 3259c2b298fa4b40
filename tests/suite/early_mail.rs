//! Mail that names an agent before it has joined.

use agent_rooms_tests::*;

use crate::tasks::by;

fn send_all(server: &mut Client, text: &str, count: usize) {
    server.call("send_messages", by("lead", json!({ "messages": vec![json!({ "message": text }); count] })));
}

fn addressed(server: &mut Client, limit: u32) -> Value {
    server.call("wait_for_messages", by("bob", json!({ "mentionsOnly": true, "timeout": 0, "limit": limit })))
}

#[test]
fn it_comes_first_and_once_however_much_has_followed_and_an_old_all_does_not() {
    let data = Data::with_room();
    let mut server = data.server();
    server.send("lead", "@bob one");
    send_all(&mut server, "@all old", 300);
    server.send("lead", "@all and above all @BOB, two");
    server.send("lead", "@bob three");
    send_all(&mut server, "chatter", 500);
    server.send("lead", "@bob four");

    assert_eq!(server.send("bob", "hello")["unread"], 4);
    assert_eq!(server.call("catch_up", json!({ "agentName": "bob" }))["rooms"][0]["unread"], 53);
    assert_eq!(texts(&addressed(&mut server, 1)), ["@bob one"]);
    let cancelled = server.begin("wait_for_messages", by("bob", json!({ "timeout": 0 })));
    server.finish(cancelled);
    server.notify("notifications/cancelled", json!({ "requestId": cancelled }));
    assert_eq!(server.unread("bob")[..3], ["@all and above all @BOB, two", "@bob three", "chatter"]);
    assert_eq!(server.unread("bob"), ["chatter", "@bob four"]);
    assert!(server.unread("bob").is_empty());
}

#[test]
fn a_reader_is_told_how_to_get_what_is_over_the_limit() {
    let data = Data::with_room();
    let mut server = data.server();
    server.send("lead", "@bob oldest");
    send_all(&mut server, "@bob more", 1000);
    send_all(&mut server, "chatter", 50);
    let mail = addressed(&mut server, 1);
    assert_eq!(mail["messages"][0]["seq"], 2);
    assert_contains(mail["storageWarning"].to_string(), &["get_messages with mentionsOnly and before 2"]);
}

#[test]
fn on_files_what_an_agent_answered_in_an_imported_history_is_not_mail() {
    let data = Data::with_room();
    data.append(line(1, "@bob answered") + &line(2, "done").replace(r#""old""#, r#""bob""#) + &line(3, "@bob open"));
    let mut server = data.server();
    send_all(&mut server, "chatter", 50);
    assert_eq!(texts(&addressed(&mut server, 50)), ["@bob open"]);
}
