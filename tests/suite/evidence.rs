//! A message is marked read only when there is evidence that the model has seen it. The test process plays the
//! coding client, which starts both the server and the hooks.

use agent_rooms_tests::*;

use crate::hooks::event;
use crate::tasks::by;

struct Session {
    data: Data,
    client: &'static str,
    server: Client,
    other: Client,
}

impl Session {
    fn start(client: &'static str, mcp_name: &str) -> Self {
        Self::start_in(Data::with_room(), client, mcp_name)
    }

    fn start_in(data: Data, client: &'static str, mcp_name: &str) -> Self {
        let (server, mut other) = (Client::start_as(mcp_name, &mut data.command(&["--agent", "bob"])), data.server());
        other.unread("bob");
        data.write("transcript", "");
        let session = Self { data, client, server, other };
        session.fire("SessionStart", json!({}));
        session
    }

    fn fire(&self, name: &str, mut more: Value) -> String {
        more["transcript_path"] = json!(self.data.path("transcript"));
        stdout(&mut self.data.command(&["--agent", "bob", "hook", self.client]), event("s", name, more))
    }

    fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        self.server.request("tools/call", json!({ "name": tool, "arguments": arguments, "_meta": { "threadId": "s" } }))
    }

    fn begin_wait(&mut self, timeout: u32) -> u64 {
        self.begin("wait_for_messages", json!({ "roomName": "r", "timeout": timeout }))
    }

    fn look(&mut self) -> Value {
        let id = self.begin_wait(0);
        self.server.finish(id)
    }

    fn unread(&mut self) -> Value {
        self.server.ask("ping", "{}");
        self.other.call("catch_up", json!({ "agentName": "bob" }))["rooms"][0]["unread"].take()
    }
}

fn result(reply: &Value) -> Value {
    json!({ "tool_name": "mcp_agent-rooms_wait_for_messages", "tool_response": [{ "text": reply.to_string() }] })
}

#[test]
fn where_hooks_run_a_reply_counts_once_they_have_seen_it() {
    let mut session = Session::start("gemini", "gemini-cli-mcp-client");
    session.other.send("lead", "@bob one");
    let reply = session.look();
    assert_eq!(session.unread(), 1);
    assert_eq!(session.fire("AfterTool", json!({ "tool_name": "in parallel" })), "");
    assert_eq!(session.fire("AfterTool", result(&reply)), "");
    assert_eq!(session.unread(), 0);

    session.other.send("lead", "@bob two");
    session.look();
    assert_contains(session.fire("BeforeAgent", json!({})), &["two"]);
}

#[test]
fn unconfirmed_mail_comes_in_every_turn_until_a_model_asks_for_it_three_times_in_one() {
    let mut session = Session::start("gemini", "gemini-cli-mcp-client");
    session.other.send("lead", "unconfirmed");
    for _ in 0..5 {
        assert_eq!(texts(&session.look()), ["unconfirmed"]);
        session.fire("BeforeAgent", json!({}));
    }
    assert_eq!([(); 4].map(|()| texts(&session.look()).len()), [1, 1, 1, 0]);
}

/// Makes a call, and cancels it once it has been answered.
fn call_and_cancel(server: &mut Client, tool: &str) -> Value {
    let id = server.begin(tool, by("bob", json!({ "timeout": 0 })));
    let reply = server.finish(id);
    server.notify("notifications/cancelled", json!({ "requestId": id }));
    reply
}

#[test]
fn cancelled_mail_comes_again_however_often_it_is_cancelled() {
    let data = Data::with_room().with_durations(&[("cancel-crossing", 60_000)]);
    let mut server = data.server();
    data.server().send("lead", "@bob hello");
    for _ in 0..8 {
        assert_eq!(texts(&call_and_cancel(&mut server, "wait_for_messages")), ["@bob hello"]);
    }
    assert_eq!(server.unread("bob"), ["@bob hello"]);
    assert!(server.unread("bob").is_empty());
}

#[test]
fn a_client_that_cancels_every_finished_call_does_not_get_the_same_mail_for_ever() {
    let data = Data::with_room();
    let mut server = data.server();
    call_and_cancel(&mut server, "enter_room");
    data.server().send("lead", "@bob hello");
    let seen = [(); 4].map(|()| texts(&call_and_cancel(&mut server, "wait_for_messages")).len());
    assert_eq!((seen[0], seen[3]), (1, 0));
}

#[test]
fn a_subagent_confirms_none_of_its_parents_mail() {
    let mut session = Session::start("claude", "claude-code");
    session.other.send("lead", "@bob for the parent");
    for round in 0..4 {
        let mut seen = result(&session.look());
        seen["agent_id"] = "helper".into();
        assert_eq!(session.fire("PostToolUse", seen).contains("parent's name"), round == 0);
    }
    assert_contains(session.fire("PostToolUse", json!({ "tool_name": "Agent" })), &["for the parent"]);
}

#[test]
fn the_end_of_a_turn_ends_its_wait_and_what_comes_later_takes_no_mail() {
    let mut session = Session::start("codex", "codex-mcp-client");
    session.fire("UserPromptSubmit", json!({ "turn_id": "1" }));
    let wait = session.begin_wait(300);
    eventually("the wait begins", || session.other.user("bob")["waiting"] == true);
    session.fire("Stop", json!({ "turn_id": "1" }));
    assert_eq!(session.server.finish(wait)["timedOut"], true);
    session.other.send("lead", "@bob late");
    assert_eq!(session.fire("PostToolUse", json!({ "turn_id": "1" })), "");
    assert_contains(session.fire("UserPromptSubmit", json!({ "turn_id": "2" })), &["late"]);
}

/// Runs Codex's watcher after a turn whose wait has outlived it, with mail unread. Returns the watcher's stderr.
fn watch_codex(variables: &[(&str, &str)]) -> String {
    use std::io::Write;
    use std::process::Stdio;

    let mut session = Session::start("codex", "codex-mcp-client");
    session.fire("UserPromptSubmit", json!({ "turn_id": "1" }));
    session.fire("Stop", json!({ "turn_id": "1" }));
    session.fire("PostToolUse", json!({ "turn_id": "1" }));
    session.other.send("lead", "@bob wake up");
    // A watcher wakes Codex by running its own client's program, with `queue` and an option. Here that is the program
    // of these tests, which refuses the option, and so the attempt shows as an error.
    let mut watcher = session.data.command(&["--agent", "bob", "hook", "codex", "--watch"]);
    watcher.envs(variables.iter().copied()).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut watcher = watcher.spawn().unwrap();
    let stop = event("s", "Stop", json!({ "turn_id": "1", "transcript_path": session.data.path("transcript") }));
    watcher.stdin.take().unwrap().write_all(stop.as_bytes()).unwrap();
    eventually("the watcher ends", || watcher.try_wait().unwrap().is_some());
    assert_eq!(session.unread(), 1);
    String::from_utf8(watcher.wait_with_output().unwrap().stderr).unwrap()
}

#[test]
fn codex_is_woken_only_if_its_user_has_asked_for_that_and_then_also_after_a_late_call() {
    assert_eq!(watch_codex(&[]), "");
    assert_contains(watch_codex(&[("AGENT_COMM_WAKE_CODEX", "1")]), &["cannot wake the session"]);
}

#[test]
fn the_end_of_a_turn_ends_its_waits_for_a_task_and_for_a_claim() {
    let mut session = Session::start("codex", "codex-mcp-client");
    session.other.call("add_tasks", by("lead", json!({ "tasks": [{ "id": "A", "text": "a", "paths": ["src"] }] })));
    session.other.call("claim", by("lead", json!({ "keys": ["src"] })));
    session.look();
    session.fire("UserPromptSubmit", json!({ "turn_id": "1" }));
    let claim = session.begin("claim", by("bob", json!({ "keys": ["src"], "timeout": 3600 })));
    let take = session.begin("take_task", by("bob", json!({ "timeout": 3600 })));
    eventually("the waits begin", || session.other.user("bob")["waiting"] == true);
    session.fire("Stop", json!({ "turn_id": "1" }));
    assert_eq!(session.server.finish(take)["timedOut"], true);
    assert_eq!(session.server.finish(claim)["granted"], false);
}

#[test]
fn a_long_wait_in_codex_counts_once_the_transcript_gives_it_to_the_model() {
    // With no time allowed, every reply to Codex counts as late.
    let data = Data::with_room().with_durations(&[("codex-listens", 0)]);
    let mut session = Session::start_in(data, "codex", "codex-mcp-client");
    let wait = session.begin_wait(300);
    eventually("the wait begins", || session.other.user("bob")["waiting"] == true);
    session.other.send("lead", "one");
    let reply = session.server.finish(wait);
    for (kind, unread) in [("event_msg", 1), ("response_item", 0)] {
        session.data.write("transcript", json!({ "type": kind, "payload": reply }).to_string());
        session.fire("PostToolUse", result(&reply));
        assert_eq!(session.unread(), unread);
    }
}

#[cfg(unix)]
#[test]
fn on_files_a_position_that_cannot_be_saved_is_reported() {
    let data = Data::with_room();
    data.server().unread("bob");
    data.server().send("lead", "@bob hello");
    let without_space = |arguments: &[&str]| {
        let mut shell = data.program("sh");
        shell.args(["-c", r#"ulimit -f 0; exec "$@""#, "sh"]).arg(binary()).args(["--agent", "bob"]).args(arguments);
        shell
    };
    let mut server = Client::start(&mut without_space(&[]));
    server.unread("bob");
    let again = server.call("wait_for_messages", json!({ "timeout": 0 })).to_string();
    let stop = |is_continued| {
        stdout(&mut without_space(&["hook", "claude"]), event("s", "Stop", json!({ "stop_hook_active": is_continued })))
    };
    [again, stop(false)].iter().for_each(|text| assert_contains(text, &["hello", "could not be saved", "size limit"]));
    assert_eq!(stop(true), "");
    assert_contains(String::from_utf8(run(&mut without_space(&["doctor"]), "").stdout).unwrap(), &["cannot write in"]);
}
