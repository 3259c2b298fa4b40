//! The MCP state that outlives a request.

use std::sync::Arc;
use std::time::Duration;

use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;

use crate::Rooms;
use crate::mcp::ledger::Ledger;

/// This is long because agents work for long without a call, and not every client recovers from a lost session.
const IDLE_SESSION_TIMEOUT: Duration = Duration::from_secs(3600);

pub struct Sessions {
    /// Only the revisions of MCP that begin with `initialize` have sessions.
    pub manager: Arc<LocalSessionManager>,
    pub ledger: Arc<Ledger>,
}

impl Sessions {
    pub fn new(rooms: Rooms) -> Self {
        let mut manager = LocalSessionManager::default();
        manager.session_config.keep_alive = Some(IDLE_SESSION_TIMEOUT);
        Self { manager: manager.into(), ledger: Ledger::new(rooms).into() }
    }

    pub async fn count(&self) -> usize {
        self.manager.sessions.read().await.len()
    }

    pub fn has_any(&self) -> bool {
        match self.manager.sessions.try_read() {
            Ok(sessions) => !sessions.is_empty(),
            // A session is being added or removed.
            Err(_) => true,
        }
    }
}
