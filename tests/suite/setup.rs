//! Registering with clients.

use agent_rooms_tests::*;

const FILES: [(&str, &str, &str); 4] = [
    ("claude", ".mcp.json", ".claude/settings.json"),
    ("codex", ".codex/config.toml", ".codex/hooks.json"),
    ("gemini", ".gemini/settings.json", ".gemini/settings.json"),
    ("cursor", ".cursor/mcp.json", ".cursor/hooks.json"),
];

#[test]
fn setup_is_repeatable_and_leaves_no_trace_when_removed() {
    for (client, server_file, hook_file) in FILES {
        let data = Data::empty();
        assert_contains(data.cli(&["setup", client, "--print"]), &[server_file, &format!("hook {client}")]);
        assert!(!data.path(server_file).exists());
        data.cli(&["setup", client]);
        let written = [server_file, hook_file].map(|file| data.read(file));
        assert!(!data.cli(&["setup", client]).contains("Updated"));
        data.cli(&["setup", client, "--sync"]);
        data.cli(&["setup", client]);
        let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap();
        assert_eq!(parsed(&data.read(hook_file)), parsed(&written[1]));
        data.cli(&["setup", client, "--remove"]);
        assert!(!data.path(server_file).exists() && !data.path(hook_file).exists());
    }
}

#[test]
fn setup_keeps_all_else_byte_for_byte() {
    let json = "{\n\t// Mine.\n\t\"version\": 1,\n\t\"big\": 12345678901234567890123,\n\t\"mcpServers\": {\n\t\t\"other\": {}\n\t},\n\t\"hooks\": {\n\t\t\"Stop\": [\n\t\t\t{ \"command\": \"mine\" }\n\t\t]\n\t}\n}\n";
    let toml = "# Mine.\nmodel   = 'x' # Kept.\n\n[mcp_servers.other]\ncommand = \"other\"\n";
    let savings: [fn(&str) -> String; 2] = [str::to_owned, |text| format!("\u{feff}{}", text.replace('\n', "\r\n"))];
    for ((client, server_file, hook_file), save) in
        FILES.into_iter().flat_map(|files| savings.map(|save| (files, save)))
    {
        let data = Data::empty();
        let json = if ["gemini", "cursor"].contains(&client) {
            json.into()
        } else {
            json.replace("// Mine.", r#""Mine.": 0,"#)
        };
        let original = |file: &str| save(if file.ends_with("toml") { toml } else { &json });
        [server_file, hook_file].iter().for_each(|file| data.write(file, original(file)));
        data.cli(&["setup", client]);
        assert_contains(data.read(server_file), &["agent-rooms", "Mine."]);
        data.cli(&["setup", client, "--remove"]);
        [server_file, hook_file].iter().for_each(|file| assert_eq!(data.read(file), original(file)));
    }
}

#[test]
fn setup_touches_nothing_if_a_file_is_unusable() {
    for (client, file, content, cause) in [
        ("claude", ".claude/settings.json", &b"{\n\"a\": 1\n\"b\": 2}"[..], "line"),
        ("claude", ".claude/settings.json", br#"{"hooks": []}"#, "hooks is not an object"),
        ("claude", ".claude/settings.json", b"\xff\xfe{\0}\0", "UTF-8"),
        ("claude", ".claude/settings.json", br#"{"a": 1,}"#, "comma"),
        ("codex", ".codex/config.toml", b"model = ", "line 1"),
    ] {
        let data = Data::empty();
        data.write(file, content);
        assert_contains(refusal(&mut data.command(&["setup", client]), ""), &[file, cause]);
        assert_eq!(std::fs::read(data.path(file)).unwrap(), content);
        assert!(!data.path(".mcp.json").exists() && !data.path(".codex/hooks.json").exists());
    }
}

#[cfg(unix)]
#[test]
fn what_setup_writes_really_runs() {
    let data = Data::empty();
    stdout(
        data.command(&["setup", "claude", "--data-dir", "it's $(here)"]).env("AGENT_COMM_AGENT_NAME", "not-pinned"),
        "",
    );
    let read = |file| serde_json::from_str::<Value>(&data.read(file)).unwrap();
    let entry = read(".mcp.json")["mcpServers"]["agent-rooms"].take();
    let arguments = entry["args"].as_array().unwrap().iter().flat_map(Value::as_str);
    let mut server = Client::start(data.program(entry["command"].as_str().unwrap()).args(arguments));
    server.call("create_room", json!({ "roomName": "r" }));
    server.unread("bob");
    server.send("lead", "@bob hello");
    assert!(data.path("it's $(here)/rooms/r").is_dir());

    let hooks = read(".claude/settings.json")["hooks"]["Stop"][0]["hooks"].take();
    assert_eq!(hooks[1]["asyncRewake"], true);
    let mut shell = data.program("sh");
    shell.args(["-c", hooks[0]["command"].as_str().unwrap()]).env("AGENT_COMM_AGENT_NAME", "bob");
    assert_contains(stdout(&mut shell, r#"{"hook_event_name":"Stop"}"#), &["hello"]);
}
