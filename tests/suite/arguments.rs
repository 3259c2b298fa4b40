//! Tool arguments in the loose forms in which models send them.

use agent_rooms_tests::*;

#[test]
fn arguments_are_accepted_as_clients_send_them() {
    let data = Data::with_room();
    let mut server = data.server();
    let draft = json!({ "agentName": "a", "roomName": "r", "message": "null", "metadata": "{\"n\": 1}", "wait_for_previous": true });
    server.call("send_message", draft);
    server.call("send_message", json!({ "agentName": "a", "roomName": "r", "message": 42, "metadata": "null" }));
    let query = json!({ "roomName": "r", "limit": "1", "offset": 1.0, "mentionsOnly": "false", "agentName": null });
    let page = server.call("get_messages", query);
    assert_eq!((texts(&page), &page["messages"][0]["metadata"]), (vec!["null".into()], &json!({ "n": 1 })));
    for params in [json!({ "name": "list_rooms" }), json!({ "name": "list_rooms", "arguments": null })] {
        assert_contains(server.ask("tools/call", params)["result"]["content"].to_string(), &["messageCount"]);
    }
}

#[test]
fn wrong_arguments_name_their_field() {
    let data = Data::with_room();
    let mut server = data.server();
    for (arguments, field) in [
        (json!({}), "roomName"),
        (json!({ "roomName": ["r"] }), "roomName"),
        (json!({ "roomName": "r", "limit": "many" }), "limit"),
        (json!({ "roomName": "r", "offset": -1 }), "offset"),
        (json!({ "roomName": "r", "mentionsOnly": 7 }), "mentionsOnly"),
        (json!([]), "arguments"),
    ] {
        assert_contains(server.refusal("get_messages", arguments), &["VALIDATION_ERROR", field]);
    }
    assert_eq!(server.ask("tools/call", json!({ "name": "nope" }))["error"]["code"], -32602);
}

#[test]
fn a_blank_in_any_optional_argument_counts_as_absent() {
    let data = Data::with_room();
    let mut server = data.server_with(&["--agent", "a"]);
    server.call("send_message", json!({ "roomName": "r", "message": "m", "attachment": "x" }));
    for tool in server.ask("tools/list", "{}")["result"]["tools"].as_array().unwrap() {
        let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
        for reference in [json!(""), json!(0)] {
            let fill = |(field, property): (&String, &Value)| {
                let is_required = schema["required"].as_array().is_some_and(|all| all.contains(&json!(field)));
                let value = match (field.as_str(), property["type"].as_str()) {
                    ("roomName", _) if name == "create_room" => json!(format!("new{}", reference.is_string())),
                    ("roomName", _) if is_required => json!("r"),
                    ("messages", _) => json!([{ "message": "m", "replyTo": reference, "attachment": "" }]),
                    ("tasks", _) => {
                        json!([{ "id": "1", "text": "t", "needs": [], "paths": [], "for": "", "reviewer": "" }])
                    }
                    (_, Some("array")) if is_required => json!(["1"]),
                    (_, Some("boolean")) => json!(is_required),
                    _ if is_required => json!("1"),
                    ("replyTo" | "before" | "after" | "thread", _) => reference.clone(),
                    (_, Some("string")) => json!(""),
                    (_, Some("array")) => json!([]),
                    (_, Some("object")) => json!({}),
                    _ => json!(0),
                };
                (field.clone(), value)
            };
            let arguments: Value = schema["properties"].as_object().unwrap().iter().map(fill).collect();
            let result =
                server.try_call(name, &arguments).unwrap_or_else(|error| panic!("{name} {arguments}: {error}"));
            match name {
                "get_messages" => assert_eq!(result["messages"].to_string().matches("attachment.txt").count(), 1),
                "release" => assert_eq!(result["released"], json!([])),
                _ => {}
            }
        }
    }
}

#[test]
fn a_misspelt_list_or_boolean_is_understood_or_refused() {
    let data = Data::with_room();
    let mut server = data.server_with(&["--agent", "a"]);
    let mut claimed = |keys: Value| {
        server.try_call("claim", json!({ "roomName": "r", "keys": keys }))?;
        assert_eq!(server.call("release", json!({ "roomName": "r", "keys": "" }))["released"], json!([]));
        Outcome::Ok(server.call("release", json!({ "roomName": "r" }))["released"].take())
    };
    for keys in [json!("7"), json!(7), json!(r#"["7"]"#), json!([r#"["7"]"#]), json!([7])] {
        assert_eq!(claimed(keys), Ok(json!(["7"])));
    }
    assert_eq!(claimed(json!("app/[id]")), Ok(json!(["app/[id]"])));
    for keys in ["['T1']", "[T1]", "T1 T2", "T1\nT2", "T1;T2", "<item>T1</item>", r#"["T1""#, r#"{"item":"T1"}"#] {
        assert_contains(claimed(json!(keys)).unwrap_err(), &["VALIDATION_ERROR", "keys"]);
    }
    for (flag, meaning) in [(json!("True"), true), (json!("1"), true), (json!(1), true), (json!("FALSE"), false)] {
        server.call("send_message", json!({ "roomName": "r", "message": "m", "expectsReply": flag }));
        assert_eq!(data.stored().pop().unwrap()["expectsReply"] == true, meaning);
    }
    let batch = json!({ "roomName": "r", "messages": [{ "message": "m" }], "expectsReply": true });
    assert_contains(server.refusal("send_messages", batch), &["expectsReply", "each of messages"]);
}

#[test]
fn no_reader_finds_a_line_break_inside_a_line() {
    let (data, text) = (Data::with_room(), "a\u{2028}b\u{2029}c\u{85}d");
    let draft =
        json!({ "agentName": "a", "roomName": "r", "message": text, "metadata": { text: text }, "attachment": text });
    data.server().call("send_message", draft);
    let request = |tool, arguments| {
        let params = stateless(json!({ "name": tool, "arguments": arguments }));
        json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }).to_string()
    };
    for output in [
        stdout(&mut data.command(&[]), request("get_messages", json!({ "roomName": "r" }))),
        stdout(&mut data.command(&[]), request(text, json!({}))),
        data.url.as_ref().map_or_else(|| data.read("rooms/r/messages.jsonl"), |_| data.cli(&["export", "r"])),
        data.cli(&["export", "r"]),
        data.cli(&["export", "r", "--format", "markdown"]),
    ] {
        assert!(output.contains("2028") && !output.contains(['\u{2028}', '\u{2029}', '\u{85}']), "{output}");
    }
    assert_eq!(data.server().history(), [text]);
}
