//! Opens a connection to the first of a URL's servers that will have us.

use std::sync::Arc;

use futures::future::BoxFuture;
use tokio::task::JoinHandle;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::{Client, Config, Connection, Error, Socket};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::url::Url;

type Connected = (Client, Connection<Socket, <MakeRustlsConnect as MakeTlsConnect<Socket>>::Stream>);

#[derive(Clone)]
pub struct Connector {
    url: Arc<Url>,
    tls: MakeRustlsConnect,
}

impl Connector {
    pub fn new(url: Arc<Url>) -> crate::Result<Self> {
        Ok(Self { tls: url.tls.connector()?, url })
    }

    pub async fn open(&self) -> Result<Connected, Error> {
        let mut servers = Vec::from_iter(&self.url.servers);
        if self.url.balances_load {
            servers.sort_by_cached_key(|_| uuid::Uuid::new_v4());
        }
        let mut errors = Vec::new();
        for server in servers {
            match self.open_at(&server.config).await {
                Ok(connected) => return Ok(connected),
                Err(error) => errors.push(error),
            }
        }
        // A server that gave a reason says more than one that could not be reached.
        let best = errors.into_iter().max_by_key(|error| error.as_db_error().is_some());
        Err(best.expect("a URL has at least one server"))
    }

    async fn open_at(&self, config: &Config) -> Result<Connected, Error> {
        let error = match config.connect(self.tls.clone()).await {
            Ok(connected) => return Ok(connected),
            Err(error) => error,
        };
        // A server may offer TLS and yet let this user in only without it. libpq then tries that, if `sslmode` allows.
        let is_turned_away = error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION);
        if !is_turned_away || config.get_ssl_mode() != SslMode::Prefer {
            return Err(error);
        }
        let mut plain = config.clone();
        plain.ssl_mode(SslMode::Disable);
        match plain.connect(self.tls.clone()).await {
            Err(again) if again.code() == error.code() => Err(error),
            outcome => outcome,
        }
    }
}

impl deadpool_postgres::Connect for Connector {
    fn connect(&self, _: &Config) -> BoxFuture<'_, Result<(Client, JoinHandle<()>), Error>> {
        Box::pin(async move {
            let (client, connection) = self.open().await?;
            // If the connection fails, so does the client's next statement, which is where that is reported.
            let task = tokio::spawn(async move { drop(connection.await) });
            Ok((client, task))
        })
    }
}
