//! What hooks and servers remember about clients: small files in `sessions/`, beside `rooms/`.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

const FORGET_AFTER: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Clone)]
pub struct Notes(PathBuf);

impl Notes {
    pub fn of(data_dir: &Path) -> Self {
        Self(data_dir.join("sessions"))
    }

    pub fn about<T>(&self, subject: impl Serialize) -> Note<T> {
        let hash = Sha256::digest(serde_json::json!(subject).to_string());
        Note(self.0.join(format!("{hash:x}.json")), PhantomData)
    }

    /// When a hook of a client last ran in a project.
    pub fn last_hook(&self, client: &str, project: &Path) -> Note<Option<SystemTime>> {
        self.about(("ran", client, project.canonicalize().unwrap_or(project.into()).to_string_lossy()))
    }

    pub fn forget_long_unused(&self) {
        for note in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let age = note.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
            if age > Some(FORGET_AFTER) {
                let _ = fs::remove_file(note.path());
            }
        }
    }
}

#[derive(Clone)]
pub struct Note<T>(PathBuf, PhantomData<T>);

impl<T: Clone + Default + DeserializeOwned + PartialEq + Serialize> Note<T> {
    pub fn read(&self) -> T {
        File::open(&self.0).and_then(|file| file.lock_shared().map(|()| parse(&file))).unwrap_or_default()
    }

    /// Hooks of one session run in parallel, so no other process reads or writes the note meanwhile.
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> io::Result<R> {
        let open = || File::options().read(true).write(true).create(true).truncate(false).open(&self.0);
        // One level only, so that a server never brings back a data directory that was removed.
        let mut file = open().or_else(|_| {
            let _ = self.0.parent().map(fs::create_dir);
            open()
        })?;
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
}

fn parse<T: Default + DeserializeOwned>(file: &File) -> T {
    serde_json::from_str(&io::read_to_string(file).unwrap_or_default()).unwrap_or_default()
}
