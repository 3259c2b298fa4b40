//! The facts that are kept when the messages that set them are cleared or rewritten.
//!
//! Each family of facts has its own file, named `GENERATION-RANDOM.FAMILY`. The files are written first, and take
//! effect when the log's next generation lists them.

use super::log::{Folder, Log};
use crate::model::error::{Error, Result};
use crate::model::facts::{Facts, by_family};
use crate::model::json;

const DIR: &str = ".state/kept";

/// Writes the facts for the log's next generation, and returns the names of their files.
pub fn write(log: &Log, folder: Folder, facts: &Facts) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for (family, facts) in by_family(facts) {
        let file = format!("{}-{:x}.{family}", log.generation() + 1, folder.runtime.random());
        let path = format!("{DIR}/{file}");
        let _ = folder.disk.create_dir(".state");
        folder.disk.create_file(&path, &json::line(&facts), true)?;
        folder.disk.sync_dir_entry(&path);
        files.push(file);
    }
    Ok(files)
}

pub fn read(log: &Log, folder: Folder, family: &str) -> Result<Facts> {
    let is_wanted = |file: &&String| file.split_once('.').is_some_and(|(_, of)| of == family);
    let Some(file) = log.carried_over().kept.iter().find(is_wanted) else { return Ok(Facts::new()) };
    match folder.disk.read_json(&format!("{DIR}/{file}"))? {
        Some(facts) => Ok(facts),
        None if log.is_replaced()? => Err(Error::overtaken()),
        None => {
            Err(Error::storage(format!("{}/{DIR}/{file} is missing or damaged; restore it from a backup", folder.name)))
        }
    }
}

/// Removes the files that this generation does not list, except those being written for a later generation.
pub fn discard_others(log: &Log, folder: Folder) {
    for file in folder.disk.list(DIR).unwrap_or_default() {
        let generation = file.split('-').next().and_then(|number| number.parse().ok());
        if generation.is_some_and(|of: u64| of <= log.generation()) && !log.carried_over().kept.contains(&file) {
            folder.disk.discard(&format!("{DIR}/{file}"));
        }
    }
}
