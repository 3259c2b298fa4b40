//! What keys cover, waits for claims, and the guard.

use std::time::Duration;

use agent_rooms_tests::*;

use crate::tasks::{by, planned, take};

fn claim(server: &mut Client, agent: &str, keys: &[&str]) -> bool {
    server.call("claim", by(agent, json!({ "keys": keys })))["granted"] == true
}

/// Starts a wait for keys, and returns once it is listed.
fn begin_claiming(server: &mut Client, agent: &str, keys: &[&str]) -> u64 {
    let id = server.begin("claim", by(agent, json!({ "keys": keys, "timeout": 50 })));
    eventually("the wait is listed", || server.user(agent)["waiting"] == true);
    id
}

#[test]
fn the_paths_of_a_task_are_read_like_the_keys_of_a_claim() {
    let (_data, mut server) = planned(json!([{ "id": "A", "text": "a", "paths": ["**/*.{md,txt}", "caf\u{e9}.rs"] }]));
    take(&mut server, "ann");
    assert!(!claim(&mut server, "bob", &["docs/a.txt"]));
    assert!(!claim(&mut server, "bob", &["CAFE\u{301}.rs"]));
    assert!(claim(&mut server, "bob", &["src/lib.rs"]));
    let listed = json!({ "tasks": [{ "id": "B", "text": "b", "paths": ["a.py, b.py"] }] });
    assert_contains(server.refusal("add_tasks", by("ann", listed)), &["paths", "key of its own"]);
}

#[test]
fn a_task_is_held_up_only_while_a_path_that_it_has_now_is_held_by_another() {
    let (_data, mut server) = planned(json!([{ "id": "A", "text": "a", "paths": ["docs/a.md", "src/a.rs"] }]));
    let warning_for =
        |server: &mut Client, agent| server.call("take_task", by(agent, json!({ "timeout": 0 })))["warning"].take();
    assert!(claim(&mut server, "ann", &["src/*.rs"]));
    assert_eq!(warning_for(&mut server, "bob"), "Waiting for A (src/*.rs is claimed by ann).");

    assert!(claim(&mut server, "cy", &["docs/"]));
    server.call("release", by("ann", json!({})));
    assert_eq!(warning_for(&mut server, "bob"), "Waiting for A (docs/ is claimed by cy).");

    server.call("update_task", by("lead", json!({ "id": "A", "paths": ["lib/a.md", "src/a.rs"] })));
    assert_eq!(take(&mut server, "bob")["task"]["id"], "A");
}

#[test]
fn a_wait_for_a_claim_is_shown_with_its_holder_until_it_ends() {
    let data = Data::with_room();
    let mut server = data.server();
    assert!(claim(&mut server, "ann", &["src/"]) && claim(&mut server, "cy", &["docs/"]));
    let timed_out = server.call("claim", by("bob", json!({ "keys": ["docs/a.md"], "timeout": 0.2 })));
    assert_eq!(timed_out["granted"], false);
    assert_eq!(server.user("bob")["waiting"], false);

    let wait = begin_claiming(&mut server, "bob", &["src/a.rs"]);
    let bob = server.user("bob");
    assert_eq!([&bob["waitingFor"], &bob["claims"]], [&json!(["ann"]), &Value::Null]);
    assert_contains(data.cli(&["who", "r"]), &["waiting for ann"]);
    assert_contains(data.cli(&["board"]), &["waits for ann's src/"]);

    server.call("release", by("ann", json!({})));
    assert_eq!(server.finish(wait)["granted"], true);
    assert_eq!(server.user("bob")["waiting"], false);
}

/// A room whose waits never look by themselves, so that only a report of a change or a timer can end one.
fn without_polling() -> Data {
    const AN_HOUR_MS: u64 = 3_600_000;
    Data::with_room().with_durations(&[("poll-beside-events", AN_HOUR_MS), ("poll-beside-notices", AN_HOUR_MS)])
}

/// Starts a wait that outlasts the test, and returns once it has gone to sleep.
fn sleep_on(server: &mut Client, agent: &str, key: &str) -> u64 {
    let id = server.begin("claim", by(agent, json!({ "keys": [key], "timeout": 3000 })));
    eventually("the wait is listed", || server.user(agent)["waiting"] == true);
    id
}

#[test]
fn a_waiting_claim_is_woken_by_all_that_frees_its_keys() {
    let data = without_polling();
    let (mut waiters, mut holders) = (data.server(), data.server());
    for holder in ["releases", "leaves", "kicked", "shortens"] {
        assert!(claim(&mut holders, holder, &[holder]));
    }
    let tasks = ["done", "narrowed"].map(|id| json!({ "id": id, "text": "t", "paths": [id], "for": id }));
    holders.call("add_tasks", by("lead", json!({ "tasks": tasks })));
    take(&mut holders, "done");
    take(&mut holders, "narrowed");

    let keys = ["releases", "leaves", "kicked", "shortens", "done", "narrowed"];
    let waits = keys.map(|key| sleep_on(&mut waiters, &format!("for-{key}"), key));
    let removed = sleep_on(&mut waiters, "removed", "narrowed");
    // A wait looks once more when its reports begin, and that look must not be the one that finds the keys free.
    assert_asleep(&mut holders, &["for-releases", "removed"], |_| {});

    data.cli(&["kick", "r", "removed"]);
    assert_contains(waiters.try_finish(removed).unwrap().unwrap_err(), &["AGENT_NOT_IN_ROOM"]);
    for (key, wait) in keys.into_iter().zip(waits) {
        match key {
            "releases" => _ = holders.call("release", by(key, json!({}))),
            "leaves" => _ = holders.call("leave_room", by(key, json!({}))),
            "kicked" => _ = data.cli(&["kick", "r", key]),
            "shortens" => _ = holders.call("claim", by(key, json!({ "keys": [key], "ttl": 1 }))),
            "done" => _ = holders.call("update_task", by(key, json!({ "id": key, "state": "done" }))),
            _ => _ = holders.call("update_task", by("lead", json!({ "id": key, "paths": ["elsewhere"] }))),
        }
        assert_eq!(waiters.finish(wait)["granted"], true, "{key}");
    }
}

/// Passes once `meanwhile` has run with none of these agents looking. A look is noted as `lastSeen` if the last one was
/// over a second ago, and an agent that polls or is woken never passes.
fn assert_asleep(server: &mut Client, agents: &[&str], meanwhile: impl Fn(&mut Client)) {
    let last_seen =
        |server: &mut Client| Vec::from_iter(agents.iter().map(|agent| server.user(agent)["lastSeen"].take()));
    eventually("the waiters sleep", || {
        let before = last_seen(server);
        std::thread::sleep(Duration::from_millis(1100));
        meanwhile(server);
        std::thread::sleep(Duration::from_millis(300));
        last_seen(server) == before
    });
}

#[test]
fn a_release_wakes_nobody_who_waits_for_mail_or_for_other_keys() {
    let data = without_polling();
    let (mut waiters, mut holders) = (data.server(), data.server());
    assert!(claim(&mut holders, "ann", &["a.rs"]));
    waiters.begin_waiting("reader");
    let wait = sleep_on(&mut waiters, "bob", "a.rs");
    assert_asleep(&mut holders, &["bob", "reader"], |holders| {
        assert!(claim(holders, "cy", &["b.rs"]));
        holders.call("release", by("cy", json!({})));
    });
    // A renewal removes bob's request, so bob is woken to store it again.
    assert_asleep(&mut holders, &["reader"], |holders| assert!(claim(holders, "ann", &["a.rs"])));
    eventually("bob waits for ann again", || holders.user("bob")["waitingFor"] == json!(["ann"]));
    holders.call("release", by("ann", json!({})));
    assert_eq!(waiters.finish(wait)["granted"], true);
}

#[test]
fn the_wait_that_closes_a_ring_of_claims_returns_at_once() {
    let data = Data::with_room();
    let mut server = data.server();
    for (agent, key) in [("ann", "a.rs"), ("bob", "b.rs"), ("al", "c.rs")] {
        assert!(claim(&mut server, agent, &[key]));
    }
    // That al is free does not help, since ann needs both keys.
    let wait = begin_claiming(&mut server, "ann", &["c.rs", "b.rs"]);
    let closing = server.call("claim", by("bob", json!({ "keys": ["a.rs"], "timeout": 50 })));
    assert_contains(closing["warning"].as_str().unwrap(), &["Deadlock", "bob awaits ann", "Let ann have \"b.rs\""]);
    for agent in ["bob", "al"] {
        server.call("release", by(agent, json!({})));
    }
    assert_eq!(server.finish(wait)["granted"], true);
}

#[test]
fn a_ring_of_a_claim_and_a_reply_is_named_whichever_closes_it() {
    let data = Data::with_room();
    let mut server = data.server();
    assert!(claim(&mut server, "ann", &["a.rs"]) && claim(&mut server, "bob", &["b.rs"]));
    let seq = server.call("send_message", by("ann", json!({ "message": "@bob?", "expectsReply": true })))["seq"].take();
    let for_reply = by("ann", json!({ "replyTo": seq, "timeout": 50 }));

    let wait = server.begin("wait_for_messages", &for_reply);
    eventually("ann waits", || server.user("ann")["waiting"] == true);
    let closing = server.call("claim", by("bob", json!({ "keys": ["a.rs"], "timeout": 50 })));
    assert_contains(closing["warning"].as_str().unwrap(), &["ann awaits bob, bob awaits ann", "Answer ann's request"]);
    server.call("send_message", by("bob", json!({ "message": "yes", "replyTo": seq })));
    assert_eq!(texts(&server.finish(wait)), ["yes"]);

    let seq = server.call("send_message", by("ann", json!({ "message": "@bob?", "expectsReply": true })))["seq"].take();
    begin_claiming(&mut server, "bob", &["a.rs"]);
    let closing = server.call("wait_for_messages", by("ann", json!({ "replyTo": seq, "timeout": 50 })));
    assert_contains(closing["warning"].as_str().unwrap(), &["Deadlock", "Let bob have \"a.rs\""]);
}

/// The hook's run before bob edits a file, from a working directory.
fn edit(data: &Data, working_dir: &str, path: &str) -> std::process::Output {
    let event = json!({
        "session_id": "s", "hook_event_name": "PreToolUse", "tool_name": "Edit",
        "cwd": data.path(working_dir), "tool_input": { "file_path": data.path(path) },
    });
    run(&mut data.command(&["--agent", "bob", "hook", "claude", "--guard"]), event.to_string())
}

fn is_refused(data: &Data, working_dir: &str, path: &str) -> bool {
    String::from_utf8(edit(data, working_dir, path).stdout).unwrap().contains("deny")
}

/// Makes the repository `project`, with a submodule in `project/lib`.
fn make_project(data: &Data) {
    // `git submodule` is a script that calls this helper, and Wine has no shell for it.
    let submodule = if cfg!(windows) { "submodule--helper" } else { "submodule" };
    for arguments in [
        "init -q project",
        "init -q project/lib",
        "-C project/lib -c user.name=t -c user.email=t@t commit -q --allow-empty -m one",
        &format!("-C project {submodule} add ./lib lib"),
        &format!("-C project {submodule} absorbgitdirs"),
    ] {
        stdout(data.program("git").args(arguments.split(' ')), "");
    }
}

#[test]
fn the_guard_knows_a_file_by_every_link_to_it() {
    let data = Data::with_room();
    let mut server = data.server();
    make_project(&data);
    data.write("project/real/a.md", "");
    data.write("project/docs/own.md", "");
    let links =
        [("AGENTS.md", "middle.md"), ("middle.md", "CLAUDE.md"), ("real", "alias"), ("../README.md", "docs/index.md")];
    for (target, link) in links {
        symlink(target, data.path("project").join(link));
    }
    server.call("enter_room", by("bob", json!({})));
    let cases = [
        ("CLAUDE.md", "CLAUDE.md"),
        ("CLAUDE.md", "AGENTS.md"),
        ("AGENTS.md", "CLAUDE.md"),
        ("middle.md", "CLAUDE.md"),
        ("alias/a.md", "real/a.md"),
        ("alias/new/b.md", "real/new/b.md"),
        ("real/*.md", "alias/a.md"),
        ("alias/*.md", "real/a.md"),
        ("docs/", "README.md"),
    ];
    for (held, edited) in cases {
        assert!(claim(&mut server, "ann", &[held]));
        assert!(is_refused(&data, "project", &format!("project/{edited}")), "{held} does not protect {edited}");
        assert!(!is_refused(&data, "project", "project/real/free.rs"), "{held}");
        server.call("release", by("ann", json!({})));
    }
}

#[test]
fn the_guard_takes_paths_in_a_submodule_from_the_root_of_the_project() {
    let data = Data::with_room();
    let mut server = data.server();
    make_project(&data);
    server.call("enter_room", by("bob", json!({})));
    assert!(claim(&mut server, "ann", &["lib/held.txt", "README.md"]));
    for working_dir in ["project", "project/lib"] {
        assert!(is_refused(&data, working_dir, "project/lib/held.txt"));
        assert!(!is_refused(&data, working_dir, "project/lib/README.md"));
    }
}

#[test]
fn on_files_a_submodule_uses_the_rooms_of_its_project_unless_it_has_its_own() {
    let data = Data::on_files();
    make_project(&data);
    let within = |dir: &str, arguments: &[&str]| {
        let mut command = data.command(arguments);
        stdout(command.env_remove("AGENT_COMM_DATA_DIR").env("HOME", data.dir()).current_dir(data.path(dir)), "")
    };
    within("project", &["init"]);
    within("project", &["create", "shared"]);
    assert_contains(within("project/lib", &["rooms"]), &["shared"]);
    std::fs::create_dir(data.path("project/.git/modules/lib/agent-rooms")).unwrap();
    assert!(!within("project/lib", &["rooms"]).contains("shared"));
}

#[test]
fn on_files_the_guard_does_not_pass_over_an_unreadable_room_in_silence() {
    let data = Data::on_files();
    data.cli(&["create", "r"]);
    data.server().call("enter_room", by("bob", json!({})));
    data.cli(&["pause", "r"]);
    std::fs::remove_file(data.log()).unwrap();
    std::fs::create_dir(data.log()).unwrap();
    assert_contains(String::from_utf8(edit(&data, "", "a.rs").stdout).unwrap(), &["deny", "'r' cannot be read"]);

    // Without the list of members, nothing says that the room concerns this agent.
    let members = data.log().with_file_name(".state/members.jsonl");
    std::fs::remove_file(&members).unwrap();
    std::fs::create_dir(&members).unwrap();
    let output = edit(&data, "", "a.rs");
    assert!(output.status.success() && output.stdout.is_empty());
    assert_contains(String::from_utf8(output.stderr).unwrap(), &["room 'r'"]);
}
