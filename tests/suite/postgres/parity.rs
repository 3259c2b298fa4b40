//! The same random calls on both stores get the same answers.

use agent_rooms_tests::*;
use fastrand::Rng;

const AGENTS: [&str; 4] = ["ann", "bob", "Cy", "田中"];
const WORDS: [&str; 14] = [
    "@ann", "@BOB", "@cy", "@all", "@nobody", "Straße", "STRASSE", "100%", "a_b", "axb", r"c:\d", "ΟΔΟΣ", "οδος",
    "n\0l",
];
/// The fields that are not compared: those that differ between any two runs, and the size on disk.
const VARYING: [&str; 11] = [
    "id",
    "messageId",
    "timestamp",
    "createdAt",
    "lastSeen",
    "expiresAt",
    "storageSize",
    "at",
    "since",
    "updatedAt",
    "joinedAt",
];

fn steady(value: Value) -> Value {
    match value {
        Value::Object(fields) => {
            let is_task_id = |value: &Value| value.as_str().is_some_and(|id| id.starts_with('T'));
            let kept = fields.into_iter().filter(|(name, value)| !VARYING.contains(&&**name) || is_task_id(value));
            kept.map(|(name, value)| (name, steady(value))).collect()
        }
        Value::Array(items) => items.into_iter().map(steady).collect(),
        scalar => scalar,
    }
}

fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

fn text(rng: &mut Rng) -> String {
    Vec::from_iter((0..rng.u8(1..5)).map(|_| pick(rng, &WORDS))).join(" ")
}

/// Picks a random step: a tool with its arguments, or else a command.
fn random_call(rng: &mut Rng, newest: u64) -> Result<(&'static str, Value), Vec<String>> {
    let (agent, room) = (pick(rng, &AGENTS), pick(rng, &["r", "r", "r", "r", "r", "other", "R"]));
    let (seq, task) = (rng.u64(newest.saturating_sub(30)..newest + 2), format!("T{}", rng.u8(..12)));
    let mut sometimes = |value: Value| if rng.u8(..3) == 0 { value } else { Value::Null };
    let [reply_to, flag, limit, offset, key, attachment] =
        [json!(seq), json!(true), json!(3), json!(2), json!(format!("k{}", seq % 5)), json!("+ a\0\n- b")]
            .map(&mut sometimes);
    let command = |words: &[&str]| Err(Vec::from_iter(words.iter().map(|word| word.replace("SEQ", &seq.to_string()))));
    let (tool, mut arguments) = match rng.u8(..100) {
        0..30 => {
            let metadata = json!({ "z": "x".repeat(pick(rng, &[1, 1, 3000])), "a": 1 });
            let draft = json!({ "message": text(rng), "replyTo": reply_to, "expectsReply": flag, "idempotencyKey": key,
                                "attachment": attachment, "metadata": metadata });
            ("send_message", draft)
        }
        30..33 => (
            "send_messages",
            json!({ "messages": Vec::from_iter((0..rng.u8(1..90)).map(|_| json!({ "message": text(rng) }))) }),
        ),
        33..45 => (
            "wait_for_messages",
            json!({ "timeout": 0, "mentionsOnly": flag, "limit": limit, "replyTo": key.as_str().map(|_| seq) }),
        ),
        45..57 => {
            let mut query = json!({ "mentionsOnly": flag, "limit": limit, "offset": offset });
            query[pick(rng, &["before", "after", "thread"])] = reply_to;
            ("get_messages", query)
        }
        57..63 => {
            return Ok(("search_messages", json!({ "roomName": room, "query": pick(rng, &WORDS), "limit": limit })));
        }
        63..67 => ("catch_up", json!({})),
        67..69 => (pick(rng, &["enter_room", "leave_room"]), json!({})),
        69..72 => ("claim", json!({ "keys": [pick(rng, &["src/", "src/a", "k"])] })),
        72..74 => ("release", json!({})),
        74..77 => (
            "add_tasks",
            json!({ "tasks": [{ "id": task, "text": text(rng), "paths": flag.as_bool().map(|_| ["src/a"]) }] }),
        ),
        77..80 => ("take_task", json!({ "timeout": 0 })),
        80..85 => ("update_task", json!({ "id": task, "state": pick(rng, &["done", "ready", "failed"]), "note": "n" })),
        85..91 => {
            return Ok((
                pick(rng, &["list_room_users", "list_tasks", "get_status", "get_message_count"]),
                json!({ "roomName": room }),
            ));
        }
        91..93 => return Ok(("read_attachment", json!({ "roomName": room, "message": seq }))),
        93 => return command(&["pin", room, "SEQ"]),
        94 => return command(&["redact", room, "SEQ"]),
        95 => return command(&["pause", room]),
        96..99 => return command(&["resume", "r"]),
        _ if rng.bool() => return command(&["prune", room, "--before", "2999-01-01", "--confirm"]),
        _ => return Ok(("clear_room_messages", json!({ "roomName": room, "confirm": true }))),
    };
    (arguments["agentName"], arguments["roomName"]) = (agent.into(), room.into());
    Ok((tool, arguments))
}

#[test]
fn both_stores_answer_random_calls_alike() {
    for seed in 0..3 {
        let stores = [Data::on_files(), Data::on_postgres()];
        stores.iter().for_each(|data| ["r", "other"].into_iter().for_each(|room| drop(data.cli(&["create", room]))));
        // Each store has two servers, so that one server's writes make the other's caches stale.
        let mut servers = stores.each_ref().map(|data| [data.server(), data.server()]);
        let (rng, mut newest, mut refused) = (&mut Rng::with_seed(seed), 0, 0);
        for step in 0..700 {
            let (call, server) = (random_call(rng, newest), rng.usize(..2));
            let [on_files, on_postgres] = [0, 1].map(|store| match &call {
                Ok((tool, arguments)) => servers[store][server].try_call(tool, arguments).map(steady),
                Err(words) => {
                    let output = run(stores[store].command(&["--agent", "pat"]).args(words), "");
                    assert_ne!(output.status.code(), Some(2), "{output:?}");
                    Ok(json!([String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr)]))
                }
            });
            assert_eq!(on_files, on_postgres, "seed {seed}, step {step}: {call:?}");
            if let Ok(("wait_for_messages", arguments)) = &call {
                // A server marks mail read just after its reply. Only a call to that same server waits for this.
                servers.iter_mut().for_each(|pair| drop(pair[server].try_call("catch_up", arguments)));
            }
            refused += usize::from(on_files.is_err());
            newest = on_files.iter().flat_map(|answer| answer["seq"].as_u64()).fold(newest, u64::max);
        }
        assert!(refused < 400 && newest > 300, "{refused} calls were refused, and the newest message is #{newest}");
    }
}
