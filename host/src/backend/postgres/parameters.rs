//! The connection parameters of libpq, and where each gets its value: from the URL, else from the service that is
//! named, else from its environment variable.

use std::path::PathBuf;
use std::str::FromStr;

use super::service::Service;
use crate::{Error, Result};

/// Every parameter that we honour or have to refuse, with its variable if it has one.
const KNOWN: [(&str, Option<&str>); 38] = [
    ("host", Some("PGHOST")),
    ("hostaddr", Some("PGHOSTADDR")),
    ("port", Some("PGPORT")),
    ("dbname", Some("PGDATABASE")),
    ("user", Some("PGUSER")),
    ("password", Some("PGPASSWORD")),
    ("passfile", Some("PGPASSFILE")),
    ("service", Some("PGSERVICE")),
    ("servicefile", None),
    ("options", Some("PGOPTIONS")),
    ("application_name", Some("PGAPPNAME")),
    ("fallback_application_name", None),
    ("connect_timeout", Some("PGCONNECT_TIMEOUT")),
    ("tcp_user_timeout", None),
    ("keepalives", None),
    ("keepalives_idle", None),
    ("keepalives_interval", None),
    ("keepalives_count", None),
    ("target_session_attrs", Some("PGTARGETSESSIONATTRS")),
    ("load_balance_hosts", Some("PGLOADBALANCEHOSTS")),
    ("channel_binding", Some("PGCHANNELBINDING")),
    ("sslmode", Some("PGSSLMODE")),
    ("sslrootcert", Some("PGSSLROOTCERT")),
    ("sslcert", Some("PGSSLCERT")),
    ("sslkey", Some("PGSSLKEY")),
    ("sslpassword", None),
    ("sslcertmode", Some("PGSSLCERTMODE")),
    ("sslsni", Some("PGSSLSNI")),
    ("sslnegotiation", Some("PGSSLNEGOTIATION")),
    ("ssl_min_protocol_version", Some("PGSSLMINPROTOCOLVERSION")),
    ("ssl_max_protocol_version", Some("PGSSLMAXPROTOCOLVERSION")),
    ("sslcrl", Some("PGSSLCRL")),
    ("sslcrldir", Some("PGSSLCRLDIR")),
    ("gssencmode", Some("PGGSSENCMODE")),
    ("require_auth", Some("PGREQUIREAUTH")),
    ("requirepeer", Some("PGREQUIREPEER")),
    ("min_protocol_version", Some("PGMINPROTOCOLVERSION")),
    ("replication", None),
];

/// These change nothing here. We always speak UTF-8 and protocol 3.0, and use neither compression nor Kerberos.
const WITHOUT_EFFECT: [&str; 6] =
    ["client_encoding", "max_protocol_version", "sslcompression", "krbsrvname", "gsslib", "gssdelegation"];

const SECRETS: [&str; 2] = ["password", "sslpassword"];
const PATHS: [&str; 7] = ["passfile", "servicefile", "sslrootcert", "sslcert", "sslkey", "sslcrl", "sslcrldir"];

/// The value of `sslrootcert` that stands for the system's authorities, and is no path.
pub const SYSTEM_ROOTS: &str = "system";

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// The part of the URL before the `?`.
    Address,
    Query,
    Service,
    Variable(&'static str),
}

struct Parameter {
    name: &'static str,
    value: String,
    origin: Origin,
}

/// Errors name a parameter and never quote its value, which in a mistyped URL may be a part of the password.
#[derive(Default)]
pub struct Parameters(Vec<Parameter>);

pub fn unusable(why: impl std::fmt::Display) -> Error {
    Error::validation(format!("the database URL is not usable: {why}"))
}

impl Parameters {
    /// Replaces any value that the parameter had. An empty value counts as none.
    pub fn set(&mut self, name: &str, value: &str, origin: Origin) -> Result<()> {
        if value.is_empty() || WITHOUT_EFFECT.contains(&name) {
            return Ok(());
        }
        // libpq takes these older spellings, too.
        let (name, value) = match (name, value) {
            ("ssl", "true") | ("requiressl", "1") => ("sslmode", "require"),
            ("requiressl", "0") => ("sslmode", "prefer"),
            ("ssl" | "requiressl", _) => return Err(unusable(format!("write sslmode in place of {name}"))),
            other => other,
        };
        let Some(&(name, _)) = KNOWN.iter().find(|(known, _)| *known == name) else {
            let place = if origin == Origin::Service { "its service" } else { "it" };
            return Err(unusable(format!("{place} has the unknown parameter {name:?}")));
        };
        let mut value = value.to_owned();
        // Servers and hooks get these values, and may run in other directories.
        if PATHS.contains(&name) && (name, value.as_str()) != ("sslrootcert", SYSTEM_ROOTS) {
            let path = std::path::absolute(&value).map_err(|error| unusable(format!("{name}: {error}")))?;
            value = path.display().to_string();
        }
        self.remove(name);
        self.0.push(Parameter { name, value, origin });
        Ok(())
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|parameter| parameter.name != name);
    }

    /// Fills in what the URL has left open.
    pub fn inherit(&mut self) -> Result<()> {
        self.inherit_variable("service", "PGSERVICE")?;
        self.inherit_service()?;
        for (name, variable) in KNOWN {
            if let Some(variable) = variable {
                self.inherit_variable(name, variable)?;
            }
        }
        let requires_tls = std::env::var("PGREQUIRESSL").is_ok_and(|value| value.starts_with('1'));
        if requires_tls && self.get("sslmode").is_none() {
            self.set("sslmode", "require", Origin::Variable("PGREQUIRESSL"))?;
        }
        Ok(())
    }

    fn inherit_variable(&mut self, name: &str, variable: &'static str) -> Result<()> {
        if self.get(name).is_some() {
            return Ok(());
        }
        let Some(value) = std::env::var_os(variable) else { return Ok(()) };
        let value = value.to_str().ok_or_else(|| unusable(format!("{variable} is not UTF-8")))?;
        self.set(name, value, Origin::Variable(variable))
    }

    fn inherit_service(&mut self) -> Result<()> {
        let Some(name) = self.get("service") else { return Ok(()) };
        let service = Service::find(name, self.path("servicefile")).map_err(unusable)?;
        if let Some(variable) = service.found_through {
            self.set("servicefile", &service.file.to_string_lossy(), Origin::Variable(variable))?;
        }
        for (name, value) in &service.parameters {
            let mut entry = Self::default();
            entry.set(name, value, Origin::Service)?;
            entry.0.retain(|parameter| self.get(parameter.name).is_none());
            self.0.append(&mut entry.0);
        }
        Ok(())
    }

    fn find(&self, name: &str) -> Option<&Parameter> {
        self.0.iter().find(|parameter| parameter.name == name)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.find(name).map(|parameter| parameter.value.as_str())
    }

    pub fn origin(&self, name: &str) -> Option<Origin> {
        self.find(name).map(|parameter| parameter.origin)
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.get(name).map(PathBuf::from)
    }

    /// The items of a value that has commas between them. An item may be empty.
    pub fn list(&self, name: &str) -> Vec<&str> {
        self.get(name).map(|value| value.split(',').collect()).unwrap_or_default()
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let Some(value) = self.get(name) else { return Ok(None) };
        value.trim().parse().map(Some).map_err(|_| self.refuse(name, "must be a whole number"))
    }

    /// The value of a parameter that must be one of `choices`.
    pub fn choice(&self, name: &str, choices: &[&'static str]) -> Result<Option<&'static str>> {
        let Some(value) = self.get(name) else { return Ok(None) };
        match choices.iter().find(|choice| choice.eq_ignore_ascii_case(value)) {
            Some(choice) => Ok(Some(*choice)),
            None => Err(self.refuse(name, &format!("must be one of {}", choices.join(", ")))),
        }
    }

    /// An error that names a parameter in the way that the user gave it.
    pub fn refuse(&self, name: &str, why: &str) -> Error {
        match self.origin(name) {
            Some(Origin::Variable(variable)) => unusable(format!("{name} (from {variable}) {why}")),
            Some(Origin::Service) => unusable(format!("{name} (from its service) {why}")),
            _ => unusable(format!("{name} {why}")),
        }
    }

    /// What a URL's query must hold for a process without our variables to connect as we do, apart from secrets. A
    /// service is passed on by name, because its file may hold a password.
    pub fn to_pass_on(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .iter()
            .filter(|parameter| matches!(parameter.origin, Origin::Query | Origin::Variable(_)))
            .filter(|parameter| !SECRETS.contains(&parameter.name))
            .map(|parameter| (parameter.name, parameter.value.as_str()))
    }
}
