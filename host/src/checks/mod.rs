//! What the merge queue is checking, and the check's output, kept in `checks/` for the page.
//!
//! The queue writes these files, and any server on the same data directory reads them. Only the last check is kept.

mod files;
mod recording;
mod text;

pub use files::{CheckFiles, Outcome, Stage, Subject};
pub use recording::Recording;
