//! What a team costs while it has nothing to do.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use agent_rooms_tests::*;

use crate::measure::*;

const AGENTS: usize = 8;
const WATCHED: Duration = Duration::from_secs(30);
/// A client that leaves a trace if it is given a turn.
const SET_UP: &str = r#"
mkdir bin; printf '#!/bin/sh\n[ -z "$AGENT_COMM_AGENT_NAME" ] || touch "$HOME/turn"\n' >bin/claude; chmod +x bin/claude
git config --global user.name Pat; git config --global user.email pat@example.com
cd project; git init -q -b main; git add .; git commit -qm Start
"#;

pub fn idle(subject: &Subject, figures: &mut Figures) {
    if !subject.is_ours {
        return;
    }
    let data = subject.data();
    let mut file = "room = 'r'\nbase = 'main'\ncheck = 'true'\n[agents]\n".to_owned();
    for (number, role) in ["lead", "reviewer"].into_iter().chain(["worker"; AGENTS - 2]).enumerate() {
        file += &format!("agent{number} = {{ client = 'claude', role = '{role}' }}\n");
    }
    data.write("project/agent-rooms.toml", file);
    let environment =
        [("HOME", data.dir().display().to_string()), ("PATH", format!("{}:/usr/bin:/bin", data.path("bin").display()))];
    stdout(data.program("sh").args(["-ec", SET_UP]).envs(environment.clone()).env_remove("XDG_CONFIG_HOME"), "");

    let mut command = data.command(&["team", "run", "--stay"]);
    let mut team = command.envs(environment).current_dir(data.path("project")).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(team.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("Waiting for more work")), "the team has not started");
    let before = cpu_seconds(team.id());
    std::thread::sleep(WATCHED);
    let percent = (cpu_seconds(team.id()) - before) / WATCHED.as_secs_f64() * 100.0;

    let board: Value = serde_json::from_str(&data.cli(&["board", "--json"])).unwrap();
    assert_eq!(pluck(&board["agents"], "state"), json!(vec!["idle"; AGENTS]));
    assert!(!data.path("turn").exists(), "an idle agent has had a turn");
    figures.add("An idle team of eight, peak MiB", peak_mib(team.id()));
    figures.add("An idle team of eight, % of a core", percent);
    team.kill().unwrap();
    team.wait().unwrap();
}
