//! A connection URL, as libpq reads it.

use std::path::PathBuf;
use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};

use super::password;
use super::tls::Verify;
use crate::{Error, Result};

const SCHEMES: [&str; 2] = ["postgres://", "postgresql://"];
const DEFAULT_PORT: u16 = 5432;
const CONNECT_WITHIN: Duration = Duration::from_secs(3);

/// It has no `Debug`, so that its password cannot be printed by accident.
pub struct Url {
    pub config: Config,
    pub verify: Verify,
    pub root_file: Option<PathBuf>,
    /// As it was given, less the password.
    pub public: String,
    pub holds_password: bool,
}

pub fn is_url(text: &str) -> bool {
    SCHEMES.iter().any(|scheme| text.trim_start().starts_with(scheme))
}

fn wrong(why: impl std::fmt::Display) -> Error {
    Error::validation(format!("the database URL is not usable: {why}"))
}

impl Url {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let (scheme, rest) = text
            .split_once("://")
            .filter(|_| is_url(text))
            .ok_or_else(|| wrong("it must look like postgres://USER@HOST:PORT/DATABASE"))?;
        let (login, rest) = rest.split_at(rest.find('@').map_or(0, |at| at + 1));
        // Part of a password would be taken for the host, and shown.
        if rest.contains('@')
            || login.split(':').next().is_some_and(|user| user.contains(['/', '?']))
            || login.contains("password=")
        {
            return Err(wrong("write any @ but the one before the host as %40"));
        }
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        let parameters = || query.split('&').filter(|pair| !pair.is_empty());
        let without = |names: &[&str]| {
            let kept = parameters().filter(|pair| !names.iter().any(|name| pair.split('=').next() == Some(name)));
            Some(Vec::from_iter(kept).join("&"))
                .filter(|kept| !kept.is_empty())
                .map_or(String::new(), |kept| format!("?{kept}"))
        };
        let value = |name| {
            let encoded = parameters().rev().find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
            Some(percent_encoding::percent_decode_str(encoded).decode_utf8_lossy().into_owned())
        };
        // The driver knows neither of these as libpq does.
        let for_driver = format!("{scheme}://{login}{place}{}", without(&["sslmode", "sslrootcert"]));
        let mut config: Config = for_driver.parse().map_err(|error| match value("password") {
            // The driver would quote the rest of a password as an unknown parameter.
            Some(_) => wrong("its port or a parameter is not valid; write any & in the password as %26"),
            None => wrong(super::failure::cause(&error)),
        })?;
        let root_file = value("sslrootcert");
        let (mode, verify) = match value("sslmode").as_deref() {
            Some("disable") => (SslMode::Disable, Verify::Nothing),
            None if root_file.as_deref() == Some("system") => (SslMode::Require, Verify::ChainAndName),
            None | Some("allow" | "prefer") => (SslMode::Prefer, Verify::Nothing),
            Some("require") if root_file.is_none() => (SslMode::Require, Verify::Nothing),
            Some("require" | "verify-ca") => (SslMode::Require, Verify::Chain),
            Some("verify-full") => (SslMode::Require, Verify::ChainAndName),
            Some(_) => return Err(wrong("sslmode must be disable, allow, prefer, require, verify-ca or verify-full")),
        };
        config.ssl_mode(mode);
        let holds_password = config.get_password().is_some();
        fill_in(&mut config);
        let user = login.split([':', '@']).next().filter(|user| !user.is_empty()).map(|user| format!("{user}@"));
        let public = format!("{scheme}://{}{place}{}", user.unwrap_or_default(), without(&["password"]));
        Ok(Self {
            config,
            verify,
            root_file: root_file.filter(|file| file != "system").map(Into::into),
            public,
            holds_password,
        })
    }

    /// Like `db.example:5432`.
    pub fn hosts(&self) -> String {
        Vec::from_iter(places(&self.config).map(|(host, port)| format!("{host}:{port}"))).join(",")
    }

    /// For all its hosts together.
    pub fn connect_within(&self) -> Duration {
        *self.config.get_connect_timeout().unwrap_or(&CONNECT_WITHIN) * places(&self.config).count() as u32
    }
}

fn places(config: &Config) -> impl Iterator<Item = (String, u16)> {
    let names = config.get_hosts().iter().map(|host| match host {
        Host::Tcp(name) => name.clone(),
        #[cfg(unix)]
        Host::Unix(dir) => dir.display().to_string(),
    });
    let ports = config.get_ports();
    names.enumerate().map(|(at, name)| (name, *ports.get(at).or(ports.first()).unwrap_or(&DEFAULT_PORT)))
}

fn fill_in(config: &mut Config) {
    if config.get_hosts().is_empty() {
        config.host(config.get_hostaddrs().first().map_or("localhost".into(), ToString::to_string));
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECT_WITHIN);
    }
    if config.get_application_name().is_none() {
        config.application_name(env!("CARGO_PKG_NAME"));
    }
    if config.get_password().is_none() {
        let user = config.get_user().map(String::from).or_else(|| whoami::username().ok()).unwrap_or_default();
        let database = config.get_dbname().unwrap_or(&user);
        let found = places(config).find_map(|(host, port)| password::find([&host, &port.to_string(), database, &user]));
        found.map(|password| config.password(password));
    }
}
