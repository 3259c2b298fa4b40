//! Everything that differs between operating systems. `unix` and `portable` offer the same functions.

#[cfg(feature = "cli")]
pub mod keeper;
#[cfg(feature = "cli")]
pub mod shell;

#[cfg_attr(unix, allow(dead_code, reason = "compiled everywhere, so that it is checked everywhere"))]
mod portable;
#[cfg(feature = "mcp")]
mod process;
#[cfg(unix)]
mod unix;

#[cfg(not(unix))]
pub use portable::*;
#[cfg(feature = "mcp")]
pub use process::Process;
#[cfg(unix)]
pub use unix::*;

/// Lets wasmtime run native code that is embedded in this program as data, without copying it.
pub type CodeInPlace = std::sync::Arc<dyn wasmtime::CustomCodeMemory>;
pub type Input = Box<dyn tokio::io::AsyncRead + Send + Unpin>;
pub type Output = Box<dyn tokio::io::AsyncWrite + Send + Unpin>;
