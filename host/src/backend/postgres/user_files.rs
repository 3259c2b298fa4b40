//! Where libpq looks for the user's own files.

use std::env;
use std::path::PathBuf;

pub fn passwords() -> Option<PathBuf> {
    Some(home()?.join(if cfg!(windows) { "pgpass.conf" } else { ".pgpass" }))
}

pub fn services() -> PathBuf {
    home().unwrap_or_else(|| "/".into()).join(".pg_service.conf")
}

/// The directory of certificates, keys and lists of revocations.
pub fn certificates() -> Option<PathBuf> {
    if cfg!(windows) { home() } else { Some(home()?.join(".postgresql")) }
}

fn home() -> Option<PathBuf> {
    if cfg!(windows) { Some(PathBuf::from(env::var_os("APPDATA")?).join("postgresql")) } else { env::home_dir() }
}
