//! Writing a client's files.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::plan::{Action, Edit, plan};
use crate::clients::{Client, Launch};

/// Carries out an action, and returns what to tell the user.
pub fn apply(client: Client, launch: &Launch, action: Action) -> Result<String> {
    let mut report = Vec::new();
    for edit in plan(client, launch, action)? {
        let verb = write(&edit).with_context(|| format!("cannot write {}", edit.file))?;
        report.push(format!("{verb} {}", edit.file));
    }
    if action == Action::Register {
        let settings = if launch.flags.is_empty() { "the defaults".into() } else { launch.flags.join(" ") };
        report.push(format!("Settings: {settings}"));
        report.push("Restart the client here. Only you can grant what it asks for:".into());
        report.extend(client.approvals.iter().map(|approval| format!("- {approval}")));
    }
    Ok(report.join("\n"))
}

/// Returns the word for what it did.
fn write(edit: &Edit) -> io::Result<&'static str> {
    let path = Path::new(edit.file);
    if edit.after == edit.before {
        Ok("Unchanged")
    } else if edit.after.is_empty() && !path.is_symlink() {
        remove(path)?;
        Ok("Removed")
    } else {
        replace(path, &edit.after)?;
        Ok("Updated")
    }
}

/// Also removes the directories that this leaves empty, which a client would take for the project's own and fill.
fn remove(file: &Path) -> io::Result<()> {
    fs::remove_file(file)?;
    for dir in file.ancestors().skip(1) {
        // This fails at the first directory that holds something else.
        if fs::remove_dir(dir).is_err() {
            break;
        }
    }
    Ok(())
}

/// Replaces an existing file whole or not at all. It follows a link, and keeps the file's permissions.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let Ok(target) = path.canonicalize() else {
        if let Some(dir) = path.parent() {
            fs::create_dir_all(dir)?;
        }
        return fs::write(path, text);
    };
    let mut staged = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    staged.write_all(text.as_bytes())?;
    staged.as_file().set_permissions(target.metadata()?.permissions())?;
    staged.persist(target)?;
    Ok(())
}
