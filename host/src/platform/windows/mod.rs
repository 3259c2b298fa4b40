//! For Windows. `unix` documents each function that both have.

#[cfg(feature = "cli")]
mod cmd_line;
mod files;
#[cfg(feature = "mcp")]
pub(super) mod job;
#[cfg(feature = "cli")]
mod programs;
#[cfg(feature = "cli")]
mod socket;

use std::io;

use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};

pub use self::files::*;
#[cfg(feature = "mcp")]
pub use self::job::{Group, become_keeper, tether};
#[cfg(feature = "cli")]
pub use self::programs::{command_for, on_path};
#[cfg(feature = "cli")]
pub use self::socket::{Connection, Socket};
use super::{CodeInPlace, Input, Output};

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

/// Returns at Ctrl-C or Ctrl-Break, or when the console is being closed.
pub async fn termination() -> io::Result<()> {
    let (mut interrupted, mut broken_off, mut closed) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    tokio::select! {
        _ = interrupted.recv() => Ok(()),
        _ = broken_off.recv() => Ok(()),
        _ = closed.recv() => Ok(()),
    }
}

pub fn is_address_space_limited() -> bool {
    false
}

pub fn machine_id() -> String {
    host_name()
}

pub fn host_name() -> String {
    std::env::var("COMPUTERNAME").unwrap_or_else(|_| "unnamed".into())
}

/// Most calls to Windows return zero if they have failed.
fn check(outcome: i32) -> io::Result<()> {
    if outcome == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
