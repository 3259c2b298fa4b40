//! Batches, export and import.

use std::time::Duration;

use agent_rooms_tests::*;

fn batch(count: usize) -> Value {
    let messages: Vec<_> = (0..count).map(|n| json!({ "message": format!("{n} {}", "x".repeat(900)) })).collect();
    json!({ "agentName": "a", "roomName": "r", "messages": messages })
}

#[test]
fn a_batch_is_stored_whole_or_not_at_all() {
    let data = Data::with_room();
    let mut server = data.server();
    assert_contains(server.refusal("send_messages", batch(1001)), &["1000"]);
    let mut spoilt = batch(3);
    spoilt["messages"][2]["message"] = "".into();
    assert_contains(server.refusal("send_messages", spoilt), &["messages[2].message"]);
    let mut with_attachment = batch(3);
    with_attachment["messages"][1]["attachment"] = "must not vanish".into();
    assert_contains(server.refusal("send_messages", with_attachment), &["messages[1]", "send_message"]);
    assert_eq!(
        server.call("send_messages", batch(3)),
        json!({ "success": true, "count": 3, "firstSeq": 1, "lastSeq": 3 })
    );
}

#[test]
fn a_batch_killed_midway_is_whole_or_absent() {
    let (data, mut rng, arguments) = (Data::with_room(), fastrand::Rng::with_seed(1), batch(1000).to_string());
    for _ in 0..30 {
        let mut server = data.server();
        server.begin("send_messages", &arguments);
        // The sleep waits for nothing. It picks a random moment for the kill.
        std::thread::sleep(Duration::from_micros(rng.u64(..15_000)));
        drop(server);
        assert_eq!(
            data.server().call("get_message_count", json!({ "roomName": "r" }))["count"].as_u64().unwrap() % 1000,
            0
        );
    }
    data.server().call("send_messages", &arguments);
    assert!(
        data.stored()
            .iter()
            .enumerate()
            .all(|(n, message)| message["message"].as_str().unwrap().starts_with(&format!("{} ", n % 1000)))
    );
}

#[test]
fn an_export_imports_once_however_it_was_saved() {
    let (from, to) = (Data::with_room(), Data::with_room());
    let mut server = from.server();
    (0..3).for_each(|_| drop(server.call("send_messages", batch(1000))));
    server.call(
        "send_message",
        json!({ "agentName": "b", "roomName": "r", "message": "\u{9b}@a", "metadata": { "n": [1] } }),
    );
    let export = from.cli(&["export", "r"]);
    to.write("saved.jsonl", format!("\u{feff}{}", export.trim_end().replace('\n', "\r\n")));
    assert_contains(to.cli(&["import", "r", "saved.jsonl"]), &["Imported 3001"]);
    assert_contains(stdout(&mut to.command(&["import", "r", "-"]), &export), &["Imported 0", "3001 were there"]);
    assert_eq!(to.cli(&["export", "r"]), export);

    let spoilt = format!("{export}{}\n{}{}", "x".repeat(20 << 20), line(1, "kept"), line(1, "repeated"));
    assert_contains(refusal(&mut to.command(&["import", "r", "-"]), spoilt), &["line 3002", "16 MiB"]);
    assert_eq!(pluck(&to.stored()[3001..].into(), "message"), json!(["kept"]));
}

#[test]
fn on_files_importing_a_grown_log_again_keeps_its_replies() {
    let (from, to) = (Data::with_room(), Data::with_room());
    to.cli(&["send", "r", "shifts the numbers"]);
    for send in [&["send", "r", "question"][..], &["send", "r", "answer", "--reply-to", "1"]] {
        from.cli(send);
        stdout(to.command(&["import", "r"]).arg(from.log()), "");
    }
    assert_eq!(pluck(&to.stored().into(), "replyTo"), json!([null, null, 2]));
}

#[test]
fn markdown_keeps_users_text_as_text() {
    let data = Data::with_room();
    data.server().send("`<b>", "```\n<script>");
    let markdown = data.cli(&["export", "r", "--format", "markdown"]);
    assert_contains(markdown, &["# r\n", "**#1** `` `<b> at ", "\n````text\n```\n<script>\n````\n"]);
}

#[test]
fn an_import_keeps_unknown_keys_and_replies_across_its_pieces() {
    let data = Data::with_room();
    data.server().send("a", "shifts every seq");
    let raw = |seq: u32, more: Value| {
        let mut message: Value = serde_json::from_str(&line(seq, &"x".repeat(900))).unwrap();
        message["seq"] = seq.into();
        message.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        format!("{message}\n")
    };
    let log = String::from_iter((1..3000).map(|seq| raw(seq, json!({}))));
    stdout(&mut data.command(&["import", "r", "-"]), log + &raw(3000, json!({ "replyTo": 2, "x-tag": { "a": [1] } })));
    let last = data.stored().pop().unwrap();
    assert_eq!((&last["replyTo"], &last["x-tag"]), (&json!(3), &json!({ "a": [1] })));
    assert_contains(data.cli(&["export", "r"]), &[r#""x-tag":{"a":[1]}"#]);
}

#[tokio::test]
async fn on_files_a_batch_too_large_to_be_finished_by_others_is_refused_beforehand() {
    use agent_rooms::types::{BatchItem, Draft};
    let data = Data::with_room();
    let mut options = agent_rooms::Options::default();
    options.max_message_chars = 65_536;
    let rooms = agent_rooms::Rooms::open_with(data.dir(), options).await.unwrap();
    let item = BatchItem { message: "語".repeat(65_536), metadata: None, reply_to: None, expects_reply: None };
    assert_contains(
        rooms.send_messages("a", "r", &vec![item; 400], false).await.unwrap_err().to_string(),
        &["75 MiB", "64"],
    );
    assert_eq!(rooms.send_message(&Draft::new("b", "r", "m")).await.unwrap().seq, 1);
}
