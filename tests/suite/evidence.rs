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
        let data = Data::with_room();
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
fn without_evidence_mail_is_repeated_but_not_for_ever() {
    let mut session = Session::start("gemini", "gemini-cli-mcp-client");
    session.other.send("lead", "unconfirmed");
    assert_eq!([(); 4].map(|()| texts(&session.look()).len()), [1, 1, 1, 0]);

    let mut cancels_everything = session.data.server();
    session.other.send("lead", "cancelled");
    let seen = [(); 4].map(|()| {
        let id = cancels_everything.begin("wait_for_messages", json!({ "agentName": "bob", "timeout": 0 }));
        let reply = cancels_everything.finish(id);
        cancels_everything.notify("notifications/cancelled", json!({ "requestId": id }));
        texts(&reply).len()
    });
    assert_eq!(seen, [1, 1, 1, 0]);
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
    let mut session = Session::start("codex", "codex-mcp-client");
    let wait = session.begin_wait(300);
    eventually("the wait begins", || session.other.user("bob")["waiting"] == true);
    // A reply to Codex counts as late after 5 seconds, and that is not a duration that a test can replace.
    std::thread::sleep(std::time::Duration::from_millis(5100));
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
