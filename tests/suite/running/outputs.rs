//! What `run` makes of each client's output. The samples in `tests/clients/outputs` come from the real clients.

use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};

use agent_rooms_tests::*;

use super::agent::Agent;

const DAY: u64 = 24 * 3600;
const ANSWER: &str = r#"echo '{"type":"assistant"}'"#;

fn command(data: &Data, client: &str, flags: &[&str]) -> Command {
    let dirs = [repository().join("tests/clients/outputs"), "/usr/bin".into(), "/bin".into()];
    let mut command = data.command(&["run", client, "--agent", "ann", "--room", "r"]);
    command.args(flags).env("PATH", std::env::join_paths(dirs).unwrap()).env("HOME", data.dir());
    for variable in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME"] {
        command.env_remove(variable);
    }
    command
}

/// Starts an agent whose client prints that sample in every turn.
fn replay<'a>(data: &'a Data, client: &str, sample: &str, flags: &[&str]) -> Agent<'a> {
    data.cli(&["send", "r", &format!("@ann sample-{sample}")]);
    Agent::spawn(data, "ann", "", &mut command(data, client, flags))
}

fn output_of_one_turn(client: &str, sample: &str, flags: &[&str]) -> String {
    let data = Data::with_room();
    let mut ann = replay(&data, client, sample, &[flags, &["--max-turns", "1"]].concat());
    assert_eq!(ann.status(), Some(0), "{client} {sample}: {}", ann.file("output"));
    assert!(!ann.file("output").contains("failed"), "{client} {sample}: {}", ann.file("output"));
    assert!(data.server().unread("ann").is_empty());
    ann.file("output")
}

#[test]
fn tokens_include_the_cache_thinking_and_subagents_and_dollars_are_only_those_reported() {
    for (client, sample, price) in [
        ("claude", "subagent", ", $0.02"),
        ("codex", "work", ""),
        ("gemini", "work", ""),
        ("copilot", "work", ""),
        ("opencode", "subagent", ""),
    ] {
        assert_contains(output_of_one_turn(client, sample, &[]), &[&format!("4000 tokens in, 280 out{price}\n")]);
    }
}

#[test]
fn a_refusal_names_the_command_and_what_is_not_yet_allowed_of_it() {
    for client in ["claude", "gemini", "copilot"] {
        let output = output_of_one_turn(client, "work", &["--allow", "touch"]);
        let advice = "refused: touch made && npm test -- x. To permit it, add --allow 'npm test'\n";
        assert_contains(&output, &[advice, ": /project/a.txt\n"]);
        assert_eq!(output.matches("was refused").count(), 2, "{output}");
    }
}

#[test]
fn a_refusal_by_a_hook_is_not_taken_for_a_missing_permission() {
    for client in ["claude", "gemini"] {
        assert!(!output_of_one_turn(client, "hook-refusal", &[]).contains("was refused"), "{client}");
    }
}

#[test]
fn the_suggested_allow_leaves_out_arguments_but_never_opens_an_interpreter() {
    let cases = [
        ("python -m pytest tests/a.py -q", Some("'python -m pytest'")),
        ("pytest -q tests", Some("pytest")),
        ("npm run lint -- --fix | tail -n 5", Some("'npm run lint && tail'")),
        ("python tools/make.py", Some("'python tools/make.py'")),
        ("echo $(id)", None),
        ("make check > /etc/result", None),
    ];
    let denials = cases.map(|(command, _)| json!({ "tool_name": "Bash", "tool_input": { "command": command } }));
    let script = format!("{ANSWER}; echo '{}'; exit", json!({ "type": "result", "permission_denials": denials }));
    let data = Data::with_room();
    let mut ann = Agent::start(&data, "ann", &script, &["--allow", "make check", "--max-turns", "1", "Go."]);
    assert_eq!(ann.status(), Some(0));
    for (command, allow) in cases {
        let advice = allow.map(|allow| format!(". To permit it, add --allow {allow}")).unwrap_or_default();
        assert_contains(ann.file("output"), &[&format!("refused: {command}{advice}\n")]);
    }
}

#[test]
fn a_limit_or_an_outage_is_waited_for_even_if_the_client_never_gives_up() {
    for (client, sample, awaited) in [
        ("claude", "retries", "its rate limit"),
        ("codex", "rate-limit", "its rate limit"),
        ("codex", "retries", "its model's API"),
        ("gemini", "retries", "its rate limit"),
        ("gemini", "usage-limit", "its usage limit"),
        ("copilot", "retries", "its rate limit"),
        ("copilot", "unreachable", "its model's API"),
    ] {
        let data = Data::with_room().with_durations(&[("first-limit-pause", 1)]);
        let ann = replay(&data, client, sample, &["--silence", "500ms"]);
        ann.says(&format!("waits for {awaited}"));
    }
}

#[test]
fn a_usage_limit_lasts_until_the_time_that_the_client_gave() {
    // A time that is too far off ends the run, which then names it in full. It is half a minute past noon.
    let today = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() / DAY;
    let resets_at = (today + 3) * DAY + DAY / 2 + 30;
    // Codex leaves out the seconds, so its minute is waited out.
    for (client, time) in [("claude", "12:00"), ("codex", "12:01"), ("copilot", "12:00"), ("opencode", "12:00")] {
        let data = Data::with_room();
        let mut command = command(&data, client, &["sample-usage-limit"]);
        command.env("RESETS_AT", resets_at.to_string()).env("TZ", "UTC");
        assert_contains(refusal(&mut command, ""), &["more than 12 hours for its usage limit", time]);
    }
}

#[test]
fn a_login_or_an_empty_account_stops_the_run_at_once_with_what_to_do() {
    for (client, sample, advice) in [
        ("claude", "login", "/login"),
        ("codex", "login", "codex login"),
        ("gemini", "login", "/auth"),
        ("copilot", "login", "copilot login"),
        ("opencode", "login", "opencode auth login"),
        ("claude", "no-credit", "no credit left"),
        ("codex", "no-credit", "no credit left"),
    ] {
        let data = Data::with_room();
        let mut ann = replay(&data, client, sample, &[]);
        assert_eq!(ann.status(), Some(1));
        assert_contains(ann.file("output"), &[advice]);
        assert_eq!(ann.file("output").matches("starts turn").count(), 1, "{client} {sample}");
    }
}

#[test]
fn an_overflow_begins_a_new_conversation() {
    for client in ["claude", "codex", "gemini", "copilot", "opencode"] {
        let data = Data::with_room();
        replay(&data, client, "overflow", &[]).says("starts a new conversation");
    }
}

#[test]
fn a_success_that_the_model_had_no_part_in_leaves_the_mail_unread() {
    for (client, sample, reason) in [
        ("claude", "denied-prompt", "no prompts"),
        ("gemini", "denied-prompt", "no prompts"),
        ("gemini", "full-context", "context is full"),
    ] {
        let data = Data::with_room().with_durations(&[("first-retry-pause", 1), ("second-retry-pause", 1)]);
        let mut ann = replay(&data, client, sample, &["--max-turns", "1"]);
        assert_eq!(ann.status(), Some(1));
        assert_contains(ann.file("output"), &[reason]);
        assert_eq!(data.server().unread("ann"), [format!("@ann sample-{sample}")]);
    }
}

#[test]
fn a_conversation_in_which_the_model_never_answered_is_not_resumed() {
    let data = Data::with_room().with_durations(&[("first-limit-pause", 1)]);
    let init = json!({ "type": "system", "subtype": "init", "session_id": "empty" });
    let limit = json!({ "type": "result", "is_error": true, "api_error_status": 529 });
    let script = format!("if [ $turn = 0 ]; then echo '{init}'; echo '{limit}'; exit 1; fi");
    let mut ann = Agent::start(&data, "ann", &script, &["--max-turns", "1", "Go."]);
    assert_eq!((ann.status(), ann.turns()), (Some(0), 2));
    assert!(!ann.file("arguments1").contains("--resume"));
}

#[test]
fn a_model_may_end_its_turn_without_a_word() {
    assert_contains(output_of_one_turn("gemini", "empty-answer", &[]), &["2000 tokens in"]);
}

#[test]
fn an_exit_without_a_result_is_a_failure() {
    let data = Data::with_room();
    Agent::start(&data, "ann", &format!("{ANSWER}; exit 0"), &["Go."]).says("failed: it exited without a result");
}

#[test]
fn the_words_of_an_outage_on_stderr_do_not_make_a_failure_one() {
    let data = Data::with_room();
    let script = "echo 'some plugin: status 503, ECONNREFUSED' >&2; exit 1";
    Agent::start(&data, "ann", script, &["Go."]).says("failed: some plugin");
}

#[test]
fn a_limit_in_dollars_alone_needs_a_client_that_reports_them() {
    for client in ["codex", "gemini", "copilot"] {
        let data = Data::with_room();
        assert_contains(
            refusal(&mut command(&data, client, &["--max-cost", "5"]), ""),
            &["no dollars", "--max-tokens"],
        );
    }
    output_of_one_turn("codex", "work", &["--max-cost", "5", "--max-time", "1h"]);

    let data = Data::with_room();
    let mut ann = replay(&data, "opencode", "subagent", &["--max-cost", "5"]);
    ann.says("ends turn 1");
    data.cli(&["send", "r", "@ann sample-subagent"]);
    assert_eq!(ann.status(), Some(1));
    assert_contains(ann.file("output"), &["no dollars for this model"]);
}

#[test]
fn a_result_is_understood_however_long_and_broken_its_strings() {
    // The pairs are characters outside the BMP, and the padding moves the place where a long string is cut.
    for padding in [0, 3, 6, 9] {
        let data = Data::with_room();
        let text = format!("{}{}", "x".repeat(padding), r#"\ud83d\ude00"#.repeat(3000));
        let quotes = r#"\"\\"#.repeat(200_000);
        let start = format!(r#"{{"long":"{text}","quotes":"{quotes}","half":"\ud83d","bytes":""#);
        let end = br#"","type":"result","usage":{"input_tokens":77}}"#;
        data.write("ann/line", [start.as_bytes(), b"\xff\xfe", end].concat());
        let script = format!(r#"{ANSWER}; cat "$here/line"; exit"#);
        let mut ann = Agent::start(&data, "ann", &script, &["--max-turns", "1", "Go."]);
        assert_eq!(ann.status(), Some(0));
        assert_contains(ann.file("output"), &["77 tokens in"]);
    }
}

#[test]
fn of_a_flood_the_log_keeps_the_beginning_and_the_end() {
    let data = Data::with_room();
    let script = r#"echo first; yes "$(printf '%01000d' 0)" | head -n 20000; echo last"#;
    assert_eq!(Agent::start(&data, "ann", script, &["--max-turns", "1", "Go."]).status(), Some(0));
    let log = data.read("runs/ann/log");
    assert!(log.len() < 17 << 20, "{}", log.len());
    assert!(["\nfirst\n", "bytes are left out\n", "\nlast\n"].iter().all(|part| log.contains(part)));
}
