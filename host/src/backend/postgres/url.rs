//! Parses a connection URL in the way that libpq does.

use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::parameters::{Origin, Parameters, unusable};
use super::servers::{self, Server};
use super::tls::TlsSettings;
use crate::Result;

const SCHEMES: [&str; 2] = ["postgres://", "postgresql://"];
/// What is escaped in the value of a parameter. Paths and lists stay readable.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'/').remove(b':').remove(b',');

/// This does not implement `Debug`, so that its password cannot be printed by accident.
pub struct Url {
    pub(super) servers: Vec<Server>,
    pub(super) tls: TlsSettings,
    /// Whether the servers are to be tried in a random order.
    pub(super) balances_load: bool,
    /// The URL without the password, so that it is safe to show. What came from environment variables has been added
    /// to it, and its paths are absolute, so it means the same to a process that a client starts.
    pub public: String,
    /// Whether there is a password that [`Self::public`] does not lead to.
    pub holds_password: bool,
}

pub fn is_url(text: &str) -> bool {
    SCHEMES.iter().any(|scheme| text.trim_start().starts_with(scheme))
}

impl Url {
    pub fn parse(text: &str) -> Result<Self> {
        let parts = Parts::split(text.trim())?;
        let mut parameters = Parameters::default();
        parts.read_address(&mut parameters)?;
        parts.read_query(&mut parameters)?;
        parameters.inherit()?;

        let holds_password = parameters.origin("password").is_some_and(|origin| origin != Origin::Service);
        // The file is not where the password is. Passing it on would hide the file in which `run` puts the password.
        if holds_password {
            parameters.remove("passfile");
        }
        let tls = TlsSettings::read(&parameters)?;
        Ok(Self {
            servers: servers::read(&parameters, tls.mode)?,
            tls,
            balances_load: parameters.choice("load_balance_hosts", &["disable", "random"])? == Some("random"),
            public: parts.public_url(&parameters),
            holds_password,
        })
    }

    /// The password, wherever it was found.
    pub fn password(&self) -> Option<String> {
        let password = self.servers.iter().find_map(|server| server.config.get_password())?;
        Some(String::from_utf8_lossy(password).into())
    }

    /// The hosts and their ports for use in a message, such as `db.example:5432`.
    pub fn hosts(&self) -> String {
        Vec::from_iter(self.servers.iter().map(|server| server.label.as_str())).join(",")
    }

    /// How long it may take to try all the hosts, one after another.
    pub fn connect_timeout(&self) -> Duration {
        self.servers.iter().filter_map(|server| server.config.get_connect_timeout()).sum()
    }
}

/// The parts of a URL, still percent-encoded. Any but the scheme may be empty.
struct Parts<'a> {
    scheme: &'a str,
    user: &'a str,
    password: &'a str,
    /// The hosts, their ports and the name of the database.
    location: &'a str,
    query: &'a str,
}

impl<'a> Parts<'a> {
    fn split(text: &'a str) -> Result<Self> {
        let (scheme, rest) = match text.split_once("://") {
            Some(parts) if is_url(text) => parts,
            _ => return Err(unusable("it must look like postgres://USER@HOST:PORT/DATABASE")),
        };
        let (login, rest) = rest.split_once('@').unwrap_or(("", rest));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        // With an unescaped @ in a password, a part of the password would be taken for the host, and shown in errors.
        if rest.contains('@') || user.contains(['/', '?']) || login.contains("password=") {
            return Err(unusable("write any @ but the one before the host as %40"));
        }
        let (location, query) = rest.split_once('?').unwrap_or((rest, ""));
        Ok(Self { scheme, user, password, location, query })
    }

    fn read_address(&self, parameters: &mut Parameters) -> Result<()> {
        let (servers, database) = self.location.split_once('/').unwrap_or((self.location, ""));
        let (hosts, ports): (Vec<_>, Vec<_>) = servers.split(',').map(split_port).unzip();
        let hosts = hosts.join(",");
        let ports = ports.join(",");
        let address = [
            ("user", self.user),
            ("password", self.password),
            ("host", hosts.as_str()),
            ("port", ports.as_str()),
            ("dbname", database),
        ];
        for (name, value) in address {
            parameters.set(name, &decode(value)?, Origin::Address)?;
        }
        Ok(())
    }

    fn read_query(&self, parameters: &mut Parameters) -> Result<()> {
        let mut follows_password = false;
        for pair in self.query.split('&').filter(|pair| !pair.is_empty()) {
            let outcome = match pair.split_once('=') {
                Some((name, value)) => parameters.set(&decode(name)?, &decode(value)?, Origin::Query),
                None => Err(unusable(format!("its parameter {pair:?} must look like NAME=VALUE"))),
            };
            // After an unescaped & in a password, the error would quote the rest of the password.
            if outcome.is_err() && follows_password {
                return Err(unusable("a parameter after the password is not valid; write any & in it as %26"));
            }
            outcome?;
            follows_password |= pair.contains("password=");
        }
        Ok(())
    }

    fn public_url(&self, parameters: &Parameters) -> String {
        let Self { scheme, user, location, .. } = self;
        let at_sign = if user.is_empty() { "" } else { "@" };
        let mut url = format!("{scheme}://{user}{at_sign}{location}");
        let mut separator = '?';
        for (name, value) in parameters.to_pass_on() {
            url += &format!("{separator}{name}={}", utf8_percent_encode(value, ESCAPED));
            separator = '&';
        }
        url
    }
}

/// Splits `HOST:PORT` or `[IPV6]:PORT`, in which the port is optional.
fn split_port(server: &str) -> (&str, &str) {
    match server.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((host, rest)) => (host, rest.strip_prefix(':').unwrap_or(rest)),
        None => server.split_once(':').unwrap_or((server, "")),
    }
}

fn decode(text: &str) -> Result<String> {
    match percent_decode_str(text).decode_utf8() {
        Ok(decoded) if !decoded.contains('\0') => Ok(decoded.into_owned()),
        _ => Err(unusable("a % in it stands for something that is not text; write a % itself as %25")),
    }
}
