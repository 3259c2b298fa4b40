//! The tools' schemas, against what the strictest model APIs take. One fault there fails every request to the model.

use agent_rooms_tests::*;

/// The name by which Gemini CLI introduces itself. It checks a call's arguments against the schema.
pub const GEMINI: &str = "gemini-cli-mcp-client";
/// Every API takes these. Others, such as `format`, `$ref` and `oneOf`, are refused by some.
const KEYWORDS: [&str; 6] = ["type", "description", "properties", "required", "items", "maxLength"];
const TYPES: [&str; 6] = ["string", "integer", "number", "boolean", "array", "object"];

/// `tests/live/model/schemas.py` has the same rules, for the schemas as clients forward them.
fn assert_is_strict(path: &str, schema: &Value) {
    let keywords = schema.as_object().unwrap_or_else(|| panic!("{path} is not a schema"));
    if let Some(choices) = schema["anyOf"].as_array() {
        assert_eq!(keywords.len(), 1, "{path} has a keyword beside anyOf");
        return choices.iter().for_each(|choice| assert_is_strict(path, choice));
    }
    assert_eq!(keywords.keys().find(|keyword| !KEYWORDS.contains(&keyword.as_str())), None, "in {path}");
    assert!(TYPES.iter().any(|known| schema["type"] == *known), "{path} has no single type");
    for (keyword, only_for) in [("properties", "object"), ("required", "object"), ("items", "array")] {
        assert!(schema[keyword].is_null() || schema["type"] == only_for, "{path} has {keyword}");
    }
    if schema["type"] == "array" {
        assert_is_strict(&format!("{path}[]"), &schema["items"]);
    }
    for name in schema["required"].as_array().into_iter().flatten() {
        assert!(schema["properties"].get(name.as_str().unwrap()).is_some(), "{path} requires {name}, and lacks it");
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        assert_is_strict(&format!("{path}.{name}"), property);
    }
}

/// Checks each tool that a server lists, and returns the schema of `replyTo` in `send_message`.
pub fn check_tools(server: &mut Client) -> Value {
    let list = server.ask("tools/list", "{}");
    let tools = list["result"]["tools"].as_array().unwrap();
    for tool in tools {
        let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
        // OpenAI and Anthropic want an object at the root, and OpenAI wants its properties even if there are none.
        assert!(schema["type"] == "object" && schema["properties"].is_object(), "{name}");
        assert_is_strict(name, schema);
    }
    let send = tools.iter().find(|tool| tool["name"].as_str().unwrap().ends_with("send_message")).unwrap();
    send["inputSchema"]["properties"]["replyTo"].clone()
}

#[test]
fn every_schema_is_strict_and_only_a_client_that_checks_arguments_gets_two_types() {
    let data = Data::empty();
    for flags in [&[][..], &["--agent", "ann"], &["--legacy-tools"]] {
        for client in ["tests", "claude-code", "opencode"] {
            assert_eq!(check_tools(&mut Client::start_as(client, &mut data.command(flags)))["type"], "string");
        }
        let reply_to = check_tools(&mut Client::start_as(GEMINI, &mut data.command(flags)));
        assert_eq!(pluck(&reply_to["anyOf"], "type"), json!(["integer", "string"]));
        assert_contains(reply_to.to_string(), &["The seq or id of the message you answer"]);
    }
}

#[test]
fn gemini_gets_two_types_for_all_seven_references_over_http_too() {
    let data = Data::empty();
    let (http, token) = (Http::start(&data, &[]), data.cli(&["token", "add", "ann"]));
    let session = http.initialize_as(GEMINI, &token);
    let list = http.post(&token, &[&session], json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" })).text();
    assert_eq!(list.matches("anyOf").count(), 7);
}
