//! The table `[agents]` of the team's file.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::{Error, Result};

use super::limits;
use super::table::Table;
use crate::clients::{RunClient, run_clients};
use crate::types::{Budget, Role};

const DEFAULT_SILENCE: Duration = Duration::from_secs(20 * 60);
const EXAMPLE: &str = r#"{ client = "claude" }"#;
const KEYS: [&str; 13] = [
    "client",
    "role",
    "model",
    "allow",
    "args",
    "setup",
    "silence",
    "max-time",
    "max-tokens",
    "max-cost",
    "max-turns",
    "fresh",
    "guard",
];
/// Flags of `run` that a team settles in another way.
const SETTLED_FLAGS: [(&str, &str); 4] = [
    ("worktree", "every agent of a team has a worktree"),
    ("until-done", "a team ends with its job, unless team run is given --stay"),
    ("no-tasks", r#"write role = "lead" instead"#),
    ("only-reviews", r#"write role = "reviewer" instead"#),
];

pub struct Agent {
    pub name: String,
    /// Where the file names it.
    pub line: usize,
    pub client: RunClient,
    pub role: Role,
    pub model: Option<String>,
    /// Its own, beside the team's.
    pub allow: Vec<String>,
    pub args: Vec<OsString>,
    /// Replaces the team's in this agent's worktree.
    pub setup: Option<String>,
    pub silence: Duration,
    pub budget: Budget,
    pub max_turns: Option<u32>,
    pub is_fresh: bool,
    pub guards: bool,
}

pub fn read_all(file: Table) -> Result<Vec<Agent>> {
    let Some(table) = file.table("agents", "[agents]")? else { return Ok(Vec::new()) };
    let mut agents: Vec<Agent> = Vec::new();
    for name in table.keys() {
        let agent = read(table, name)?;
        // Mentions ignore case, and so do the names of worktrees on some file systems.
        if let Some(other) = agents.iter().find(|other| other.name.to_lowercase() == name.to_lowercase()) {
            return Err(table.mistake(name, format!("{name} differs from {} only in case", other.name)));
        }
        if agent.role == Role::Lead
            && let Some(other) = agents.iter().find(|other| other.role == Role::Lead)
        {
            return Err(table.mistake(name, format!("a team has one lead, and that is {}", other.name)));
        }
        agents.push(agent);
    }
    Ok(agents)
}

fn read(agents: Table, name: &str) -> Result<Agent> {
    if super::KEYS.contains(&name) && agents.table(name, EXAMPLE).is_err() {
        return Err(misplaced(agents, name));
    }
    let table = agents.table(name, EXAMPLE)?.expect("the name is one of the table's keys");
    if let Some((flag, why)) = SETTLED_FLAGS.iter().find(|(flag, _)| table.keys().any(|key| key == *flag)) {
        return Err(table.mistake(flag, format!("leave out {flag}: {why}")));
    }
    if let Some(key) = table.keys().find(|key| super::KEYS.contains(key) && !KEYS.contains(key)) {
        return Err(misplaced(table, key));
    }
    table.refuse_unknown_keys(&KEYS)?;
    let client =
        client(table)?.ok_or_else(|| agents.mistake(name, format!("{name} needs a client, as in {EXAMPLE}")))?;
    let args = Vec::from_iter(table.texts("args")?.into_iter().map(OsString::from));
    if matches!(client, RunClient::Acp) && args.is_empty() {
        return Err(table.mistake("client", r#"acp needs the agent's command, as in args = ["gemini", "--acp"]"#));
    }
    Ok(Agent {
        name: name.into(),
        line: agents.line_of(name),
        client,
        role: role(table)?,
        model: table.text("model")?,
        allow: limits::allow(table)?,
        args,
        setup: table.text("setup")?,
        silence: table.duration("silence")?.unwrap_or(DEFAULT_SILENCE),
        budget: limits::budget(table, None)?,
        max_turns: table.count("max-turns")?,
        is_fresh: table.flag("fresh")?,
        guards: table.flag("guard")?,
    })
}

fn misplaced(table: Table, key: &str) -> Error {
    table.mistake(key, format!("{key} is a key of the whole team, so move it above [agents]"))
}

fn client(table: Table) -> Result<Option<RunClient>> {
    let Some(name) = table.text("client")? else { return Ok(None) };
    match run_clients().find(|client| client.name().eq_ignore_ascii_case(name.trim())) {
        Some(client) => Ok(Some(client)),
        None => {
            let known = Vec::from_iter(run_clients().map(RunClient::name)).join(", ");
            Err(table.mistake("client", format!("the client must be one of {known}, and not {name:?}")))
        }
    }
}

fn role(table: Table) -> Result<Role> {
    match table.text("role")?.map(|role| role.trim().to_lowercase()).as_deref() {
        None | Some("worker") => Ok(Role::Worker),
        Some("reviewer") => Ok(Role::Reviewer),
        Some("lead") => Ok(Role::Lead),
        Some(other) => {
            Err(table.mistake("role", format!("the role must be worker, reviewer or lead, and not {other:?}")))
        }
    }
}
