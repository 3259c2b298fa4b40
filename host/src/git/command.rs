//! Running git.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Runs git in `dir` and returns what it printed. It waits on another thread, so that the runtime goes on.
pub async fn git(dir: &Path, arguments: &[impl AsRef<OsStr>]) -> Result<String> {
    let mut command = Command::new("git");
    command.current_dir(dir).args(arguments);
    let output = tokio::task::spawn_blocking(move || command.output()).await?;
    let output = output.context("cannot start git; install it, or put it on the PATH")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
