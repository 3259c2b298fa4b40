//! Writing a client's files.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::plan::{Action, Edit, is_linked, plan};
use crate::clients::{Client, Launch};

/// Carries out an action, and returns what to tell the user.
pub fn apply(client: Client, launch: &Launch, action: Action) -> Result<String> {
    let mut report = Vec::new();
    let edits = plan(client, launch, action)?;
    for edit in edits.iter().filter(|edit| edit.after != edit.before && Path::new(edit.file).exists()) {
        let opened = File::options().write(true).open(edit.file);
        opened.with_context(|| format!("nothing was changed, because {} cannot be written", edit.file))?;
    }
    for edit in edits {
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
    } else if edit.after.is_empty() && !is_linked(path) {
        remove(path)?;
        Ok("Removed")
    } else {
        overwrite(path, &edit.after)?;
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

/// Writes into the file itself, because a replacement would lose its owner, its access lists and its other names.
///
/// The file is padded with blank lines while its length changes. So it can be parsed after every step, and a full
/// disk is found before any of the old text is overwritten.
fn overwrite(path: &Path, text: &str) -> io::Result<()> {
    if let Some(dir) = path.parent() {
        fs::create_dir_all(dir)?;
    }
    let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
    let old_len = file.seek(io::SeekFrom::End(0))?;
    let padded_len = text.len().max(old_len as usize);
    let grown = file.write_all(&vec![b'\n'; padded_len - old_len as usize]).and_then(|()| file.sync_data());
    if let Err(error) = grown {
        file.set_len(old_len)?;
        return Err(error);
    }
    let mut padded = text.as_bytes().to_vec();
    padded.resize(padded_len, b'\n');
    file.rewind()?;
    file.write_all(&padded)?;
    file.set_len(text.len() as u64)?;
    file.sync_data()
}
