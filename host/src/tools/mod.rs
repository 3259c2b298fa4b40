//! The tools, which MCP over stdio, MCP over HTTP and the command line share.
//!
//! A tool is the type of its arguments, and that type's doc comments are what a model reads. `table` lists the tools
//! and `dispatch` runs them.

// The tools, in one module for each interface of the WIT.
mod attachments;
mod claims;
mod delivery;
mod digests;
mod members;
mod messages;
mod rooms;
mod search;
mod tasks;

// What they are built from and run by.
mod arguments;
mod call;
mod caller;
mod client;
mod coercion;
mod dispatch;
pub mod metrics;
mod open_waits;
mod references;
mod reply;
mod roles;
mod schema;
mod scope;
mod table;
mod tool;
mod unknown_fields;
pub mod wire;

pub use call::AfterClear;
use call::Call;
pub use caller::{Caller, UncertainName};
pub use client::{CallingClient, WaitObserver};
pub use dispatch::Tools;
pub use reply::Reply;
pub use roles::tools_of;
pub use scope::RunScope;
pub use table::{Entry, all, find, is_wait};
use tool::{Effect, Tool};
pub use wire::success;
