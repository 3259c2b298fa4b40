//! Stopping the server so that every request that has reached it is answered.
//!
//! When the process is asked to end, waits return at once, and the server then goes through these steps:
//!
//! 1. It accepts the connections that the system has queued, because closing the port would reset them.
//! 2. It reads the requests that have arrived, because hyper drops a connection on which it has not read one.
//! 3. It closes each connection once its response has been sent.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use axum::serve::Listener;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::limits::{Limits, MAX_REQUESTS};
use crate::env::NamedDuration;

/// Each pause lets the runtime ask the system which connections have input. It learns of at most 1024 each time.
const READING_PAUSES: usize = MAX_REQUESTS / 1024 + 2;
const PAUSE: Duration = Duration::from_millis(10);
/// Thousands of waits can take many seconds to answer on a busy machine. With [`GRACE`], this stays under the 30
/// seconds after which Kubernetes kills a process.
const GRACE_FOR_WAITS: Duration = Duration::from_secs(25);
/// How long other requests have to finish once the waits are answered.
const GRACE: NamedDuration = NamedDuration::new("shutdown-grace", Duration::from_secs(3));

/// A listener that, when the server stops, hands over the connections that are queued and then closes its port.
pub struct DrainingListener {
    /// It is `None` once the port is closed.
    open: Option<TcpListener>,
    address: SocketAddr,
    queued: Vec<(TcpStream, SocketAddr)>,
    stopping: CancellationToken,
    drained: CancellationToken,
}

impl DrainingListener {
    pub fn new(listener: TcpListener, stopping: CancellationToken) -> io::Result<Self> {
        let address = listener.local_addr()?;
        Ok(Self { open: Some(listener), address, queued: Vec::new(), stopping, drained: CancellationToken::new() })
    }

    /// The future ends when the server is stopping, and has read every request that had arrived by then.
    pub fn all_requests_read(&self) -> impl Future<Output = ()> + use<> {
        let drained = self.drained.clone();
        async move {
            drained.cancelled().await;
            for _ in 0..READING_PAUSES {
                tokio::time::sleep(PAUSE).await;
            }
        }
    }
}

impl Listener for DrainingListener {
    type Io = TcpStream;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (TcpStream, SocketAddr) {
        if let Some(listener) = &mut self.open
            && let Some(connection) = self.stopping.run_until_cancelled(Listener::accept(listener)).await
        {
            return connection;
        }
        if let Some(listener) = self.open.take()
            && let Err(error) = accept_queued(listener, &mut self.queued)
        {
            tracing::warn!("cannot accept the last connections: {error}");
        }
        if let Some(connection) = self.queued.pop() {
            return connection;
        }
        self.drained.cancel();
        std::future::pending().await
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        Ok(self.address)
    }
}

/// Asks the system directly, because the runtime may not have heard of the latest connections yet.
fn accept_queued(listener: TcpListener, queued: &mut Vec<(TcpStream, SocketAddr)>) -> io::Result<()> {
    let listener = listener.into_std()?;
    for _ in 0..MAX_REQUESTS {
        match listener.accept() {
            Ok((stream, address)) => {
                stream.set_nonblocking(true)?;
                queued.push((TcpStream::from_std(stream)?, address));
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
            // That client has gone already.
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Returns when the requests that are still open have had long enough, such as those whose clients do not read.
pub async fn grace_period(limits: &Limits) {
    let deadline = Instant::now() + GRACE_FOR_WAITS;
    while limits.has_long_requests() && Instant::now() < deadline {
        tokio::time::sleep(PAUSE).await;
    }
    tokio::time::sleep(GRACE.get()).await;
}
