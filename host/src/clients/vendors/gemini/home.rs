//! Gemini has no flag that adds a server or hooks. So we make it a home directory with settings that have ours,
//! in which everything else is a link into the user's home.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::Value;

use super::SETTINGS_FILE;
use crate::clients::output::gemini::HOME_DIR;
use crate::platform;

pub const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";

pub fn user_home() -> Result<PathBuf> {
    let home = env::var_os(HOME_VARIABLE).map(PathBuf::from).or_else(env::home_dir);
    home.context("cannot find your home directory, which holds Gemini's settings")
}

pub fn prepare(scratch_dir: &Path, settings: &Value) -> Result<PathBuf> {
    let home = scratch_dir.join(HOME_DIR);
    fs::create_dir_all(home.join(".gemini"))?;
    link_user_files(&user_home()?, &home)?;
    fs::write(home.join(SETTINGS_FILE), settings.to_string())?;
    Ok(home)
}

fn link_user_files(user_home: &Path, home: &Path) -> Result<()> {
    let mut paths = vec![PathBuf::from(".agents"), PathBuf::from(".env")];
    for entry in fs::read_dir(user_home.join(".gemini")).into_iter().flatten().flatten() {
        paths.push(Path::new(".gemini").join(entry.file_name()));
    }
    for path in paths {
        let target = user_home.join(&path);
        let link = home.join(&path);
        if path == Path::new(SETTINGS_FILE) || !target.exists() || link.exists() {
            continue;
        }
        if link.is_symlink() {
            // It points to something that is gone.
            fs::remove_file(&link)?;
        }
        platform::link(&target, &link)?;
    }
    Ok(())
}
