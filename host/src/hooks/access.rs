//! How a hook reaches the rooms: through its client's server if that answers, or else by opening them itself.
//!
//! Opening the sandbox, and connecting to a database, take many times longer than all the rest of a hook.

use std::cell::Cell;
use std::time::Duration;

use anyhow::{Error, Result};
use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared};

use super::questions::{Answer, Channel, Question, socket_of};
use crate::Rooms;
use crate::env::NamedDuration;
use crate::platform::{Process, Socket};
use crate::sessions::evidence::ReadPositions;
use crate::types::ActionCheck;

/// A server that takes longer may be stopped. This leaves it time for a few round trips to a distant database.
const PATIENCE: NamedDuration = NamedDuration::new("server-answer", Duration::from_millis(250));

pub struct Access<'a> {
    /// It is `None` once the server has failed to answer, so that a hook waits for it only once.
    server: Cell<Option<Server>>,
    /// It runs when it is first awaited, and keeps its outcome.
    own_rooms: Shared<LocalBoxFuture<'a, Result<Rooms, String>>>,
}

enum Server {
    At(Socket),
    Connected(Channel),
}

impl<'a> Access<'a> {
    /// `store` describes the rooms that `open` would open.
    pub fn new(client: Option<Process>, store: Option<&str>, open: impl Future<Output = Result<Rooms>> + 'a) -> Self {
        let server = client.zip(store).map(|(client, store)| Server::At(socket_of(client, store)));
        let open = async { open.await.map_err(|error| format!("{error:#}")) };
        Self { server: Cell::new(server), own_rooms: open.boxed_local().shared() }
    }

    /// Opens the rooms in this process.
    pub async fn open(&self) -> Result<Rooms> {
        self.own_rooms.clone().await.map_err(Error::msg)
    }

    pub async fn check_action(&self, agent: &str, paths: &[String]) -> Result<ActionCheck> {
        match self.ask(Question::CheckAction { agent: agent.into(), paths: paths.into() }).await {
            Some(Answer::Checked(check)) => Ok(check),
            _ => Ok(self.open().await?.check_action(agent, paths).await?),
        }
    }

    /// False only if the server has looked just now, and has found none.
    pub async fn may_have_mail(&self, agent: &str) -> bool {
        !matches!(self.ask(Question::HasMail { agent: agent.into() }).await, Some(Answer::HasMail(false)))
    }

    async fn ask(&self, question: Question) -> Option<Answer> {
        let server = self.server.take()?;
        let exchange = async {
            let mut channel = match server {
                Server::At(socket) => Channel::new(socket.connect().await.ok()?),
                Server::Connected(channel) => channel,
            };
            channel.send(&question).await?;
            let answer = channel.receive().await?;
            self.server.set(Some(Server::Connected(channel)));
            Some(answer)
        };
        tokio::time::timeout(PATIENCE.get(), exchange).await.ok()?
    }
}

impl ReadPositions for Access<'_> {
    async fn mark_read(&self, token: &str) -> Result<()> {
        match self.ask(Question::MarkRead { token: token.into() }).await {
            Some(Answer::Marked) => Ok(()),
            _ => Ok(self.open().await?.mark_read(token).await?),
        }
    }
}
