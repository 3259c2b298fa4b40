//! Access tokens, as files in `tokens/` that are named by their hashes.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::backend::grant::{Grant, Validity};
use crate::platform;

const PLAIN: &str = ".json";
/// The first release would let such a token into every room, so it must not find it.
const LIMITED: &str = ".limited.json";

pub struct TokenFiles(PathBuf);

fn read(file: &Path) -> Option<Grant> {
    Grant::parse(&fs::read(file).ok()?)
}

impl TokenFiles {
    pub fn of(data_dir: &Path) -> Self {
        Self(data_dir.join("tokens"))
    }

    fn files(&self, hash: &str) -> [PathBuf; 2] {
        [PLAIN, LIMITED].map(|ending| self.0.join(format!("{hash}{ending}")))
    }

    pub fn put(&self, hash: &str, grant: &Grant) -> io::Result<()> {
        if !hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(io::Error::other(format!("{hash:?} is not the hash of a token")));
        }
        platform::create_private_dir(&self.0)?;
        let [plain, limited] = self.files(hash);
        fs::write(if grant.rooms.is_empty() { plain } else { limited }, serde_json::to_vec(grant)?)
    }

    /// The token lasts for as long as its file does.
    pub fn get(&self, hash: &str) -> Option<(Grant, Validity)> {
        self.files(hash).into_iter().find_map(|file| Some((read(&file)?, Validity::new(move || file.exists()))))
    }

    pub fn list(&self) -> io::Result<Vec<(String, Grant)>> {
        let files = if self.0.exists() { fs::read_dir(&self.0)?.collect::<io::Result<_>>()? } else { Vec::new() };
        let entry = |file: &fs::DirEntry| {
            let name = file.file_name().into_string().ok()?;
            Some((name.strip_suffix(LIMITED).or(name.strip_suffix(PLAIN))?.into(), read(&file.path())?))
        };
        Ok(files.iter().filter_map(entry).collect())
    }

    pub fn remove(&self, hash: &str) -> io::Result<()> {
        self.files(hash).iter().filter(|file| file.exists()).try_for_each(fs::remove_file)
    }
}
