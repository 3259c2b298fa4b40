//! `setup` and `doctor` read a client's files as the client does, and keep what each file is.

use agent_rooms_tests::*;

#[test]
fn a_file_that_the_client_would_not_read_as_we_do_is_refused() {
    for (client, file, content, cause) in [
        ("claude", ".mcp.json", "{\n// Mine.\n}", "line 2"),
        (
            "claude",
            ".claude/settings.json",
            "{\"hooks\": {},\n\"hooks\": {}}",
            "line 2: the key \"hooks\" appears twice",
        ),
        ("claude", ".claude/settings.json", r#"{"hooks": {"Stop": [], "St\u006fp": []}}"#, "twice"),
        ("claude", ".mcp.json", r#"{"mcpServers": {"agent-rooms": {}, "agent-rooms": {}}}"#, "twice"),
        ("claude", ".mcp.json", "{\"a\":\u{a0}1}", "line 1"),
        ("claude", ".mcp.json", "{\"a\": \"\t\"}", "line 1"),
        ("gemini", ".gemini/settings.json", "\u{feff}{}", "byte order mark"),
        ("codex", ".codex/hooks.json", "\u{feff}{}", "byte order mark"),
        ("copilot", ".github/mcp.json", "\u{feff}{}", "byte order mark"),
    ] {
        let data = Data::on_files();
        data.write(file, content);
        assert_contains(refusal(&mut data.command(&["setup", client]), ""), &[file, cause]);
        assert_eq!(data.read(file), content);
        let report = run(&mut data.command(&["doctor"]), "").stdout;
        assert_contains(String::from_utf8_lossy(&report), &[&format!("PROBLEM  {client}: {file}"), cause]);
    }
}

#[test]
fn a_repeated_key_that_setup_does_not_edit_is_kept() {
    let data = Data::on_files();
    data.write(".mcp.json", r#"{"//": "one", "//": "two"}"#);
    data.cli(&["setup", "claude"]);
    assert_contains(data.read(".mcp.json"), &["one", "two", "agent-rooms"]);
}

#[cfg(unix)]
#[test]
fn setup_keeps_a_files_owner_mode_and_other_names() {
    use std::fs;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    let data = Data::on_files();
    data.write(".mcp.json", "{}\n");
    let file = data.path(".mcp.json");
    fs::hard_link(&file, data.path("second-name")).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    let is_root = file.metadata().unwrap().uid() == 0;
    if is_root {
        chown(&file, Some(1234), Some(5678)).unwrap();
    }
    let identity = || file.metadata().map(|file| (file.ino(), file.uid(), file.gid(), file.mode())).unwrap();
    let before = identity();

    data.cli(&["setup", "claude"]);
    assert_eq!(identity(), before);
    assert_contains(data.read("second-name"), &["agent-rooms"]);
    data.cli(&["setup", "claude", "--remove"]);
    assert_eq!(identity(), before);
    assert_eq!(data.read("second-name"), "{}\n");
}

#[test]
fn remove_deletes_nothing_behind_a_linked_directory() {
    let data = Data::on_files();
    data.write("shared/settings.json", "{}\n");
    symlink("shared", data.path(".claude"));
    data.cli(&["setup", "claude"]);
    data.cli(&["setup", "claude", "--remove"]);
    assert_eq!(data.read("shared/settings.json"), "{}\n");
}

#[test]
fn setup_keeps_the_end_of_each_line() {
    let data = Data::on_files();
    let mixed = "# One.\r\nmodel = 'x'\n# Two.\r\n";
    data.write(".codex/config.toml", mixed);
    data.cli(&["setup", "codex"]);
    assert!(data.read(".codex/config.toml").starts_with(mixed));
    data.cli(&["setup", "codex", "--remove"]);
    assert_eq!(data.read(".codex/config.toml"), mixed);
}
