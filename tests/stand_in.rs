//! Takes Claude Code's place in a team, on any system, since it needs no shell. It reads the prompt of a turn, and
//! does what a model might: `lead` plans two tasks, `rev` approves, and any other agent adds a file for its task.
//!
//! With the argument `check` it is the team's check, which passes if no such file is empty. With `start` it
//! runs the command that follows, as a client runs a hook.

use std::process::Command;
use std::{env, fs, io};

use serde_json::{Value, json};

fn main() -> io::Result<()> {
    match &Vec::from_iter(env::args().skip(1))[..] {
        [mode] if mode == "check" => check(),
        [mode, program, arguments @ ..] if mode == "start" => Command::new(program).args(arguments).status().map(drop),
        _ => take_turn(),
    }
}

fn take_turn() -> io::Result<()> {
    let prompt = io::read_to_string(io::stdin())?;
    let agent = env::var("AGENT_COMM_AGENT_NAME").map_err(io::Error::other)?;
    match (agent.as_str(), task_in(&prompt)) {
        ("lead", _) if prompt.contains("turn the job into tasks") => {
            let tasks =
                json!([{ "id": "first", "text": "Work" }, { "id": "second", "text": "Work", "needs": ["first"] }]);
            call("add_tasks", json!({ "tasks": tasks }))?;
        }
        ("lead", _) | (_, None) => {}
        ("rev", Some(id)) => finish(&id)?,
        (_, Some(id)) => {
            // The first try at the second task fails the check, so that it is sent back once.
            let file = format!("{id}.txt");
            let is_first_try = !fs::exists(&file)?;
            fs::write(file, if id == "second" && is_first_try { "" } else { "done\n" })?;
            finish(&id)?;
        }
    }
    println!("{}", json!({ "type": "system", "subtype": "init", "session_id": "the-session" }));
    println!("{}", json!({ "type": "assistant" }));
    println!("{}", json!({ "type": "result" }));
    Ok(())
}

fn check() -> io::Result<()> {
    for file in ["first.txt", "second.txt"] {
        if fs::read(file).is_ok_and(|content| content.is_empty()) {
            return Err(io::Error::other(format!("{file} is empty")));
        }
    }
    Ok(())
}

/// The id of the task that a prompt gives.
fn task_in(prompt: &str) -> Option<String> {
    let mut objects = prompt.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    objects.find_map(|object| object["task"]["id"].as_str().map(String::from))
}

fn finish(id: &str) -> io::Result<()> {
    call("update_task", json!({ "id": id, "state": "done", "note": format!("Do {id}") }))
}

fn call(tool: &str, arguments: Value) -> io::Result<()> {
    let output = Command::new("agent-rooms").args(["call", tool, &arguments.to_string()]).output()?;
    if output.status.success() { Ok(()) } else { Err(io::Error::other(format!("{tool} gave {output:?}"))) }
}
