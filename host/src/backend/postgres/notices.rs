//! Hearing of other processes' writes, through LISTEN and NOTIFY. A notice that is lost only delays a look.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::sync::broadcast;
use tokio_postgres::AsyncMessage;
use tokio_util::task::AbortOnDropHandle;

use super::pool::{self, Pool};
use super::tokens::Passes;
use crate::backend::changes::{self, Change, Watch};

/// Within the 10 seconds for which a look shows an agent as waiting.
const POLL_BESIDE_NOTICES: Duration = Duration::from_secs(5);
const POLL_WITHOUT_NOTICES: Duration = Duration::from_secs(1);
const RECONNECT_EVERY: Duration = Duration::from_millis(250);

/// A notice's text is one of these, then a name.
#[derive(Clone, Copy)]
pub enum Notice {
    Log,
    Listing,
    Revoked,
}

impl Notice {
    pub fn of(self, name: &str) -> String {
        format!("{}{name}", self.prefix())
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Log => "log ",
            Self::Listing => "listing ",
            Self::Revoked => "revoked ",
        }
    }
}

pub struct Listener {
    ears: Arc<Ears>,
    /// Started on first use, because it takes a connection.
    task: OnceLock<AbortOnDropHandle<()>>,
}

struct Ears {
    pool: Arc<Pool>,
    passes: Arc<Passes>,
    uses_notices: bool,
    is_listening: AtomicBool,
    changes: broadcast::Sender<Change>,
}

impl Listener {
    pub fn new(pool: Arc<Pool>, passes: Arc<Passes>, uses_notices: bool) -> Self {
        let ears = Ears { pool, passes, uses_notices, is_listening: false.into(), changes: changes::queue() };
        Self { ears: ears.into(), task: OnceLock::new() }
    }

    pub fn start(&self) {
        self.task.get_or_init(|| {
            let ears = self.ears.clone();
            AbortOnDropHandle::new(tokio::spawn(async move {
                tokio::join!(ears.keep_listening(), ears.passes.keep_checking(&ears.pool));
            }))
        });
    }

    pub fn is_listening(&self) -> bool {
        self.ears.is_listening.load(Relaxed)
    }
}

impl Watch for Listener {
    fn queue(&self) -> &broadcast::Sender<Change> {
        &self.ears.changes
    }

    fn cover(&self, _: &[String]) -> Option<Duration> {
        self.start();
        Some(match self.ears.uses_notices {
            false => changes::POLL_ALONE,
            true if self.is_listening() => POLL_BESIDE_NOTICES,
            true => POLL_WITHOUT_NOTICES,
        })
    }
}

impl Ears {
    async fn keep_listening(&self) {
        if !self.uses_notices {
            return;
        }
        loop {
            self.listen().await;
            self.is_listening.store(false, Relaxed);
            tokio::time::sleep(RECONNECT_EVERY).await;
        }
    }

    /// Until the connection is lost.
    async fn listen(&self) -> Option<()> {
        let connecting = self.pool.url.config.connect(self.pool.tls.clone());
        let (client, mut connection) =
            tokio::time::timeout(self.pool.url.connect_within(), connecting).await.ok()?.ok()?;
        let hearing = async {
            while let Some(Ok(message)) = std::future::poll_fn(|cx| connection.poll_message(cx)).await {
                if let AsyncMessage::Notification(notice) = message {
                    self.hear(notice.payload());
                }
            }
        };
        // Asking again and again is how a connection that has gone silent is noticed.
        let asking = async {
            while let Ok(Ok(())) = tokio::time::timeout(pool::USUAL, client.batch_execute("listen agent_rooms")).await {
                if !self.is_listening.swap(true, Relaxed) {
                    let _ = self.changes.send(Change::Unknown);
                }
                tokio::time::sleep(POLL_BESIDE_NOTICES).await;
            }
        };
        tokio::select! { () = hearing => None, () = asking => None }
    }

    fn hear(&self, text: &str) {
        let name = |notice: Notice| text.strip_prefix(notice.prefix());
        name(Notice::Revoked).inspect(|hash| self.passes.end(hash));
        let log = name(Notice::Log).map(|room| Change::Log(room.into()));
        let change = log.or_else(|| name(Notice::Listing).map(|room| Change::Listing(room.into())));
        change.map(|change| self.changes.send(change));
    }
}
