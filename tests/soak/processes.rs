//! What Linux tells about processes.

use std::fs;
use std::path::Path;
use std::process::Command;

use agent_rooms_tests::run;

/// Resident KiB and open descriptors. `None` if the process has ended.
pub fn footprint(pid: u32) -> Option<(u64, usize)> {
    let pages = fs::read_to_string(format!("/proc/{pid}/statm")).ok()?;
    let kib = pages.split(' ').nth(1)?.parse::<u64>().ok()? * 4;
    Some((kib, fs::read_dir(format!("/proc/{pid}/fd")).ok()?.count()))
}

/// The processes whose working directory is in `dir`, including those that have lost their parent.
pub fn working_in(dir: &Path) -> Vec<u32> {
    let dir = dir.canonicalize().unwrap();
    let pids = fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    pids.filter(|pid| fs::read_link(format!("/proc/{pid}/cwd")).is_ok_and(|cwd| cwd.starts_with(&dir))).collect()
}

/// Sends a signal to a process that may have ended, and returns whether it was still there.
pub fn try_signal(pid: u32, name: &str) -> bool {
    run(Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, &pid.to_string()]), "").status.success()
}
