//! A verdict binds only what its reviewer was given, and a person can move any task on.

use agent_rooms_tests::*;

use crate::tasks::{by, planned, set, take};

fn hand_in(server: &mut Client, agent: &str, diff: &str) -> Outcome {
    server
        .try_call("update_task", by(agent, json!({ "id": "A", "state": "done", "note": "ready", "attachment": diff })))
}

/// Message 3 holds the diff, and the reviewer has taken it.
fn in_review(diff: &str) -> (Data, Client) {
    let (data, mut server) = planned(json!([{ "id": "A", "text": "a", "paths": ["src"], "reviewer": "rev" }]));
    take(&mut server, "ann");
    hand_in(&mut server, "ann", diff).unwrap();
    assert_eq!(take(&mut server, "rev")["attachmentSeq"], 3);
    (data, server)
}

fn is_approved(data: &Data, diff: &str) -> bool {
    run(&mut data.command(&["approved", "r"]), diff).status.success()
}

#[test]
fn a_corrected_hand_in_is_stored_and_must_be_taken_before_a_verdict() {
    let (data, mut server) = in_review("+ wrong\n");
    let lines = data.stored().len();
    hand_in(&mut server, "ann", "+ wrong\n").unwrap();
    assert_eq!(data.stored().len(), lines, "a repeat stores nothing");

    hand_in(&mut server, "ann", "+ right\n").unwrap();
    for verdict in ["done", "working", "failed"] {
        assert_contains(set(&mut server, "rev", "A", verdict).unwrap_err(), &["HAND_IN_CHANGED", "#4", "take_task"]);
    }
    assert_eq!(take(&mut server, "rev")["diff"], "+ right\n");
    set(&mut server, "rev", "A", "done").unwrap();
    assert_eq!([is_approved(&data, "+ wrong\n"), is_approved(&data, "+ right\n")], [false, true]);
    assert_contains(hand_in(&mut server, "ann", "+ later\n").unwrap_err(), &["is done", "Nothing was stored"]);
}

#[test]
fn a_verdict_can_name_the_version_that_was_read() {
    let (data, mut server) = in_review("+ first\n");
    set(&mut server, "lead", "A", "ready").unwrap();
    take(&mut server, "bob");
    hand_in(&mut server, "bob", "+ second\n").unwrap();
    assert_contains(set(&mut server, "rev", "A", "done").unwrap_err(), &["HAND_IN_CHANGED", "#6"]);
    let stale = run(&mut data.command(&["task", "done", "r", "A", "--attachment-seq", "3"]), "");
    assert_contains(String::from_utf8(stale.stderr).unwrap(), &["HAND_IN_CHANGED"]);
    server.call("update_task", by("rev", json!({ "id": "A", "state": "done", "attachmentSeq": 6 })));
    assert!(is_approved(&data, "+ second\n"));
}

#[test]
fn a_persons_verdict_on_a_version_does_not_overrule_its_rejection() {
    let (data, mut server) = in_review("+ rejected\n");
    let rejection = by("rev", json!({ "id": "A", "state": "working", "attachmentSeq": 3 }));
    server.call("update_task", rejection.clone());
    let lines = data.stored().len();
    for verb in ["done", "fail"] {
        let late = refusal(&mut data.command(&["task", verb, "r", "A", "--attachment-seq", "3"]), "");
        assert_contains(late, &["HAND_IN_CHANGED", "#3 is not in review: A is working"]);
    }
    assert_eq!(server.call("update_task", rejection)["state"], "working", "a repeat is still answered");
    assert_eq!(data.stored().len(), lines);
    assert_contains(data.cli(&["task", "done", "r", "A"]), &["A: done"]);
}

#[test]
fn what_was_rejected_or_erased_is_not_approved_by_accident() {
    let (data, mut server) = in_review("+ rejected\n");
    set(&mut server, "rev", "A", "working").unwrap();
    set(&mut server, "ann", "A", "done").unwrap();
    assert_contains(take(&mut server, "rev")["warning"].to_string(), &["no diff", "earlier versions"]);
    set(&mut server, "rev", "A", "done").unwrap();
    assert!(!is_approved(&data, "+ rejected\n"));

    let (data, mut server) = in_review("+ erased\n");
    data.cli(&["redact", "r", "3"]);
    assert_contains(take(&mut server, "rev")["warning"].to_string(), &["erased"]);
    assert_contains(set(&mut server, "rev", "A", "done").unwrap_err(), &["erased"]);
    assert_eq!(set(&mut server, "rev", "A", "working").unwrap()["state"], "working");
}

#[test]
fn nobody_approves_a_copy_of_their_own_diff() {
    let (data, mut server) = in_review("+ mine\n");
    let mut post = |agent, diff| {
        server.call("send_message", by(agent, json!({ "message": "m", "attachment": diff })))["seq"].take()
    };
    post("bob", "+ posted\n");
    let copies = [("ann", post("cy", "+ mine\n")), ("bob", post("cy", "+ posted\n"))];
    let early = post("cy", "+ early\n");
    let approval = |agent, seq| by(agent, json!({ "message": "good", "replyTo": seq, "verdict": "approve" }));
    for (author, copy) in copies {
        assert_contains(server.refusal("send_message", approval(author, copy)), &["a copy of your own"]);
    }
    server.call("send_message", approval("ann", early));
    hand_in(&mut server, "ann", "+ early\n").unwrap();
    assert!(!is_approved(&data, "+ early\n"));
}

#[test]
fn a_review_brings_a_diff_of_up_to_8000_bytes() {
    for (bytes, is_included) in [(8000, true), (8001, false)] {
        let (_data, mut server) = in_review(&"x".repeat(bytes));
        assert_eq!(take(&mut server, "rev")["diff"].is_string(), is_included);
    }
}

#[test]
fn a_person_judges_in_the_reviewers_place_or_names_another() {
    let (data, mut server) = in_review("+ a line\n");
    let rename = |agent| by(agent, json!({ "id": "A", "reviewer": "lead" }));
    assert_contains(server.refusal("update_task", rename("lead")), &["only a person"]);
    assert_contains(server.refusal("update_task", rename("ann")), &["only lead"]);
    assert_contains(set(&mut server, "lead", "A", "done").unwrap_err(), &["waits for rev"]);

    server.unread("other");
    data.cli(&["task", "update", "r", "A", "--reviewer", "other"]);
    assert_eq!(take(&mut server, "other")["diff"], "+ a line\n");
    assert_contains(data.cli(&["task", "reject", "r", "A", "--note", "once more"]), &["A: working"]);
    hand_in(&mut server, "ann", "+ better\n").unwrap();
    assert_contains(stdout(data.command(&["task", "done", "r", "A"]).env("USER", "pat"), ""), &["A: done"]);
    assert_contains(stdout(&mut data.command(&["approved", "r"]), "+ better\n"), &["Approved by pat"]);
}

#[test]
fn those_in_charge_edit_a_task_and_its_holder_widens_its_paths_to_free_ones() {
    let (data, mut server) =
        planned(json!([{ "id": "A", "text": "a", "paths": ["src"] }, { "id": "B", "text": "b", "paths": ["docs"] }]));
    take(&mut server, "ann");
    take(&mut server, "bob");
    server.call("claim", by("cy", json!({ "keys": ["ci"] })));
    for (agent, change, cause) in [
        ("ann", json!({ "id": "A", "paths": ["docs/a.md"] }), "docs is claimed by bob"),
        ("lead", json!({ "id": "A", "paths": ["ci/run"] }), "ci is claimed by cy"),
        ("ann", json!({ "id": "A", "text": "less" }), "only lead"),
        ("bob", json!({ "id": "A", "paths": ["more"] }), "only lead"),
        ("lead", json!({ "id": "A", "reviewer": "ann" }), "cannot both"),
    ] {
        assert_contains(server.refusal("update_task", by(agent, change)), &[cause]);
    }
    server.call("update_task", by("ann", json!({ "id": "A", "paths": ["tests"] })));
    server.call("update_task", by("lead", json!({ "id": "A", "text": "more", "reviewer": "rev" })));
    assert_contains(server.unread("ann").join("\n"), &["changed the text of"]);
    server.call("clear_room_messages", json!({ "roomName": "r", "confirm": true }));
    assert_contains(data.cli(&["task", "show", "r", "A"]), &["(working): more", "Paths: src, tests", "Reviewer: rev"]);
}

#[test]
fn a_diff_that_comes_after_the_review_began_is_not_approved_unseen() {
    let (_data, mut server) = planned(json!([{ "id": "A", "text": "a", "reviewer": "rev" }]));
    take(&mut server, "ann");
    set(&mut server, "ann", "A", "done").unwrap();
    take(&mut server, "rev");
    hand_in(&mut server, "ann", "+ late\n").unwrap();
    assert_contains(set(&mut server, "rev", "A", "done").unwrap_err(), &["HAND_IN_CHANGED"]);
}

#[test]
fn reviewing_a_task_that_holds_a_copy_of_ones_own_diff_approves_no_bytes() {
    let (data, mut server) = in_review("+ mine\n");
    server.call("add_tasks", by("ann", json!({ "tasks": [{ "id": "B", "text": "b", "reviewer": "ann" }] })));
    take(&mut server, "bob");
    server.call("update_task", by("bob", json!({ "id": "B", "state": "done", "attachment": "+ mine\n" })));
    set(&mut server, "ann", "B", "done").unwrap();
    assert!(!is_approved(&data, "+ mine\n"));
}
