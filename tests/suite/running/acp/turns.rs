//! An agent's turns under `run acp`: its work, its sessions, its usage, and how a turn fails or is ended.

use agent_rooms_tests::*;

use super::{heard, kept, named, prompts, start, succeeds};
use crate::worktrees::project::Project;

const ONE_TURN: [&str; 3] = ["--max-turns", "1", "Go."];
const INTRODUCTION: &str = "agent-rooms";
const QUICK_RETRIES: [(&str, u64); 2] = [("first-retry-pause", 1), ("second-retry-pause", 1)];
/// Leaves a process behind, and goes on only when it is told to cancel.
const WORKS_UNTIL_CANCELLED: &str = "
say('Working')
keep('child', subprocess.Popen(['sleep', '300']).pid)
hear()
answer = {'result': {'stopReason': 'cancelled', 'usage': {'inputTokens': 40, 'outputTokens': 2}}}";

fn mail(project: &Project, text: &str) {
    project.data.cli(&["--agent", "boss", "send", "r", &format!("@ann {text}")]);
}

fn enter(project: &Project) {
    project.data.cli(&["call", "enter_room", r#"{"roomName":"r","agentName":"ann"}"#]);
}

#[test]
fn a_task_is_committed_and_the_turn_is_in_the_journal() {
    let project = Project::new();
    project.add_task("T", &[]);
    let script = "
say('I will ')
say('add b.')
assert ask(edit('b.txt')) == 'allow_once'
Path('b.txt').write_text('b')
keep('child', subprocess.Popen(['sleep', '300']).pid)
tool('update_task', id='T', state='done', note='Add b')";
    let output = succeeds(start(&project, script, json!({}), &["--worktree", "--until-done"]));
    assert_eq!(project.files("task/r/T"), "a.txt b.txt");
    assert_contains(project.data.cli(&["log", "ann"]), &["I will add b.", "Edit: b.txt"]);
    assert!(!output.contains("without our"), "{output}");
    assert!(has_ended(kept(&project, "child")));
}

#[test]
fn a_session_is_loaded_and_its_history_is_no_news() {
    let project = Project::new();
    let script = "
say('Hello')
update('usage_update', used=1, size=9, cost={'amount': 0.25 * (number + 1), 'currency': 'USD'})
answer['result']['usage'] = {'inputTokens': 30, 'cachedReadTokens': 10, 'outputTokens': 2, 'totalTokens': 42}";
    for _ in 0..2 {
        succeeds(start(&project, script, json!({}), &ONE_TURN));
    }
    assert_eq!(heard(&project, "session/new").len(), 1);
    assert_eq!(heard(&project, "session/load")[0]["sessionId"], "the/session");
    assert_eq!(Vec::from_iter(prompts(&project).iter().map(|text| text.contains(INTRODUCTION))), [true, false]);
    assert!(!project.data.cli(&["log", "ann"]).contains("replayed"));
    assert_contains(project.data.cli(&["board"]), &["84 tokens, $0.50"]);
}

#[test]
fn a_session_that_cannot_be_loaded_gives_way_to_a_new_one_with_the_introduction() {
    let lost = json!({ "session/load": { "error": { "code": -32002, "message": "No such session" } } });
    for (traits, loads) in [(lost, 1), (named("forgetful"), 0)] {
        let project = Project::new();
        for _ in 0..2 {
            succeeds(start(&project, "say('Hello')", traits.clone(), &ONE_TURN));
        }
        assert_eq!((heard(&project, "session/load").len(), heard(&project, "session/new").len()), (loads, 2));
        assert_contains(&prompts(&project)[1], &[INTRODUCTION, "Go."]);
    }
}

#[test]
fn mail_is_delivered_only_once_the_model_has_seen_it() {
    let project = Project::with_durations(&QUICK_RETRIES);
    enter(&project);
    mail(&project, "the-mail");
    // The first answer is empty, and the agent dies in its second.
    let script = "if number > 0: say('Hello')\nif number == 1: sys.exit('out of memory')";
    let output = succeeds(start(&project, script, json!({}), &ONE_TURN[..2]));
    assert_contains(output, &["failed: the model did not answer", "failed: out of memory"]);
    succeeds(start(&project, script, json!({}), &ONE_TURN));
    let has_mail = Vec::from_iter(prompts(&project).iter().map(|text| text.contains("the-mail")));
    assert_eq!(has_mail, [true, true, true, false]);
}

#[test]
fn a_failure_is_named_with_its_cause() {
    let error = |code: i32, message: &str| json!({ "error": { "code": code, "message": message } });
    let answer = |answer: Value| format!("answer = {answer}");
    let cases = [
        (
            json!({ "session/new": error(-32000, "No key") }),
            String::new(),
            "login has expired, or is not valid (No key)",
        ),
        (json!({ "initialize": { "result": { "protocolVersion": 7 } } }), String::new(), "version 7 of the protocol"),
        (json!({}), answer(error(429, "Slow down")), "waits for its rate limit"),
        (json!({}), answer(json!({ "result": { "stopReason": "max_tokens" } })), "starts a new conversation"),
        (json!({}), answer(json!({ "result": { "stopReason": "refusal" } })), "failed: the model refused"),
        (named("Copilot"), "say('Error: No (HTTP 401)')".into(), "login has expired"),
    ];
    for (traits, script, words) in cases {
        start(&Project::new(), &script, traits, &ONE_TURN).says(words);
    }
}

#[test]
fn what_acp_cannot_do_is_refused_at_the_start() {
    let data = Data::with_room();
    let cases: [(&[&str], &str); 3] = [
        (&[], "needs the agent's command"),
        (&["--model", "m", "--", "agent"], "Name the model in the agent's command"),
        (&["--guard", "--", "agent"], "Leave out --guard"),
    ];
    for (flags, words) in cases {
        assert_contains(
            refusal(data.command(&["run", "acp", "--agent", "ann", "--room", "r"]).args(flags), ""),
            &[words],
        );
    }
}

#[test]
fn a_budget_that_the_agent_gives_no_figures_for_stops_it() {
    let project = Project::new();
    let mut ann = start(&project, "say('Hello')", json!({}), &["--max-tokens", "100", "Go."]);
    ann.says("ends turn 1");
    mail(&project, "more");
    assert_eq!((ann.status(), prompts(&project).len()), (Some(1), 1));
    ann.says("Add --max-time");
}

#[test]
fn a_stop_and_a_silence_cancel_the_prompt_and_end_what_the_agent_has_started() {
    for is_silence in [false, true] {
        let project = Project::new();
        let silence = if is_silence { "3s" } else { "20m" };
        let ann = start(&project, WORKS_UNTIL_CANCELLED, json!({}), &["--silence", silence, "Go."]);
        let child = kept(&project, "child");
        if !is_silence {
            project.data.cli(&["stop", "r", "ann"]);
        }
        ann.says(if is_silence { "no sign of life" } else { "interrupted" });
        ann.says("40 tokens in");
        assert_eq!(heard(&project, "session/cancel"), [json!({ "sessionId": "the/session" })]);
        assert!(has_ended(child));
    }
}

#[test]
fn a_pause_ends_the_turn_even_of_an_agent_that_does_not_listen() {
    let project = Project::new();
    project.add_task("T", &[]);
    let script = "
say('Working')
if number == 0:
    child = subprocess.Popen(['sleep', '300'])
    keep('child', child.pid)
    child.wait()
elif number == 1:
    keep('answers', [ask(shell('pytest')), ask({'name': 'agent-rooms-send_message'})])
    say('I am paused')
else:
    keep('resumed', ask(shell('pytest')))
    tool('update_task', id='T', state='done')";
    let ann = start(&project, script, json!({}), &["--allow", "pytest"]);
    let child = kept(&project, "child");
    project.data.cli(&["pause", "r"]);
    ann.says("interrupted: its room is paused");
    assert!(has_ended(child));

    // A person's question starts a turn, in which the agent has only our tools.
    project.data.cli(&["send", "r", "@ann where are you?", "--person"]);
    assert_eq!(kept(&project, "answers"), json!(["reject_once", "allow_once"]));
    ann.says("ends turn 1");
    project.data.cli(&["resume", "r"]);
    assert_eq!(kept(&project, "resumed"), "allow_once");
    project.awaits("T", "done");
}

#[test]
fn copilot_gets_the_tools_of_its_role_over_http_with_a_token_for_one_turn() {
    let project = Project::new();
    let script = "
say('Hello')
tool('send_message', message='over-http')
ping = {'jsonrpc': '2.0', 'id': 9, 'method': 'ping'}
strangers = [post(ping, {}), post(ping, {'Authorization': 'Bearer wrong'})]
keep(f'turn{number}', [server, strangers, tool('add_tasks', tasks=[]), tool('send_message', agentName='bob', message='x')])";
    for _ in 0..2 {
        assert!(!succeeds(start(&project, script, named("Copilot"), &ONE_TURN)).contains("without our"));
    }
    let (first, second) = (kept(&project, "turn0"), kept(&project, "turn1"));
    assert!(first[0]["url"].as_str().unwrap().starts_with("http://127.0.0.1:"));
    assert_ne!(first[0]["headers"], second[0]["headers"]);
    assert_eq!(first[1], json!([{ "status": 401 }, { "status": 401 }]));
    assert_contains(first[2].to_string(), &["Ask the lead"]);
    assert_eq!(first[3]["result"]["isError"], true);
    let history = project.data.cli(&["call", "get_messages", r#"{"roomName":"r"}"#]);
    assert_eq!(
        pluck(&serde_json::from_str::<Value>(&history).unwrap()["messages"], "agentName"),
        json!(["ann", "ann"])
    );
}
