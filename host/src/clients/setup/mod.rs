//! `setup`: registers the server and the hooks in a project, and keeps all else in those files as it is.

mod json;
mod toml;

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::Client;

/// The name under which clients know the server.
const SERVER: &str = "agent-rooms";

/// How a client is to run us.
pub struct Launch {
    pub program: String,
    pub flags: Vec<String>,
}

impl Launch {
    fn hook_command(&self, client: Client) -> Result<String> {
        let words = [self.program.as_str()].into_iter().chain(self.flags.iter().map(String::as_str));
        Ok(shlex::try_join(words.chain(["hook", client.name()]))?)
    }
}

pub struct Edit {
    pub file: &'static str,
    pub before: String,
    pub after: String,
}

/// What registering would do to each file in the current directory; without `launch`, what removing would.
pub fn plan(client: Client, launch: Option<&Launch>) -> Result<Vec<Edit>> {
    let mut files = vec![client.server_file(), client.hook_file()];
    files.dedup();
    let edit = |file: &'static str| -> Result<Edit> {
        let before = match fs::read_to_string(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            result => result?,
        };
        let (bom, text) = before.split_at(before.len() - before.trim_start_matches('\u{feff}').len());
        let edited =
            if file.ends_with(".toml") { toml::edit(text, launch)? } else { json::edit(text, file, client, launch)? };
        Ok(Edit { file, after: if edited.is_empty() { edited } else { format!("{bom}{edited}") }, before })
    };
    files
        .into_iter()
        .map(|file| edit(file).with_context(|| format!("nothing was changed, because {file} cannot be used")))
        .collect()
}

/// Returns what to tell the user.
pub fn apply(client: Client, launch: Option<&Launch>) -> Result<String> {
    let mut report = Vec::new();
    for Edit { file, before, after } in plan(client, launch)? {
        let done = match () {
            () if after == before => Ok("Unchanged"),
            () if after.is_empty() => fs::remove_file(file).map(|()| "Removed"),
            () => replace(Path::new(file), &after).map(|()| "Updated"),
        };
        report.push(format!("{} {file}", done.with_context(|| format!("cannot write {file}"))?));
    }
    if let Some(Launch { flags, .. }) = launch {
        let settings = if flags.is_empty() { "the defaults".into() } else { flags.join(" ") };
        report.push(format!("Settings: {settings}\n{}", client.next_step()));
    }
    Ok(report.join("\n"))
}

/// Whole or not at all, through a link if it is one, and with the same permissions.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let Ok(real) = path.canonicalize() else {
        path.parent().map(fs::create_dir_all).transpose()?;
        return fs::write(path, text);
    };
    let mut staged = tempfile::NamedTempFile::new_in(real.parent().unwrap_or(&real))?;
    staged.write_all(text.as_bytes())?;
    staged.as_file().set_permissions(real.metadata()?.permissions())?;
    Ok(staged.persist(real).map(drop)?)
}
