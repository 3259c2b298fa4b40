//! Looks for a password where libpq does, so that a URL in a project's files need not hold one.

use super::parameters::Parameters;
use super::user_files;

/// `connection` is the host, the port, the database and the user, which is the order of a line in `.pgpass`.
pub fn find(parameters: &Parameters, connection: [&str; 4]) -> Option<String> {
    if let Some(password) = parameters.get("password") {
        return Some(password.into());
    }
    let path = match parameters.path("passfile") {
        Some(path) => path,
        None => user_files::passwords()?,
    };
    let text = std::fs::read_to_string(path).ok()?;
    for line in text.trim_start_matches('\u{feff}').lines() {
        let fields = split_fields(line);
        let matches = fields.iter().zip(connection).all(|(field, wanted)| field == "*" || field == wanted);
        if matches && let Some(password) = fields.get(connection.len()) {
            return Some(password.clone());
        }
    }
    None
}

/// Colons separate the fields, and a backslash escapes the next character.
fn split_fields(line: &str) -> Vec<String> {
    let mut fields = Vec::new();
    let mut field = String::new();
    let mut chars = line.chars();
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
