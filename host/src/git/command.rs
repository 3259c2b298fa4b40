//! Running git.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tokio_util::sync::CancellationToken;

use super::environment::Environment;
use crate::platform;

/// How long one command of git or of the user's may take.
pub const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);
/// How long git gets to remove its locks, once it has been told to end.
const GRACE: Duration = Duration::from_secs(2);
const MAX_ERROR_BYTES: u64 = 4000;

/// The user's settings must not hide an edit, start work in the background, reach into submodules, or resolve a
/// conflict.
const SETTINGS: [&str; 7] = [
    "core.ignoreStat=false",
    "core.packedRefsTimeout=10000",
    "core.quotePath=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "rerere.enabled=false",
    "submodule.recurse=false",
];

/// One run of git. It runs no hooks unless it is asked to.
pub struct Git {
    command: Command,
    arguments: Vec<OsString>,
    has_hooks: bool,
    input: Option<Vec<u8>>,
    lock: Option<Arc<File>>,
    max_output_bytes: u64,
    stop: CancellationToken,
}

impl Git {
    pub fn new(dir: &Path, environment: &Environment, arguments: &[&str]) -> Self {
        let mut command = Command::new("git");
        environment.apply_to(&mut command);
        // Nobody is there to type a password.
        command.current_dir(dir).env("GIT_TERMINAL_PROMPT", "0").env_remove("GPG_TTY");
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        Self {
            command,
            arguments: arguments.iter().map(OsString::from).collect(),
            has_hooks: false,
            input: None,
            lock: None,
            max_output_bytes: u64::MAX,
            stop: CancellationToken::new(),
        }
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    pub fn setting(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        let mut setting = OsString::from(format!("{name}="));
        setting.push(value);
        self.command.arg("-c").arg(setting);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn with_hooks(self) -> Self {
        Self { has_hooks: true, ..self }
    }

    pub fn input(self, input: String) -> Self {
        self.input_bytes(input.into_bytes())
    }

    pub fn input_bytes(self, input: Vec<u8>) -> Self {
        Self { input: Some(input), ..self }
    }

    /// Gives paths as the input, each ended by a zero byte.
    pub fn input_paths<'a>(self, paths: impl IntoIterator<Item = &'a String>) -> Self {
        self.input(paths.into_iter().flat_map(|path| [path, "\0"]).collect())
    }

    /// Git gets the locked file as its input, if it has no other. So if we are killed, the lock lasts until git has
    /// finished, and whoever comes next does not work beside it.
    pub fn holding(self, lock: Arc<File>) -> Self {
        Self { lock: Some(lock), ..self }
    }

    /// Output beyond this is dropped.
    pub fn max_output_bytes(self, max_output_bytes: u64) -> Self {
        Self { max_output_bytes, ..self }
    }

    /// Without this, the command is not cut short.
    pub fn until(self, stop: &CancellationToken) -> Self {
        Self { stop: stop.clone(), ..self }
    }

    pub fn into_command(mut self) -> Command {
        if !self.has_hooks {
            self = self.setting("core.hooksPath", "/dev/null");
        }
        self.command.args(self.arguments);
        self.command
    }

    /// What git has printed. It must succeed.
    pub async fn text(self) -> Result<String> {
        self.text_allowing(0).await
    }

    /// For a command that also uses the exit status `code` to give an answer, such as that it has found nothing.
    pub async fn text_allowing(self, code: i32) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes_allowing(code).await?).into())
    }

    /// For paths that are passed on, since a file's name need not be UTF-8.
    pub async fn bytes(self) -> Result<Vec<u8>> {
        self.bytes_allowing(0).await
    }

    async fn bytes_allowing(self, code: i32) -> Result<Vec<u8>> {
        let name = self.name();
        let output = self.output().await?;
        if !output.status.success() && output.status.code() != Some(code) {
            bail!("{name} failed ({}): {}", output.status, String::from_utf8_lossy(&output.stderr).trim());
        }
        Ok(output.stdout)
    }

    pub async fn run(self) -> Result<()> {
        self.text().await.map(drop)
    }

    pub async fn line(self) -> Result<String> {
        Ok(self.text().await?.trim_end_matches('\n').into())
    }

    /// For a command that was given `-z`.
    pub async fn fields(self) -> Result<Vec<String>> {
        Ok(self.text().await?.split_terminator('\0').map(String::from).collect())
    }

    /// Like [`Git::fields`], for files that are to be opened or moved.
    pub async fn paths(self) -> Result<Vec<PathBuf>> {
        let listing = self.bytes().await?;
        Ok(listing.split(|byte| *byte == 0).filter(|path| !path.is_empty()).map(platform::path_from_bytes).collect())
    }

    /// Why git has failed, in its own words, or `None` if it has succeeded. Its death is no answer.
    pub async fn complaint(self) -> Result<Option<String>> {
        let name = self.name();
        let Output { status, stderr, .. } = self.output().await?;
        ensure!(status.code().is_some(), "{name} failed ({status})");
        Ok((!status.success()).then(|| String::from_utf8_lossy(&stderr).trim().into()))
    }

    /// Whether git has succeeded. Its death is no answer.
    pub async fn succeeds(self) -> Result<bool> {
        Ok(self.complaint().await?.is_none())
    }

    fn name(&self) -> String {
        format!("git {}", self.arguments.first().cloned().unwrap_or_default().display())
    }

    async fn output(mut self) -> Result<Output> {
        let name = self.name();
        let input = self.input.take();
        let stdin = match (&input, &self.lock) {
            (Some(_), _) => Stdio::piped(),
            (None, Some(lock)) => lock.try_clone()?.into(),
            (None, None) => Stdio::null(),
        };
        let max_output_bytes = self.max_output_bytes;
        let stop = self.stop.clone();
        let mut command = self.into_command();
        let started = platform::Group::spawn(command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()));
        let (child, group) = started.context("cannot start git; install it, or put it on the PATH")?;

        let mut output = tokio::task::spawn_blocking(move || communicate(child, input, max_output_bytes));
        let reason = match stop.run_until_cancelled(tokio::time::timeout(TIME_LIMIT, &mut output)).await {
            Some(Ok(output)) => return Ok(output??),
            Some(Err(_)) => "took too long",
            None => "was stopped",
        };
        group.end();
        let _ = tokio::time::timeout(GRACE, output).await;
        bail!("{name} {reason}")
    }
}

/// Serves all three pipes at once, since git would block on whichever one was not being served.
fn communicate(mut child: Child, input: Option<Vec<u8>>, max_output_bytes: u64) -> io::Result<Output> {
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    std::thread::scope(|scope| {
        if let (Some(mut stdin), Some(input)) = (stdin, input) {
            // This fails only if git has ended, and its exit status then says why.
            scope.spawn(move || stdin.write_all(&input));
        }
        let stderr = scope.spawn(|| read_start(stderr, MAX_ERROR_BYTES));
        let stdout = read_start(stdout, max_output_bytes)?;
        let stderr = stderr.join().unwrap_or(Ok(Vec::new()))?;
        Ok(Output { status: child.wait()?, stdout, stderr })
    })
}

fn read_start(stream: Option<impl Read>, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    if let Some(mut stream) = stream {
        stream.by_ref().take(max_bytes).read_to_end(&mut start)?;
        io::copy(&mut stream, &mut io::sink())?;
    }
    Ok(start)
}
