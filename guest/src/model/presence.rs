//! What an agent's signs of life mean.

pub const BEAT_MS: u64 = 5000;
pub const BEAT_OVERDUE_MS: u64 = 2 * BEAT_MS;
const SERVED_ONLINE_MS: u64 = 25_000;
pub const SERVERLESS_ONLINE_MS: u64 = 300_000;

/// Times, each 0 for never.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Presence {
    pub acted_ms: u64,
    pub beat_ms: u64,
    pub signed_off_ms: u64,
}

/// What an agent last said about its waiting in a room. The default is that it does not.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Waiting {
    pub since_ms: u64,
    /// The message whose replies alone end the wait.
    pub reply_to: Option<u64>,
}

#[derive(Clone, Copy)]
pub enum Sign {
    Acted,
    /// Also takes back a signing off.
    Beat,
    SignedOff,
}

impl Presence {
    /// Whether the agent last acted through a server of its own.
    fn is_served(&self) -> bool {
        let served_until = if self.signed_off_ms == 0 { self.beat_ms + BEAT_OVERDUE_MS } else { self.signed_off_ms };
        self.beat_ms != 0 && self.acted_ms <= served_until
    }

    /// Until when the agent's server is known to have run, to within half a beat. `None` if it has none.
    pub fn server_last_lived_ms(&self) -> Option<u64> {
        self.is_served().then_some(if self.signed_off_ms == 0 {
            self.beat_ms + BEAT_MS / 2
        } else {
            self.signed_off_ms
        })
    }

    pub fn is_online(&self, now_ms: u64) -> bool {
        match self.is_served() {
            true => self.signed_off_ms == 0 && now_ms < self.beat_ms + SERVED_ONLINE_MS,
            false => now_ms < self.acted_ms + SERVERLESS_ONLINE_MS,
        }
    }
}
