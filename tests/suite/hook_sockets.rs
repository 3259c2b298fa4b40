//! A hook asks its client's server what it can, and does the work itself whenever that fails.
//!
//! The test's process is the client, since it starts both the servers and the hooks.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use agent_rooms_tests::*;

use crate::hooks::event;

const SOCKETS_IN: &str = "AGENT_COMM_TEST_SOCKETS_IN";
const BOB: &[&str] = &["--agent", "bob", "hook", "claude"];
const BOB_GUARDED: &[&str] = &["--agent", "bob", "hook", "claude", "--guard"];

/// A store in which bob is a member of `r`, and a place for sockets that no other test uses.
struct Stage {
    data: Data,
    sockets: tempfile::TempDir,
}

impl Stage {
    /// On a busy machine, a hook must not take a slow server for a stopped one.
    fn new() -> Self {
        Self::with_patience(60_000)
    }

    fn with_patience(milliseconds: u64) -> Self {
        let data = Data::with_room().with_durations(&[("server-answer", milliseconds), ("reader-lock", 60_000)]);
        data.cli(&["call", "enter_room", r#"{"agentName":"bob","roomName":"r"}"#]);
        Self { data, sockets: tempfile::tempdir_in("/tmp").unwrap() }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.data.command(arguments);
        command.env(SOCKETS_IN, self.sockets.path());
        command
    }

    /// Like [`Self::command`], but with too little address space for the sandbox, so that it cannot open the rooms.
    fn without_sandbox(&self, arguments: &[&str]) -> Command {
        let mut command = self.data.program("sh");
        command.args(["-c", r#"ulimit -v 2000000 && exec "$@""#, "sh"]).arg(binary()).args(arguments);
        command.env(SOCKETS_IN, self.sockets.path());
        command
    }

    fn server(&self) -> Client {
        Client::start_as("claude-code", &mut self.command(&[]))
    }

    fn send(&self, text: &str) {
        self.data.cli(&["--agent", "lead", "send", "r", text]);
    }

    /// What bob's hook prints.
    #[track_caller]
    fn hook(&self, event: &str) -> String {
        stdout(&mut self.command(BOB_GUARDED), event)
    }

    /// What bob's hook prints with only the server's help, or `None` if it has tried to open the rooms.
    fn through_server(&self, event: &str) -> Option<String> {
        output_unless_opened(&mut self.without_sandbox(BOB_GUARDED), event)
    }

    fn edit(&self, file: &str) -> String {
        let input = json!({ "file_path": self.data.path(file) });
        event("s", "PreToolUse", json!({ "tool_name": "Edit", "tool_input": input }))
    }

    fn user_dir(&self) -> PathBuf {
        only_entry(self.sockets.path())
    }

    fn client_dir(&self) -> PathBuf {
        self.user_dir().join(std::process::id().to_string())
    }
}

fn output_unless_opened(hook: &mut Command, event: &str) -> Option<String> {
    let output = run(hook, event);
    assert!(output.status.success(), "{output:?}");
    if output.stderr.is_empty() {
        return Some(String::from_utf8(output.stdout).unwrap());
    }
    assert_contains(String::from_utf8_lossy(&output.stderr), &["ulimit -v"]);
    None
}

fn after_tool() -> String {
    event("s", "PostToolUse", json!({ "tool_name": "Bash" }))
}

fn only_entry(dir: &Path) -> PathBuf {
    let mut entries = Vec::from_iter(fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()));
    assert_eq!(entries.len(), 1, "{entries:?}");
    entries.remove(0)
}

#[test]
fn a_quiet_hook_opens_nothing_beside_a_server_and_one_with_mail_delivers_it_itself() {
    let stage = Stage::new();
    assert_eq!([stage.through_server(&after_tool()), stage.through_server(&stage.edit("a"))], [None, None]);

    let mut server = stage.server();
    server.send("lead", "for nobody");
    for quiet in
        [after_tool(), stage.edit("a"), event("s", "UserPromptSubmit", json!({})), event("s", "Stop", json!({}))]
    {
        assert_eq!(stage.through_server(&quiet).as_deref(), Some(""), "{quiet}");
    }
    stage.send("@bob hello");
    assert_eq!(stage.through_server(&after_tool()), None);
    assert_contains(stage.hook(&after_tool()), &["hello"]);
    assert_eq!(stage.through_server(&after_tool()).as_deref(), Some(""));
}

#[test]
fn the_server_sees_at_once_what_another_process_has_paused_or_claimed() {
    let stage = Stage::new();
    let _server = stage.server();
    stage.data.write("src/a", "");
    stage.data.write("held/other", "");
    symlink("../src/a", stage.data.path("held/link"));
    let check = || stage.through_server(&stage.edit("src/a")).unwrap();
    assert_eq!(check(), "");
    stage.data.cli(&["--agent", "lead", "pause", "r"]);
    assert_contains(check(), &["deny", "paused"]);
    stage.data.cli(&["--agent", "lead", "resume", "r"]);
    assert_eq!(check(), "");
    stage.data.cli(&["call", "claim", r#"{"agentName":"ann","roomName":"r","keys":["held"]}"#]);
    assert_contains(check(), &["deny", "held", "ann"]);
}

#[test]
fn mail_that_the_model_has_seen_is_marked_read_through_the_server() {
    let stage = Stage::new();
    let mut server = stage.server();
    let shown = |server: &mut Client, text| {
        stage.send(text);
        server.call("wait_for_messages", json!({ "agentName": "bob", "roomName": "r", "timeout": 0 }))
    };
    assert_eq!(stage.hook(&after_tool()), "");
    let reply = shown(&mut server, "@bob in a reply");
    let after_wait = json!({ "tool_name": "mcp__agent-rooms__wait_for_messages", "tool_response": reply });
    assert_eq!(stage.through_server(&event("s", "PostToolUse", after_wait)).as_deref(), Some(""));
    assert_eq!(stage.data.server().unread("bob"), [""; 0]);

    // Only a runner makes the token of a prompt's mail, but that of a reply is no different.
    shown(&mut server, "@bob in a prompt");
    let records = stage.data.lines_under("sessions");
    let conversation = records.lines().find(|line| line.contains("offers")).unwrap().split_once(':').unwrap().1;
    let token = serde_json::from_str::<Value>(conversation).unwrap()["offers"][0]["token"].take();
    let mut under_run = stage.without_sandbox(BOB);
    under_run.env("AGENT_COMM_PROMPT_MAIL", token.as_str().unwrap());
    assert_eq!(output_unless_opened(&mut under_run, &after_tool()).as_deref(), Some(""));
    assert_eq!(stage.data.server().unread("bob"), [""; 0]);
}

#[test]
fn a_hook_asks_no_server_of_another_store_with_other_settings_or_of_another_client() {
    let (stage, other) = (Stage::new(), Stage::new());
    let _on_other_store = Client::start(other.command(&[]).env(SOCKETS_IN, stage.sockets.path()));
    let _with_other_settings = Client::start(&mut stage.command(&["--sync"]));
    let mut other_client = stage.data.program(env!("CARGO_BIN_EXE_stand-in"));
    let _of_other_client = Client::start(other_client.arg("start").arg(binary()).env(SOCKETS_IN, stage.sockets.path()));
    assert_eq!(stage.through_server(&after_tool()), None);

    let mut with_those_settings = stage.without_sandbox(BOB);
    assert!(output_unless_opened(with_those_settings.arg("--sync"), &after_tool()).is_some());
}

#[test]
fn a_stopped_server_delays_a_hook_but_takes_no_mail_when_it_goes_on() {
    let stage = Stage::with_patience(50);
    let mut server = stage.server();
    signal(server.pid(), "STOP");
    stage.send("@bob first");
    assert_contains(stage.hook(&after_tool()), &["first"]);
    assert_eq!(stage.hook(&after_tool()), "");
    stage.data.cli(&["call", "claim", r#"{"agentName":"ann","roomName":"r","keys":["a"]}"#]);
    assert_contains(stage.hook(&stage.edit("a")), &["deny"]);

    stage.send("@bob second");
    signal(server.pid(), "CONT");
    server.ask("ping", "{}");
    let told = stage.hook(&after_tool());
    assert!(told.contains("second") && !told.contains("first"), "{told}");
}

#[test]
fn an_answer_that_is_cut_off_at_any_point_counts_for_nothing() {
    let stage = Stage::new();
    drop(stage.server());
    let socket = only_entry(&stage.client_dir());
    fs::remove_file(&socket).unwrap();
    let listener = UnixListener::bind(&socket).unwrap();
    let answer = b"{\"HasMail\":false}\n";
    for length in 0..=answer.len() {
        let told = std::thread::scope(|scope| {
            scope.spawn(|| {
                let (mut hook, _) = listener.accept().unwrap();
                BufReader::new(&hook).read_line(&mut String::new()).unwrap();
                hook.write_all(&answer[..length]).unwrap();
            });
            stage.through_server(&after_tool())
        });
        assert_eq!(told.is_some(), length == answer.len(), "after {length} bytes");
    }
}

#[test]
fn two_sessions_get_each_message_once_while_servers_come_and_are_killed() {
    const MESSAGES: usize = 12;
    let stage = Stage::new();
    stage.data.cli(&["call", "enter_room", r#"{"agentName":"ann","roomName":"r"}"#]);
    let is_sent = std::sync::OnceLock::new();
    let told = race(5, |n, _| {
        let Some(agent) = ["bob", "bob", "ann", "ann"].get(n) else {
            for number in 0..MESSAGES {
                let mut server = stage.server();
                server.send("lead", &format!("@bob @ann n{number}n"));
                server.ask("ping", "{}");
            }
            is_sent.set(()).unwrap();
            return String::new();
        };
        let mut told = String::new();
        loop {
            let is_last = is_sent.get().is_some();
            let mut hook = stage.command(&["--agent", agent, "hook", "claude"]);
            told += &stdout(&mut hook, event(agent, "PostToolUse", json!({ "tool_name": "Bash" })));
            if is_last {
                return told;
            }
        }
    });
    for session in told[..4].chunks(2).map(<[String]>::concat) {
        let counts = Vec::from_iter((0..MESSAGES).map(|number| session.matches(&format!("n{number}n")).count()));
        assert_eq!(counts, [1; MESSAGES]);
    }
}

#[test]
fn another_server_of_the_client_takes_over_and_the_last_leaves_no_socket() {
    let stage = Stage::new();
    let (killed, mut ending, mut last) = (stage.server(), stage.server(), stage.server());
    drop(killed);
    eventually("a server takes over", || stage.through_server(&after_tool()).is_some());
    assert!(ending.hang_up().success());
    eventually("the last server answers", || stage.through_server(&after_tool()).is_some());
    assert!(last.hang_up().success());
    assert_eq!(fs::read_dir(stage.client_dir()).unwrap().count(), 0);
}

#[test]
fn a_server_removes_the_abandoned_sockets_of_clients_that_have_ended() {
    let stage = Stage::new();
    drop(stage.server());
    let dir_of_ended_client = || {
        let mut client = Command::new("true").stdin(Stdio::null()).spawn().unwrap();
        client.wait().unwrap();
        let dir = stage.user_dir().join(client.id().to_string());
        fs::create_dir(&dir).unwrap();
        dir
    };
    let (abandoned, in_use) = (dir_of_ended_client(), dir_of_ended_client());
    drop(UnixListener::bind(abandoned.join("socket")).unwrap());
    let _listener = UnixListener::bind(in_use.join("socket")).unwrap();
    // A process that another test is starting can hold the abandoned socket open for a moment.
    eventually("the abandoned socket goes", || {
        let _server = stage.server();
        assert!(stage.through_server(&after_tool()).is_some());
        !abandoned.exists()
    });
    assert!(in_use.join("socket").exists());
}

#[test]
fn sockets_are_used_only_in_a_directory_that_is_private() {
    let stage = Stage::new();
    let mut first = stage.server();
    assert_eq!(fs::metadata(stage.user_dir()).unwrap().permissions().mode() & 0o777, 0o700);
    fs::set_permissions(stage.user_dir(), Permissions::from_mode(0o755)).unwrap();
    assert_eq!(stage.through_server(&after_tool()), None);

    first.hang_up();
    let mut second = stage.server();
    second.send("lead", "@bob all the same");
    assert_eq!(fs::read_dir(stage.client_dir()).unwrap().count(), 0);
    assert_contains(stage.data.read("minor-failures.log"), &["listen for hooks", "only you"]);
    assert_contains(stage.hook(&after_tool()), &["all the same"]);
}
