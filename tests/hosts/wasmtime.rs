//! The wasmtime command line. Every call is a new process, and so a fresh instance.

use std::sync::Once;

use agent_rooms_tests::*;

use crate::home::{Home, ROOMS, examples};

const PLUGIN: &str = "dist/agent-rooms-plugin.wasm";
const WHOLE_API: &str = "dist/agent-rooms.wasm";
const NO_MAIL: &str = "ok({messages: [], has-more: false})";

/// Calls one function, and returns the result as wasmtime prints it.
fn invoke(home: &Home, component: &str, call: &str) -> String {
    let mut wasmtime = home.program("wasmtime");
    wasmtime.args(["run", "--dir", &format!("{ROOMS}::/rooms"), "--invoke", call, component]);
    stdout(&mut wasmtime, "").trim_end().into()
}

/// Calls one function of the plugin, which must succeed.
#[track_caller]
fn chat(home: &Home, call: &str) -> String {
    let result = invoke(home, PLUGIN, call);
    assert!(result.starts_with("ok"), "{call} gave {result}");
    result
}

/// Reads bob's mail in all his rooms. `ack` is WAVE.
#[track_caller]
fn read_mail(home: &Home, ack: &str) -> String {
    chat(home, &format!(r#"read-mail("bob", none, {ack}, 0)"#))
}

/// The values of every field of this name, if they are strings without escapes.
fn strings<'a>(result: &'a str, field: &str) -> Vec<&'a str> {
    result.split(&format!("{field}: \"")).skip(1).map(|rest| rest.split_once('"').unwrap().0).collect()
}

/// The value of an optional string field that is present, in WAVE.
#[track_caller]
fn optional(result: &str, field: &str) -> String {
    let (_, rest) = result.split_once(&format!("{field}: some(")).expect(result);
    format!("some({})", rest.split_once(')').unwrap().0)
}

/// A home without rooms. The first one fills wasmtime's cache, or else every test would compile at the same time.
fn empty_home() -> Home {
    static COMPILED: Once = Once::new();
    COMPILED.call_once(|| {
        let home = Home::with_host("wasmtime");
        std::fs::create_dir_all(home.path(ROOMS)).unwrap();
        invoke(&home, PLUGIN, "list-rooms()");
        invoke(&home, WHOLE_API, "get-status(none)");
    });
    Home::with_host("wasmtime")
}

/// A home with a native server, and the room `r` with bob in it.
fn home_with_room() -> (Home, Client) {
    let home = empty_home();
    let mut server = home.server();
    server.call("create_room", json!({ "roomName": "r" }));
    assert_eq!(chat(&home, r#"read-mail("bob", some("r"), none, 0)"#), NO_MAIL);
    (home, server)
}

#[test]
fn the_lines_in_the_manual_work() {
    let [with_plugin, with_whole_api] = examples("The wasmtime command line");
    for (lines, last_result) in [(with_plugin, r#"text: "Hello @bob""#), (with_whole_api, r#"mentions: ["bob"]"#)] {
        let home = empty_home();
        let output = stdout(home.program("bash").arg("-e"), &lines);
        assert!(output.lines().all(|result| result.starts_with("ok")), "{output}");
        assert_contains(output.lines().last().unwrap(), &[last_result]);

        let mail = home.server().call("wait_for_messages", json!({ "agentName": "bob", "roomName": "dev" }));
        assert_eq!(texts(&mail), ["Hello @bob"]);
    }
}

#[test]
fn a_send_from_either_component_wakes_a_native_wait() {
    let (home, mut server) = home_with_room();
    for (component, call) in [
        (PLUGIN, r#"send-message("bob", "r", "wake up")"#),
        (WHOLE_API, r#"send-message({agent-name: "bob", room-name: "r", message: "wake up"})"#),
    ] {
        let wait = server.begin_waiting("ann");
        invoke(&home, component, call);
        assert_eq!(texts(&server.finish(wait)), ["wake up"]);
    }
}

#[test]
fn a_native_send_wakes_a_wait_in_the_plugin() {
    let (home, mut server) = home_with_room();
    std::thread::scope(|scope| {
        let wait = scope.spawn(|| chat(&home, r#"read-mail("bob", none, none, 80)"#));
        eventually("bob waits", || server.user("bob")["waiting"] == true);
        server.send("ann", "wake up");
        assert_eq!(strings(&wait.join().unwrap(), "text"), ["wake up"]);
    });
}

#[test]
fn mail_comes_again_until_its_own_ack_is_given() {
    let (home, mut server) = home_with_room();
    server.call("create_room", json!({ "roomName": "other" }));
    chat(&home, r#"send-message("bob", "other", "I am here too")"#);
    server.send("ann", "one");
    let first = read_mail(&home, "none");
    assert_eq!(strings(&first, "text"), ["one"]);
    assert_eq!(read_mail(&home, "none"), first);
    assert_eq!(read_mail(&home, r#"some("1-0123456789abcdef")"#), first);
    for not_an_ack in ["1", "", "0-ab", "1001-ab", "1-xyz"] {
        let refusal = invoke(&home, PLUGIN, &format!(r#"read-mail("bob", none, some("{not_an_ack}"), 0)"#));
        assert_contains(refusal, &[r#"err("VALIDATION_ERROR: ack is not one"#]);
    }

    // The ack covers only what it came with, however often it is given.
    server.send("ann", "two");
    server.call("send_message", json!({ "agentName": "ann", "roomName": "other", "message": "three" }));
    let second = read_mail(&home, &optional(&first, "ack"));
    let mut arrived = strings(&second, "text");
    arrived.sort_unstable();
    assert_eq!(arrived, ["three", "two"]);
    assert_eq!(read_mail(&home, &optional(&first, "ack")), second);

    assert_eq!(read_mail(&home, &optional(&second, "ack")), NO_MAIL);
    assert!(server.unread("bob").is_empty());
}

#[test]
fn writers_in_three_hosts_lose_nothing_and_a_reader_gets_each_message_once() {
    const EACH: usize = 20;
    let (home, mut server) = home_with_room();
    race(3, |writer, start| {
        let mut own_server = home.server();
        start.wait();
        for n in 0..EACH {
            let text = format!("{writer}-{n}");
            match writer {
                0 => _ = chat(&home, &format!(r#"send-message("w0", "r", "{text}")"#)),
                1 => {
                    let call = format!(r#"send-message({{agent-name: "w1", room-name: "r", message: "{text}"}})"#);
                    invoke(&home, WHOLE_API, &call);
                }
                _ => {
                    // A native send is much quicker, so it keeps pace with the others in order to meet them.
                    eventually("the others write", || own_server.history().len() >= 3 * n);
                    own_server.send("w2", &text);
                }
            }
        }
    });
    let history = server.history();
    for writer in 0..3 {
        let own = history.iter().filter(|text| text.starts_with(&format!("{writer}-")));
        assert_eq!(Vec::from_iter(own.cloned()), Vec::from_iter((0..EACH).map(|n| format!("{writer}-{n}"))));
    }

    let first = read_mail(&home, "none");
    assert_contains(&first, &["has-more: true"]);
    let second = read_mail(&home, &optional(&first, "ack"));
    assert_eq!([strings(&first, "text"), strings(&second, "text")].concat(), history);
}

#[test]
fn a_clear_by_either_side_is_seen_by_the_other() {
    let (home, mut server) = home_with_room();
    server.send("ann", "old");
    let ack_of_old = optional(&read_mail(&home, "none"), "ack");
    assert_eq!(invoke(&home, WHOLE_API, r#"clear-room-messages("r", true, none, false)"#), "ok(1)");
    assert!(server.history().is_empty());
    assert_eq!(server.send("ann", "new")["seq"], 2);
    assert_eq!(strings(&read_mail(&home, &ack_of_old), "text"), ["new"]);

    server.call("clear_room_messages", json!({ "roomName": "r", "confirm": true }));
    assert!(strings(&chat(&home, r#"read-history("r", none)"#), "text").is_empty());
    assert_contains(chat(&home, r#"send-message("bob", "r", "newer")"#), &["seq: 3"]);
    assert_eq!(server.history(), ["newer"]);
}

#[test]
fn the_plugin_answers_a_request_with_an_attachment() {
    let (home, mut server) = home_with_room();
    let request = json!({ "agentName": "ann", "roomName": "r", "message": "@bob ok?", "expectsReply": true, "attachment": "a\nb\n" });
    server.call("send_message", request);
    assert_contains(read_mail(&home, "none"), &[r#"seq: 1, sender: "ann""#, "marks: [request, attachment]"]);
    assert_contains(chat(&home, r#"read-attachment("r", 1, 1)"#), &[r#"text: "b\n""#]);

    assert_contains(chat(&home, r#"send-reply("bob", "r", 1, "はい, @eve")"#), &[r#"not-in-room: ["eve"]"#]);
    let answer = server.call("wait_for_messages", json!({ "agentName": "ann", "roomName": "r", "replyTo": 1 }));
    assert_eq!(texts(&answer), ["はい, @eve"]);

    assert_contains(chat(&home, "list-rooms()"), &[r#"name: "r", messages: 2, members: 2"#]);
    server.call("leave_room", json!({ "agentName": "ann", "roomName": "r" }));
    assert_eq!(chat(&home, r#"list-members("r")"#), r#"ok([{name: "bob", online: true}])"#);
    assert_contains(invoke(&home, PLUGIN, r#"list-members("nope")"#), &[r#"err("ROOM_NOT_FOUND: "#]);
}

#[test]
fn the_plugin_pages_through_history_and_matches() {
    let (home, mut server) = home_with_room();
    for n in 1..=22 {
        server.send("ann", &format!("note {n}"));
    }
    let newest = chat(&home, r#"read-history("r", none)"#);
    assert_eq!(strings(&newest, "text").len(), 20);
    assert_contains(&newest, &["has-more: true"]);
    assert_eq!(strings(&chat(&home, r#"read-history("r", some(3))"#), "text"), ["note 2", "note 1"]);

    let cursor = optional(&chat(&home, r#"search-messages("note", none, none)"#), "cursor");
    let older = chat(&home, &format!(r#"search-messages("note", none, {cursor})"#));
    assert_eq!(strings(&older, "text"), ["note 2", "note 1"]);
}

#[test]
fn the_plugin_works_on_tasks_and_reviews_one() {
    let (home, mut server) = home_with_room();
    let first = json!({ "id": "a", "text": "Write it", "reviewer": "bob" });
    server.call("add_tasks", json!({ "agentName": "ann", "roomName": "r", "tasks": [first] }));
    chat(&home, r#"add-task("bob", "r", "b", "Ship it", ["a"])"#);
    assert_contains(chat(&home, r#"list-tasks("r", 1)"#), &[r#"tasks: [{id: "b", text: "Ship it", state: blocked"#]);

    server.call("take_task", json!({ "agentName": "ann", "roomName": "r", "id": "a", "timeout": 0 }));
    assert_contains(chat(&home, r#"take-task("eve", "r", none)"#), &["outcome: not-yet"]);
    let hand_in = json!({ "agentName": "ann", "roomName": "r", "id": "a", "state": "done", "note": "Written", "attachment": "+x" });
    server.call("update_task", hand_in);

    let review = chat(&home, r#"take-task("bob", "r", none)"#);
    assert_contains(&review, &["outcome: taken", "state: review"]);
    let seq = optional(&review, "hand-in").replace("some", "").replace(['(', ')'], "");
    assert_eq!(strings(&chat(&home, &format!(r#"read-attachment("r", {seq}, 0)"#)), "text"), ["+x"]);
    assert_eq!(chat(&home, r#"update-task("bob", "r", "a", some(done), none)"#), "ok(done)");

    let next = chat(&home, r#"take-task("bob", "r", some("b"))"#);
    assert_contains(next, &["state: working", r#"{task: "a", sender: "ann", text: some("Written")"#]);
    assert_eq!(chat(&home, r#"update-task("bob", "r", "b", some(done), some("Shipped"))"#), "ok(done)");
    assert_eq!(server.call("list_tasks", json!({ "roomName": "r" }))["counts"]["done"], 2);
    assert_contains(chat(&home, r#"take-task("eve", "r", none)"#), &["outcome: finished"]);
}
