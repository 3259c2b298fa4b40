//! Keeps the agents that act through a server online for as long as it runs.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::sync::watch;

use crate::backend::Serving;
use crate::{ErrorKind, Result, Rooms};

/// As the WIT asks of `keep-alive`.
const BEAT: Duration = Duration::from_secs(5);
/// A server that has missed two beats is no rival any more.
const SERVES_FOR: Duration = Duration::from_secs(12);

/// Presence is only a hint, so its failures are left for the calls that matter to report.
pub struct Heartbeat {
    rooms: Rooms,
    agents: watch::Sender<BTreeMap<String, Serving>>,
    /// Then the other server of its name is no rival, but what started its client.
    pub is_under_run: bool,
}

impl Heartbeat {
    pub fn new(rooms: Rooms) -> Self {
        Self { rooms, agents: watch::Sender::default(), is_under_run: false }
    }

    /// Fails only for a name that no agent can have.
    pub async fn include(&self, agent: &str) -> Result<()> {
        if !self.agents.borrow().contains_key(agent) {
            match self.beat(agent).await {
                Err(error) if error.kind == ErrorKind::Validation => return Err(error),
                _ => {
                    self.agents.send_modify(|agents| _ = agents.insert(agent.into(), self.rooms.backend().serve(agent)))
                }
            }
        }
        Ok(())
    }

    /// Whether another server acts under a name that this one includes.
    pub async fn has_rival(&self, agent: &str) -> bool {
        let ours = self.agents.borrow().get(agent).cloned();
        self.rooms.backend().is_served(agent, ours).await
    }

    async fn beat(&self, agent: &str) -> Result<()> {
        self.rooms.keep_alive(agent).await?;
        self.rooms.backend().serve_for(agent, SERVES_FOR).await;
        Ok(())
    }

    pub fn is_idle(&self) -> bool {
        self.agents.borrow().is_empty()
    }

    /// Beats while `work` runs, then signs everyone off.
    pub async fn during<T>(&self, work: impl Future<Output = T>) -> T {
        let beating = async {
            let _ = self.agents.subscribe().wait_for(|agents| !agents.is_empty()).await;
            loop {
                tokio::time::sleep(BEAT).await;
                for agent in self.agents() {
                    let _ = self.beat(&agent).await;
                }
            }
        };
        let outcome = tokio::select! { outcome = work => outcome, never = beating => never };
        for agent in self.agents() {
            self.rooms.backend().serve_for(&agent, Duration::ZERO).await;
            if !self.has_rival(&agent).await {
                let _ = self.rooms.sign_off(&agent).await;
            }
        }
        outcome
    }

    fn agents(&self) -> Vec<String> {
        self.agents.borrow().keys().cloned().collect()
    }
}
