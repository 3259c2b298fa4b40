//! A password from where libpq looks for one, so that a URL in a project's files needs none.

use std::env;
use std::path::PathBuf;

/// `wanted` is the host, the port, the database and the user.
pub fn find(wanted: [&str; 4]) -> Option<String> {
    env::var("PGPASSWORD").ok().filter(|password| !password.is_empty()).or_else(|| {
        let file = env::var_os("PGPASSFILE").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".pgpass")))?;
        let text = std::fs::read_to_string(file).ok()?;
        let is_for_us =
            |fields: &Vec<String>| fields.iter().zip(wanted).all(|(field, ours)| field == "*" || field == ours);
        text.trim_start_matches('\u{feff}')
            .lines()
            .map(fields)
            .filter(is_for_us)
            .find_map(|fields| fields.into_iter().nth(4))
    })
}

/// Colons part them, and a backslash takes the next character as it is.
fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut chars) = (Vec::new(), String::new(), line.chars());
    while let Some(c) = chars.next() {
        match c {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(chars.next().unwrap_or(c)),
            _ => field.push(c),
        }
    }
    fields.push(field);
    fields
}
