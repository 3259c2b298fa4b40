//! For systems other than Unix, with only what the standard library and Tokio offer. `unix` documents each function.

use std::path::{Component, Path, Prefix};
use std::process::Command;
use std::time::SystemTime;
use std::{fs, io};

use super::{CodeInPlace, Input, Output};

/// Tells a directory from a later one of the same name.
pub type FileId = Option<SystemTime>;

pub fn file_id(path: &Path) -> io::Result<FileId> {
    Ok(fs::metadata(path)?.created().ok())
}

/// This sets no permissions, because on Windows all that is in a user's profile is private already.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn prepare_process() {}

pub fn code_in_place() -> Option<CodeInPlace> {
    None
}

pub fn input() -> Input {
    Box::new(tokio::io::stdin())
}

pub fn output() -> Output {
    Box::new(tokio::io::stdout())
}

pub fn allow_many_open_files() {}

pub async fn termination() -> io::Result<()> {
    tokio::signal::ctrl_c().await
}

/// Links only files, because on Windows a link to a directory needs rights that a user may lack.
pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    if target.is_file() { fs::hard_link(target, link) } else { Ok(()) }
}

pub fn path_from_bytes(bytes: &[u8]) -> std::path::PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

pub fn become_keeper() {}

pub fn start_own_group(_: &mut Command) {}

pub fn end_group(child: u32) {
    // It fails if the child has ended already.
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &child.to_string()]).output();
}

pub fn tether(_: &mut Command) -> io::Result<Option<io::PipeWriter>> {
    Ok(None)
}

pub fn is_address_space_limited() -> bool {
    false
}

/// On Windows, a path on a mapped drive resolves to one that names its server.
pub fn network_file_system(path: &Path) -> Option<&'static str> {
    match path.canonicalize().ok()?.components().next()? {
        Component::Prefix(prefix) if matches!(prefix.kind(), Prefix::UNC(..) | Prefix::VerbatimUNC(..)) => Some("SMB"),
        _ => None,
    }
}

pub fn machine_id() -> String {
    host_name()
}

pub fn host_name() -> String {
    std::env::var("COMPUTERNAME").unwrap_or_else(|_| "unnamed".into())
}

/// The standard library cannot count a file's names here.
pub fn is_hard_linked(_: &Path) -> bool {
    false
}
