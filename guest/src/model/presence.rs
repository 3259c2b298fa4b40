//! Whether an agent is online, judged by its last action and by the heartbeats of its server.

/// How often an agent's server sends a heartbeat.
pub const HEARTBEAT_MS: u64 = 5000;
pub const HEARTBEAT_OVERDUE_MS: u64 = 2 * HEARTBEAT_MS;
/// How long an agent with a server stays online after the last heartbeat.
const SERVED_ONLINE_MS: u64 = 25_000;
/// How long an agent without a server stays online after its last action.
pub const SERVERLESS_ONLINE_MS: u64 = 300_000;

/// When each [`PresenceEvent`] last happened, in milliseconds since 1970, or 0 if it never did.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Presence {
    pub acted_ms: u64,
    pub beat_ms: u64,
    pub signed_off_ms: u64,
}

/// An agent's wait in a room, as it last reported it. The default means that it is not waiting.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Waiting {
    pub since_ms: u64,
    /// The message whose replies alone end the wait.
    pub reply_to: Option<u64>,
    /// Whether it waits for keys that others hold.
    pub for_claim: bool,
}

#[derive(Clone, Copy)]
pub enum PresenceEvent {
    /// The agent made a call.
    Acted,
    /// The agent's server is running. This also cancels an earlier `SignedOff`.
    Heartbeat,
    /// The agent's server has shut down.
    SignedOff,
}

impl Presence {
    /// Whether the agent last acted through a server of its own.
    fn has_server(&self) -> bool {
        let served_until =
            if self.signed_off_ms == 0 { self.beat_ms + HEARTBEAT_OVERDUE_MS } else { self.signed_off_ms };
        self.beat_ms != 0 && self.acted_ms <= served_until
    }

    /// When the agent's server last ran, to within half a heartbeat. `None` if the agent has no server.
    pub fn server_last_lived_ms(&self) -> Option<u64> {
        if !self.has_server() {
            None
        } else if self.signed_off_ms == 0 {
            Some(self.beat_ms + HEARTBEAT_MS / 2)
        } else {
            Some(self.signed_off_ms)
        }
    }

    pub fn is_online(&self, now_ms: u64) -> bool {
        if self.has_server() {
            self.signed_off_ms == 0 && now_ms < self.beat_ms + SERVED_ONLINE_MS
        } else {
            now_ms < self.acted_ms + SERVERLESS_ONLINE_MS
        }
    }
}
