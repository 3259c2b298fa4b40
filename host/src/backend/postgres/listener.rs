//! Receives the notices of all processes, through LISTEN. Waiters also poll, so a lost notice only delays them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::sync::broadcast;
use tokio::time::timeout;
use tokio_postgres::AsyncMessage;
use tokio_util::task::AbortOnDropHandle;

use super::notice::Notice;
use super::pool::{CALL_TIMEOUT, Pool};
use super::revocations::Revocations;
use crate::backend::changes::{self, Change, ChangeSource};
use crate::env::NamedDuration;

/// How often to poll even though notices arrive. A poll shows an agent as waiting for 10 seconds, so this is less.
const POLL_BESIDE_NOTICES: NamedDuration = NamedDuration::new("poll-beside-notices", Duration::from_secs(5));
const POLL_WHILE_RECONNECTING: Duration = Duration::from_secs(1);
const RECONNECT_EVERY: Duration = Duration::from_millis(250);

pub struct Listener {
    shared: Arc<Shared>,
    /// Started on first use, because it takes up a connection.
    task: OnceLock<AbortOnDropHandle<()>>,
}

/// What the listener shares with its task.
struct Shared {
    pool: Arc<Pool>,
    revocations: Arc<Revocations>,
    uses_notices: bool,
    is_listening: AtomicBool,
    changes: broadcast::Sender<Change>,
}

impl Listener {
    pub fn new(pool: Arc<Pool>, revocations: Arc<Revocations>, uses_notices: bool) -> Self {
        let shared =
            Shared { pool, revocations, uses_notices, is_listening: false.into(), changes: changes::channel() };
        Self { shared: shared.into(), task: OnceLock::new() }
    }

    /// Begins to listen, and to poll for revoked tokens, unless it has begun already.
    pub fn start(&self) {
        self.task.get_or_init(|| {
            let shared = self.shared.clone();
            AbortOnDropHandle::new(tokio::spawn(async move {
                tokio::join!(shared.keep_listening(), shared.revocations.keep_polling(&shared.pool));
            }))
        });
    }

    pub fn is_listening(&self) -> bool {
        self.shared.is_listening.load(Relaxed)
    }
}

impl ChangeSource for Listener {
    fn subscribe(&self) -> broadcast::Receiver<Change> {
        self.shared.changes.subscribe()
    }

    /// One channel carries the notices of all rooms.
    fn watch(&self, _: &[String]) -> Option<Duration> {
        self.start();
        if !self.shared.uses_notices {
            Some(changes::POLL_WITHOUT_REPORTS)
        } else if self.is_listening() {
            Some(POLL_BESIDE_NOTICES.get())
        } else {
            Some(POLL_WHILE_RECONNECTING)
        }
    }
}

impl Shared {
    async fn keep_listening(&self) {
        if !self.uses_notices {
            return;
        }
        loop {
            self.listen_until_disconnected().await;
            self.is_listening.store(false, Relaxed);
            tokio::time::sleep(RECONNECT_EVERY).await;
        }
    }

    async fn listen_until_disconnected(&self) {
        let connecting = self.pool.connector.open();
        let (client, mut connection) = match timeout(self.pool.url.connect_timeout(), connecting).await {
            Ok(Ok(connected)) => connected,
            Ok(Err(error)) if error.as_db_error().is_some() => return,
            // A server that is idle has no other way to learn of an outage.
            _ => return self.pool.contact.note_failure(),
        };
        let receive = async {
            while let Some(Ok(message)) = std::future::poll_fn(|cx| connection.poll_message(cx)).await {
                if let AsyncMessage::Notification(notification) = message {
                    self.handle(notification.payload());
                }
            }
        };
        // One LISTEN would do. It is repeated in order to find out when the connection has gone silent.
        let subscribe = async {
            while let Ok(Ok(())) = timeout(CALL_TIMEOUT.get(), client.batch_execute("listen agent_rooms")).await {
                let was_listening = self.is_listening.swap(true, Relaxed);
                if !was_listening {
                    self.report(Change::Unknown);
                }
                tokio::time::sleep(POLL_BESIDE_NOTICES.get()).await;
            }
        };
        tokio::select! { () = receive => {}, () = subscribe => {} }
    }

    fn handle(&self, payload: &str) {
        match Notice::parse(payload) {
            Some(Notice::Log(room)) => self.report(Change::Log(room.into())),
            Some(Notice::Listing(room)) => self.report(Change::Listing(room.into())),
            Some(Notice::Released(room)) => self.report(Change::Released(room.into())),
            Some(Notice::Revoked(hash)) => self.revocations.revoke(hash),
            None => {}
        }
    }

    fn report(&self, change: Change) {
        // This fails only if nobody is waiting.
        let _ = self.changes.send(change);
    }
}
