//! On Windows nothing listens, so each hook opens the rooms itself.

use std::io;

pub type Connection = tokio::io::Empty;

pub struct Socket;

impl Socket {
    pub fn of(_client_pid: u32, _name: &str) -> Self {
        Self
    }

    pub async fn connect(&self) -> io::Result<Connection> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub async fn listen(&self, _serve: impl Fn(Connection)) -> io::Result<()> {
        Ok(())
    }
}
