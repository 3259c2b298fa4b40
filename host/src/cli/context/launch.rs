//! How a client is to start this program with the current settings.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::settings::Settings;
use crate::clients::Launch;
use crate::setup::program;

/// For a client that this process starts.
pub fn for_child_process(settings: &Settings) -> Result<Launch> {
    with_program(program::invoked_path()?, settings)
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
