//! Files that a worktree needs and that are never committed.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};

use super::Worktree;
use crate::git::files;
use crate::platform;

/// In the form of `.gitignore`, this names the ignored files of the user's checkout that a worktree needs too.
const INCLUDE_FILE: &str = ".worktreeinclude";

impl Worktree {
    /// Copies those that the worktree lacks. It overwrites nothing, since a set-up may have adapted a copy.
    pub(super) async fn copy_included_files(&mut self) -> Result<()> {
        let checkout = self.repository.checkout.clone();
        if !checkout.join(INCLUDE_FILE).is_file() {
            return Ok(());
        }
        let list = self.repository.git(&["ls-files", "-z", "--others", "--ignored", "--exclude-from", INCLUDE_FILE]);
        let mut named = list.fields().await?;
        let is_lacking = |path: &String| self.path.join(path).symlink_metadata().is_err();
        named.retain(|path| !path.ends_with('/') && (is_lacking(path) || self.state.being_copied.contains(path)));
        // With `./` before it, no name is taken for a pattern.
        let named = Vec::from_iter(named.iter().map(|path| format!("./{path}")));
        let check = self.repository.git(&["check-ignore", "-z", "--stdin"]).input_paths(&named);
        let ignored = check.text_allowing(1).await?;
        let wanted =
            Vec::from_iter(ignored.split_terminator('\0').map(|path| path.trim_start_matches("./").to_owned()));

        self.record(|state| state.being_copied = wanted.clone())?;
        self.make_local(wanted.clone()).await?;
        for path in &wanted {
            let copy = self.path.join(path);
            files::remove(&copy)?;
            copy_file(&checkout.join(path), &copy).with_context(|| format!("cannot copy {path} to the worktree"))?;
        }
        self.record(|state| state.being_copied.clear())
    }

    pub(super) async fn make_local(&mut self, paths: Vec<String>) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        self.record(|state| state.local.extend(paths.iter().map(|path| path.trim_end_matches('/').to_owned())))?;
        self.write_ignore_file().await
    }

    /// Git has no list of ignored files for one worktree alone. So our commands are given one in place of the user's
    /// global list, which it repeats.
    pub(super) async fn write_ignore_file(&self) -> Result<()> {
        let setting = self.repository.git(&["config", "--type=path", "core.excludesFile"]).text_allowing(1).await?;
        let global = match setting.trim_end() {
            "" => usual_ignore_file(),
            path => Some(self.repository.checkout.join(path)),
        };
        let mut patterns = global.and_then(|path| fs::read(path).ok()).unwrap_or_default();
        for path in &self.state.local {
            patterns.extend(format!("\n/{}", as_pattern(path)).bytes());
        }
        files::replace(&self.ignore_file(), patterns)
    }
}

fn usual_ignore_file() -> Option<PathBuf> {
    let named = env::var_os("XDG_CONFIG_HOME").filter(|dir| !dir.is_empty()).map(PathBuf::from);
    Some(named.or_else(|| Some(env::home_dir()?.join(".config")))?.join("git/ignore"))
}

fn as_pattern(path: &str) -> String {
    let escape = |character| match character {
        '\\' | '*' | '?' | '[' | ' ' => format!("\\{character}"),
        '\n' | '\r' => "?".into(),
        _ => character.to_string(),
    };
    path.chars().map(escape).collect()
}

fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    files::create_parent(to)?;
    match fs::read_link(from) {
        Ok(target) if !from.is_file() => platform::link(&target, to),
        // A link to a file becomes a copy, so that no edit in the worktree reaches the user's own.
        _ => fs::copy(from, to).map(drop),
    }
}
