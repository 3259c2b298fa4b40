//! The facts that a generation of the log begins with: a file for each family, written before the generation is.

use super::log::{Folder, Log};
use crate::model::error::{Error, Result};
use crate::model::facts::{Facts, by_family};
use crate::model::json;

const DIR: &str = ".state/kept";

/// Gives the names of the files, for the generation after the log's.
pub fn write(log: &Log, folder: Folder, facts: &Facts) -> Result<Vec<String>> {
    let write = |(family, facts): (&str, Facts)| {
        let file = format!("{}-{:x}.{family}", log.generation() + 1, folder.runtime.random());
        let path = format!("{DIR}/{file}");
        let _ = folder.disk.create_dir(".state");
        folder.disk.create_file(&path, &json::line(&facts), true)?;
        folder.disk.sync_name(&path);
        Ok(file)
    };
    by_family(facts).into_iter().map(write).collect()
}

pub fn read(log: &Log, folder: Folder, family: &str) -> Result<Facts> {
    let is_wanted = |file: &&String| file.split_once('.').is_some_and(|(_, of)| of == family);
    let Some(file) = log.inheritance().kept.iter().find(is_wanted) else { return Ok(Facts::new()) };
    match folder.disk.read_json(&format!("{DIR}/{file}"))? {
        Some(facts) => Ok(facts),
        None if log.is_replaced()? => Err(Error::overtaken()),
        None => {
            Err(Error::storage(format!("{}/{DIR}/{file} is missing or damaged; restore it from a backup", folder.name)))
        }
    }
}

/// Spares those of this generation, and those that are being written for the next.
pub fn discard_others(log: &Log, folder: Folder) {
    for file in folder.disk.list(DIR).unwrap_or_default() {
        let generation = file.split('-').next().and_then(|number| number.parse().ok());
        if generation.is_some_and(|of: u64| of <= log.generation()) && !log.inheritance().kept.contains(&file) {
            folder.disk.discard(&format!("{DIR}/{file}"));
        }
    }
}
