//! `run acp`, with a script in the agent's place.

mod permissions;
mod turns;

use agent_rooms_tests::*;

use super::agent::Agent;
use crate::worktrees::project::Project;

/// Starts `ann` in the project. `script` and `traits` are described in `stand_in_acp.py`.
fn start<'a>(project: &'a Project, script: &str, traits: Value, flags: &[&str]) -> Agent<'a> {
    let data = &project.data;
    data.write("ann/script.py", script);
    data.write("ann/traits.json", traits.to_string());
    let mut command = data.command(&["run", "acp", "--agent", "ann", "--room", "r"]);
    command.args(flags).arg("--").arg(python()).arg(repository().join("tests/clients/stand_in_acp.py"));
    project.isolate(command.arg(data.path("ann")).current_dir(data.path("project")), "ann");
    Agent::spawn(data, "ann", "", &mut command)
}

#[track_caller]
fn succeeds(mut agent: Agent) -> String {
    assert_eq!(agent.status(), Some(0), "{}", agent.file("output"));
    agent.file("output")
}

/// The parameters of each message with this method that the agent has got.
fn heard(project: &Project, method: &str) -> Vec<Value> {
    let lines = std::fs::read_to_string(project.data.path("ann/heard")).unwrap_or_default();
    let messages = lines.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    messages.filter(|message| message["method"] == method).map(|message| message["params"].clone()).collect()
}

fn prompts(project: &Project) -> Vec<String> {
    heard(project, "session/prompt").iter().map(|params| params["prompt"][0]["text"].as_str().unwrap().into()).collect()
}

/// Waits for a value that the script leaves with `keep`.
#[track_caller]
fn kept(project: &Project, name: &str) -> Value {
    let path = format!("ann/{name}");
    eventually(name, || project.data.path(&path).exists());
    serde_json::from_str(&project.data.read(&path)).unwrap()
}

fn named(name: &str) -> Value {
    let agent = json!({ "name": name, "version": "1" });
    json!({ "initialize": { "result": { "protocolVersion": 1, "agentInfo": agent } } })
}
