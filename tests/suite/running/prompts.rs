//! What a prompt tells a model, when the model lacks part of the story.

use agent_rooms_tests::*;

use super::played::Played;

#[test]
fn a_task_that_comes_back_brings_the_reason() {
    let data = Data::with_room();
    data.cli(&["task", "add", "r", "T", "paint the fence", "--reviewer", "rev"]);
    let mut ann = Played::start(&data, "ann", &[]);
    let turn = ann.next_turn();
    assert_contains(&turn.prompt, &["You hold this task", "diff as attachment"]);
    turn.server().call("update_task", json!({ "id": "T", "state": "done", "attachment": "+ red" }));
    turn.end();
    ann.agent.says("ends turn 1");

    data.cli(&["--agent", "rev", "task", "reject", "r", "T", "--note", "make it green"]);
    let turn = ann.next_turn();
    assert_contains(&turn.prompt, &["has come back", "paint the fence"]);
    assert_eq!(turn.prompt.matches("make it green").count(), 1, "{}", turn.prompt);
}

#[test]
fn a_retry_has_the_latest_notes() {
    let data = Data::with_room().with_durations(&[("first-retry-pause", 10)]);
    data.cli(&["task", "add", "r", "T", "paint the fence"]);
    let mut ann = Played::start(&data, "ann", &[]);
    let turn = ann.next_turn();
    turn.server().call("update_task", json!({ "id": "T", "note": "the gate is done" }));
    turn.end_with("exit 1");

    assert_contains(ann.next_turn().prompt, &["cut short", "paint the fence", "the gate is done"]);
}

#[test]
fn a_lead_whose_conversation_is_lost_is_told_its_goal_and_its_earlier_mail() {
    let data = Data::with_room();
    data.cli(&["send", "r", "@lead use oak"]);
    let mut lead = Played::start(&data, "lead", &["--no-tasks", "Build a fence."]);
    let turn = lead.next_turn();
    assert_contains(&turn.prompt, &["add_tasks", "Build a fence."]);
    assert_eq!(turn.prompt.matches("use oak").count(), 1, "{}", turn.prompt);
    turn.end();
    lead.agent.says("ends turn 1");

    data.cli(&["send", "r", "@lead how far is it?"]);
    let turn = lead.next_turn();
    assert!(!turn.prompt.contains("Build a fence."), "{}", turn.prompt);
    turn.end_with("echo 'No conversation found' >&2; exit 1");
    let prompt = lead.next_turn().prompt;
    assert_contains(&prompt, &["You lead", "Build a fence.", "use oak"]);
    assert_eq!(prompt.matches("how far is it?").count(), 1, "{prompt}");
}
