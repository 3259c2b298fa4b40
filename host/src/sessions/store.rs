//! What hooks and servers remember about clients: small JSON files in `sessions/`, beside `rooms/`.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::minor_failures::tolerate;
use crate::platform::RealPath;

/// A record that has not changed for this long is deleted.
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Clone)]
pub struct SessionStore {
    dir: PathBuf,
}

impl SessionStore {
    pub fn in_dir(data_dir: &Path) -> Self {
        Self { dir: data_dir.join("sessions") }
    }

    /// Whether the data directory is in `dir`, which must be a canonical path.
    pub fn is_within(&self, dir: &Path) -> bool {
        let data_dir = self.dir.parent().and_then(|data_dir| data_dir.real_path().ok());
        data_dir.is_some_and(|data_dir| data_dir.starts_with(dir))
    }

    /// The record under a key. Its file is named by the key's hash, so a key may hold any text.
    pub fn record<T>(&self, key: impl Serialize) -> Record<T> {
        let hash = Sha256::digest(serde_json::json!(key).to_string());
        Record { path: self.dir.join(format!("{hash:x}.json")), content: PhantomData }
    }

    /// When a hook of a client last ran in a project.
    pub fn last_hook(&self, client_name: &str, project: &Path) -> Record<Option<SystemTime>> {
        let project = project.real_path().unwrap_or(project.into());
        self.record(("ran", client_name, project.to_string_lossy()))
    }

    pub fn delete_old_records(&self) {
        for file in fs::read_dir(&self.dir).into_iter().flatten().flatten() {
            let modified = file.metadata().and_then(|metadata| metadata.modified()).ok();
            if modified.and_then(|time| time.elapsed().ok()) > Some(MAX_AGE) {
                match fs::remove_file(file.path()) {
                    // Another session's hook has deleted it first.
                    Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                    outcome => _ = tolerate("delete an old session record", outcome),
                }
            }
        }
    }
}

/// One file of the store. While it is missing or damaged, it reads as the default value.
#[derive(Clone)]
pub struct Record<T> {
    path: PathBuf,
    content: PhantomData<T>,
}

impl<T: Clone + Default + DeserializeOwned + PartialEq + Serialize> Record<T> {
    pub fn read(&self) -> T {
        match File::open(&self.path) {
            Ok(file) if file.lock_shared().is_ok() => parse(&file),
            _ => T::default(),
        }
    }

    /// Changes the record under a lock, because the hooks of one session run in parallel.
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> io::Result<R> {
        let mut file = self.open_or_create()?;
        file.lock()?;
        let before: T = parse(&file);
        let mut after = before.clone();
        let outcome = change(&mut after);
        if after != before {
            let json = serde_json::to_vec(&after)?;
            file.rewind()?;
            file.write_all(&json)?;
            file.set_len(json.len() as u64)?;
        }
        Ok(outcome)
    }

    /// Like [`Record::update`], but a failure is only logged. A full disk must not hold up an agent's mail.
    pub fn try_update<R>(&self, change: impl FnOnce(&mut T) -> R) -> Option<R> {
        tolerate("save a session record", self.update(change))
    }

    fn open_or_create(&self) -> io::Result<File> {
        let open = || File::options().read(true).write(true).create(true).truncate(false).open(&self.path);
        open().or_else(|_| {
            // Only `sessions/` itself is made, so that a server never brings back a data directory that was removed.
            // If that fails, the second attempt to open the file reports why.
            let _ = self.path.parent().map(fs::create_dir);
            open()
        })
    }
}

fn parse<T: Default + DeserializeOwned>(file: &File) -> T {
    serde_json::from_str(&io::read_to_string(file).unwrap_or_default()).unwrap_or_default()
}
