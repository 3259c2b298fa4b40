//! A cut in the network costs no live agent its task.

use std::time::Duration;

use agent_rooms_tests::postgres::*;
use agent_rooms_tests::relay::{Fault, Relay};
use agent_rooms_tests::*;

const SHORTEST_OUTAGE_MS: u64 = 300;

struct Team {
    database: String,
    relay: Relay,
    /// Reaches the database through the relay.
    data: Data,
}

impl Team {
    /// Room `r` has the task `T`, and the database seems to have been up for an hour.
    fn new() -> Self {
        let database = SHARED.database();
        let an_hour_earlier = format!(
            "create function public.pg_postmaster_start_time() returns timestamptz language sql
               as $$ select pg_catalog.pg_postmaster_start_time() - interval '1 hour' $$;
             alter database {database} set search_path = public, pg_catalog"
        );
        SHARED.sql(&database, &an_hour_earlier);
        let relay = Relay::to(SHARED.port);
        let data = Data::at(url_at(relay.port, &database));
        data.cli(&["create", "r"]);
        let tasks = json!([{ "id": "T", "text": "t" }]);
        data.server().call("add_tasks", json!({ "agentName": "lead", "roomName": "r", "tasks": tasks }));
        SHARED.sql(&database, "update agent_rooms.life set since = since - interval '1 hour'");
        Self { database, relay, data }
    }

    /// Starts a server for `holder`, which takes the task.
    fn holder(&self) -> Client {
        let mut holder = self.data.server_with(&["--agent", "holder"]);
        assert_eq!(holder.call("take_task", take())["task"]["id"], "T");
        holder
    }

    /// Makes it seem that no heartbeat has arrived for 71 s.
    fn age_heartbeats(&self) {
        SHARED
            .sql(&self.database, "update agent_rooms.signs set a = a - 71000, b = b - 71000 where room = 0 and b > 0");
    }
}

fn take() -> Value {
    json!({ "roomName": "r", "timeout": 0 })
}

#[test]
fn the_first_agent_back_from_an_outage_takes_no_task_and_nor_does_one_that_starts_then() {
    let team = Team::new();
    let mut holder = team.holder();
    let own_relay = Relay::to(SHARED.port);
    let other = Data::at(url_at(own_relay.port, &team.database));
    let other = other.with_durations(&[("database-outage", SHORTEST_OUTAGE_MS)]);
    let mut first_back = other.server();
    let take_as = |agent: &str| json!({ "agentName": agent, "roomName": "r", "timeout": 0 });
    first_back.call("list_tasks", json!({ "roomName": "r" }));

    team.relay.set(Fault::Cut);
    own_relay.set(Fault::Cut);
    assert_contains(first_back.refusal("list_tasks", json!({ "roomName": "r" })), &["STORAGE_ERROR"]);
    std::thread::sleep(Duration::from_millis(SHORTEST_OUTAGE_MS));
    team.age_heartbeats();
    own_relay.set(Fault::None);
    assert_eq!(first_back.call("take_task", take_as("first"))["task"], Value::Null);
    assert_eq!(other.server().call("take_task", take_as("newcomer"))["task"], Value::Null);

    team.relay.set(Fault::None);
    holder.call("update_task", json!({ "roomName": "r", "id": "T", "state": "done" }));
}

#[test]
fn a_holder_that_alone_is_cut_off_loses_its_task() {
    let team = Team::new();
    let _holder = team.holder();
    team.relay.set(Fault::Cut);
    team.age_heartbeats();
    let other = Data::at(SHARED.url(&team.database));
    assert_eq!(other.server_with(&["--agent", "other"]).call("take_task", take())["task"]["id"], "T");
}

#[test]
fn a_presence_that_cannot_be_read_is_an_error_and_frees_no_task() {
    let team = Team::new();
    let mut holder = team.holder();
    let mut other = team.data.server_with(&["--agent", "other"]);
    other.call("enter_room", json!({ "roomName": "r" }));
    let done = json!({ "roomName": "r", "id": "T", "state": "done" });
    team.relay.set(Fault::CutAt("left join agent_rooms.signs"));
    assert_contains(other.refusal("take_task", take()), &["STORAGE_ERROR"]);
    assert_contains(holder.refusal("update_task", &done), &["STORAGE_ERROR"]);
    team.relay.set(Fault::None);
    holder.call("update_task", &done);
}
