//! What Codex's sandbox lets a turn do.
//!
//! Codex runs any command inside its sandbox. All that it can grant to a single command is to run outside it, where
//! `.git` and the whole machine are open. So we grant nothing by command, and fit the sandbox to running tests.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, bail};
use toml_edit::DocumentMut;

use crate::clients::headless::{ClientOptions, TurnSetup};
use crate::clients::user_settings::{checkout_root, config_dir};
use crate::minor_failures::tolerate;
use crate::platform::RealPath;

pub const CONFIG_FLAG: [&str; 2] = ["-c", "--config"];

const WORKSPACE_WRITE: &str = "workspace-write";
/// A user or an administrator who has set one of these has decided about the network.
const NETWORK_SETTINGS: [&str; 2] = ["network_access", "network_proxy"];
/// Sockets are allowed, but all that leaves the machine must pass Codex's proxy, which allows no host.
const LOOPBACK_ONLY: [&str; 2] =
    ["sandbox_workspace_write.network_access=true", "features.network_proxy={enabled=true,allow_local_binding=true}"];

/// What the user's files and arguments say about the sandbox.
pub struct Sandbox {
    mode: Mode,
    has_network_setting: bool,
}

enum Mode {
    NotChosen,
    WorkspaceWrite,
    /// It holds the file that says so.
    ReadOnlyByFile(PathBuf),
    /// Another mode or a profile of permissions, which is left as it is.
    Other,
}

impl Sandbox {
    pub fn configured(dir: &Path, options: &ClientOptions) -> Self {
        let mut sandbox = Self { mode: Mode::NotChosen, has_network_setting: false };
        for file in config_files(dir, options) {
            sandbox.read_file(file);
        }
        let arguments = &options.arguments;
        for setting in arguments.values(&[CONFIG_FLAG[0], CONFIG_FLAG[1], "--enable", "--disable"]) {
            sandbox.has_network_setting |= mentions_network(&setting);
            match setting.split_once('=').map(|(key, value)| (key.trim(), value)) {
                Some(("sandbox_mode", name)) => sandbox.mode = Mode::named(name.trim_matches(['"', '\'', ' '])),
                Some(("default_permissions", _)) => sandbox.mode = Mode::Other,
                _ => {}
            }
        }
        if let Some(name) = arguments.values(&["--sandbox", "-s"]).pop() {
            sandbox.mode = Mode::named(&name);
        }
        if arguments.has(&["--approve-for-me", "--full-auto"]) {
            sandbox.mode = Mode::WorkspaceWrite;
        }
        if arguments.has(&["--dangerously-bypass-approvals-and-sandbox", "--yolo"]) {
            sandbox.mode = Mode::Other;
        }
        sandbox
    }

    fn read_file(&mut self, file: PathBuf) {
        // It is for Codex to complain of a broken file.
        let Ok(config) = fs::read_to_string(&file).unwrap_or_default().parse::<DocumentMut>() else { return };
        let text = config.to_string();
        self.has_network_setting |= text.lines().any(|line| !line.trim().starts_with('#') && mentions_network(line));
        match config.get("sandbox_mode").and_then(|name| name.as_str()) {
            _ if config.contains_key("default_permissions") => self.mode = Mode::Other,
            Some("read-only") => self.mode = Mode::ReadOnlyByFile(file),
            Some(name) => self.mode = Mode::named(name),
            None => {}
        }
    }

    pub fn check(&self, options: &ClientOptions) -> Result<()> {
        match &self.mode {
            Mode::ReadOnlyByFile(file) if options.has_worktree => bail!(
                "{} sets sandbox_mode to read-only, so the agent could not edit its worktree. Add \
                 -- --sandbox workspace-write to let it, or -- --sandbox read-only if it is only to read.",
                file.display()
            ),
            _ => Ok(()),
        }
    }

    pub fn apply(&self, turn: &TurnSetup, command: &mut Command) -> Result<()> {
        if !matches!(self.mode, Mode::NotChosen | Mode::WorkspaceWrite) {
            return Ok(());
        }
        if turn.options.has_worktree {
            command.args(["-c", &format!("sandbox_mode=\"{WORKSPACE_WRITE}\"")]);
            close_project_in_temporary_dir(turn, command)?;
        }
        if let Some(worktree) = turn.worktree_above() {
            command.arg("--add-dir").arg(worktree);
        }
        if cfg!(unix) && !turn.options.allow.is_empty() && !self.has_network_setting {
            command.args(LOOPBACK_ONLY.into_iter().flat_map(|setting| ["-c", setting]));
        }
        Ok(())
    }
}

impl Mode {
    fn named(name: &str) -> Self {
        if name == WORKSPACE_WRITE { Self::WorkspaceWrite } else { Self::Other }
    }
}

fn mentions_network(text: &str) -> bool {
    NETWORK_SETTINGS.iter().any(|setting| text.contains(setting))
}

/// A later file overrides an earlier one.
fn config_files(dir: &Path, options: &ClientOptions) -> Vec<PathBuf> {
    let home = config_dir("CODEX_HOME", ".codex");
    let mut files = vec![PathBuf::from("/etc/codex/config.toml")];
    if !options.arguments.has(&["--ignore-user-config"]) {
        files.push(home.join("config.toml"));
    }
    for profile in options.arguments.values(&["--profile", "-p"]) {
        files.push(home.join(format!("{profile}.config.toml")));
    }
    files.extend([checkout_root(dir), dir].map(|dir| dir.join(".codex/config.toml")));
    files.extend(["/etc/codex/managed_config.toml", "/etc/codex/requirements.toml"].map(PathBuf::from));
    files
}

/// The sandbox may write to all of the temporary directories. If the project is in one, that includes its `.git`, so
/// the turn gets a temporary directory of its own instead.
fn close_project_in_temporary_dir(turn: &TurnSetup, command: &mut Command) -> Result<()> {
    let project = turn.options.project_dir.real_path()?;
    let holds_project = |dir: &Path| dir.real_path().is_ok_and(|dir| project.starts_with(dir));
    if holds_project(Path::new("/tmp")) {
        command.args(["-c", "sandbox_workspace_write.exclude_slash_tmp=true"]);
    }
    if holds_project(&env::temp_dir()) {
        let own_dir = turn.scratch_dir.join("tmp");
        if own_dir.exists() {
            tolerate("empty an agent's temporary directory", fs::remove_dir_all(&own_dir));
        }
        fs::create_dir_all(&own_dir)?;
        command.env("TMPDIR", own_dir);
    }
    Ok(())
}
