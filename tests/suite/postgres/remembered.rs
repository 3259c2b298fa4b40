//! A send starts from what its replica remembers of the room. Whatever another replica has done since must count.

use agent_rooms_tests::postgres::*;
use agent_rooms_tests::*;

struct Replicas {
    database: String,
    data: Data,
    /// It has just sent a message as ann.
    ours: Client,
    theirs: Client,
}

impl Replicas {
    fn new() -> Self {
        let database = SHARED.database();
        let data = Data::at(SHARED.url(&database));
        data.cli(&["create", "r"]);
        let (mut ours, mut theirs) = (data.server(), data.server());
        for agent in ["ann", "bob"] {
            theirs.call("enter_room", json!({ "agentName": agent, "roomName": "r" }));
        }
        ours.send("ann", "first");
        Self { database, data, ours, theirs }
    }
}

fn draft(text: &str) -> Value {
    json!({ "agentName": "ann", "roomName": "r", "message": text, "idempotencyKey": text })
}

#[test]
fn a_pause_and_its_end_are_seen() {
    let Replicas { data, mut ours, mut theirs, .. } = Replicas::new();
    data.cli(&["pause", "r"]);
    assert_contains(ours.refusal("send_message", draft("in the pause")), &["ROOM_PAUSED"]);
    data.cli(&["resume", "r"]);
    ours.send("ann", "after it");

    data.cli(&["pause", "r", "--after", "3"]);
    ours.send("ann", "one");
    theirs.send("bob", "two");
    ours.send("ann", "three");
    assert_contains(theirs.refusal("send_message", draft("four")), &["ROOM_PAUSED"]);
}

#[test]
fn a_kick_and_a_join_are_seen() {
    let Replicas { data, mut ours, mut theirs, .. } = Replicas::new();
    data.cli(&["kick", "r", "bob"]);
    assert_eq!(ours.send("ann", "@bob gone?")["notInRoom"], json!(["bob"]));
    theirs.call("enter_room", json!({ "agentName": "cy", "roomName": "r" }));
    assert_eq!(ours.send("ann", "@cy there?")["notInRoom"], Value::Null);
    data.cli(&["kick", "r", "ann"]);
    ours.send("ann", "back again");
    assert_eq!(theirs.user("ann")["status"], "online");
}

#[test]
fn a_refusal_is_not_made_from_memory() {
    let Replicas { data: _data, mut ours, mut theirs, .. } = Replicas::new();
    let seq = theirs.send("bob", "a question")["seq"].clone();
    ours.call("send_message", json!({ "agentName": "ann", "roomName": "r", "message": "a reply", "replyTo": seq }));
    assert_eq!(theirs.unread("bob"), ["first", "a reply"]);
}

#[test]
fn a_receipt_tells_of_mail_and_presence_as_they_are_now() {
    let Replicas { database, data: _data, mut ours, mut theirs } = Replicas::new();
    theirs.send("bob", "@ann one");
    assert_eq!(ours.send("ann", "m")["unread"], 1);
    theirs.unread("ann");
    theirs.hang_up();
    let receipt = ours.send("ann", "@bob m");
    assert_eq!((&receipt["unread"], &receipt["offline"]), (&Value::Null, &json!(["bob"])));
    let now_ms = "date_part('epoch', now()) * 1e3";
    SHARED.sql(&database, &format!("update agent_rooms.signs set b = {now_ms}, c = 0 where room = 0"));
    assert_eq!(ours.send("ann", "@bob m")["offline"], Value::Null);
}

#[test]
fn a_key_is_found_whoever_used_it_and_whenever() {
    let Replicas { data, mut ours, mut theirs, .. } = Replicas::new();
    theirs.call("send_message", draft("once"));
    assert_eq!(ours.call("send_message", draft("once"))["replayed"], true);
    let mut newcomer = data.server();
    newcomer.send("ann", "plain");
    assert_eq!(newcomer.call("send_message", draft("once"))["replayed"], true);
    assert_eq!(ours.history(), ["first", "once", "plain"]);
}

#[test]
fn a_clear_and_a_deletion_are_seen() {
    let Replicas { data, mut ours, mut theirs, .. } = Replicas::new();
    theirs.call("clear_room_messages", json!({ "roomName": "r", "confirm": true }));
    let reply = json!({ "agentName": "ann", "roomName": "r", "message": "m", "replyTo": 1 });
    assert_contains(ours.refusal("send_message", reply), &["MESSAGE_NOT_FOUND"]);
    ours.send("ann", "after the clear");

    data.cli(&["delete", "r", "--confirm"]);
    data.cli(&["create", "r"]);
    assert_eq!(ours.send("ann", "in the new room")["seq"], 1);
    data.cli(&["delete", "r", "--confirm"]);
    assert_contains(ours.refusal("send_message", draft("in none")), &["ROOM_NOT_FOUND"]);
}

/// The replica gets no notices and does not poll, so only the request itself can find out.
#[test]
fn a_revoked_token_is_seen_by_its_very_next_request() {
    let data = Data::on_postgres().with_durations(&[("revocation-check", 3_600_000)]);
    data.cli(&["create", "r"]);
    data.cli(&["create", "unseen"]);
    let http = Http::start(&data, &["--poll"]);
    let requests = [
        ("send_message", json!({ "roomName": "r", "message": "revoked" })),
        ("send_message", json!({ "roomName": "unseen", "message": "revoked" })),
        ("send_message", json!({ "roomName": "r", "message": "valid", "idempotencyKey": "k" })),
        ("send_message", json!({ "roomName": "r", "message": "" })),
        ("get_messages", json!({ "roomName": "r" })),
    ];
    for (tool, arguments) in requests {
        for has_session in [false, true] {
            let token = data.cli(&["token", "add", "eve"]);
            let session = has_session.then(|| http.initialize(&token));
            let begin = |tool, arguments| http.begin(&token, session.as_deref(), tool, arguments);
            let valid = json!({ "roomName": "r", "message": "valid", "idempotencyKey": "k" });
            assert_contains(begin("send_message", valid).result(), &["success"]);
            data.cli(&["token", "revoke", "eve"]);
            assert_eq!(begin(tool, arguments.clone()).status(), 401, "{tool} {arguments}");
        }
    }
    assert_eq!(data.server().history(), ["valid"]);
    assert_eq!(data.cli(&["export", "unseen"]), "");
}

#[test]
fn a_newer_schema_is_seen() {
    let Replicas { database, data: _data, mut ours, .. } = Replicas::new();
    SHARED.sql(&database, "update agent_rooms.version set version = 99");
    assert_contains(ours.refusal("send_message", draft("m")), &["schema 99", "upgrade"]);
    assert_eq!(SHARED.sql(&database, "select count(*) from agent_rooms.messages"), "1");
}

#[test]
fn a_jump_of_the_databases_clock_is_seen() {
    let database = SHARED.database();
    let set_year = |year: u32| {
        let clock = format!(
            "create or replace function public.clock_timestamp() returns timestamptz language sql
               as $$ select timestamptz '{year}-06-01' + (pg_catalog.clock_timestamp() - pg_postmaster_start_time()) $$;
             alter database {database} set search_path = public, pg_catalog"
        );
        SHARED.sql(&database, &clock);
    };
    set_year(2040);
    let data = Data::at(SHARED.url(&database));
    data.cli(&["create", "r"]);
    let mut server = data.server();
    for year in [2040, 2050, 2030] {
        set_year(year);
        assert_contains(server.send("ann", "m")["timestamp"].as_str().unwrap(), &[&format!("{year}-")]);
    }
}
