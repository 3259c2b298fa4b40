//! Keeps the agents that act through a server online for as long as it runs.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use tokio::sync::watch;

use crate::backend::Serving;
use crate::env::NamedDuration;
use crate::minor_failures::tolerate;
use crate::types::Run;
use crate::{ErrorKind, Result, Rooms};

/// How often the WIT asks a host to call `keep-alive`.
pub const BEAT: NamedDuration = NamedDuration::new("heartbeat", Duration::from_secs(5));
/// For how long a beat marks an agent's name as in use by this server. It is a little more than two beats.
const SERVES_FOR: NamedDuration = NamedDuration::new("serves-for", Duration::from_secs(12));
/// How often we look whether the name of a server that may be dead has become free.
const RIVAL_INTERVAL: Duration = Duration::from_millis(200);

/// Calls `keep-alive` for a set of agents. Presence is only a hint, so a failure to record it fails no call.
pub struct Heartbeat {
    rooms: Rooms,
    agents: watch::Sender<BTreeMap<String, Serving>>,
    /// Whether `agent-rooms run` started this server's client. `run` keeps the same name online, so a second server
    /// of that name is then expected.
    pub is_under_run: bool,
    /// The run that this keeps alive as well.
    run: Option<Run>,
}

impl Heartbeat {
    pub fn new(rooms: Rooms) -> Self {
        Self { rooms, agents: watch::Sender::default(), is_under_run: false, run: None }
    }

    pub fn of_run(rooms: Rooms, run: &Run) -> Self {
        Self { run: Some(run.clone()), ..Self::new(rooms) }
    }

    /// Keeps `agent` online from now on. Fails only for a name that no agent can have.
    pub async fn include(&self, agent: &str) -> Result<()> {
        if self.agents.borrow().contains_key(agent) {
            return Ok(());
        }
        match self.beat(agent).await {
            Err(error) if error.kind == ErrorKind::Validation => return Err(error),
            outcome => tolerate("keep an agent online", outcome),
        };
        let serving = self.rooms.backend().serve(agent);
        self.agents.send_modify(|agents| {
            agents.insert(agent.into(), serving);
        });
        Ok(())
    }

    /// Whether another running server also acts as `agent`.
    pub async fn has_rival(&self, agent: &str) -> bool {
        let ours = self.agents.borrow().get(agent).cloned();
        self.rooms.backend().is_served(agent, ours).await
    }

    /// Like [`Self::has_rival`], but waits for as long as a server that has just been killed could look like one.
    pub async fn has_live_rival(&self, agent: &str) -> bool {
        let doubt = if self.rooms.backend().is_slow_to_notice_a_death() { SERVES_FOR.get() } else { Duration::ZERO };
        let certain_at = Instant::now() + doubt;
        loop {
            let is_certain = Instant::now() >= certain_at;
            let has_rival = self.has_rival(agent).await;
            if is_certain || !has_rival {
                return has_rival;
            }
            tokio::time::sleep(RIVAL_INTERVAL).await;
        }
    }

    async fn beat(&self, agent: &str) -> Result<()> {
        self.rooms.keep_alive(agent).await?;
        self.rooms.backend().serve_for(agent, SERVES_FOR.get()).await;
        if let Some(run) = &self.run {
            self.rooms.keep_running(run).await?;
        }
        Ok(())
    }

    /// Whether it keeps nobody online yet.
    pub fn is_idle(&self) -> bool {
        self.agents.borrow().is_empty()
    }

    /// Beats while `work` runs, then signs off each agent that no other server keeps online.
    pub async fn during<T>(&self, work: impl Future<Output = T>) -> T {
        let beating = async {
            let _ = self.agents.subscribe().wait_for(|agents| !agents.is_empty()).await;
            loop {
                tokio::time::sleep(BEAT.get()).await;
                self.rooms.changes().outwait_removal().await;
                for agent in self.agents() {
                    tolerate("keep an agent online", self.beat(&agent).await);
                }
            }
        };
        let outcome = tokio::select! { outcome = work => outcome, never = beating => never };
        for agent in self.agents() {
            self.rooms.backend().serve_for(&agent, Duration::ZERO).await;
            if !self.has_rival(&agent).await {
                tolerate("sign an agent off", self.rooms.sign_off(&agent).await);
            }
        }
        outcome
    }

    pub fn agents(&self) -> Vec<String> {
        self.agents.borrow().keys().cloned().collect()
    }
}
