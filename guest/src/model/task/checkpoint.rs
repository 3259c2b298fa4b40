//! A plan as bytes, from which another process can go on without reading the facts that led to it.
//!
//! A checkpoint is a checksum, a line for the header, and two lines for each task: its notes are on the second.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::chronicle::Chronicle;
use super::definition::Task;
use super::notes::Notes;
use super::outline::{LeftOut, abridged};
use super::plan::Plan;
use super::queue::Queue;

/// No release reads the checkpoints of another, which may have understood the facts differently.
const RELEASE: &str = env!("CARGO_PKG_VERSION");
const CHECKSUM_BYTES: usize = size_of::<u64>();
/// Memory must hold a checkpoint beside its plan, so a plan that needs more than this gets none.
const MAX_BYTES: usize = 48 << 20;

/// How much of a plan a checkpoint holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Outline,
    Whole,
}

/// The `seq` of a line and the hash of its id, by which it is told from a later line with the same `seq`.
pub type LineMark = (u64, u64);

#[derive(Deserialize, Serialize)]
struct Header {
    last_line: Option<LineMark>,
    queue: Option<Queue>,
    chronicle: Chronicle,
    left_out: Option<LeftOut>,
}

impl Plan {
    /// `last_line` is the last one that the plan has taken in. Gives `None` if the plan is too large.
    pub fn to_checkpoint(&self, extent: Extent, epoch: u64, last_line: Option<LineMark>) -> Option<Vec<u8>> {
        let (tasks, left_out, chronicle) = match extent {
            Extent::Whole => (Vec::from_iter(&self.tasks), None, self.chronicle().clone()),
            Extent::Outline => {
                let (tasks, left_out) = self.outline();
                (tasks, Some(left_out), Chronicle::default())
            }
        };
        let header = Header { last_line, queue: self.queue.clone(), chronicle, left_out };

        // It is measured first, because a buffer that grew by itself could take three times the memory.
        let mut size = Size(CHECKSUM_BYTES);
        write_content(&mut size, &header, &tasks, extent).ok()?;
        let mut bytes = Vec::with_capacity(size.0);
        bytes.resize(CHECKSUM_BYTES, 0);
        write_content(&mut bytes, &header, &tasks, extent).ok()?;

        let checksum = checksum(&bytes[CHECKSUM_BYTES..], epoch);
        bytes[..CHECKSUM_BYTES].copy_from_slice(&checksum);
        Some(bytes)
    }

    /// Also gives the last line that the plan has taken in. Gives `None` if the checkpoint is damaged, or is of another
    /// epoch or release.
    pub fn from_checkpoint(bytes: &[u8], epoch: u64) -> Option<(Self, Option<LineMark>)> {
        let (stored_checksum, content) = bytes.split_at_checked(CHECKSUM_BYTES)?;
        if stored_checksum != checksum(content, epoch) {
            return None;
        }
        let mut lines = lines(content);
        let Header { last_line, queue, chronicle, left_out } = serde_json::from_slice(lines.next()?).ok()?;
        let mut tasks = Vec::new();
        while let Some(line) = lines.next() {
            let task: Task = serde_json::from_slice(line).ok()?;
            tasks.push(Task { notes: Notes::from_json(lines.next()?), ..task });
        }
        Some((Self::of(tasks, queue, chronicle, left_out), last_line))
    }
}

fn write_content(out: &mut dyn Write, header: &Header, tasks: &[&Task], extent: Extent) -> io::Result<()> {
    serde_json::to_writer(&mut *out, header)?;
    for &task in tasks {
        let task = if extent == Extent::Whole { Cow::Borrowed(task) } else { Cow::Owned(abridged(task)) };
        out.write_all(b"\n")?;
        serde_json::to_writer(&mut *out, &*task)?;
        out.write_all(b"\n")?;
        task.notes.write_json(out)?;
    }
    Ok(())
}

/// Counts the bytes that are written to it, and fails once they are too many for a checkpoint.
struct Size(usize);

impl Write for Size {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        if self.0 > MAX_BYTES { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn checksum(content: &[u8], epoch: u64) -> [u8; CHECKSUM_BYTES] {
    xxh3_64_with_seed(content, epoch ^ xxh3_64(RELEASE.as_bytes())).to_le_bytes()
}

fn lines(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', content).chain([content.len()]);
    ends.map(move |end| &content[std::mem::replace(&mut start, end + 1)..end])
}
