//! `setup`: registers our server and hooks in the client's files in the current directory, and keeps all else in
//! those files as it is.

pub mod program;

mod apply;
mod plan;

pub use apply::apply;
pub use plan::{Action, check_files, has_guard, plan, registered_launch};
