//! Sockets by which the processes that one client has started reach each other. Only their user can connect.
//!
//! They are at `/tmp/agent-rooms-UID/PID/NAME`, where the pid is the client's. In a data directory their paths could be
//! too long, and they would trip up programs that copy a repository. `TMPDIR` is not used, because some clients give it
//! to their hooks and not to their servers.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::net::{UnixListener, UnixStream};
use tokio::time::sleep;

use super::process::Process;
use super::unix::create_private_dir;
use crate::env;

/// The pause before another attempt to listen or to accept.
const RETRY_PAUSE: Duration = Duration::from_millis(50);

pub type Connection = UnixStream;

pub struct Socket {
    user_dir: PathBuf,
    client_dir: PathBuf,
    path: PathBuf,
}

impl Socket {
    pub fn of(client_pid: u32, name: &str) -> Self {
        let parent = std::env::var_os(env::TEST_SOCKETS_IN).unwrap_or("/tmp".into());
        let user_dir = Path::new(&parent).join(format!("agent-rooms-{}", own_user()));
        let client_dir = user_dir.join(client_pid.to_string());
        Self { path: client_dir.join(name), client_dir, user_dir }
    }

    /// Fails at once unless a process of this user listens.
    pub async fn connect(&self) -> io::Result<Connection> {
        self.check_is_private()?;
        let connection = UnixStream::connect(&self.path).await?;
        if is_own_user(&connection) { Ok(connection) } else { Err(ErrorKind::PermissionDenied.into()) }
    }

    /// Passes each connection to `serve`, until this future is dropped. While another process listens on the socket,
    /// this one waits to take its place.
    pub async fn listen(&self, serve: impl Fn(Connection)) -> io::Result<()> {
        create_private_dir(&self.user_dir)?;
        self.check_is_private()?;
        let listener = loop {
            if let Some(listener) = self.bind_if_free().await? {
                break listener;
            }
            match self.connect().await {
                // Nothing is sent on this connection, so the read returns when the other process ends.
                Ok(mut connection) => _ = connection.read_u8().await,
                Err(_) => sleep(RETRY_PAUSE).await,
            }
        };
        self.remove_those_of_ended_clients().await;
        loop {
            match listener.socket.accept().await {
                Ok((connection, _)) if is_own_user(&connection) => serve(connection),
                Ok(_) => {}
                // This process may be out of descriptors for now.
                Err(_) => sleep(RETRY_PAUSE).await,
            }
        }
    }

    /// Anyone can make a directory of our name in `/tmp`, and could then choose where a connection leads.
    fn check_is_private(&self) -> io::Result<()> {
        let dir = fs::symlink_metadata(&self.user_dir)?;
        if dir.is_dir() && dir.uid() == own_user() && dir.mode() & 0o077 == 0 {
            return Ok(());
        }
        Err(io::Error::other(format!("{} is not a directory that only you can use", self.user_dir.display())))
    }

    async fn bind_if_free(&self) -> io::Result<Option<Listener>> {
        create_private_dir(&self.client_dir)?;
        // Without the lock, two processes could both find the socket abandoned, and one remove the other's new one.
        let lock = File::open(&self.client_dir)?;
        if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            return Ok(None);
        }
        remove_if_abandoned(&self.path).await;
        match UnixListener::bind(&self.path) {
            Ok(socket) => Ok(Some(Listener { socket, path: self.path.clone() })),
            Err(error) if error.kind() == ErrorKind::AddrInUse => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Clients often kill their servers, which then leave their sockets behind.
    async fn remove_those_of_ended_clients(&self) {
        for client_dir in entries(&self.user_dir) {
            let pid = client_dir.file_name().and_then(|name| name.to_str()?.parse().ok());
            if pid.is_none_or(Process::is_pid_in_use) {
                continue;
            }
            // A client in a container can seem to have ended, so each socket is tried before it is removed.
            for socket in entries(&client_dir) {
                remove_if_abandoned(&socket).await;
            }
            // This fails if a socket is left.
            let _ = fs::remove_dir(client_dir);
        }
    }
}

/// Removes its socket's file when it is dropped.
struct Listener {
    socket: UnixListener,
    path: PathBuf,
}

impl Drop for Listener {
    fn drop(&mut self) {
        // If the file stays, a later listener removes it.
        let _ = fs::remove_file(&self.path);
    }
}

async fn remove_if_abandoned(socket: &Path) {
    if UnixStream::connect(socket).await.is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused) {
        // Another process may have removed it first.
        let _ = fs::remove_file(socket);
    }
}

fn entries(dir: &Path) -> Vec<PathBuf> {
    fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn is_own_user(connection: &Connection) -> bool {
    connection.peer_cred().is_ok_and(|peer| peer.uid() == own_user())
}

fn own_user() -> u32 {
    // SAFETY: the call takes no pointer.
    unsafe { libc::geteuid() }
}
