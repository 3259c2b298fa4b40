//! Redacting, pruning, clearing and deleting: what goes is gone from every file, and nothing else is harmed.

use std::sync::atomic::{AtomicBool, Ordering};

use agent_rooms_tests::*;

const FUTURE: &str = "2999-01-01";

/// The arguments of a call by `agent` in room `r`.
fn by(agent: &str, mut arguments: Value) -> Value {
    arguments["agentName"] = agent.into();
    arguments["roomName"] = "r".into();
    arguments
}

fn prune(data: &Data, before: &str) -> String {
    data.cli(&["prune", "r", "--before", before, "--confirm"])
}

fn clear(data: &Data) -> String {
    data.cli(&["clear", "r", "--confirm"])
}

fn task(server: &mut Client, id: &str) -> Value {
    server.call("list_tasks", json!({ "roomName": "r", "id": id }))["tasks"][0].take()
}

#[track_caller]
fn assert_nowhere(data: &Data, text: &str) {
    let contents = data.contents().to_lowercase();
    let holders = Vec::from_iter(contents.lines().filter(|line| line.contains(text)));
    assert!(holders.is_empty(), "{text:?} is still in {holders:#?}");
}

/// One send for each field of a message.
fn secret_sends() -> Vec<Value> {
    let sends = [
        json!({ "message": "the key is Hunter2 @hunter2", "idempotencyKey": "a", "expectsReply": true }),
        json!({ "message": "m", "metadata": { "deep": [{ "hunter2": 1 }] }, "idempotencyKey": "b" }),
        json!({ "message": "m", "attachment": "one\nhunter2\n", "idempotencyKey": "c" }),
        json!({ "message": "m", "attachment": "x", "attachmentName": "hunter2.txt", "idempotencyKey": "d" }),
        json!({ "message": "@rev m", "idempotencyKey": "hunter2" }),
    ];
    sends.into_iter().map(|send| by("ann", send)).collect()
}

fn write_secret_everywhere(data: &Data, server: &mut Client) {
    server.call("create_room", json!({ "roomName": "r", "description": "about hunter2" }));
    server.call("enter_room", by("rev", json!({ "profile": { "role": "an earlier hunter2" } })));
    let profile = json!({
        "role": "hunter2", "description": "hunter2", "capabilities": ["rust", "hunter2"], "metadata": { "k": "hunter2" },
    });
    server.call("enter_room", by("rev", json!({ "profile": profile })));
    for send in secret_sends() {
        server.call("send_message", send);
    }
    for (key, note) in [("hunter2.rs", "n"), ("docs", "hunter2"), ("released", "hunter2")] {
        server.call("claim", by("rev", json!({ "keys": [key], "note": note })));
    }
    server.call("release", by("rev", json!({ "keys": ["released"] })));
    let tasks = json!([
        { "id": "A", "text": "log in with hunter2", "paths": ["src/hunter2", "src/a"], "reviewer": "rev" },
        { "id": "B", "text": "innocent" },
    ]);
    server.call("add_tasks", by("lead", json!({ "tasks": tasks })));
    let edit = json!({ "id": "A", "text": "use hunter2", "paths": ["lib/hunter2", "src/a"] });
    server.call("update_task", by("lead", edit));
    server.call("take_task", by("ann", json!({ "timeout": 0 })));
    server.call("update_task", by("ann", json!({ "id": "A", "note": format!("{} hunter2", "long ".repeat(99)) })));
    server.call("update_task", by("ann", json!({ "id": "A", "state": "done", "note": "n", "attachment": "+hunter2" })));
    data.cli(&["pause", "r", "--note", "hunter2 has leaked"]);
}

/// What processes leave behind if they are killed between two steps of a write.
fn leave_files_of_killed_writers(data: &Data) {
    let left = [
        "r/attachments/0-unsent.txt",
        "r/.pending/messages-0-99999-0.1",
        "r/.pending/members-0-99999-0.1",
        "r/.pending/room.1",
        "r/room.json.damaged-1",
        "r/.state/kept/1-1.task",
        ".creating/r.1/room.json",
        ".deleting/r.1/messages.jsonl",
    ];
    for path in left {
        data.write(&format!("rooms/{path}"), "hunter2");
    }
}

fn assert_secret_is_erased_for_good(data: &Data) {
    let mut server = data.server();
    let found = data.cli(&["redact", "r", "--text", "hunter2"]);
    assert_contains(found, &["task A", "profile of rev", "claims of rev", "description", "Nothing was erased"]);
    assert!(data.contents().contains("hunter2"));
    stdout(&mut data.command(&["redact", "r", "--text", "-", "--confirm"]), "hunter2\n");

    let mut replies = vec![data.cli(&["board", "r"]), data.cli(&["export", "r"])];
    data.cli(&["resume", "r"]);
    for send in secret_sends() {
        assert_contains(server.refusal("send_message", send), &["has since been erased"]);
    }
    for tool in ["get_messages", "list_room_users", "list_rooms", "list_tasks", "catch_up", "take_task"] {
        let arguments = if tool == "take_task" { json!({ "timeout": 0 }) } else { json!({}) };
        replies.push(server.call(tool, by("rev", arguments)).to_string());
    }
    let search = server.call("search_messages", json!({ "query": "hunter2", "attachments": true }));
    assert_eq!((&search["count"], &search["tasks"]), (&json!(0), &Value::Null));
    assert!(!replies.concat().to_lowercase().contains("hunter2"), "{replies:#?}");
    assert_nowhere(data, "hunter2");
    assert_contains(data.cli(&["redact", "r", "--text", "hunter2"]), &["Found in 0"]);

    let erased = task(&mut server, "A");
    assert_eq!((&erased["state"], &erased["paths"]), (&json!("review"), &json!(["src/a"])));
    assert_eq!(task(&mut server, "B")["text"], "innocent");
    assert_eq!(server.user("rev")["profile"], json!({ "capabilities": ["rust"] }));
}

#[test]
fn a_secret_in_every_field_is_erased_for_good_whatever_came_before() {
    let histories: [fn(&Data); 3] = [|_| {}, |data| drop(prune(data, FUTURE)), |data| drop(clear(data))];
    for history in histories {
        let data = Data::empty();
        write_secret_everywhere(&data, &mut data.server());
        history(&data);
        if data.url.is_none() {
            leave_files_of_killed_writers(&data);
        }
        assert_secret_is_erased_for_good(&data);
    }
}

#[test]
fn a_secret_is_erased_from_a_copy_and_is_not_copied_once_erased() {
    let source = Data::empty();
    write_secret_everywhere(&source, &mut source.server());
    prune(&source, FUTURE);
    let copy = |to: &Data| run(&mut source.command(&["copy", "--to", to.dir().to_str().unwrap()]), "");
    let earlier = Data::on_files();
    assert!(copy(&earlier).status.success());
    assert_secret_is_erased_for_good(&source);

    let later = Data::on_files();
    assert!(copy(&later).status.success());
    assert_nowhere(&later, "hunter2");
    assert_contains(later.server().refusal("send_message", &secret_sends()[0]), &["has since been erased"]);
    assert!(!copy(&earlier).status.success(), "a copy that still holds the secret was called verified");
    assert_secret_is_erased_for_good(&earlier);
}

#[test]
fn a_seq_still_names_the_words_that_outlasted_its_message() {
    let data = Data::with_room();
    let mut server = data.server();
    data.cli(&["task", "add", "r", "A", "text hunter1"]);
    server.call("take_task", by("ann", json!({ "timeout": 0 })));
    server.call("update_task", by("ann", json!({ "id": "A", "note": format!("{} hunter2", "long ".repeat(99)) })));
    data.cli(&["pause", "r", "--note", "hunter3"]);
    let mut search = |word: &str| server.call("search_messages", json!({ "query": word }));
    assert_eq!(pluck(&search("HUNTER1")["messages"], "seq"), json!([1]));
    assert_eq!(pluck(&search("hunter2")["messages"], "seq"), json!([3]));

    clear(&data);
    assert_eq!(search("hunter2")["tasks"], json!([{ "roomName": "r", "id": "A" }]));
    for (seq, secret) in [("1", "hunter1"), ("3", "hunter2"), ("4", "hunter3")] {
        assert!(data.contents().contains(secret));
        data.cli(&["redact", "r", seq]);
        assert_nowhere(&data, secret);
    }
    assert_contains(refusal(&mut data.command(&["redact", "r", "2"]), ""), &["MESSAGE_NOT_FOUND"]);
}

#[test]
fn one_task_is_erased_without_those_that_were_added_with_it() {
    for is_pruned in [false, true] {
        let data = Data::with_room();
        let mut server = data.server();
        let tasks = json!([{ "id": "A", "text": "hunter2", "paths": ["hunter2"] }, { "id": "B", "text": "innocent" }]);
        server.call("add_tasks", by("lead", json!({ "tasks": tasks })));
        server.call("update_task", by("lead", json!({ "id": "A", "note": "hunter2" })));
        if is_pruned {
            prune(&data, FUTURE);
        }
        assert_contains(refusal(&mut data.command(&["redact", "r", "1"]), ""), &["2 tasks (A, B)", "--task"]);
        assert_contains(refusal(&mut data.command(&["redact", "r", "--task", "C"]), ""), &["TASK_NOT_FOUND"]);
        data.cli(&["redact", "r", "--task", "A"]);
        assert_nowhere(&data, "hunter2");
        assert_eq!(task(&mut server, "B")["text"], "innocent");
    }
}

#[test]
fn a_text_that_cannot_be_erased_is_named() {
    let data = Data::with_room();
    data.cli(&["task", "add", "r", "hunter2", "work"]);
    let output = run(&mut data.command(&["redact", "r", "--text", "hunter2", "--confirm"]), "");
    assert_contains(String::from_utf8_lossy(&output.stderr), &["names or ids", "hunter2"]);
    assert_contains(refusal(&mut data.command(&["redact", "r", "--text", " ", "--confirm"]), ""), &["empty"]);
}

#[test]
fn a_prune_reaches_old_messages_behind_new_ones() {
    let data = Data::with_room();
    let mut server = data.server();
    for round in 0..2 {
        server.send("a", "new");
        data.append(String::from_iter((0..3).map(|n| line(format!("{round}-{n}"), "old"))));
    }
    assert_contains(prune(&data, "2025-01-01"), &["Dropped 6"]);
    assert_eq!(server.history(), ["new", "new", "pruned 6 messages"]);
    assert_eq!(pluck(&data.stored().into(), "seq"), json!([1, 5, 9]));
    assert_eq!(server.send("a", "next")["seq"], 10);
}

#[test]
fn a_prune_keeps_unread_mail_and_a_clear_tells_of_it() {
    let data = Data::with_room();
    let mut server = data.server();
    server.call("enter_room", by("bob", json!({})));
    server.send("ann", "@bob first");
    server.send("ann", "for nobody");
    assert_contains(prune(&data, FUTURE), &["Dropped 1"]);
    assert_eq!(server.unread("bob"), ["@bob first"]);

    server.send("ann", "@bob second");
    clear(&data);
    assert!(server.history().is_empty());
    server.send("ann", "later");
    let mut wait = || server.call("wait_for_messages", by("bob", json!({ "timeout": 0 })))["storageWarning"].take();
    assert_contains(wait().to_string(), &["cleared", "1 message(s) to you", "Ask ann"]);
    assert_eq!(wait(), Value::Null);
}

#[test]
fn a_clear_tells_of_mail_from_before_a_join() {
    let data = Data::with_room();
    let mut server = data.server();
    server.send("ann", "@bob early");
    data.append(String::from_iter((0..60).map(|n| line(n, "other"))));
    server.call("enter_room", by("bob", json!({})));
    clear(&data);
    let wait = server.call("wait_for_messages", by("bob", json!({ "timeout": 0 })));
    assert_contains(wait["storageWarning"].to_string(), &["1 message(s) to you"]);
}

#[test]
fn a_line_that_stays_brings_back_no_earlier_state() {
    let data = Data::with_room();
    let mut server = data.server();
    server.call("add_tasks", by("lead", json!({ "tasks": [{ "id": "A", "text": "a" }] })));
    server.call("take_task", by("ann", json!({ "timeout": 0 })));
    server.call("send_message", by("ann", json!({ "message": "@lead ok?", "expectsReply": true })));
    server.call("send_message", by("lead", json!({ "message": "yes", "replyTo": 3 })));
    server.call("update_task", by("ann", json!({ "id": "A", "state": "done" })));
    for seq in ["2", "3"] {
        data.cli(&["pin", "r", seq]);
    }
    clear(&data);
    assert_eq!(task(&mut server, "A")["state"], "done");
    assert!(!server.call("catch_up", by("lead", json!({}))).to_string().contains("requestsToYou\":[{"));
}

#[test]
fn a_clear_obeys_a_pause_keeps_the_work_and_is_recorded() {
    let data = Data::with_room();
    let mut server = data.server_with(&["--agent", "ann"]);
    data.server().call("add_tasks", by("lead", json!({ "tasks": [{ "id": "A", "text": "a", "reviewer": "rev" }] })));
    server.call("take_task", by("ann", json!({ "timeout": 0 })));
    server.call("update_task", by("ann", json!({ "id": "A", "state": "done", "note": "n", "attachment": "the diff" })));
    data.cli(&["pause", "r"]);
    let arguments = json!({ "roomName": "r", "confirm": true });
    assert_contains(server.refusal("clear_room_messages", &arguments), &["ROOM_PAUSED"]);
    assert_contains(refusal(&mut data.command(&["--agent", "ann", "clear", "r", "--confirm"]), ""), &["ROOM_PAUSED"]);

    data.cli(&["resume", "r"]);
    assert_eq!(server.call("clear_room_messages", &arguments)["clearedCount"], 4);
    assert_eq!(server.call("read_attachment", json!({ "roomName": "r", "message": 3 }))["text"], "the diff");
    assert_contains(data.cli(&["status", "r"]), &["ann cleared 4 message(s)"]);
    assert_eq!(server.call("get_status", "{}")["rooms"][0]["lastClear"]["by"], "ann");
}

/// Gives room `r` one task with many notes of this length.
fn add_notes(data: &Data, count: usize, chars: usize) {
    let source = Data::on_files();
    source.cli(&["create", "r"]);
    source.cli(&["task", "add", "r", "A", "a"]);
    let text = "n".repeat(chars);
    source.append(String::from_iter((2..count + 2).map(|seq| {
        let sets = format!(r#","sets":{{"task/A/note/{seq}":{{"agentName":"old","text":"{text}"}}}}}}"#);
        line(seq, "noted").replace('}', &sets)
    })));
    source.cli(&["copy", "--to", data.url.as_deref().unwrap_or(data.dir().to_str().unwrap())]);
}

#[test]
fn a_busy_writer_holds_up_no_erasing_and_loses_nothing() {
    let data = Data::empty();
    add_notes(&data, 3000, 200);
    let mut server = data.server();
    let secret = server.send("a", "hunter2")["seq"].to_string();
    let is_over = AtomicBool::new(false);
    let (outputs, sent) = std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            let mut sent = 0;
            while !is_over.load(Ordering::Relaxed) {
                server.send("w", "still here");
                sent += 1;
            }
            sent
        });
        let commands: [&[&str]; 3] = [
            &["redact", "r", &secret],
            &["redact", "r", "--text", "hunter2", "--confirm"],
            &["prune", "r", "--before", "2025-01-01", "--confirm"],
        ];
        let outputs = commands.map(|arguments| run(&mut data.command(arguments), ""));
        is_over.store(true, Ordering::Relaxed);
        (outputs, writer.join().unwrap())
    });
    assert!(outputs.iter().all(|output| output.status.success()), "{outputs:?}");
    assert_eq!(server.user("w")["messageCount"], sent);
    assert_nowhere(&data, "hunter2");
}

#[test]
fn on_files_notes_that_fill_a_third_of_the_memory_are_redacted_pruned_and_cleared() {
    let data = Data::on_files();
    add_notes(&data, 1000, 20_000);
    let mut options = agent_rooms::Options::default();
    options.memory_bytes = 60 << 20;
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let rooms = agent_rooms::Rooms::open_with(data.dir(), options).await.unwrap();
        rooms.redact_message("r", "2").await.unwrap();
        assert_eq!(rooms.prune_room("r", "2025-01-01", true).await.unwrap(), 1000);
        rooms.clear_room_messages("r", true, None, true).await.unwrap();
        rooms.redact_message("r", "3").await.unwrap();
    });
    assert_contains(data.cli(&["task", "show", "r", "A"]), &["nnnn"]);
}

#[test]
fn on_files_a_killed_deletion_is_finished_by_the_next() {
    let data = Data::on_files();
    data.write("rooms/.deleting/r.1/attachments/0-1.txt", "hunter2");
    assert_contains(refusal(&mut data.command(&["delete", "r", "--confirm"]), ""), &["ROOM_NOT_FOUND"]);
    assert!(!data.path("rooms/.deleting/r.1").exists());
}

#[test]
fn the_log_journal_and_conversation_of_a_run_are_erased_with_the_room_s_words() {
    let erasures: [&[&str]; 5] = [
        &["redact", "r", "1"],
        &["redact", "r", "--text", "hunter2", "--confirm"],
        &["clear", "r", "--confirm"],
        &["call", "clear_room_messages", r#"{"roomName": "r", "confirm": true}"#],
        &["delete", "r", "--confirm"],
    ];
    for erasure in erasures {
        let data = Data::with_room();
        data.cli(&["send", "r", "@ann the key is hunter2"]);
        let client = Data::on_files();
        client.write("script", r#"agent-rooms call get_messages '{"roomName":"r"}'"#);
        stdout(client.program("cp").arg(repository().join("tests/clients/stand_in_claude.sh")).arg("claude"), "");
        stdout(client.program("chmod").args(["+x", "claude"]), "");
        let dirs = [client.dir().into(), binary().parent().unwrap().to_owned(), "/usr/bin".into(), "/bin".into()];
        let mut runner = data.command(&["run", "claude", "--agent", "ann", "--room", "r", "--max-turns", "1", "Go."]);
        runner.env("PATH", std::env::join_paths(dirs).unwrap());
        (0..2).for_each(|_| drop(stdout(&mut runner, "")));
        assert_contains(data.read("runs/ann/log"), &["hunter2"]);
        assert_contains(data.cli(&["log", "ann"]), &["hunter2"]);
        data.write("runs/ann/log.1", "hunter2");
        data.write("runs/ann/gemini/.gemini/tmp/chats/1.json", "hunter2");
        data.write("runs/stranger/log", "of another room");

        data.cli(erasure);
        let left = data.lines_under("runs");
        assert!(!left.contains("hunter2"), "{left}");
        assert_contains(left, &["of another room"]);
        assert_contains(data.cli(&["log", "ann"]), &["No turn of ann is on record"]);

        if erasure[0] == "delete" {
            data.cli(&["create", "r"]);
        }
        stdout(&mut runner, "");
        assert_eq!([1, 2].map(|turn| client.read(&format!("arguments{turn}")).contains("--resume")), [true, false]);
    }
}

#[test]
fn a_text_is_erased_from_the_journal_of_an_agent_that_never_joined() {
    let data = Data::with_room();
    data.cli(&["send", "r", "the key is hunter2"]);
    data.write("runs/stranger/journal.7.jsonl", r#"{"kind":"said","text":"I have read HUNTER2"}"#);
    data.cli(&["redact", "r", "--text", "hunter2", "--confirm"]);
    assert!(!data.path("runs/stranger/journal.7.jsonl").exists());
}
