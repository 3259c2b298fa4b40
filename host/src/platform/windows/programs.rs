//! Finding a program as a Windows shell would, and starting it so that its arguments arrive as they are.

use std::ffi::{OsStr, OsString};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use super::cmd_line;

/// The kinds of file that can be started. `PATHEXT` may name others, which only open in some program.
const STARTABLE: [&str; 4] = [".com", ".exe", ".bat", ".cmd"];

/// A file without an extension is passed over: npm puts a script for Git Bash beside each of its `.cmd` files.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let listed = env::var("PATHEXT").unwrap_or_else(|_| STARTABLE.join(";")).to_ascii_lowercase();
    let extensions = listed.split(';').filter(|extension| STARTABLE.contains(extension));
    let mut file_names = Vec::from_iter(extensions.map(|extension| format!("{name}{extension}")));
    if STARTABLE.iter().any(|extension| name.to_ascii_lowercase().ends_with(extension)) {
        file_names.insert(0, name.into());
    }
    // An empty entry would stand for the working directory, in which an agent can write.
    let dirs = Vec::from_iter(env::split_paths(&env::var_os("PATH")?).filter(|dir| !dir.as_os_str().is_empty()));
    dirs.iter().flat_map(|dir| file_names.iter().map(|name| dir.join(name))).find(|path| path.is_file())
}

pub fn command_for(program: &OsStr, arguments: &[OsString]) -> io::Result<Command> {
    if let [flag, script] = arguments
        && program == "cmd"
        && flag == "/C"
    {
        return shell_command(&script.to_string_lossy());
    }
    let is_bare_name = Path::new(program).components().count() == 1;
    let found = program.to_str().filter(|_| is_bare_name).and_then(on_path).unwrap_or_else(|| program.into());
    // The standard library quotes for any other batch file, and refuses what cannot be given to one.
    let mut command = behind_npm_shim(&found).unwrap_or_else(|| Command::new(found));
    command.args(arguments);
    Ok(command)
}

/// `cmd` does not read the quoting that other programs do. With `/S` it drops the outer quotes and runs the rest.
fn shell_command(script: &str) -> io::Result<Command> {
    let line = cmd_line::from_script(script).map_err(|cause| io::Error::new(io::ErrorKind::InvalidInput, cause))?;
    let mut command = Command::new("cmd");
    command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{line}\""));
    Ok(command)
}

/// What one of npm's `.cmd` files would start. Going through `cmd` would allow no line break and few characters.
///
/// Its last line ends in `"%dp0%\FILE" %*`, where `%dp0%` is its own directory. For a script, `"%_prog%"` comes first.
fn behind_npm_shim(shim: &Path) -> Option<Command> {
    if !shim.extension()?.eq_ignore_ascii_case("cmd") {
        return None;
    }
    let text = fs::read_to_string(shim).ok()?;
    let sets_variables = text.contains("@SET ");
    if !text.contains("CALL :find_dp0") || sets_variables {
        return None;
    }
    let last_line = text.trim_end().lines().last()?;
    let (before, file) = last_line.strip_suffix("%*")?.trim_end().strip_suffix('"')?.rsplit_once(r#""%dp0%\"#)?;
    let file = shim.parent()?.join(file);
    if before.is_empty() {
        return Some(Command::new(file));
    }
    let (_, node_flags) = before.split_once(r#""%_prog%""#).filter(|_| text.contains(r#"SET "_prog=node""#))?;
    let node = Some(shim.with_file_name("node.exe")).filter(|node| node.is_file()).or_else(|| on_path("node"))?;
    let mut command = Command::new(node);
    command.args(node_flags.split_whitespace()).arg(file);
    Some(command)
}
