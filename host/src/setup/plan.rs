//! Reading a client's files, and working out what they should hold.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result};

use crate::clients::{Client, Launch, SERVER_NAME, config};
use crate::platform;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// The settings that `setup` may have written into a hook's command.
const FLAGS_WITH_VALUE: [&str; 5] =
    ["--data-dir", "--database-url", "--agent", "--max-message-chars", "--lock-timeout"];
const FLAGS_WITHOUT_VALUE: [&str; 3] = ["--sync", "--poll", "--legacy-tools"];

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Register,
    Remove,
}

/// The text of a file before and after an action. A missing file has an empty text.
pub struct Edit {
    pub file: &'static str,
    pub before: String,
    pub after: String,
}

/// How the client's files start our server, if they do.
pub fn registered_launch(client: Client) -> Option<Launch> {
    let text = read(client.server_file).ok()?;
    config::registered_launch(&client, text.trim_start_matches(BYTE_ORDER_MARK))
}

/// Whether the client's hooks were set up with `--guard`.
pub fn has_guard(client: Client) -> bool {
    // A command is either a line for a shell, or a list of words in JSON.
    let spellings = [format!("hook {} --guard", client.name), format!(r#""hook","{}","--guard""#, client.name)];
    read(client.hook_file).is_ok_and(|text| spellings.iter().any(|spelling| text.contains(spelling)))
}

/// Fails if the client would not read one of its files as we do.
pub fn check_files(client: Client) -> Result<()> {
    for file in [client.server_file, client.hook_file] {
        let check = || -> Result<()> {
            let whole = read(file)?;
            let text = whole.trim_start_matches(BYTE_ORDER_MARK);
            config::check(&client, file, text, text.len() < whole.len())
        };
        check().with_context(|| format!("{file} cannot be used"))?;
    }
    Ok(())
}

/// What an action would do to each of the client's files.
pub fn plan(client: Client, launch: &Launch, action: Action) -> Result<Vec<Edit>> {
    if action == Action::Register {
        check_files(client).context("nothing was changed")?;
    }
    let earlier_program = registered_launch(client).map(|earlier| earlier.program).unwrap_or_default();
    let is_ours = |command: &str| is_our_command(command, client, &[&launch.program, &earlier_program]);
    let mut files = vec![client.server_file, client.hook_file];
    files.dedup();
    let mut edits = Vec::new();
    for file in files {
        let edit = plan_file(client, file, launch, action, &is_ours);
        edits.push(edit.with_context(|| format!("nothing was changed, because {file} cannot be used"))?);
    }
    Ok(edits)
}

fn plan_file(
    client: Client,
    file: &'static str,
    launch: &Launch,
    action: Action,
    is_ours: &dyn Fn(&str) -> bool,
) -> Result<Edit> {
    let before = read(file)?;
    let text = before.trim_start_matches(BYTE_ORDER_MARK);
    let byte_order_mark = &before[..before.len() - text.len()];
    let edited = match action {
        Action::Register => config::add_ours(&client, file, text, launch, is_ours)?,
        Action::Remove => config::remove_ours(&client, file, text, is_ours)?,
    };
    let after = if !edited.is_empty() {
        format!("{byte_order_mark}{edited}")
    } else if file.ends_with(".json") && !text.is_empty() && is_linked(Path::new(file)) {
        // We do not delete such a file, so it must remain valid for the client.
        let needs_version = client.format.needs_version && file == client.hook_file;
        let empty = if needs_version { r#"{"version": 1}"# } else { "{}" };
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        format!("{byte_order_mark}{empty}{line_end}")
    } else {
        String::new()
    };
    Ok(Edit { file, before, after })
}

/// Whether a file in the project is also known elsewhere: it is a link, lies behind one, or has a second name.
pub(super) fn is_linked(file: &Path) -> bool {
    file.ancestors().any(Path::is_symlink) || platform::is_hard_linked(file)
}

fn read(file: &str) -> io::Result<String> {
    match fs::read_to_string(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        outcome => outcome,
    }
}

/// Whether a hook's command has the form that `setup` writes, with a program that has our name or is in `programs`.
fn is_our_command(command: &str, client: Client, programs: &[&str]) -> bool {
    let words = shlex::split(Launch::without_hook_flags(command)).unwrap_or_default();
    let [program, flags @ .., subcommand, client_name] = &words[..] else { return false };
    let file_name = program.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe");
    let is_our_program = file_name == SERVER_NAME || programs.iter().any(|known| Launch::names_program(program, known));
    is_our_program && are_our_settings(flags) && subcommand == "hook" && client_name == client.name
}

fn are_our_settings(words: &[String]) -> bool {
    let mut words = words.iter().map(String::as_str);
    while let Some(flag) = words.next() {
        let is_setting =
            if FLAGS_WITH_VALUE.contains(&flag) { words.next().is_some() } else { FLAGS_WITHOUT_VALUE.contains(&flag) };
        if !is_setting {
            return false;
        }
    }
    true
}
