//! `setup`, which registers the server and its hooks with a coding client.

use agent_rooms_tests::*;

const FILES: [(&str, &str, &str); 5] = [
    ("claude", ".mcp.json", ".claude/settings.json"),
    ("codex", ".codex/config.toml", ".codex/hooks.json"),
    ("gemini", ".gemini/settings.json", ".gemini/settings.json"),
    ("copilot", ".github/mcp.json", ".github/hooks/agent-rooms.json"),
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
fn opencode_gets_a_plugin_that_replaces_no_file_of_the_users() {
    let (data, plugin) = (Data::empty(), ".opencode/plugins/agent-rooms.js");
    let theirs = "{\n  // Mine.\n  \"mcp\": {\n    \"other\": {},\n  },\n}\n";
    data.write("opencode.json", theirs);
    assert_contains(data.cli(&["setup", "opencode", "--print"]), &[plugin, r#""type": "local""#]);
    data.cli(&["setup", "opencode", "--guard"]);
    assert_contains(data.read(plugin), &[r#""hook","opencode","--guard""#]);
    let report = data.cli(&["doctor"]);
    assert!(
        report.contains("opencode: the server and the hooks are set up, with --guard") && !report.contains("newer")
    );
    let again = run(&mut data.command(&["setup", "opencode"]), "");
    assert_contains(String::from_utf8_lossy(&again.stderr), &["no longer binding"]);
    data.cli(&["setup", "opencode", "--remove"]);
    assert!(data.read("opencode.json") == theirs && !data.path(plugin).exists());
    data.write(plugin, "// Mine.");
    assert_contains(refusal(&mut data.command(&["setup", "opencode"]), ""), &["setup did not write it"]);
    data.cli(&["setup", "opencode", "--remove"]);
    assert_eq!(data.read(plugin), "// Mine.");
}

#[test]
fn setup_keeps_all_else_byte_for_byte() {
    let json = "{\n\t// Mine.\n\t\"version\": 1,\n\t\"big\": 12345678901234567890123,\n\t\"mcpServers\": {\n\t\t\"other\": {}\n\t},\n\t\"hooks\": {\n\t\t\"Stop\": [\n\t\t\t{ \"command\": \"mine\" }\n\t\t]\n\t}\n}\n";
    let toml = "# Mine.\nmodel   = 'x' # Kept.\n\n[mcp_servers.other]\ncommand = \"other\"\n# End of another tool's section.\n";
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
        let original = |file: &str| match client {
            _ if file.ends_with("toml") => save(toml),
            "claude" => save(&json),
            // The others do not accept a byte order mark in JSON.
            _ => save(&json).replace('\u{feff}', ""),
        };
        [server_file, hook_file].iter().for_each(|file| data.write(file, original(file)));
        data.cli(&["setup", client]);
        assert_contains(data.read(server_file), &["agent-rooms", "Mine."]);
        assert!(client != "codex" || data.read(server_file).starts_with(&original(server_file)));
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
        ("codex", ".codex/config.toml", b"\nmcp_servers = 1", "line 2"),
        ("codex", ".codex/config.toml", b"[mcp_servers.agent-rooms]\nurl = 'http://x'", "URL"),
        ("gemini", ".gemini/settings.json", br#"{"mcpServers":{"agent-rooms":{"httpUrl":"http://x"}}}"#, "URL"),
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
fn on_files_what_setup_writes_really_runs() {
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

#[test]
fn setup_fits_the_time_out_to_the_longest_wait_and_grants_no_trust() {
    let data = Data::empty();
    for (client, file, timeout, approval) in [
        ("codex", ".codex/config.toml", "tool_timeout_sec = 3660", "trust the folder, then the hooks"),
        ("gemini", ".gemini/settings.json", r#""timeout": 3660000"#, "--allowed-mcp-server-names"),
    ] {
        assert_contains(data.cli(&["setup", client]), &[approval]);
        assert!(data.read(file).contains(timeout) && !data.read(file).contains("trust"));
    }
}

#[test]
fn setup_removes_only_what_it_wrote() {
    let data = Data::empty();
    let theirs =
        ["agent-rooms-notify hook claude", "log agent-rooms hook claude", "agent-rooms hook claude && say done"];
    let hooks = json!({ "hooks": { "Stop": [{ "hooks": theirs.map(|command| json!({ "command": command })) }] } });
    let remote = json!({ "mcpServers": { "agent-rooms": { "url": "http://x" } } }).to_string();
    data.write(".claude/settings.json", hooks.to_string());
    data.cli(&["setup", "claude"]);
    data.write(".mcp.json", &remote);
    data.cli(&["setup", "claude", "--remove"]);
    assert_eq!(serde_json::from_str::<Value>(&data.read(".claude/settings.json")).unwrap(), hooks);
    assert_eq!(data.read(".mcp.json"), remote);
}

#[cfg(unix)]
#[test]
fn setup_keeps_links_to_its_files_and_to_itself() {
    use std::os::unix::fs::symlink;
    let data = Data::empty();
    data.write("bin/shared.json", r#"{"mcpServers":{}}"#);
    symlink(data.path("bin/shared.json"), data.path(".mcp.json")).unwrap();
    symlink(binary(), data.path("bin/agent-rooms")).unwrap();
    stdout(data.program("agent-rooms").args(["setup", "claude"]).env("PATH", data.path("bin")), "");
    assert_contains(data.read("bin/shared.json"), &[data.path("bin/agent-rooms").to_str().unwrap()]);
    assert_contains(data.cli(&["doctor"]), &["claude: the server and the hooks"]);
    data.cli(&["setup", "claude", "--remove"]);
    assert!(data.path(".mcp.json").is_symlink());
    assert_eq!(data.read("bin/shared.json"), "{}\n");
}
