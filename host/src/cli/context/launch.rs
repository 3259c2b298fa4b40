//! How a client is to start this program with the current settings.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::settings::Settings;
use crate::clients::Launch;
use crate::setup::program;
use crate::tools::RunScope;
use crate::types::Run;

/// For the client of an agent that this process runs. `guards` says whether its hooks enforce claims.
pub fn for_run(settings: &Settings, run: &Run, guards: bool) -> Result<Launch> {
    let mut launch = with_program(program::invoked_path()?, &settings.without_agent())?;
    let scope = RunScope { role: run.role, room: run.room_name.clone(), agent: run.agent_name.clone() };
    launch.flags.extend(["--agent".into(), run.agent_name.clone(), "--under-run".into(), scope.to_string()]);
    Ok(Launch { guards, ..launch })
}

/// For a client's configuration files. They outlast this process, so they must not name a program in a cache.
pub fn for_config_files(settings: &Settings) -> Result<Launch> {
    let called = program::invoked_path()?;
    let program = program::path_outside_cache(&called)?.unwrap_or(called);
    with_program(program, settings)
}

fn with_program(program: PathBuf, settings: &Settings) -> Result<Launch> {
    let program = program.into_os_string().into_string().map_err(|_| anyhow!("this program's path is not UTF-8"))?;
    Ok(Launch { program, flags: settings.to_flags()?, guards: false })
}
