//! Hooks that have nothing to say, beside `true`, on both stores.

use std::io::Write;
use std::process::{Command, Stdio};

use agent_rooms_tests::*;

use crate::measure::*;

const TURNS: usize = 301;
/// The most that a hook may take beside a server, as a multiple of `true`.
const TARGET: f64 = 2.5;

pub fn quiet(subject: &Subject, figures: &mut Figures) {
    if !subject.is_ours {
        return;
    }
    for (store, data) in [("files", Data::on_files()), ("PostgreSQL", Data::on_postgres())] {
        data.cli(&["create", "r"]);
        let mut server = subject.member(&data, "bob");
        server.send("alice", "not for bob");
        server.call(
            "add_tasks",
            json!({ "agentName": "alice", "roomName": "r", "tasks": [{ "id": "t", "text": "Work" }] }),
        );
        server.call("claim", json!({ "agentName": "alice", "roomName": "r", "keys": ["held"] }));
        time_hooks(&data, &format!("On {store} with a server"), TURNS, Some(TARGET), figures);
        server.hang_up();
        time_hooks(&data, &format!("On {store} without a server"), TURNS / 5, None, figures);
    }
    other_commands(subject, figures);
}

fn time_hooks(data: &Data, setting: &str, turn_count: usize, target: Option<f64>, figures: &mut Figures) {
    let after = json!({ "session_id": "s", "hook_event_name": "PostToolUse", "tool_name": "Bash" });
    let edit = |file| {
        let input = json!({ "file_path": data.path(file) });
        json!({ "session_id": "s", "hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": input })
    };
    let hook = |flags: &[&str], event: &Value| {
        time_process(data.command(&["--agent", "bob", "hook", "claude"]).args(flags), &event.to_string())
    };
    let quiet = |flags: &[&str], event: &Value| {
        let (output, ms) = hook(flags, event);
        assert_eq!(output, "");
        ms
    };
    let turn = |_| {
        [
            time_process(&mut data.program("true"), "").1,
            time_process(&mut data.command(&["--version"]), "").1,
            quiet(&[], &edit("free")),
            quiet(&["--guard"], &edit("free")),
            quiet(&[], &after),
        ]
    };
    let turns = Vec::from_iter((0..turn_count).map(turn));

    // The same hooks must speak when there is something to say.
    assert_contains(hook(&["--guard"], &edit("held")).0, &["deny"]);
    data.cli(&["--agent", "alice", "send", "r", "@bob news"]);
    assert_contains(hook(&[], &after).0, &["news"]);

    let names = ["true", "--version", "a hook before a tool", "the same with --guard", "a hook after a tool"];
    figures.add_turns(names.map(|name| format!("{setting}: {name}")), &turns);
    let median_of = |at: usize| middle(turns.iter().map(|turn| turn[at]).collect());
    let ratio = (2..names.len()).map(median_of).fold(0.0, f64::max) / median_of(0);
    let verdict = match target {
        Some(most) => format!(" (at most {most}{})", if ratio > most { ", MISSED" } else { "" }),
        None => String::new(),
    };
    figures.add(format!("{setting}: the slowest hook, times true{verdict}"), ratio);
}

/// What a process pays that opens the rooms itself.
fn other_commands(subject: &Subject, figures: &mut Figures) {
    let data = subject.data();
    let commands: [&[&str]; 2] = [&["--agent", "alice", "send", "r", "for nobody"], &["token", "list"]];
    let turn = |_| commands.map(|arguments| time_process(&mut data.command(arguments), "").1);
    figures.add_turns(["send from the shell", "Only opening the sandbox"], &Vec::from_iter((0..TURNS / 3).map(turn)));
}

/// Gives the output of a process, and the milliseconds from its start to its end. The input is in its pipe beforehand,
/// so no thread has to write it, whose cost would make every process look closer to `true`.
fn time_process(command: &mut Command, input: &str) -> (String, f64) {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(input.as_bytes()).unwrap();
    command.stdin(reader).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (output, ms) = timed(|| command.output().unwrap());
    assert!(output.status.success() && output.stderr.is_empty(), "{command:?} gave {output:?}");
    (String::from_utf8(output.stdout).unwrap(), ms)
}
