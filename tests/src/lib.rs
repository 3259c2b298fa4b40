//! The test kit, which the tests and the benchmarks share. It drives the real program from outside.
//!
//! A test starts with a [`Data`], which is a temporary store. From it, the test runs commands, starts MCP servers
//! on stdio ([`Client`]) or starts `serve` ([`Http`]). Helpers that take no room use the room `r`.
//!
//! To wait for another process, use [`eventually`], and not a sleep. Where the program itself would pause or poll
//! for a while, shorten that with [`Data::with_durations`].

pub mod postgres;
pub mod relay;

mod client;
mod data;
mod http;
mod packages;
mod port;
mod system;

use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

pub use client::{Client, Outcome};
pub use data::{Data, line};
pub use http::{Endpoint, Http, Response};
pub use packages::{Embedded, Installed};
pub use port::ReservedPort;
pub use serde_json::{Value, json};
pub use system::{has_ended, signal, symlink};

#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct RustExamples;

/// How long [`eventually`] waits before it fails the test. Only a failing test waits this long.
const EVENTUALLY_TIMEOUT: Duration = Duration::from_secs(90);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// The program under test: the one that `TEST_BINARY` names, or else the one that was built with the tests.
pub fn binary() -> PathBuf {
    if let Some(named) = std::env::var_os("TEST_BINARY") {
        return std::path::absolute(named).unwrap();
    }
    let name = format!("agent-rooms{}", std::env::consts::EXE_SUFFIX);
    let this = std::env::current_exe().unwrap();
    this.ancestors().skip(1).map(|dir| dir.join(&name)).find(|path| path.is_file()).expect("run `make build` first")
}

/// The root directory of the checkout.
pub fn repository() -> PathBuf {
    // Under Wine, the path that the compiler gave lacks a drive.
    std::path::absolute(env!("CARGO_MANIFEST_DIR")).unwrap().parent().unwrap().into()
}

/// Adds the metadata that takes the place of a handshake in the 2026-07-28 revision of MCP.
pub fn stateless(mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": "tests", "version": "0" },
    });
    params
}

/// The Python of the virtual environment that `make test` creates.
pub fn python() -> PathBuf {
    repository().join("target/venv").join(if cfg!(windows) { "Scripts/python" } else { "bin/python" })
}

/// Runs a command to its end, with `input` on its stdin.
pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.unwrap_or_else(|error| panic!("cannot run {command:?} ({error}); `make test` installs it"));
    let mut stdin = child.stdin.take().unwrap();
    let input = input.as_ref();
    // Another thread writes, because the command may fill its stdout before it has read all of its input.
    std::thread::scope(|scope| {
        scope.spawn(move || std::io::Write::write_all(&mut stdin, input));
        child.wait_with_output().unwrap()
    })
}

/// The stdout of a command that must succeed.
#[track_caller]
pub fn stdout(command: &mut Command, input: impl AsRef<[u8]>) -> String {
    let output = run(command, input);
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?} failed:\n{out}\n{err}");
    out.into()
}

/// The stderr of a command that must exit with status 1.
#[track_caller]
pub fn refusal(command: &mut Command, input: impl AsRef<[u8]>) -> String {
    let output = run(command, input);
    assert_eq!(output.status.code(), Some(1), "{command:?} gave {output:?}");
    String::from_utf8_lossy(&output.stderr).into()
}

/// Polls until `happened` returns true. If it never does, the test fails with `what` in its message.
#[track_caller]
pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !happened() {
        assert!(started.elapsed() < EVENTUALLY_TIMEOUT, "never happened: {what}");
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// Runs `work` on `count` threads, and returns their results in order. Each gets its index, and a barrier at which
/// the threads can wait for each other so that they start together.
pub fn race<T: Send>(count: usize, work: impl Fn(usize, &std::sync::Barrier) -> T + Sync) -> Vec<T> {
    let start = &std::sync::Barrier::new(count);
    let work = &work;
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|n| scope.spawn(move || work(n, start))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// Makes a JSON list of one field of each object in `list`.
#[track_caller]
pub fn pluck(list: &Value, field: &str) -> Value {
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}")).iter().map(|item| item[field].clone()).collect()
}

/// The texts of a result's messages.
#[track_caller]
pub fn texts(result: &Value) -> Vec<String> {
    serde_json::from_value(pluck(&result["messages"], "message")).unwrap()
}

/// Asserts that `text` contains every one of `parts`, in any order.
#[track_caller]
pub fn assert_contains(text: impl AsRef<str>, parts: &[&str]) {
    for part in parts {
        assert!(text.as_ref().contains(part), "{part:?} is missing from:\n{}", text.as_ref());
    }
}
