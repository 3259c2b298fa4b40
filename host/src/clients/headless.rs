//! What `run` needs to know of a client: how to start a turn without a terminal, and how to read its output.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::clients::Client;
use crate::setup::{self, Launch};

pub trait Headless: Sync {
    /// It reads its prompt from stdin, and writes JSON lines. It may use our tools, and gets no other permission.
    fn command(&self, start: &Start) -> Result<Command>;

    /// Takes in one line of its output.
    fn read(&self, event: &Value, report: &mut Report);

    /// Takes in what it has left in `start.dir`.
    fn read_files(&self, _start: &Start, _report: &mut Report) {}

    fn lacks_hooks(&self) -> bool {
        false
    }

    fn takes_our_session_id(&self) -> bool {
        false
    }

    /// What it says when it has no such session.
    fn lost_session(&self) -> Option<&'static str> {
        None
    }

    /// What it says when it wants its user's trust, and how to give that.
    fn trust(&self) -> Option<(&'static str, &'static str)> {
        None
    }
}

pub struct Start<'a> {
    pub client: Client,
    pub launch: &'a Launch,
    /// Added to the client's environment. Our server needs them too.
    pub variables: &'a [(&'static str, OsString)],
    /// For files of ours that the client is to read.
    pub dir: &'a Path,
    pub workplace: &'a Path,
    pub session: Option<&'a str>,
    /// The user's.
    pub arguments: &'a [OsString],
}

impl Start<'_> {
    /// What `setup` would make of one of the client's files.
    pub fn settings(&self, file: &str, text: &str) -> Result<String> {
        setup::edited(self.client, file, text, Some(self.launch), &|_| false)
    }
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

/// What a client has said about a turn.
#[derive(Default)]
pub struct Report {
    pub session: Option<String>,
    pub has_answered: bool,
    pub error: Option<String>,
    pub tokens: Option<Tokens>,
    /// Whether `tokens` include those of earlier turns.
    pub counts_whole_session: bool,
}

impl Report {
    /// Only the first counts, because later ones may be a subagent's.
    pub fn set_session(&mut self, id: &Value) {
        self.session = self.session.take().or(id.as_str().map(Into::into));
    }

    pub fn fail(&mut self, why: &Value) {
        self.error = Some(why.as_str().map_or_else(|| why.to_string(), Into::into));
    }

    /// Adds the numbers at some paths within `usage`.
    pub fn count(&mut self, usage: &Value, input: &[&str], output: &[&str]) {
        let sum =
            |paths: &[&str]| paths.iter().filter_map(|path| usage.pointer(&format!("/{path}"))?.as_u64()).sum::<u64>();
        let before = self.tokens.unwrap_or_default();
        self.tokens = Some(Tokens { input: before.input + sum(input), output: before.output + sum(output) });
    }
}
