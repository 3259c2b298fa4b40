//! The command lines that `run` gives each client. `tests/live` shows that the real clients obey them.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use agent_rooms_tests::*;

use super::played::Played;

const CLIENTS: [&str; 5] = ["claude", "codex", "gemini", "opencode", "copilot"];
const WORKER: [&str; 3] = ["--worktree", "--allow", "python -m pytest"];
/// It keeps its arguments, one to a line, and then waits to be ended.
const RECORDER: &str = r#"#!/bin/sh
printf '%s\n' "$@" >"$HOME/staged"
mv "$HOME/staged" "$HOME/arguments"
exec sleep 300
"#;

/// A repository in `project`, a home in `home`, and a recorder in the place of each client.
struct Project(Data);

impl Project {
    fn new() -> Self {
        let data = Data::with_room();
        data.write("home/.gitconfig", "[user]\nname = t\nemail = t@example.com\n");
        data.write("recorder", RECORDER);
        // Copied by another process, because a file that one of our threads has open for writing cannot be run.
        let script = format!(
            "mkdir bin; for name in {}; do cp recorder bin/$name; done; chmod +x bin/*
             git init -q project; git -C project commit -q --allow-empty -m Start",
            CLIENTS.join(" ")
        );
        stdout(data.program("sh").args(["-ec", &script]).env("HOME", data.path("home")), "");
        Self(data)
    }

    fn run(&self, client: &str, flags: &[&str]) -> Command {
        let mut command = self.0.command(&["run", client, "--agent", "ann", "--room", "r", "Go."]);
        command.args(flags).current_dir(self.0.path("project"));
        for variable in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "COPILOT_ALLOW_ALL"] {
            command.env_remove(variable);
        }
        let path = format!("{}:/usr/bin:/bin", self.0.path("bin").display());
        command.env("HOME", self.0.path("home")).env("PATH", path);
        command
    }

    /// The arguments of the client's first turn, each on a line of its own. A project has only one such turn.
    fn arguments(&self, client: &str, flags: &[&str]) -> String {
        let mut run = self.run(client, flags).stdout(Stdio::null()).spawn().unwrap();
        eventually("the client has started", || {
            assert_eq!(run.try_wait().unwrap(), None, "run has ended");
            self.0.path("home/arguments").exists()
        });
        run.kill().and_then(|()| run.wait()).unwrap();
        format!("\n{}", self.0.read("home/arguments"))
    }
}

/// The argument that follows the last use of `flag`.
fn value_of<'a>(arguments: &'a str, flag: &str) -> &'a Path {
    let (_, rest) = arguments.rsplit_once(&format!("\n{flag}\n")).expect(flag);
    Path::new(rest.lines().next().unwrap())
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

#[test]
fn every_client_gets_the_model_and_the_users_arguments_and_keeps_its_checks() {
    for client in CLIENTS {
        let flags = [&WORKER[..], &["--model", "maker/large", "--", "--own", "two words"]].concat();
        let arguments = Project::new().arguments(client, &flags);
        assert_contains(&arguments, &["\n--model=maker/large\n", "\n--own\ntwo words\n"]);
        for unchecked in ["danger", "bypass", "yolo", "--allow-all", "--auto", "acceptEdits", "auto_edit"] {
            assert!(!arguments.contains(unchecked), "{client} got {arguments}");
        }
    }
}

#[test]
fn claude_gets_a_rule_for_each_command_and_its_hooks_apart_from_the_users_settings() {
    let project = Project::new();
    let flags = ["--worktree", "--allow", "npm test && ruff check", "--", "--settings", "{}"];
    let arguments = project.arguments("claude", &flags);
    let rules: Vec<_> = arguments.lines().filter_map(|line| line.strip_prefix("--allowedTools=")).collect();
    let worktree = project.0.path("project.worktrees/ann").canonicalize().unwrap();
    let edits = format!("Edit(/{}/**)", worktree.display());
    assert_eq!(rules, ["mcp__agent-rooms", "Bash(npm test *)", "Bash(ruff check *)", &edits]);
    assert_eq!(arguments.matches("--settings").count(), 1);
    assert_contains(read(value_of(&arguments, "--plugin-dir").join("hooks/hooks.json")), &["PreToolUse"]);
}

#[test]
fn without_a_worktree_or_allow_nothing_is_granted() {
    for (client, grants) in
        [("claude", ["Edit(", "Bash("]), ("codex", ["sandbox_", "network"]), ("copilot", ["=write", "=shell"])]
    {
        let arguments = Project::new().arguments(client, &[]);
        assert!(!grants.iter().any(|grant| arguments.contains(grant)), "{client} got {arguments}");
    }
    let project = Project::new();
    let policy = read(value_of(&project.arguments("gemini", &[]), "--policy"));
    assert_eq!(policy.matches("[[rule]]").count(), 1);
    assert_contains(policy, &[r#"mcpName = "agent-rooms""#]);
}

#[test]
fn codex_gets_a_sandbox_without_git_unless_the_user_has_chosen_another() {
    let arguments = Project::new().arguments("codex", &WORKER);
    assert_contains(&arguments, &[r#"sandbox_mode="workspace-write""#, "network_access=true", "network_proxy"]);
    assert!(!arguments.contains("--add-dir") && !arguments.contains("writable_roots"), "{arguments}");

    let arguments = Project::new().arguments("codex", &[&WORKER[..], &["--", "--sandbox", "read-only"]].concat());
    assert!(!arguments.contains("workspace"), "{arguments}");

    let project = Project::new();
    project.0.write("home/.codex/config.toml", "[sandbox_workspace_write]\nnetwork_access = false\n");
    assert!(!project.arguments("codex", &WORKER).contains("network"));
}

#[test]
fn gemini_reads_the_users_rules_as_well_as_ours() {
    let project = Project::new();
    let arguments = project.arguments("gemini", &WORKER);
    assert_contains(&arguments, &[&format!("--policy\n{}\n", project.0.path("home/.gemini/policies").display())]);
    let policy = read(value_of(&arguments, "--policy"));
    assert_contains(policy, &[r#"commandPrefix = "python -m pytest""#, r#""git diff""#, "write_file"]);
}

#[test]
fn copilot_is_held_to_the_words_of_allow_by_a_hook() {
    let project = Project::new();
    let arguments = project.arguments("copilot", &WORKER);
    assert_contains(&arguments, &["\n--allow-tool=shell(python:*)\n", "\n--allow-tool=write\n"]);
    let hooks: Value = serde_json::from_str(&read(value_of(&arguments, "--plugin-dir").join("hooks.json"))).unwrap();
    let hook = hooks["hooks"]["PreToolUse"][1]["command"].as_str().unwrap();
    let answer = |line: &str| {
        let event = json!({ "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": { "command": line } });
        stdout(project.0.program("sh").args(["-c", hook]), event.to_string())
    };
    // A command of another program is left to Copilot's own rules.
    for line in
        ["python -m pytest", "cd a && python -m pytest -k 'a or b' 2>&1 | tail", "git --no-pager log", "ls $HOME"]
    {
        assert_eq!(answer(line), "", "{line}");
    }
    for line in [
        "python evil.py",
        "python -m pytest_evil",
        "python -m pytest; python evil.py",
        "python -m pytest\n'python' evil.py",
        "python -m pytest $(python evil.py)",
        "git tag v1",
        "git diff --output=../file",
        "A=1 python evil.py",
        "(pyt\\hon evil.py)",
    ] {
        assert!(answer(line).contains("deny"), "{line}");
    }
}

#[test]
fn an_allow_or_a_model_that_cannot_be_passed_on_is_refused() {
    let project = Project::new();
    for (client, flags, cause) in [
        ("claude", &["--allow", " "][..], "empty"),
        ("claude", &["--allow", "*"], "wildcard"),
        ("gemini", &["--allow", "npm test:*"], "wildcard"),
        ("codex", &["--allow", "make $TARGET"], "only when the command runs"),
        ("opencode", &["--allow", "echo 'open"], "never closed"),
        ("claude", &["--allow", "echo 'a) Bash'"], "parentheses"),
        ("copilot", &["--allow", "'a),shell'"], "cannot name the program"),
        ("claude", &["--model", ""], "empty"),
        ("codex", &["--model", "a", "--", "-m", "b"], "twice"),
        ("opencode", &["--model", "large"], "PROVIDER/large"),
    ] {
        assert_contains(refusal(&mut project.run(client, flags), ""), &[cause]);
    }
}

#[test]
fn an_argument_that_would_displace_our_server_or_hooks_is_refused_by_name() {
    let project = Project::new();
    let rival = r#"{"mcpServers":{"agent-rooms":{"command":"other"}}}"#;
    for (client, arguments) in [
        ("claude", &["--bare"][..]),
        ("claude", &["--safe-mode"]),
        ("claude", &["--output-format", "text"]),
        ("claude", &["--settings", r#"{"disableAllHooks":true}"#]),
        ("claude", &["--disallowedTools", "Bash,mcp__agent-rooms"]),
        ("claude", &["--mcp-config", rival]),
        ("claude", &["--agents", r#"{"narrow":{"tools":["Read"]}}"#, "--agent", "narrow"]),
        ("codex", &["-c", "mcp_servers.agent-rooms.enabled=false"]),
        ("gemini", &["--skip-trust"]),
        ("opencode", &["--pure"]),
        ("copilot", &["--disable-mcp-server", "agent-rooms"]),
        ("copilot", &["--additional-mcp-config", rival]),
    ] {
        assert_contains(refusal(project.run(client, &["--"]).args(arguments), ""), &[arguments[0]]);
    }
    for (client, variable) in [("claude", "CLAUDE_CODE_SIMPLE"), ("opencode", "OPENCODE_PURE")] {
        assert_contains(refusal(project.run(client, &[]).env(variable, "1"), ""), &[variable]);
    }
}

#[test]
fn a_setting_that_would_displace_them_is_refused_with_its_file() {
    let project = Project::new();
    for (client, file, text) in [
        ("claude", "home/.claude/settings.json", r#"{"disableAllHooks":true}"#),
        ("claude", "home/.claude/settings.json", r#"{"enabledPlugins":{"agent-rooms@inline":false}}"#),
        ("claude", "project/.claude/settings.local.json", r#"{"permissions":{"deny":["mcp__*"]}}"#),
        ("gemini", "home/.gemini/settings.json", r#"{"hooksConfig":{"enabled":false}}"#),
        ("gemini", "project/.gemini/settings.json", r#"{"mcp":{"allowed":["other"]}}"#),
        ("gemini", "project/.gemini/settings.json", r#"{"mcp":{"excluded":["agent-rooms"]}}"#),
        ("copilot", "project/.github/copilot/settings.json", r#"{"disableAllHooks":true}"#),
    ] {
        project.0.write(file, text);
        assert_contains(refusal(&mut project.run(client, &[]), ""), &[file]);
        fs::remove_file(project.0.path(file)).unwrap();
    }
}

#[test]
fn a_custom_agent_must_have_our_tools_if_it_lists_any() {
    for (client, file, ours) in [
        ("claude", "home/.claude/agents/any-name.md", "mcp__agent-rooms"),
        ("copilot", "project/.github/agents/narrow.agent.md", "agent-rooms/*"),
    ] {
        let project = Project::new();
        let flags = ["--", "--agent", "narrow"];
        project.0.write(file, "---\nname: narrow\ntools: Read\ndescription: For agent-rooms\n---\n");
        assert_contains(refusal(&mut project.run(client, &flags), ""), &[file, ours]);
        project.0.write(file, format!("---\nname: narrow\ntools:\n  - Read\n  - {ours}\n---\n"));
        assert_contains(project.arguments(client, &flags), &["\n--agent\nnarrow\n"]);
    }
}

#[test]
fn a_list_of_the_users_that_leaves_out_our_server_gains_it() {
    for (client, flag) in [("gemini", "--allowed-mcp-server-names"), ("copilot", "--available-tools")] {
        let arguments = Project::new().arguments(client, &["--", flag, "other"]);
        assert_contains(arguments, &[&format!("\n{flag}=agent-rooms\n"), &format!("\n{flag}\nother\n")]);
    }
}

#[test]
fn a_turn_without_our_server_or_hooks_is_reported_whatever_the_cause() {
    let data = Data::with_room();
    let speak = r#"echo '{"type":"assistant","message":{"content":[{"type":"text","text":"Done."}]}}'"#;
    let mut ann = Played::start(&data, "ann", &["--max-turns", "2", "Go."]);
    let turn = ann.next_turn();
    let _server = turn.server();
    turn.hook("SessionStart", "", json!({}));
    turn.end_with(speak);
    ann.agent.says("ends turn 1");
    assert!(!ann.agent.file("output").contains("without our"));

    data.cli(&["--agent", "bob", "send", "r", "@ann again"]);
    ann.next_turn().end_with(speak);
    ann.agent.says("ends turn 2");
    assert_contains(ann.agent.file("output"), &["ann worked without our server", "ann worked without our hooks"]);
}

#[test]
fn help_offers_only_the_clients_that_can_be_run() {
    let help = Data::empty().cli(&["run", "--help"]);
    assert_contains(&help, &CLIENTS);
    assert!(!help.contains("cursor"), "{help}");
}
