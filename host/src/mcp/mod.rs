//! The MCP server, and its transport on stdio. `http` has the other transport.

pub mod connection;
pub mod envelope;
pub mod ledger;
pub mod legacy;
pub mod stdio;

mod habits;
mod instructions;
mod lines;
mod resources;
mod server;

pub use server::Server;
