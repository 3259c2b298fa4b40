//! Parses a connection URL in the way that libpq does.

use std::path::PathBuf;
use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};

use super::password;
use super::tls::Verify;
use crate::env::NamedDuration;
use crate::{Error, Result};

const SCHEMES: [&str; 2] = ["postgres://", "postgresql://"];
const DEFAULT_PORT: u16 = 5432;
/// How long to try each host, unless the URL has a `connect_timeout`.
const CONNECT_TIMEOUT: NamedDuration = NamedDuration::new("database-connect", Duration::from_secs(3));

/// This does not implement `Debug`, so that its password cannot be printed by accident.
pub struct Url {
    pub config: Config,
    pub verify: Verify,
    /// The file of trusted certificates. Without one, the system's are trusted.
    pub root_file: Option<PathBuf>,
    /// The URL as it was given but without the password, so that it is safe to show.
    pub public: String,
    pub holds_password: bool,
}

pub fn is_url(text: &str) -> bool {
    SCHEMES.iter().any(|scheme| text.trim_start().starts_with(scheme))
}

fn unusable(why: impl std::fmt::Display) -> Error {
    Error::validation(format!("the database URL is not usable: {why}"))
}

impl Url {
    pub fn parse(text: &str) -> Result<Self> {
        let Parts { scheme, login, location, query } = Parts::split(text.trim())?;

        // The driver does not read these two parameters as libpq does, so they are handled here.
        let for_driver = format!("{scheme}://{login}{location}{}", query.without(&["sslmode", "sslrootcert"]));
        let mut config: Config = for_driver.parse().map_err(|error| match query.get("password") {
            // After an unescaped & in a password, the driver's error would quote the rest as an unknown parameter.
            Some(_) => unusable("its port or a parameter is not valid; write any & in the password as %26"),
            None => unusable(super::failure::cause(&error)),
        })?;
        let root_file = query.get("sslrootcert");
        let (mode, verify) = tls_mode(query.get("sslmode").as_deref(), root_file.as_deref())?;
        config.ssl_mode(mode);
        let holds_password = config.get_password().is_some();
        apply_defaults(&mut config);

        let user = login.split([':', '@']).next().unwrap_or_default();
        let at_sign = if user.is_empty() { "" } else { "@" };
        let public = format!("{scheme}://{user}{at_sign}{location}{}", query.without(&["password"]));
        let root_file = root_file.filter(|file| file != "system").map(PathBuf::from);
        Ok(Self { config, verify, root_file, public, holds_password })
    }

    /// The hosts and their ports for use in a message, such as `db.example:5432`.
    pub fn hosts(&self) -> String {
        Vec::from_iter(hosts_and_ports(&self.config).map(|(host, port)| format!("{host}:{port}"))).join(",")
    }

    /// How long it may take to try all the hosts, one after another.
    pub fn connect_timeout(&self) -> Duration {
        let per_host = self.config.get_connect_timeout().copied().unwrap_or_else(|| CONNECT_TIMEOUT.get());
        per_host * hosts_and_ports(&self.config).count() as u32
    }
}

struct Parts<'a> {
    scheme: &'a str,
    /// `USER:PASSWORD@`, `USER@` or nothing.
    login: &'a str,
    /// The hosts, their ports and the name of the database.
    location: &'a str,
    query: Query<'a>,
}

impl<'a> Parts<'a> {
    fn split(text: &'a str) -> Result<Self> {
        let (scheme, rest) = match text.split_once("://") {
            Some(parts) if is_url(text) => parts,
            _ => return Err(unusable("it must look like postgres://USER@HOST:PORT/DATABASE")),
        };
        let login_length = rest.find('@').map_or(0, |at| at + 1);
        let (login, rest) = rest.split_at(login_length);
        // With an unescaped @ in a password, a part of the password would be taken for the host, and shown in errors.
        let user = login.split(':').next().unwrap_or_default();
        if rest.contains('@') || user.contains(['/', '?']) || login.contains("password=") {
            return Err(unusable("write any @ but the one before the host as %40"));
        }
        let (location, query) = rest.split_once('?').unwrap_or((rest, ""));
        Ok(Self { scheme, login, location, query: Query(query) })
    }
}

/// What follows the `?` of a URL.
struct Query<'a>(&'a str);

impl Query<'_> {
    /// The decoded value of a parameter. If it is given twice, the later one counts.
    fn get(&self, name: &str) -> Option<String> {
        let encoded = self.0.rsplit('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
        Some(percent_encoding::percent_decode_str(encoded).decode_utf8_lossy().into_owned())
    }

    /// The other parameters with a `?` before them, or nothing if there are no others.
    fn without(&self, names: &[&str]) -> String {
        let is_kept = |pair: &&str| {
            let name = pair.split('=').next().unwrap_or_default();
            !pair.is_empty() && !names.contains(&name)
        };
        let kept = Vec::from_iter(self.0.split('&').filter(is_kept));
        if kept.is_empty() { String::new() } else { format!("?{}", kept.join("&")) }
    }
}

/// Whether to encrypt, and how much of the server's certificate to check.
fn tls_mode(sslmode: Option<&str>, sslrootcert: Option<&str>) -> Result<(SslMode, Verify)> {
    Ok(match sslmode {
        Some("disable") => (SslMode::Disable, Verify::Nothing),
        None if sslrootcert == Some("system") => (SslMode::Require, Verify::ChainAndName),
        None | Some("allow" | "prefer") => (SslMode::Prefer, Verify::Nothing),
        Some("require") if sslrootcert.is_none() => (SslMode::Require, Verify::Nothing),
        Some("require" | "verify-ca") => (SslMode::Require, Verify::Chain),
        Some("verify-full") => (SslMode::Require, Verify::ChainAndName),
        Some(_) => return Err(unusable("sslmode must be disable, allow, prefer, require, verify-ca or verify-full")),
    })
}

fn hosts_and_ports(config: &Config) -> impl Iterator<Item = (String, u16)> {
    let names = config.get_hosts().iter().map(|host| match host {
        Host::Tcp(name) => name.clone(),
        #[cfg(unix)]
        Host::Unix(dir) => dir.display().to_string(),
    });
    let ports = config.get_ports();
    names.enumerate().map(|(at, name)| (name, *ports.get(at).or(ports.first()).unwrap_or(&DEFAULT_PORT)))
}

fn apply_defaults(config: &mut Config) {
    if config.get_hosts().is_empty() {
        config.host(config.get_hostaddrs().first().map_or("localhost".into(), ToString::to_string));
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECT_TIMEOUT.get());
    }
    if config.get_application_name().is_none() {
        config.application_name(env!("CARGO_PKG_NAME"));
    }
    if config.get_password().is_none() {
        let user = config.get_user().map(String::from).or_else(|| whoami::username().ok()).unwrap_or_default();
        let database = config.get_dbname().unwrap_or(&user);
        let found = hosts_and_ports(config)
            .find_map(|(host, port)| password::find([&host, &port.to_string(), database, &user]));
        if let Some(password) = found {
            config.password(password);
        }
    }
}
