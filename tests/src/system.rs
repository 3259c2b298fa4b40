//! What each operating system does in its own way.

use std::path::Path;
use std::process::Command;

use crate::{run, stdout};

/// Makes a symbolic link. A relative `target` is taken from the link's directory.
#[track_caller]
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) {
    let (target, link) = (target.as_ref(), link.as_ref());
    #[cfg(unix)]
    std::os::unix::fs::symlink(target, link).unwrap();
    #[cfg(windows)]
    {
        // Windows follows only a target with its own separators, and has one kind of link for directories.
        let target = std::path::PathBuf::from_iter(target.components());
        if link.parent().unwrap().join(&target).is_dir() {
            std::os::windows::fs::symlink_dir(target, link).unwrap();
        } else {
            std::os::windows::fs::symlink_file(target, link).unwrap();
        }
    }
    assert!(link.is_symlink(), "this system has not made the link {link:?}");
}

/// Sends a signal, like `STOP`, to a process.
pub fn signal(pid: u32, name: &str) {
    if cfg!(windows) {
        panic!("Windows has no signals");
    }
    stdout(Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, &pid.to_string()]), "");
}

/// Whether a process is gone, or only waits for its parent to collect it.
pub fn has_ended(pid: impl std::fmt::Display) -> bool {
    if cfg!(target_os = "linux") {
        return std::fs::read_to_string(format!("/proc/{pid}/stat")).map_or(true, |state| state.contains(") Z"));
    }
    if cfg!(windows) {
        panic!("the scripts that report their process id have only a shell's id on Windows");
    }
    let state = run(Command::new("ps").args(["-o", "stat=", "-p", pid.to_string().trim()]), "").stdout;
    matches!(state.trim_ascii().first(), None | Some(b'Z'))
}
