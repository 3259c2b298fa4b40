//! A worktree is a folder that Gemini has never seen. It gets the trust that the user has given the project.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use super::home::user_home;
use crate::clients::headless::TurnSetup;
use crate::clients::user_settings::{UserSettings, checkout_root};
use crate::platform::RealPath;

const LIST_VARIABLE: &str = "GEMINI_CLI_TRUSTED_FOLDERS_PATH";

pub fn inherit_trust(turn: &TurnSetup, command: &mut Command) -> Result<()> {
    if let Some(list) = write_list(turn)? {
        command.env(LIST_VARIABLE, list);
    }
    Ok(())
}

/// Writes a copy of the user's list of folders with the worktree in it, if the worktree has something to inherit.
fn write_list(turn: &TurnSetup) -> Result<Option<PathBuf>> {
    let Some(worktree) = turn.worktree() else { return Ok(None) };
    let user_list = match env::var_os(LIST_VARIABLE) {
        Some(path) => PathBuf::from(path),
        None => user_home()?.join(".gemini/trustedFolders.json"),
    };
    let mut list = UserSettings::read(user_list).value;
    let project_dir = real_path(&turn.options.project_dir);
    let working_dir = real_path(turn.working_dir);

    let mut project_rules = Vec::new();
    for (path, level) in list.as_object().into_iter().flatten() {
        let folder = match Path::new(path).parent() {
            Some(parent) if level == "TRUST_PARENT" => real_path(parent),
            _ => real_path(Path::new(path)),
        };
        if project_dir.starts_with(&folder) {
            project_rules.push((path.len(), folder, level == "DO_NOT_TRUST"));
        } else if working_dir.starts_with(&folder) {
            // The user has decided about the worktree itself.
            return Ok(None);
        }
    }
    // As in Gemini, the rule with the longest path decides.
    let Some((_, folder, is_distrusted)) = project_rules.into_iter().max() else { return Ok(None) };
    let covers_whole_project = checkout_root(&project_dir).starts_with(folder);
    let heir = real_path(if covers_whole_project { worktree } else { turn.working_dir });
    list[&*heir.to_string_lossy()] = if is_distrusted { "DO_NOT_TRUST" } else { "TRUST_FOLDER" }.into();

    let copy = turn.scratch_dir.join("gemini-trusted-folders.json");
    fs::write(&copy, list.to_string())?;
    Ok(Some(copy))
}

fn real_path(path: &Path) -> PathBuf {
    path.real_path().unwrap_or_else(|_| path.into())
}
