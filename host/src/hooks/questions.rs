//! What a hook may ask its client's server, which has the rooms open already. Each question and each answer is one
//! line of JSON.
//!
//! A hook that gets no answer does the work itself, and the server may still do it later. So every question must be
//! harmless if it is answered twice or late. That is why none of them hands over mail.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

use crate::platform::{Connection, Process, Socket};
use crate::types::ActionCheck;

/// A hook whose question or answer is longer than this does the work itself.
const MAX_LINE_BYTES: u64 = 4 << 20;

#[derive(Deserialize, Serialize)]
pub enum Question {
    CheckAction { agent: String, paths: Vec<String> },
    HasMail { agent: String },
    MarkRead { token: String },
}

#[derive(Deserialize, Serialize)]
pub enum Answer {
    Checked(#[serde(with = "ActionCheckFields")] ActionCheck),
    HasMail(bool),
    Marked,
}

#[derive(Deserialize, Serialize)]
#[serde(remote = "ActionCheck")]
struct ActionCheckFields {
    refusal: Option<String>,
    held_places: Vec<String>,
    warning: Option<String>,
}

/// The socket on which a client's server answers. `store` describes the rooms and the settings with which they are
/// opened. It is part of the name, as is our version, so a hook never finds a server that would answer differently.
pub fn socket_of(client: Process, store: &str) -> Socket {
    let hash = Sha256::new().chain_update(env!("CARGO_PKG_VERSION")).chain_update(store).finalize();
    // A socket's path has room for about a hundred bytes.
    Socket::of(client.pid(), &format!("{hash:.32x}"))
}

/// One end of a connection. Whatever goes wrong, its methods give `None`, and the connection is of no more use.
pub struct Channel(BufReader<Connection>);

impl Channel {
    pub fn new(connection: Connection) -> Self {
        Self(BufReader::new(connection))
    }

    pub async fn send(&mut self, value: &impl Serialize) -> Option<()> {
        let mut line = serde_json::to_vec(value).ok()?;
        line.push(b'\n');
        self.0.write_all(&line).await.ok()
    }

    pub async fn receive<T: DeserializeOwned>(&mut self) -> Option<T> {
        let mut line = Vec::new();
        (&mut self.0).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await.ok()?;
        serde_json::from_slice(line.strip_suffix(b"\n")?).ok()
    }
}
