//! Reading a journal while its runner writes to it. A line that is torn or damaged is skipped.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Result, bail};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::files::Files;
use super::line::{Happening, Line, shorten};
use crate::runner::agent_dir;
use crate::types::{AgentState, BoardAgent};

/// How much is read at once. It is more than the longest line, even if every character in that needs an escape.
pub(super) const CHUNK_BYTES: u64 = 128 << 10;
const MAX_LAST_ACTION_CHARS: usize = 200;
/// Allows for the rounding of times, and for a database whose clock is not quite this machine's.
const CLOCK_SLACK_SECONDS: i64 = 5;

/// How far a reader has got. The default is the start of what is kept.
#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
pub struct Position {
    pub file: u32,
    pub offset: u64,
}

pub struct Reader {
    pub(super) files: Files,
}

impl Reader {
    /// Fails for an agent that has never run with this data directory, and names those that have.
    pub fn open(data_dir: &Path, agent: &str) -> Result<Self> {
        let dir = agent_dir::path_of(data_dir, agent);
        if !agent.is_empty() && dir.is_dir() {
            return Ok(Self { files: Files::in_dir(&dir) });
        }
        let known = agent_dir::known_agents(data_dir);
        let place = data_dir.display();
        if known.is_empty() {
            bail!("no agent has run with the data directory {place}. Start one with agent-rooms run.");
        }
        bail!("no agent named {agent:?} has run with the data directory {place}. These have: {}", known.join(", "))
    }

    /// Gives some of the lines after `position`, and moves it past them. It gives none only if there are no more yet.
    pub fn read(&self, position: &mut Position) -> io::Result<Vec<Line>> {
        loop {
            // The files are listed before one is read. If a later one is listed, nothing more will come in this one.
            let numbers = self.files.numbers()?;
            let Some(&newest) = numbers.last() else { return Ok(Vec::new()) };
            if !numbers.contains(&position.file) {
                let later = numbers.iter().find(|number| **number > position.file);
                *position = Position { file: *later.unwrap_or(&numbers[0]), offset: 0 };
            }
            let chunk = read_chunk(&self.files.path(position.file), position.offset)?;
            let complete_bytes = match memchr::memrchr(b'\n', &chunk) {
                Some(last_line_end) => last_line_end + 1,
                // No line of ours is this long, so this is damage.
                None if chunk.len() as u64 == CHUNK_BYTES => chunk.len(),
                None if position.file == newest => return Ok(Vec::new()),
                None => {
                    let next = numbers.iter().find(|number| **number > position.file);
                    *position = Position { file: *next.unwrap_or(&newest), offset: 0 };
                    continue;
                }
            };
            position.offset += complete_bytes as u64;
            let lines = parse(&chunk[..complete_bytes]);
            if !lines.is_empty() {
                return Ok(lines);
            }
        }
    }
}

/// Fills in what each agent has last done in the turn that is under way, on one line. The caller must still escape it.
pub fn add_last_actions(data_dir: &Path, agents: &mut [BoardAgent]) {
    for agent in agents.iter_mut().filter(|agent| agent.state == AgentState::Working) {
        agent.last_action = last_action(data_dir, agent);
    }
}

fn last_action(data_dir: &Path, agent: &BoardAgent) -> Option<String> {
    let files = Files::in_dir(&agent_dir::path_of(data_dir, &agent.name));
    // The agent may run on another machine now, and have left a turn unfinished on this one.
    let since = Timestamp::now().as_second() - agent.seconds as i64 - CLOCK_SLACK_SECONDS;
    let is_recent = |line: &Line| line.time.parse::<Timestamp>().is_ok_and(|time| time.as_second() >= since);
    for line in latest_lines(&files).take_while(is_recent) {
        match line.happening {
            Happening::Action { text } => {
                let words = Vec::from_iter(text.split_whitespace());
                return Some(shorten(&words.join(" "), MAX_LAST_ACTION_CHARS));
            }
            Happening::TurnStarted { .. } | Happening::TurnEnded { .. } | Happening::TurnLost => return None,
            Happening::Said { .. } | Happening::Refusal { .. } | Happening::Notice { .. } => {}
        }
    }
    None
}

/// Whether the journal ends within a turn.
pub(super) fn is_in_turn(files: &Files) -> bool {
    // Notices also come between turns.
    let latest = latest_lines(files).find(|line| !matches!(line.happening, Happening::Notice { .. }));
    latest.is_some_and(|line| !matches!(line.happening, Happening::TurnEnded { .. } | Happening::TurnLost))
}

/// The lines at the end of the journal, newest first. What cannot be read counts as absent.
fn latest_lines(files: &Files) -> impl Iterator<Item = Line> {
    let mut lines = Vec::new();
    for number in files.numbers().unwrap_or_default().into_iter().rev() {
        let path = files.path(number);
        let offset = path.metadata().map_or(0, |file| file.len().saturating_sub(CHUNK_BYTES));
        lines.extend(parse(&read_chunk(&path, offset).unwrap_or_default()).into_iter().rev());
        if offset > 0 {
            break;
        }
    }
    lines.into_iter()
}

/// A file that has just been removed reads as empty.
pub(super) fn read_chunk(path: &Path, offset: u64) -> io::Result<Vec<u8>> {
    let mut file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        file => file?,
    };
    file.seek(SeekFrom::Start(offset))?;
    let mut chunk = Vec::new();
    file.take(CHUNK_BYTES).read_to_end(&mut chunk)?;
    Ok(chunk)
}

fn parse(bytes: &[u8]) -> Vec<Line> {
    bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect()
}
