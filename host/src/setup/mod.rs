//! `setup`: registers the server and the hooks in a project, and keeps all else in those files as it is.

pub mod program;

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::clients::Client;
use crate::clients::config::{json, toml};
use crate::clients::vendors::Moment;

/// The name under which clients know the server.
pub const SERVER: &str = "agent-rooms";

/// The keys by which clients name a server that they reach over HTTP.
pub const REMOTE_KEYS: [&str; 3] = ["url", "httpUrl", "serverUrl"];
pub const REMOTE: &str =
    "its agent-rooms entry has a URL, which setup did not write; remove or rename that entry first";

/// How a client is to run us.
#[derive(Clone, PartialEq)]
pub struct Launch {
    pub program: String,
    pub flags: Vec<String>,
    /// Whether claims are binding.
    pub guards: bool,
}

impl Launch {
    pub fn hook_command(&self, client: Client, moment: Moment) -> Result<String> {
        let guard = (self.guards && moment == Moment::BeforeTool).then_some("--guard");
        let words = [self.program.as_str()].into_iter().chain(self.flags.iter().map(String::as_str));
        Ok(shlex::try_join(words.chain(["hook", client.name()]).chain(guard))?)
    }
}

/// Whether `setup` has written a hook's command, at any time. It may have run one of `programs`.
fn is_our_command(command: &str, client: Client, programs: &[&str]) -> bool {
    let words = shlex::split(command.trim_end_matches(" --watch").trim_end_matches(" --guard")).unwrap_or_default();
    let [program, flags @ .., hook, name] = &words[..] else { return false };
    let mut flags = flags.iter();
    let are_settings = std::iter::from_fn(|| {
        let flag = flags.next()?.as_str();
        let takes_value =
            ["--data-dir", "--database-url", "--agent", "--max-message-chars", "--lock-timeout"].contains(&flag);
        Some(if takes_value { flags.next().is_some() } else { ["--sync", "--poll", "--legacy-tools"].contains(&flag) })
    })
    .all(|is_setting| is_setting);
    let file = program.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe");
    (file == SERVER || programs.contains(&program.as_str())) && are_settings && hook == "hook" && name == client.name()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Register,
    Remove,
}

pub struct Edit {
    pub file: &'static str,
    pub before: String,
    pub after: String,
}

/// The byte order mark, if any, and the rest.
fn read(file: &str) -> Result<(String, String)> {
    let mut mark = match fs::read_to_string(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        result => result?,
    };
    let text = mark.split_off(mark.len() - mark.trim_start_matches('\u{feff}').len());
    Ok((mark, text))
}

/// How the client's files in the current directory start our server, if they do.
pub fn registered(client: Client) -> Option<Launch> {
    let (_, text) = read(client.server_file()).ok()?;
    if client.server_file().ends_with(".toml") { toml::registered(&text) } else { json::registered(&text, client) }
}

/// Whether the client's hooks in the current directory make claims binding.
pub fn guards(client: Client) -> bool {
    read(client.hook_file()).is_ok_and(|(_, text)| text.contains(&format!("hook {} --guard", client.name())))
}

/// The text of one of a client's files with our entries, or without `launch` with none. Empty if nothing is left.
pub fn edited(
    client: Client,
    file: &str,
    text: &str,
    launch: Option<&Launch>,
    is_ours: &dyn Fn(&str) -> bool,
) -> Result<String> {
    let commands = [Moment::BeforeTool, Moment::Stop]
        .map(|moment| launch.map(|launch| launch.hook_command(client, moment)).transpose());
    let [before_tool, otherwise] = commands;
    match client
        .plugin(&before_tool?.unwrap_or_default(), &otherwise?.unwrap_or_default())
        .filter(|_| file == client.hook_file())
    {
        Some(plugin) => {
            let is_ours = text.is_empty() || text.lines().next() == plugin.lines().next();
            ensure!(is_ours || launch.is_none(), "setup did not write it; remove or rename it first");
            Ok(if launch.is_some() {
                plugin
            } else if is_ours {
                String::new()
            } else {
                text.into()
            })
        }
        None if file.ends_with(".toml") => toml::edit(text, client, launch),
        None => json::edit(text, file, client, launch, is_ours),
    }
}

/// What an action would do to each file in the current directory.
pub fn plan(client: Client, launch: &Launch, action: Action) -> Result<Vec<Edit>> {
    let mut files = vec![client.server_file(), client.hook_file()];
    files.dedup();
    let earlier = registered(client).map(|earlier| earlier.program).unwrap_or_default();
    let is_ours = |command: &str| is_our_command(command, client, &[&launch.program, &earlier]);
    let launch = (action == Action::Register).then_some(launch);
    let edit = |file: &'static str| -> Result<Edit> {
        let (mark, text) = read(file)?;
        let edited = edited(client, file, &text, launch, &is_ours)?;
        let after = match () {
            () if !edited.is_empty() => format!("{mark}{edited}"),
            // Its target must stay, and be JSON.
            () if file.ends_with(".json") && !text.is_empty() && Path::new(file).is_symlink() => "{}\n".into(),
            () => edited,
        };
        Ok(Edit { file, before: mark + &text, after })
    };
    files
        .into_iter()
        .map(|file| edit(file).with_context(|| format!("nothing was changed, because {file} cannot be used")))
        .collect()
}

/// Returns what to tell the user.
pub fn apply(client: Client, launch: &Launch, action: Action) -> Result<String> {
    let mut report = Vec::new();
    for Edit { file, before, after } in plan(client, launch, action)? {
        let done = match () {
            () if after == before => Ok("Unchanged"),
            () if after.is_empty() && !Path::new(file).is_symlink() => remove(Path::new(file)).map(|()| "Removed"),
            () => replace(Path::new(file), &after).map(|()| "Updated"),
        };
        report.push(format!("{} {file}", done.with_context(|| format!("cannot write {file}"))?));
    }
    if action == Action::Register {
        let settings = if launch.flags.is_empty() { "the defaults".into() } else { launch.flags.join(" ") };
        report.push(format!("Settings: {settings}\nRestart the client here. Only you can grant what it asks for:"));
        report.extend(client.approvals().iter().map(|approval| format!("- {approval}")));
    }
    Ok(report.join("\n"))
}

/// With the directories that it leaves empty, which a client would take for a project's own and fill.
fn remove(file: &Path) -> io::Result<()> {
    fs::remove_file(file)?;
    let _ = file.ancestors().skip(1).try_for_each(fs::remove_dir);
    Ok(())
}

/// Whole or not at all, through a link if it is one, and with the same permissions.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let Ok(real) = path.canonicalize() else {
        path.parent().map(fs::create_dir_all).transpose()?;
        return fs::write(path, text);
    };
    let mut staged = tempfile::NamedTempFile::new_in(real.parent().unwrap_or(&real))?;
    staged.write_all(text.as_bytes())?;
    staged.as_file().set_permissions(real.metadata()?.permissions())?;
    Ok(staged.persist(real).map(drop)?)
}
