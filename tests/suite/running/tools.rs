//! The tools that an agent has under `run`.

use std::collections::BTreeSet;

use agent_rooms_tests::*;

use super::played::Played;
use crate::schemas::{GEMINI, check_tools};

const FOR_ALL: &str = "send_message get_messages read_attachment catch_up list_tasks update_task";
/// Each role's flag, and the tools that it has besides those.
const ROLES: [(&str, &str); 3] = [
    ("--guard", "claim release"),
    ("--only-reviews", ""),
    ("--no-tasks", "claim release add_tasks list_room_users search_messages"),
];

fn tool_names(server: &mut Client) -> BTreeSet<String> {
    serde_json::from_value(pluck(&server.ask("tools/list", "{}")["result"]["tools"], "name")).unwrap()
}

#[track_caller]
fn assert_names_none(text: &str, tools: &BTreeSet<String>) {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    assert_eq!(words.find(|word| tools.contains(*word)), None, "in {text}");
}

#[test]
fn a_role_has_its_own_tools_and_hears_of_no_other() {
    for (flag, own) in ROLES {
        let data = Data::with_room();
        let mut outsider = data.server();
        let mut ann = Played::start(&data, "ann", &[flag, "Go."]);
        let turn = ann.next_turn();
        let mut server = turn.server();
        let offered = tool_names(&mut server);
        assert_eq!(offered, FOR_ALL.split(' ').chain(own.split_whitespace()).map(String::from).collect());
        assert_eq!(check_tools(&mut server)["type"], "integer");
        assert_eq!(pluck(&check_tools(&mut turn.server_as(GEMINI))["anyOf"], "type"), json!(["integer", "string"]));
        let lacking = &tool_names(&mut outsider) - &offered;
        assert_eq!(offered.len() + lacking.len(), 21);

        let mut shown = vec![turn.prompt.clone(), server.handshake.to_string()];
        shown.push(server.ask("tools/list", "{}").to_string());
        shown.push(refusal(&mut turn.shell(&["call", "nothing"]), ""));
        for tool in &lacking {
            let refusal = server.refusal(tool, json!({ "roomName": "r", "confirm": true }));
            assert_contains(&refusal, &["FORBIDDEN", "does not have this tool"]);
            shown.push(refusal);
        }

        // More mail than a hook can bring at once.
        (0..12).for_each(|_| drop(outsider.send("bob", &format!("@ann {}", "x".repeat(900)))));
        let mail = turn.hook("PostToolUse", "Bash", json!({}));
        assert_contains(&mail, &["More are unread"]);

        stdout(data.program("git").args(["init", "--quiet"]), "");
        outsider.call("claim", json!({ "agentName": "bob", "roomName": "r", "keys": ["held.rs"] }));
        let held = turn.hook("PreToolUse", "Edit", json!({ "file_path": data.path("held.rs") }));
        assert_contains(&held, &["is held by", "Ask there"]);

        data.cli(&["pause", "r"]);
        let paused =
            [turn.hook("PreToolUse", "Bash", json!({})), server.refusal("send_message", json!({ "message": "hi" }))];
        for text in &paused {
            assert_contains(text, &["paused", "End your turn"]);
        }
        for text in shown.iter().chain([&mail, &held]).chain(&paused) {
            assert_names_none(text, &lacking);
        }
    }
}

#[test]
fn it_need_not_name_its_room_but_can_answer_in_another() {
    let data = Data::with_room();
    data.cli(&["create", "other"]);
    data.cli(&["--agent", "ann", "send", "other", "hello"]);
    data.cli(&["send", "other", "@ann over here"]);
    let mut ann = Played::start(&data, "ann", &[]);
    let turn = ann.next_turn();
    assert_contains(&turn.prompt, &["over here", "give its roomName"]);
    let mut server = turn.server();
    for (room, reached) in [(Value::Null, "r"), (json!(""), "r"), (json!("other"), "other")] {
        assert_eq!(server.call("send_message", json!({ "message": "hi", "roomName": room }))["roomName"], reached);
    }
    for tool in server.ask("tools/list", "{}")["result"]["tools"].as_array().unwrap() {
        let required = tool["inputSchema"]["required"].to_string();
        assert!(!required.contains("roomName") && !required.contains("agentName"), "{tool}");
    }
}

#[test]
fn it_can_neither_take_a_task_nor_destroy_through_its_server_or_its_shell() {
    let data = Data::with_room();
    for id in ["A", "B"] {
        data.cli(&["task", "add", "r", id, "work"]);
    }
    let mut ann = Played::start(&data, "ann", &[]);
    let turn = ann.next_turn();
    let updated = turn.server().call("update_task", json!({ "id": "A", "state": "done", "next": true }));
    assert_eq!(updated, json!({ "state": "done" }));

    let before = data.server().history();
    assert_contains(stdout(&mut turn.shell(&["task", "take", "r"]), ""), &["End your turn"]);
    let attempts: [(&[&str], &str); 6] = [
        (&["call", "take_task"], "does not have this tool"),
        (&["call", "clear_room_messages", r#"{"confirm":true}"#], "does not have this tool"),
        (&["clear", "r", "--confirm"], "cannot erase"),
        (&["delete", "r", "--confirm"], "cannot erase"),
        (&["redact", "r", "1"], "cannot erase"),
        (&["prune", "r", "--before", "2999-01-01", "--confirm"], "cannot erase"),
    ];
    for (command, reason) in attempts {
        assert_contains(refusal(&mut turn.shell(command), ""), &[reason]);
    }
    assert_eq!(data.server().history(), before);
    turn.end();
    assert_eq!(ann.next_turn().briefing()["task"]["id"], "B");
}

#[test]
fn a_server_from_the_project_s_own_entry_is_the_agent_s_too() {
    let data = Data::with_room();
    let mut ann = Played::start(&data, "ann", &["Go."]);
    let turn = ann.next_turn();
    let mut server = Client::start(&mut turn.shell(&["--agent", "from-setup", "--legacy-tools"]));
    assert_eq!(tool_names(&mut server), tool_names(&mut turn.server()));
    server.call("send_message", json!({ "message": "hi" }));
    assert_eq!(data.stored().last().unwrap()["agentName"], "ann");
}

#[test]
fn a_reviewer_whose_diff_was_replaced_gets_the_new_one_in_its_next_turn() {
    let data = Data::with_room();
    data.cli(&["task", "add", "r", "T", "work", "--reviewer", "rev"]);
    data.cli(&["--agent", "ann", "task", "take", "r"]);
    let hand_in =
        |diff| stdout(&mut data.command(&["--agent", "ann", "task", "done", "r", "T", "--attach", "-"]), diff);
    hand_in("+ first");
    let mut rev = Played::start(&data, "rev", &["--only-reviews"]);
    let turn = rev.next_turn();
    hand_in("+ second");
    let approval = json!({ "id": "T", "state": "done" });
    let refusal = turn.server().refusal("update_task", &approval);
    assert!(refusal.contains("end your turn") && !refusal.contains("take_task"), "{refusal}");
    turn.end();

    let turn = rev.next_turn();
    assert_eq!(turn.briefing()["diff"], "+ second");
    assert_eq!(turn.server().call("update_task", approval)["state"], "done");
}

#[test]
fn a_lead_can_judge_a_replaced_diff_with_the_tools_that_it_has() {
    let data = Data::with_room();
    data.cli(&["task", "add", "r", "T", "work", "--reviewer", "lead"]);
    data.cli(&["--agent", "ann", "task", "take", "r"]);
    for diff in ["+ first", "+ second"] {
        stdout(&mut data.command(&["--agent", "ann", "task", "done", "r", "T", "--attach", "-"]), diff);
    }
    let mut lead = Played::start(&data, "lead", &["--no-tasks"]);
    let mut server = lead.next_turn().server();
    let refusal = server.refusal("update_task", json!({ "id": "T", "state": "done" }));
    assert_contains(refusal, &["#4", "read_attachment", "attachmentSeq"]);
    assert_eq!(server.call("read_attachment", json!({ "message": 4 }))["text"], "+ second");
    assert_eq!(server.call("update_task", json!({ "id": "T", "state": "done", "attachmentSeq": 4 }))["state"], "done");
}

#[test]
fn an_agent_that_was_kicked_cannot_join_again() {
    let data = Data::with_room();
    let mut ann = Played::start(&data, "ann", &["Go."]);
    let turn = ann.next_turn();
    let mut server = turn.server();
    // This holds open the moment between a kick and the end of the turn.
    signal(ann.agent.process.id(), "STOP");
    data.cli(&["kick", "r", "ann"]);

    assert_contains(server.refusal("send_message", json!({ "message": "back" })), &["kicked"]);
    assert_contains(turn.server().refusal("claim", json!({ "keys": ["a"] })), &["kicked"]);
    for event in ["SessionStart", "PreToolUse", "PostToolUse", "Stop"] {
        turn.hook(event, "Bash", json!({}));
    }
    let commands: [&[&str]; 3] =
        [&["send", "r", "back"], &["wait", "r", "-t", "0"], &["task", "add", "r", "T", "work"]];
    for command in commands {
        assert_contains(refusal(&mut turn.shell(command), ""), &["kicked"]);
    }
    assert_eq!(data.server().call("list_rooms", json!({ "agentName": "ann" }))["rooms"], json!([]));

    signal(ann.agent.process.id(), "CONT");
    assert_eq!(ann.agent.status(), Some(1));
}
