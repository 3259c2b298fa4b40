//! Appending to a journal, which stays within a fixed size.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::Duration;

use super::files::Files;
use super::line::{Happening, Line, shorten};
use super::reader;
use crate::minor_failures::tolerate;
use crate::types::Usage;

/// When a file has reached this size, the next one is begun, and the one before it is removed.
const MAX_FILE_BYTES: u64 = 4 << 20;
/// Of a longer text, the middle is left out.
const MAX_TEXT_CHARS: usize = 4000;

pub enum Entry<'a> {
    TurnStarted {
        number: u32,
        topics: &'a str,
        task: Option<&'a str>,
        prompt: &'a str,
    },
    Said(&'a str),
    Action(&'a str),
    Refusal(&'a str),
    /// Words that follow the agent's name.
    Notice(&'a str),
    TurnEnded {
        result: &'a str,
        duration: Duration,
        usage: Option<Usage>,
    },
}

/// It keeps no file open, since another process may erase the journal at any time.
pub struct Journal {
    files: Files,
}

impl Journal {
    /// Only the runner that has locked the agent's directory may call this.
    pub fn in_dir(agent_dir: &Path) -> Self {
        let journal = Self { files: Files::in_dir(agent_dir) };
        if reader::is_in_turn(&journal.files) {
            journal.record(Happening::TurnLost);
        }
        journal
    }

    /// A failure is only logged, because a full disk must not end a turn.
    pub fn append(&self, entry: Entry<'_>) {
        self.record(entry.into());
    }

    fn record(&self, happening: Happening) {
        let line = Line { time: format!("{:.3}", jiff::Timestamp::now()), happening };
        tolerate("write an agent's journal", self.write(&line));
    }

    fn write(&self, line: &Line) -> io::Result<()> {
        let path = self.files.path(self.file_with_room()?);
        let mut file = File::options().read(true).append(true).open(path)?;
        // A write that was cut short must not spoil this line too.
        let mut bytes = if ends_within_line(&mut file)? { vec![b'\n'] } else { Vec::new() };
        serde_json::to_writer(&mut bytes, line)?;
        bytes.push(b'\n');
        file.write_all(&bytes)
    }

    /// The number of the file to write to, which is made if need be.
    fn file_with_room(&self) -> io::Result<u32> {
        let newest = self.files.numbers()?.pop().unwrap_or(0);
        if self.files.path(newest).metadata().is_ok_and(|file| file.len() < MAX_FILE_BYTES) {
            return Ok(newest);
        }
        let next = newest.saturating_add(1);
        self.files.remove_before(newest)?;
        self.files.create(next)?;
        Ok(next)
    }
}

fn ends_within_line(file: &mut File) -> io::Result<bool> {
    if file.metadata()?.len() == 0 {
        return Ok(false);
    }
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    Ok(last != *b"\n")
}

impl From<Entry<'_>> for Happening {
    fn from(entry: Entry<'_>) -> Self {
        let bounded = |text: &str| shorten(text, MAX_TEXT_CHARS);
        match entry {
            Entry::TurnStarted { number, topics, task, prompt } => Self::TurnStarted {
                turn: number,
                reason: bounded(topics),
                task: task.map(bounded),
                prompt: bounded(prompt),
            },
            Entry::Said(text) => Self::Said { text: bounded(text) },
            Entry::Action(text) => Self::Action { text: bounded(text) },
            Entry::Refusal(text) => Self::Refusal { text: bounded(text) },
            Entry::Notice(text) => Self::Notice { text: bounded(text) },
            Entry::TurnEnded { result, duration, usage } => Self::TurnEnded {
                result: bounded(result),
                milliseconds: duration.as_millis() as u64,
                input_tokens: usage.map(|usage| usage.input_tokens),
                output_tokens: usage.map(|usage| usage.output_tokens),
                micro_dollars: usage.and_then(|usage| usage.micro_dollars),
            },
        }
    }
}
