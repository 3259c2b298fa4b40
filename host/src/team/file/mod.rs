//! The team's file, `agent-rooms.toml`.

mod agents;
mod limits;
mod syntax;
mod table;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use toml_edit::Document;

pub use self::agents::Agent;
use self::table::Table;
use crate::clients::allow;
use crate::git::Checkout;
use crate::landing::Commands;
use crate::types::Budget;

pub const FILE_NAME: &str = "agent-rooms.toml";
pub const DEFAULT_BASE: &str = "HEAD";
const KEYS: [&str; 11] = [
    "room",
    "base",
    "setup",
    "check",
    "check-timeout",
    "allow",
    "notify",
    "max-time",
    "max-tokens",
    "max-cost",
    "agents",
];
const DEFAULT_CHECK_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const DEFAULT_MAX_TIME: Duration = Duration::from_secs(8 * 3600);
const MAX_ROOM_NAME_CHARS: usize = 50;

pub struct TeamFile {
    pub path: PathBuf,
    /// The root of the person's checkout.
    pub root: PathBuf,
    pub room: String,
    pub room_line: usize,
    /// The revision that the team's branch starts from, and takes in at each start.
    pub base: String,
    pub base_line: usize,
    pub commands: Commands,
    pub allow: Vec<String>,
    pub notify: Option<String>,
    /// For the whole job.
    pub budget: Budget,
    pub agents: Vec<Agent>,
}

impl TeamFile {
    /// Reads the file at the root of the checkout around `dir`.
    pub fn find(dir: &Path) -> Result<Self> {
        let path = root_around(dir)?.join(FILE_NAME);
        ensure!(path.exists(), "there is no {}. To write one, run: agent-rooms team init", path.display());
        Self::read(&path)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        // This goes by the byte order mark if there is one, so it also reads the UTF-16 that Windows writes.
        let (source, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        ensure!(!is_malformed, "{} is not UTF-8 text. Save it as UTF-8.", path.display());
        Self::parse(path, &source).with_context(|| path.display().to_string())
    }

    fn parse(path: &Path, source: &str) -> Result<Self> {
        let document = Document::parse(source).map_err(|error| syntax::describe(source, &error))?;
        let table = Table::new(source, document.as_table());
        table.refuse_unknown_keys(&KEYS)?;
        let agents = agents::read_all(table)?;
        let root = path.parent().context("it is in no folder")?;
        let check = table
            .text("check")?
            .context(r#"it needs a check, the command that must pass before work lands, such as check = "npm test""#)?;
        Ok(Self {
            path: path.into(),
            root: root.into(),
            room: table.text("room")?.unwrap_or_else(|| default_room(root)),
            room_line: table.line_of("room"),
            base: table.text("base")?.unwrap_or_else(|| DEFAULT_BASE.into()),
            base_line: table.line_of("base"),
            commands: Commands {
                setup: table.text("setup")?,
                check,
                check_timeout: table.duration("check-timeout")?.unwrap_or(DEFAULT_CHECK_TIMEOUT),
            },
            allow: limits::allow(table)?,
            notify: table.text("notify")?,
            budget: limits::budget(table, Some(DEFAULT_MAX_TIME))?,
            agents,
        })
    }

    /// The start of a message about a mistake that only shows once the file has been read.
    pub fn place(&self, line: usize) -> String {
        format!("{}: line {line}", self.path.display())
    }

    /// The team's, the agent's own, and the check.
    pub fn allow_for(&self, agent: &Agent) -> Vec<String> {
        let check = Some(&self.commands.check).filter(|_| self.why_agents_cannot_check().is_none());
        check.into_iter().chain(&self.allow).chain(&agent.allow).cloned().collect()
    }

    /// No client can be told to permit a command whose words are known only when it runs, as with a `$VARIABLE`.
    pub fn why_agents_cannot_check(&self) -> Option<anyhow::Error> {
        match allow::prefixes(std::slice::from_ref(&self.commands.check)) {
            Ok(parts) if parts.iter().any(|part| part.text().contains(['(', ')'])) => {
                Some(anyhow!("not every client can permit a command with parentheses. Put it in a script."))
            }
            parts => parts.err(),
        }
    }
}

pub fn root_around(dir: &Path) -> Result<PathBuf> {
    let checkout = Checkout::around(dir);
    Ok(checkout.with_context(|| format!("{} is in no git repository; run git init first", dir.display()))?.root.into())
}

/// A valid name for a room, made from that of the project's folder.
pub fn default_room(root: &Path) -> String {
    let folder = root.file_name().unwrap_or_default().to_string_lossy();
    let words = folder.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let name: String = Vec::from_iter(words).join("-").chars().take(MAX_ROOM_NAME_CHARS).collect();
    if name.is_empty() { "team".into() } else { name }
}
