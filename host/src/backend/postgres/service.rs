//! Reads libpq's service files, in which each `[section]` gives a name to some connection parameters.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::user_files;

/// Debian's libpq looks here for the file of the whole system, unless `PGSYSCONFDIR` is set.
const SYSTEM_DIR: &str = "/etc/postgresql-common";
const SYSTEM_FILE: &str = "pg_service.conf";

pub struct Service {
    pub file: PathBuf,
    /// The variable that led to the file, if one did. A process without that variable has to be told of the file.
    pub found_through: Option<&'static str>,
    pub parameters: Vec<(String, String)>,
}

impl Service {
    /// Looks in the user's file, which is `given_file` if there is one, and then in the system's.
    pub fn find(name: &str, given_file: Option<PathBuf>) -> Result<Self, String> {
        let user_file = match (given_file, env::var_os("PGSERVICEFILE")) {
            (Some(file), _) => (file, None),
            (None, Some(file)) => (file.into(), Some("PGSERVICEFILE")),
            (None, None) => (user_files::services(), None),
        };
        let system_file = match env::var_os("PGSYSCONFDIR") {
            Some(dir) => (Path::new(&dir).join(SYSTEM_FILE), Some("PGSYSCONFDIR")),
            None => (Path::new(SYSTEM_DIR).join(SYSTEM_FILE), None),
        };
        let not_found = format!("the service {name:?} is in neither {:?} nor {:?}", user_file.0, system_file.0);
        for (file, found_through) in [user_file, system_file] {
            let text = match fs::read_to_string(&file) {
                Ok(text) => text,
                Err(error) if error.kind() == io::ErrorKind::NotFound && found_through.is_none() => continue,
                Err(error) => return Err(format!("cannot read the service file {}: {error}", file.display())),
            };
            let section = section(&text, name)
                .map_err(|number| format!("line {number} of {} must look like NAME=VALUE", file.display()))?;
            if let Some(parameters) = section {
                return Ok(Self { file, found_through, parameters });
            }
        }
        Err(not_found)
    }
}

/// The parameters of the first section with this name. The error is the number of a line that is not understood.
fn section(text: &str, name: &str) -> Result<Option<Vec<(String, String)>>, usize> {
    let heading = format!("[{name}]");
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1_usize..);
    if !lines.any(|(line, _)| line.starts_with(&heading)) {
        return Ok(None);
    }
    let mut parameters = Vec::new();
    for (line, number) in lines.take_while(|(line, _)| !line.starts_with('[')) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        // libpq would ask an LDAP server for the parameters, which we cannot do.
        if line.starts_with("ldap") {
            return Err(number);
        }
        let (name, value) = line.split_once('=').ok_or(number)?;
        parameters.push((name.into(), value.into()));
    }
    Ok(Some(parameters))
}
