//! The facts that are kept when the messages that set them are cleared or rewritten.
//!
//! Each family of facts has its own file, named `GENERATION-RANDOM.FAMILY`. The files are written first, and take
//! effect when the log's next generation lists them. A family can fill most of the component's memory, so a large
//! file is never held in memory beside its facts.

use std::io::{self, BufReader, BufWriter, Read, Write};

use super::log::disk::{Access, File, found};
use super::log::{Folder, Log};
use crate::model::error::{Error, Result};
use crate::model::facts::{Facts, by_family, write_family};
use crate::model::json;

const DIR: &str = ".state/kept";
const BUFFER_BYTES: usize = 64 << 10;
/// A file up to this size is read at once, which is faster.
const MAX_READ_AT_ONCE_BYTES: u64 = 16 << 20;

/// A file that is read or written from its start.
struct Stream<'f> {
    file: &'f (dyn File + 'static),
    offset: u64,
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.file.read(self.offset, buffer.len())?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        self.offset += bytes.len() as u64;
        Ok(bytes.len())
    }
}

impl Write for Stream<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(self.offset, bytes)?;
        self.offset += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.sync()
    }
}

/// Writes the facts for the log's next generation, and returns the names of their files.
pub fn write(log: &Log, folder: Folder, facts: &Facts) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for (family, facts) in by_family(facts) {
        let file = format!("{}-{:x}.{family}", log.generation() + 1, folder.runtime.random());
        let path = format!("{DIR}/{file}");
        files.push(file);
        let _ = folder.disk.create_dir(".state");
        let written = folder.disk.open_in_dir(&path, Access::Create).and_then(|file| {
            let mut writer = BufWriter::with_capacity(BUFFER_BYTES, Stream { file: &*file, offset: 0 });
            write_family(&mut writer, &facts)?;
            writer.flush()
        });
        if let Err(error) = written {
            discard(folder, &files);
            return Err(Error::storage(format!("cannot write {}/{path}: {error}", folder.name)));
        }
        folder.disk.sync_dir_entry(&path);
    }
    Ok(files)
}

pub fn read(log: &Log, folder: Folder, family: &str) -> Result<Facts> {
    let is_wanted = |file: &&String| file.split_once('.').is_some_and(|(_, of)| of == family);
    let Some(file) = log.carried_over().kept.iter().find(is_wanted) else { return Ok(Facts::new()) };
    match parse(folder, &format!("{DIR}/{file}"))? {
        Some(facts) => Ok(facts),
        None if log.is_replaced()? => Err(Error::overtaken()),
        None => {
            Err(Error::storage(format!("{}/{DIR}/{file} is missing or damaged; restore it from a backup", folder.name)))
        }
    }
}

/// Gives `None` if the file is missing or damaged.
fn parse(folder: Folder, path: &str) -> io::Result<Option<Facts>> {
    let Some(file) = found(folder.disk.open(path, Access::Read))? else { return Ok(None) };
    let size = file.stat()?.size;
    if size <= MAX_READ_AT_ONCE_BYTES {
        return Ok(serde_json::from_slice(json::trim(&file.read_fully(0, size as usize)?)).ok());
    }
    match serde_json::from_reader(BufReader::with_capacity(BUFFER_BYTES, Stream { file: &*file, offset: 0 })) {
        Err(error) if error.is_io() => Err(error.into()),
        parsed => Ok(parsed.ok()),
    }
}

pub fn discard(folder: Folder, files: &[String]) {
    for file in files {
        folder.disk.discard(&format!("{DIR}/{file}"));
    }
}

/// The paths of the files that this generation does not list, except those being written for a later generation.
pub fn outdated(log: &Log, folder: Folder) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for file in folder.disk.list_if_present(DIR)? {
        let generation = file.split('-').next().and_then(|number| number.parse().ok());
        if generation.is_some_and(|of: u64| of <= log.generation()) && !log.carried_over().kept.contains(&file) {
            paths.push(format!("{DIR}/{file}"));
        }
    }
    Ok(paths)
}
