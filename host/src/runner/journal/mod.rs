//! A readable record of an agent's turns: lines of JSON, in the agent's directory in `runs/`.
//!
//! The runner appends to it through a [`Journal`]. Any other process can read and follow it through a [`Reader`].

mod files;
mod line;
mod paging;
mod reader;
mod writer;

pub(super) use files::Files;
pub use line::{Happening, Line, shorten};
pub use paging::Span;
pub use reader::{Position, Reader, add_last_actions};
pub use writer::{Entry, Journal};
