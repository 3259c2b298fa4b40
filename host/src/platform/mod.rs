//! Everything that differs between operating systems. `unix` and `windows` offer the same functions.

#[cfg(feature = "cli")]
pub mod keeper;
#[cfg(feature = "cli")]
pub mod shell;

#[cfg(feature = "mcp")]
mod process;
#[cfg(all(unix, feature = "cli"))]
mod socket;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io;
use std::path::{Path, PathBuf};

#[cfg(feature = "mcp")]
pub use process::Process;
#[cfg(all(unix, feature = "cli"))]
pub use socket::{Connection, Socket};
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// Lets wasmtime run native code that is embedded in this program as data, without copying it.
pub type CodeInPlace = std::sync::Arc<dyn wasmtime::CustomCodeMemory>;
pub type Input = Box<dyn tokio::io::AsyncRead + Send + Unpin>;
pub type Output = Box<dyn tokio::io::AsyncWrite + Send + Unpin>;

pub trait RealPath {
    /// Like [`Path::canonicalize`], in the form that other programs print and accept.
    fn real_path(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real_path(&self) -> io::Result<PathBuf> {
        self.canonicalize().map(in_usual_form)
    }
}
