//! The least that the work could cost, in native code with no rules, index or sandbox.

use std::fs::{self, File};
use std::io::Read;
#[cfg(unix)]
use std::os::unix::fs::FileExt;
use std::path::Path;

use agent_rooms_tests::*;

use crate::calls::TEXT;
use crate::measure::*;

/// Reads in pieces of the size that WASI hosts return.
pub fn read_through(path: &Path) {
    let (mut file, mut piece) = (File::open(path).unwrap(), vec![0; 64 << 10]);
    while file.read(&mut piece).unwrap() > 0 {}
}

/// Gives the two calls that Windows has for this the names that they have on Unix.
#[cfg(windows)]
trait FileExt: std::os::windows::fs::FileExt {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> std::io::Result<usize> {
        self.seek_read(buffer, offset)
    }

    fn write_all_at(&self, bytes: &[u8], offset: u64) -> std::io::Result<()> {
        self.seek_write(bytes, offset).map(|written| assert_eq!(written, bytes.len()))
    }
}

#[cfg(windows)]
impl FileExt for File {}

/// The steps of the write protocol and nothing else: 14 system calls.
fn bare_append(room: &Path, line: &[u8]) {
    let log = File::options().read(true).write(true).open(room.join("messages.jsonl")).unwrap();
    let (end, mut tail) = (log.metadata().unwrap().len(), [0; 4096]);
    let is_current = || assert!(File::open(room.join(".state/messages.generation")).is_err());
    is_current();
    log.read_at(&mut tail, end.saturating_sub(4096)).unwrap();
    let [staged, slot] = [".own", ""].map(|ending| room.join(format!(".pending/messages-0-{end}{ending}")));
    fs::write(&staged, line).unwrap();
    fs::hard_link(&staged, &slot).unwrap();
    is_current();
    assert_eq!(log.read_at(&mut tail, end).unwrap(), 0);
    log.write_all_at(line, end).unwrap();
    [slot, staged].iter().for_each(|name| fs::remove_file(name).unwrap());
}

fn system_calls(subject: &Subject, sends: usize) -> f64 {
    let data = subject.data();
    let mut server = Client::start(data.program("strace").args(["-f", "-o", "calls", &subject.command[0]]));
    (0..sends).for_each(|_| drop(server.send("alice", TEXT)));
    server.ask("ping", "{}");
    data.read("calls").lines().filter(|line| !line.contains("resumed>")).count() as f64
}

pub fn send(subject: &Subject, figures: &mut Figures) {
    if !subject.is_ours {
        return;
    }
    figures.add("System calls in a send", (system_calls(subject, 1100) - system_calls(subject, 100)) / 1000.0);
    let (data, bare, line) = (subject.data(), Data::on_files(), line(0, TEXT));
    ["messages.jsonl", ".pending/made"].iter().for_each(|file| bare.write(file, ""));
    let mut server = subject.member(&data, "alice");
    let turns = Vec::from_iter((0..5000).map(|_| {
        let append = timed(|| bare_append(bare.dir(), line.as_bytes())).1;
        [append, timed(|| server.ask("ping", "{}")).1, timed(|| server.send("alice", TEXT)).1]
    }));
    figures.add_turns(["The bare write protocol", "A ping beside it", "A send beside it"], &turns);
}
