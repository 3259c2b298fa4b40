//! A disk in memory whose every operation is a point where a process may be overtaken, paused or killed.
//!
//! Processes are threads, of which only one runs at a time, so a seed replays exactly.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use agent_rooms_guest::disk::{Access, Disk, File, Stat};
use agent_rooms_guest::{Context, Settings};
use fastrand::Rng;

#[derive(Clone, Debug, Default)]
pub struct Faults {
    /// A process, and the operation of its own at which it dies.
    pub crash: Option<(usize, u64)>,
    /// The steps during which no file can grow.
    pub full: Range<u64>,
    /// Breaks the protocol's one assumption, to show that the simulation notices.
    pub link_replaces: bool,
}

#[derive(Default)]
pub struct State {
    rng: Rng,
    pub faults: Faults,
    step: u64,
    running: usize,
    /// For each live process, the step until which it is paused.
    paused_until: BTreeMap<usize, u64>,
    operations: BTreeMap<usize, u64>,
    dirs: BTreeSet<String>,
    pub names: BTreeMap<String, usize>,
    files: Vec<(Vec<u8>, u64)>,
}

impl State {
    pub fn content(&self, path: &str) -> &[u8] {
        &self.files[self.names[path]].0
    }

    /// Changes any one file, as another program would a second later.
    pub fn edit(&mut self, which: u8, change: impl FnOnce(&mut Vec<u8>)) {
        self.pass_seconds(1);
        let file = self.names.values().cycle().nth(which.into()).copied().unwrap();
        change(&mut self.files[file].0);
        self.files[file].1 = self.now_ms();
    }

    pub fn is_dead(&self, process: usize) -> bool {
        self.faults.crash.is_some_and(|(victim, at)| victim == process && self.operations.get(&process) >= Some(&at))
    }

    pub fn pass_seconds(&mut self, seconds: u64) {
        self.step += seconds * 8000;
    }

    fn now_ms(&self) -> u64 {
        1_700_000_000_000 + self.step / 8
    }

    fn schedule(&mut self) {
        let soonest = self.paused_until.values().min().copied().unwrap_or(0).max(self.step);
        let ready: Vec<_> = self.paused_until.iter().filter(|(_, until)| **until <= soonest).collect();
        self.running = self.rng.choice(ready).map_or(0, |(process, _)| *process);
    }

    fn stat(&self, file: usize) -> Stat {
        Stat { size: self.files[file].0.len() as u64, modified_ns: self.files[file].1 * 1_000_000, is_dir: false }
    }

    fn file(&self, path: &str) -> io::Result<usize> {
        self.names.get(path).copied().ok_or(ErrorKind::NotFound.into())
    }

    fn check_new(&self, path: &str) -> io::Result<()> {
        if self.names.contains_key(path) || self.dirs.contains(path) {
            return Err(ErrorKind::AlreadyExists.into());
        } else if path.rsplit_once('/').is_some_and(|(dir, _)| !self.dirs.contains(dir)) {
            return Err(ErrorKind::NotFound.into());
        }
        Ok(())
    }
}

#[derive(Clone, Default)]
pub struct World(Arc<(Mutex<State>, Condvar)>);

impl World {
    pub fn new(seed: u64) -> Self {
        let world = Self::default();
        world.state().rng = Rng::with_seed(seed);
        world
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// A process that runs alone, outside any race.
    pub fn alone(&self) -> Context {
        self.context(0)
    }

    fn context(&self, id: usize) -> Context {
        Context::new(Box::new(Process { world: self.clone(), id }), Settings::default())
    }

    /// Runs processes 1 to `count` to their ends, under `faults`.
    pub fn race(&self, count: usize, faults: Faults, work: impl Fn(usize, &Context) + Sync) {
        let mut state = self.state();
        (state.faults, state.paused_until) = (faults, (1..=count).map(|id| (id, 0)).collect());
        state.operations.clear();
        state.schedule();
        drop(state);
        std::thread::scope(|scope| {
            for id in 1..=count {
                let work = &work;
                scope.spawn(move || {
                    let _exit = Exit(self, id);
                    drop(self.turn_of(id, self.state()));
                    work(id, &self.context(id));
                });
            }
        });
        self.state().faults.full = 0..0;
    }

    fn turn_of<'a>(&self, id: usize, state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        self.0.1.wait_while(state, |state| state.running != id).unwrap_or_else(|poisoned| poisoned.into_inner())
    }
}

/// Hands the processor on, even after a panic.
struct Exit<'a>(&'a World, usize);

impl Drop for Exit<'_> {
    fn drop(&mut self) {
        let mut state = self.0.state();
        state.paused_until.remove(&self.1);
        state.schedule();
        self.0.0.1.notify_all();
    }
}

#[derive(Clone)]
struct Process {
    world: World,
    id: usize,
}

impl Process {
    /// A dead process carries on, but nothing that it does has any effect.
    fn step(&self) -> io::Result<MutexGuard<'_, State>> {
        let mut state = self.world.state();
        state.step += 1;
        *state.operations.entry(self.id).or_default() += 1;
        if self.id != 0 && state.rng.u8(..6) == 0 {
            let pause = if state.rng.u8(..8) == 0 { state.rng.u64(..400) } else { 0 };
            let until = state.step + pause;
            state.paused_until.insert(self.id, until);
            state.schedule();
            self.world.0.1.notify_all();
            state = self.world.turn_of(self.id, state);
        }
        if state.is_dead(self.id) { Err(io::Error::other("killed")) } else { Ok(state) }
    }
}

impl Disk for Process {
    fn open(&self, path: &str, access: Access) -> io::Result<Box<dyn File>> {
        let mut state = self.step()?;
        if access == Access::Create || (access == Access::Write && !state.names.contains_key(path)) {
            state.check_new(path)?;
            let (file, now) = (state.files.len(), state.now_ms());
            state.files.push((Vec::new(), now));
            state.names.insert(path.into(), file);
        }
        Ok(Box::new(Open(self.clone(), state.file(path)?)))
    }

    fn stat(&self, path: &str) -> io::Result<Stat> {
        let state = self.step()?;
        if state.dirs.contains(path) {
            Ok(Stat { is_dir: true, ..Stat::default() })
        } else {
            Ok(state.stat(state.file(path)?))
        }
    }

    fn list(&self, dir: &str) -> io::Result<Vec<String>> {
        let state = self.step()?;
        let paths = state.names.keys().chain(&state.dirs).map(|path| path.rsplit_once('/').unwrap_or((".", path)));
        Ok(paths.filter(|(parent, _)| *parent == dir).map(|(_, name)| name.into()).collect())
    }

    fn create_dir(&self, path: &str) -> io::Result<()> {
        let mut state = self.step()?;
        state.check_new(path)?;
        state.dirs.insert(path.into());
        Ok(())
    }

    fn link(&self, from: &str, to: &str) -> io::Result<()> {
        let mut state = self.step()?;
        let file = state.file(from)?;
        if !state.faults.link_replaces {
            state.check_new(to)?;
        }
        state.names.insert(to.into(), file);
        Ok(())
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        let mut state = self.step()?;
        if state.dirs.contains(from) {
            state.check_new(to)?;
            state.dirs.remove(from);
            state.dirs.insert(to.into());
            let inside: Vec<_> = state.names.extract_if(.., |path, _| path.starts_with(&format!("{from}/"))).collect();
            state.names.extend(inside.into_iter().map(|(path, file)| (path.replacen(from, to, 1), file)));
        } else {
            let file = state.names.remove(from).ok_or(ErrorKind::NotFound)?;
            state.names.insert(to.into(), file);
        }
        Ok(())
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        self.step()?.names.remove(path).map(drop).ok_or(ErrorKind::NotFound.into())
    }

    fn remove_dir(&self, path: &str) -> io::Result<()> {
        self.step()?.dirs.take(path).map(drop).ok_or(ErrorKind::NotFound.into())
    }

    fn now_ms(&self) -> u64 {
        self.world.state().now_ms()
    }

    fn pause(&self) {
        drop(self.step());
    }

    fn random(&self) -> u64 {
        self.world.state().rng.u64(..)
    }
}

struct Open(Process, usize);

impl File for Open {
    fn read(&self, offset: u64, len: usize) -> io::Result<Vec<u8>> {
        let state = self.0.step()?;
        let rest = state.files[self.1].0.get(offset as usize..).unwrap_or_default();
        Ok(rest[..len.min(rest.len())].into())
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> io::Result<usize> {
        let mut state = self.0.step()?;
        let len = if state.rng.bool() { state.rng.usize(1..=bytes.len()) } else { bytes.len() };
        let (span, full, now) =
            (offset as usize..offset as usize + len, state.faults.full.contains(&state.step), state.now_ms());
        let (content, modified) = &mut state.files[self.1];
        if full && span.end > content.len() {
            return Err(ErrorKind::StorageFull.into());
        }
        content.resize(content.len().max(span.end), 0);
        content[span].copy_from_slice(&bytes[..len]);
        *modified = now;
        Ok(len)
    }

    fn stat(&self) -> io::Result<Stat> {
        Ok(self.0.step()?.stat(self.1))
    }

    fn sync(&self) -> io::Result<()> {
        self.0.step().map(drop)
    }
}
