//! Every loop between agents ends.

use agent_rooms_tests::*;

use crate::tasks::{by, planned, set, take};

/// Gives the states that five rejections lead to.
fn reject_five_times(server: &mut Client) -> Vec<Value> {
    take(server, "ann");
    let mut reject = || {
        set(server, "ann", "A", "done").unwrap();
        set(server, "rev", "A", "working").unwrap()["state"].take()
    };
    (0..5).map(|_| reject()).collect()
}

#[test]
fn five_setbacks_leave_a_task_stuck_and_its_author_can_reopen_it_once() {
    let (data, mut server) = planned(json!([
        { "id": "A", "text": "a", "paths": ["src"], "reviewer": "rev" },
        { "id": "B", "text": "b", "needs": ["A"] },
    ]));
    assert_eq!(reject_five_times(&mut server), ["working", "working", "working", "working", "stuck"]);
    assert_contains(server.unread("lead").join("\n"), &["A, which is stuck"]);
    assert_contains(take(&mut server, "bob")["warning"].to_string(), &["B behind A (stuck)"]);
    assert_contains(data.cli(&["board"]), &["Stuck after 5 setbacks: a", "Blocked behind A (stuck)"]);
    assert_eq!(server.call("claim", by("ann", json!({ "keys": ["src"] })))["granted"], true);

    assert_eq!(set(&mut server, "lead", "A", "ready").unwrap()["state"], "ready");
    assert_eq!(reject_five_times(&mut server)[4], "stuck");
    assert_contains(set(&mut server, "lead", "A", "ready").unwrap_err(), &["only a person"]);
    set(&mut server, "lead", "A", "cancelled").unwrap();
    assert_contains(set(&mut server, "lead", "A", "ready").unwrap_err(), &["only a person"]);
    assert_contains(data.cli(&["task", "reopen", "r", "A"]), &["A: ready"]);
}

#[test]
fn giving_back_and_reopening_after_a_failure_count_together() {
    let (_data, mut server) = planned(json!([{ "id": "A", "text": "a" }]));
    for agent in ["ann", "bob", "cy"] {
        take(&mut server, agent);
        set(&mut server, agent, "A", "ready").unwrap();
        assert_contains(take(&mut server, agent)["warning"].to_string(), &["A (you gave it back)"]);
    }
    for expected in ["ready", "stuck"] {
        take(&mut server, "dee");
        set(&mut server, "dee", "A", "failed").unwrap();
        assert_eq!(set(&mut server, "lead", "A", "ready").unwrap()["state"], expected);
    }
    assert_contains(take(&mut server, "dee")["warning"].to_string(), &["stuck: A"]);
}

#[test]
fn a_task_that_its_only_agent_gave_back_is_brought_to_its_author() {
    let (data, mut server) = planned(json!([{ "id": "A", "text": "a", "for": "ann" }]));
    take(&mut server, "ann");
    set(&mut server, "ann", "A", "ready").unwrap();
    assert_eq!(server.unread("lead"), ["gave back A @lead"]);
    assert_contains(data.cli(&["board"]), &["Given back, and no other agent can take it"]);
    set(&mut server, "lead", "A", "ready").unwrap();
    assert_eq!(take(&mut server, "ann")["task"]["id"], "A");
}
