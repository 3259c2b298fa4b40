//! The server's settings, and the state that all requests share.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::farewell::Farewell;
use super::limits::Limits;
use super::scopes::TokenScopes;
use crate::backend::Backend;
use crate::tools::Caller;

pub struct Config {
    /// Whether a request needs a bearer token. If not, anyone is let in, and may act under any name.
    pub needs_tokens: bool,
    /// The name under which the page acts when there are no tokens.
    pub person: String,
    /// The host names by which the server may be reached, in addition to `localhost` and its own addresses.
    pub allowed_hosts: Vec<String>,
    /// Whether to offer the tools of `--legacy-tools`.
    pub legacy: bool,
    /// Where runners on this machine keep their logs. A server on a database may have no such directory.
    pub data_dir: Option<PathBuf>,
}

pub struct App {
    pub backend: Arc<Backend>,
    pub scopes: TokenScopes,
    pub config: Config,
    pub address: SocketAddr,
    pub limits: Limits,
    pub farewell: Farewell,
    /// Cancelled when the server is to stop.
    pub stopping: CancellationToken,
}

impl App {
    /// The name under which a request of the page acts.
    pub fn name_of<'a>(&'a self, caller: &'a Caller) -> &'a str {
        caller.pinned.as_ref().unwrap_or(&self.config.person)
    }
}
