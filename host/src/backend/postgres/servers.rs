//! Turns connection parameters into the driver's settings, one set for each server that may be tried.

use std::net::IpAddr;
use std::path::Path;
use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::{ChannelBinding, SslMode, SslNegotiation, TargetSessionAttrs};

use super::parameters::Parameters;
use super::password;
use crate::Result;
use crate::env::NamedDuration;

const DEFAULT_PORT: u16 = 5432;
/// Where libpq looks for a server's socket if no host is given. Which of them depends on how it was built.
const SOCKET_DIRS: [&str; 2] = ["/var/run/postgresql", "/tmp"];
/// How long to try each host, unless there is a `connect_timeout`.
const CONNECT_TIMEOUT: NamedDuration = NamedDuration::new("database-connect", Duration::from_secs(3));

pub struct Server {
    /// The host and the port, for use in a message.
    pub label: String,
    pub config: Config,
}

pub fn read(parameters: &Parameters, tls_mode: SslMode) -> Result<Vec<Server>> {
    refuse_unsupported(parameters)?;
    let shared = shared_config(parameters)?;
    let mut servers = Vec::new();
    for Address { host, ip, port } in addresses(parameters)? {
        let mut config = shared.clone();
        config.host(&host).port(port);
        if let Some(ip) = ip {
            config.hostaddr(ip);
        }
        let is_socket = host.starts_with('/') && ip.is_none();
        if is_socket && parameters.get("requirepeer").is_some() {
            return Err(parameters.refuse("requirepeer", "is not supported; remove it, or connect over TLS"));
        }
        // A server offers no TLS on its socket, so libpq ignores `sslmode` there.
        config.ssl_mode(if is_socket { SslMode::Disable } else { tls_mode });

        let user = config.get_user().unwrap_or_default();
        let database = config.get_dbname().unwrap_or(user);
        let port_text = port.to_string();
        let mut password = password::find(parameters, [&host, &port_text, database, user]);
        if password.is_none() && SOCKET_DIRS.contains(&host.as_str()) {
            password = password::find(parameters, ["localhost", &port_text, database, user]);
        }
        if let Some(password) = password {
            config.password(password);
        }
        servers.push(Server { label: format!("{host}:{port}"), config });
    }
    Ok(servers)
}

/// To ignore one of these would be to connect less safely than the user has asked, or to another kind of server.
fn refuse_unsupported(parameters: &Parameters) -> Result<()> {
    if parameters.choice("gssencmode", &["disable", "prefer", "require"])? == Some("require") {
        let why = "cannot be require, because Kerberos is not supported; use sslmode=verify-full";
        return Err(parameters.refuse("gssencmode", why));
    }
    if parameters.get("require_auth").is_some() {
        let why = "is not supported; to insist on SCRAM, use channel_binding=require";
        return Err(parameters.refuse("require_auth", why));
    }
    parameters.choice("min_protocol_version", &["3.0"])?;
    parameters.choice("replication", &["false", "off", "no", "0"])?;
    Ok(())
}

/// The settings that are the same for every server.
fn shared_config(parameters: &Parameters) -> Result<Config> {
    let mut config = Config::new();
    if let Some(user) = parameters.get("user").map(String::from).or_else(|| whoami::username().ok()) {
        config.user(user);
    }
    if let Some(database) = parameters.get("dbname") {
        config.dbname(database);
    }
    if let Some(options) = parameters.get("options") {
        config.options(options);
    }
    let application = parameters.get("application_name").or(parameters.get("fallback_application_name"));
    config.application_name(application.unwrap_or(env!("CARGO_PKG_NAME")));

    config.channel_binding(match parameters.choice("channel_binding", &["disable", "prefer", "require"])? {
        Some("disable") => ChannelBinding::Disable,
        Some("require") => ChannelBinding::Require,
        _ => ChannelBinding::Prefer,
    });
    if parameters.choice("sslnegotiation", &["postgres", "direct"])? == Some("direct") {
        config.ssl_negotiation(SslNegotiation::Direct);
    }
    config.target_session_attrs(target_session(parameters)?);
    set_timeouts(&mut config, parameters)?;
    Ok(config)
}

fn target_session(parameters: &Parameters) -> Result<TargetSessionAttrs> {
    let name = "target_session_attrs";
    match parameters.choice(name, &["any", "read-write", "primary", "prefer-standby", "read-only", "standby"])? {
        None | Some("any") => Ok(TargetSessionAttrs::Any),
        // `prefer-standby` allows the primary, which is the only server that we can use.
        Some("read-write" | "primary" | "prefer-standby") => Ok(TargetSessionAttrs::ReadWrite),
        Some(_) => Err(parameters.refuse(name, "asks for a server that takes no writes; use read-write")),
    }
}

/// A number that is not positive leaves the default in place.
fn set_timeouts(config: &mut Config, parameters: &Parameters) -> Result<()> {
    let positive = |name: &str| -> Result<Option<u32>> {
        let number = parameters.number::<i32>(name)?;
        Ok(number.filter(|number| *number > 0).map(i32::unsigned_abs))
    };
    let seconds = |number: u32| Duration::from_secs(number.into());
    config.connect_timeout(positive("connect_timeout")?.map_or(CONNECT_TIMEOUT.get(), seconds));
    config.keepalives(parameters.number::<i32>("keepalives")? != Some(0));
    if let Some(milliseconds) = positive("tcp_user_timeout")? {
        config.tcp_user_timeout(Duration::from_millis(milliseconds.into()));
    }
    if let Some(idle) = positive("keepalives_idle")? {
        config.keepalives_idle(seconds(idle));
    }
    if let Some(interval) = positive("keepalives_interval")? {
        config.keepalives_interval(seconds(interval));
    }
    if let Some(count) = positive("keepalives_count")? {
        config.keepalives_retries(count);
    }
    Ok(())
}

struct Address {
    /// A name, an IP address, or the directory of a socket.
    host: String,
    /// Where to connect, in place of looking up `host`.
    ip: Option<IpAddr>,
    port: u16,
}

fn addresses(parameters: &Parameters) -> Result<Vec<Address>> {
    let hosts = parameters.list("host");
    let ips = parameters.list("hostaddr");
    let ports = parameters.list("port");
    let count = hosts.len().max(ips.len()).max(1);
    if !hosts.is_empty() && !ips.is_empty() && hosts.len() != ips.len() {
        return Err(parameters.refuse("hostaddr", "must have one address for each host"));
    }
    if ports.len() > 1 && ports.len() != count {
        return Err(parameters.refuse("port", "must be one number, or one for each host"));
    }
    let mut addresses = Vec::new();
    for at in 0..count {
        let port = match item(&ports, if ports.len() == 1 { 0 } else { at }) {
            Some(port) => port.parse().map_err(|_| parameters.refuse("port", "must be a number up to 65535"))?,
            None => DEFAULT_PORT,
        };
        let ip = match item(&ips, at) {
            Some(ip) => Some(ip.parse().map_err(|_| parameters.refuse("hostaddr", "must be an IP address"))?),
            None => None,
        };
        match item(&hosts, at).or(item(&ips, at)) {
            Some(host) => addresses.push(Address { host: host.into(), ip, port }),
            None => addresses.extend(local_hosts(port).map(|host| Address { host: host.into(), ip, port })),
        }
    }
    Ok(addresses)
}

fn item<'a>(list: &[&'a str], at: usize) -> Option<&'a str> {
    list.get(at).map(|item| item.trim()).filter(|item| !item.is_empty())
}

/// Where to look for a server on this machine: at its socket if there is one, and then over TCP.
fn local_hosts(port: u16) -> impl Iterator<Item = &'static str> {
    let socket = format!(".s.PGSQL.{port}");
    let socket_dir = SOCKET_DIRS.into_iter().find(|dir| Path::new(dir).join(&socket).exists());
    socket_dir.into_iter().chain(["localhost"])
}
