//! What `board` shows of an agent under `run`.

use agent_rooms_tests::*;

use super::agent::{Agent, gate};

fn board(data: &Data) -> Value {
    serde_json::from_str(&data.cli(&["board", "r", "--json"])).unwrap()
}

/// Null unless the agent is running.
pub fn row_of(data: &Data, name: &str) -> Value {
    let board = board(data);
    board["agents"].as_array().unwrap().iter().find(|row| row["name"] == name).cloned().unwrap_or_default()
}

#[test]
fn an_agent_has_a_row_with_its_task_and_its_usage_which_is_in_no_history() {
    let data = Data::with_room();
    data.cli(&["task", "add", "r", "T", "paint the fence"]);
    data.cli(&["task", "add", "r", "U", "mow the lawn"]);
    let call = json!({ "type": "tool_use", "id": "1", "name": "Bash", "input": { "command": "mix paint" } });
    let action = json!({ "type": "assistant", "message": { "content": [call] } });
    let used = json!({ "a-model": { "inputTokens": 40, "outputTokens": 2, "costUSD": 0.25 } });
    let result = json!({ "type": "result", "model_usage_since_last_result": used });
    let script = format!("echo '{action}'; {}; agent-rooms task done r T >&2; echo '{result}'; exit", gate("go"));
    let mut ann = Agent::start(&data, "ann", &script, &["--max-turns", "1"]);
    eventually("it has acted", || row_of(&data, "ann")["lastAction"] == "Bash: mix paint");
    let row = row_of(&data, "ann");
    assert_eq!((&row["state"], &row["task"]), (&json!("working"), &json!("T")));
    assert_eq!(pluck(&board(&data)["ready"], "id"), json!(["U"]));
    assert_contains(data.cli(&["board"]), &["Ready:", "mow the lawn", "Agents:", "working", "mix paint"]);

    data.write("ann/go", "");
    assert_eq!((ann.status(), row_of(&data, "ann")), (Some(0), Value::Null));
    assert_contains(data.cli(&["board"]), &["stopped", "42 tokens, $0.25"]);
    assert_contains(data.cli(&["task", "show", "r", "T"]), &["Used: 42 tokens, $0.25"]);
    assert_eq!(data.server().history().len(), 4, "two tasks were added, and one was taken and finished");

    let _ann = Agent::start(&data, "ann", &gate("never"), &[]);
    let row = row_of(&data, "ann");
    assert_eq!((&row["tokens"], &row["cost"]), (&json!(42), &json!(0.25)));
}

#[test]
fn an_agent_that_gives_up_in_a_pause_needs_a_person_until_it_is_back() {
    let data = Data::with_room();
    let expired = r#"echo '{"type":"result","is_error":true,"api_error_status":401,"result":"Invalid key"}'; exit 1"#;
    let mut ann = Agent::start(&data, "ann", &format!("{}; {expired}", gate("go")), &["Go."]);
    eventually("its turn has begun", || ann.turns() == 1);
    data.cli(&["pause", "r"]);
    data.write("ann/go", "");
    assert_eq!(ann.status(), Some(1));
    assert_eq!(pluck(&board(&data)["needsYou"], "kind"), json!(["pause", "failure"]));
    assert_contains(data.server().history().concat(), &["I have stopped"]);

    let _ann = Agent::start(&data, "ann", "", &[]);
    assert_eq!(pluck(&board(&data)["needsYou"], "kind"), json!(["pause"]));
}

#[test]
fn a_refused_command_is_shown_with_its_remedy_and_can_be_erased() {
    let data = Data::with_room();
    let denial = json!({ "tool_name": "Bash", "tool_input": { "command": "pytest --key hunter2" } });
    let result = json!({ "type": "result", "permission_denials": [denial] });
    let script = format!(r#"echo '{{"type":"assistant"}}'; echo '{result}'; exit"#);
    assert_eq!(Agent::start(&data, "ann", &script, &["--max-turns", "1", "Go."]).status(), Some(0));
    assert_contains(data.cli(&["board"]), &["refused: pytest --key hunter2", "--allow 'pytest"]);
    // The stand-in's script and the terminal's lines are the test's own files.
    std::fs::remove_dir_all(data.path("ann")).unwrap();
    data.cli(&["redact", "r", "--text", "hunter2", "--confirm"]);
    assert!(!data.cli(&["board"]).contains("hunter2"));
    assert!(!data.contents().contains("hunter2"));
}
