//! Starting a turn of Codex.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use toml_edit::{Array, InlineTable};

use super::Codex;
use super::sandbox::{CONFIG_FLAG, Sandbox};
use crate::clients::headless::{ClientOptions, Headless, NO_TURN, TurnSetup};
use crate::clients::launch::SERVER_NAME;
use crate::clients::output::{self, Output};
use crate::clients::profile::TOOL_TIMEOUT;

impl Headless for Codex {
    fn check_in(&self, dir: &Path, options: &ClientOptions) -> Result<()> {
        options.arguments.refuse(&["--cloud", "--remote", "--worktree"], NO_TURN)?;
        for setting in options.arguments.values(&CONFIG_FLAG) {
            let key = setting.split('=').next().unwrap_or_default().replace(['"', '\'', ' '], "");
            ensure!(
                !key.split('.').take(2).eq(["mcp_servers", SERVER_NAME]),
                "leave out -c {key} after --, since run sets up that server itself"
            );
        }
        Sandbox::configured(dir, options).check(options)
    }

    fn build_command(&self, turn: &TurnSetup) -> Result<Command> {
        let server = InlineTable::from_iter([
            ("command", toml_edit::Value::from(&turn.launch.program)),
            ("args", Array::from_iter(&turn.launch.flags).into()),
            ("env_vars", Array::from_iter(turn.variables.iter().map(|(name, _)| *name)).into()),
            ("tool_timeout_sec", (TOOL_TIMEOUT.as_secs() as i64).into()),
            ("default_tools_approval_mode", "approve".into()),
            ("enabled", true.into()),
            ("required", true.into()),
        ]);
        let mut command = Command::new("codex");
        command.args(["exec", "--json"]);
        command.args(turn.options.model_argument());
        command.args(&turn.options.arguments.0);
        // Ours come after the user's, since a later `-c mcp_servers={…}` would replace the table that holds them.
        command.args(["-c", &format!("mcp_servers.{SERVER_NAME}={server}")]);
        Sandbox::configured(turn.working_dir, turn.options).apply(turn, &mut command)?;
        command.args(turn.session_arguments("resume"));
        command.arg("-");
        Ok(command)
    }

    fn output_format(&self) -> &'static dyn Output {
        &output::codex::Codex
    }

    /// Codex runs only the hooks that its user has trusted, so we cannot pass it any.
    fn has_hooks(&self) -> bool {
        false
    }
}
