//! Making the schema, refusing a newer one, and opening a frozen one.

use agent_rooms_tests::postgres::*;
use agent_rooms_tests::*;

#[test]
fn eight_processes_can_be_the_first_at_once() {
    let data = Data::on_postgres();
    race(8, |n, start| (start.wait(), data.cli(&["create", &format!("r{n}")])));
    assert_eq!(data.server().call("get_status", "{}")["totalRooms"], 8);
}

#[test]
fn a_newer_schema_is_refused_and_left_untouched_even_by_a_running_server() {
    let name = SHARED.database();
    let data = Data::at(SHARED.url(&name));
    data.cli(&["create", "r"]);
    let (mut running, http) = (data.server(), Http::start(&data, &[]));
    SHARED.sql(&name, "update agent_rooms.version set version = 99");
    let dump = || {
        let dump =
            stdout(SHARED.client("pg_dump", &name).args(["--exclude-table-data", "agent_rooms.(signs|servers)"]), "");
        Vec::from_iter(dump.lines().filter(|line| !line.contains("restrict ")).map(String::from))
    };
    let before = dump();
    assert_contains(refusal(&mut data.command(&["send", "r", "m"]), ""), &["schema 99", "upgrade"]);
    for (tool, room) in [("enter_room", "r"), ("create_room", "new")] {
        let arguments = json!({ "roomName": room, "agentName": (tool == "enter_room").then_some("a") });
        assert_contains(running.refusal(tool, arguments), &["schema 99", "upgrade"]);
    }
    assert_eq!(http.request("GET /healthz", &[], "").status(), 503);
    assert_eq!(dump(), before);
}

/// The statements are those of a server of schema 1 whose call had passed the check of the version.
#[test]
fn the_second_schema_refuses_the_late_writes_and_the_heartbeats_of_the_first() {
    let name = restore("schema-1");
    let premises = SHARED.sql(&name, "select concat_ws(', ', id, epoch, last_seq) from agent_rooms.rooms limit 1");
    Data::at(SHARED.url(&name)).cli(&["rooms"]);
    let no_rows = ["'{}'"; 10].join(", ");
    assert_eq!(SHARED.sql(&name, &format!("select agent_rooms.append({premises}, null, 0, {no_rows}) is null")), "t");
    for (call, cause) in [("set_signs(0, 'a', 1, 1, 0)", "does not exist"), ("create_room(1, 'new', '{}')", "upgrade")]
    {
        let select = format!("select agent_rooms.{call}");
        assert_contains(refusal(SHARED.client("psql", &name).args(["--command", &select]), ""), &[cause]);
    }
}

#[test]
fn search_is_right_without_pg_trgm_and_gains_it_later() {
    let name = SHARED.database();
    // The role may use the schema that it was given, but may create neither another schema nor an extension.
    let only_a_schema = format!("alter database {name} owner to postgres; create schema agent_rooms authorization app");
    SHARED.sql(&name, &only_a_schema);
    let data = Data::at(SHARED.url(&name));
    data.cli(&["create", "r"]);
    data.append(String::from_iter((0..3000).map(|n| line(n, if n % 1000 == 7 { "a Zeppelin" } else { "plain" }))));
    for advice in ["slow without pg_trgm", "uses pg_trgm"] {
        assert_contains(String::from_utf8_lossy(&run(&mut data.command(&["doctor"]), "").stdout), &[advice]);
        let found = data.server().call("search_messages", json!({ "query": "ZEPP" }));
        assert_eq!(pluck(&found["messages"], "seq"), json!([2008, 1008, 8]));
        assert_eq!(SHARED.sql(&name, "select agent_rooms.index_words()"), "t");
    }
}

#[test]
fn doctor_mends_counts_that_were_changed_by_hand() {
    let name = SHARED.database();
    let data = Data::at(SHARED.url(&name));
    data.cli(&["create", "r"]);
    let mut server = data.server();
    ["one", "two", "three"].iter().for_each(|text| drop(server.send("a", text)));
    SHARED.sql(&name, "delete from agent_rooms.messages where seq = 2");
    for finding in ["was wrong and has been rebuilt", "2 message(s); the index is sound"] {
        assert_contains(String::from_utf8_lossy(&run(&mut data.command(&["doctor"]), "").stdout), &[finding]);
    }
    assert_eq!(server.user("a")["messageCount"], 2);
}

#[test]
fn data_of_schema_1_opens_whole() {
    assert_opens_whole("schema-1");
}

#[test]
fn data_of_schema_2_opens_whole() {
    assert_opens_whole("schema-2");
}

#[test]
fn data_of_schema_3_opens_whole() {
    assert_opens_whole("schema-3");
}

/// Both dumps were made from the same directory, which has messages from a person.
#[test]
fn a_migration_gives_the_tags_that_a_copy_does() {
    let [migrated, copied] = ["schema-2", "schema-3"].map(|schema| {
        let name = restore(schema);
        Data::at(SHARED.url(&name)).cli(&["rooms"]);
        SHARED.sql(&name, "select seq, tag from agent_rooms.tags order by seq, tag")
    });
    assert_eq!(migrated, copied);
}

/// Gives the name of a new database that has this frozen dump.
fn restore(schema: &str) -> String {
    let name = SHARED.database();
    let dump = std::fs::read_to_string(repository().join("tests/frozen").join(schema).join("dump.sql")).unwrap();
    SHARED.sql(&name, &format!("set role app;\n{dump}"));
    name
}

fn assert_opens_whole(schema: &str) {
    let name = restore(schema);
    let frozen = repository().join("tests/frozen").join(schema);
    let data = Data::at(SHARED.url(&name));
    crate::frozen::assert_gives_the_answers(&data, &frozen);
    let http = Http::start(&data, &[]);
    assert_contains(http.begin("a-token-for-this-test", None, "list_rooms", json!({})).result(), &[r#""name":"r""#]);

    // A server's second send to a room takes the short way, which needs the functions of schema 3.
    data.cli(&["resume", "r"]);
    let mut server = data.server();
    let seqs = ["one", "two"].map(|text| server.send("lead", text)["seq"].as_u64().unwrap());
    assert_eq!(seqs[1], seqs[0] + 1);
}
