//! Processes on one disk, whose every operation is a point where they may be overtaken, paused or killed.
//!
//! They are threads, of which only one runs at a time, so a seed replays exactly.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::rc::Rc;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use agent_rooms_guest::model::runtime::{Runtime, System};
use agent_rooms_guest::model::settings::Settings;
use agent_rooms_guest::rules::Context;
use agent_rooms_guest::store::files::Files;
use agent_rooms_guest::store::files::log::disk::{Access, Disk, File, Stat};
use fastrand::Rng;

use crate::medium::{Id, Medium, ROOT};
use crate::sharing::{Handle, Purpose, is_windows};

#[derive(Clone, Debug, Default)]
pub struct Faults {
    /// A process, and the operation of its own at which it dies.
    pub crash: Option<(usize, u64)>,
    /// Likewise, where each stops until the others have ended. With any, processes otherwise run in order.
    pub stalls: Vec<(usize, u64)>,
    /// The step at which all die.
    pub blackout: Option<u64>,
    /// The steps during which no file can grow.
    pub full: Range<u64>,
    /// Breaks the protocol's one assumption, to show that the simulation notices.
    pub link_replaces: bool,
    /// How many more steps each operation takes, of which eight make a millisecond.
    pub slowness: u64,
}

#[derive(Clone, Default)]
pub struct State {
    pub rng: Rng,
    pub settings: Settings,
    pub medium: Medium,
    pub faults: Faults,
    pub bytes_read: usize,
    pub operations: BTreeMap<usize, u64>,
    /// Whether the disk has the rules in `sharing.rs`.
    pub is_windows: bool,
    pub handles: Vec<Handle>,
    step: u64,
    running: usize,
    /// For each live process, the step until which it is paused.
    paused_until: BTreeMap<usize, u64>,
}

impl State {
    /// Changes any one file, as another program would a second later.
    pub fn edit(&mut self, which: u8, change: impl FnOnce(&mut Vec<u8>)) {
        self.pass_seconds(1);
        let (files, now_ms) = (self.medium.files(ROOT), self.now_ms());
        let file = &mut self.medium.nodes[files[usize::from(which) % files.len()]];
        change(&mut file.bytes);
        file.modified_ms = now_ms;
    }

    pub fn names(&self, dir: &str) -> Vec<String> {
        self.medium.find(ROOT, dir).map(|dir| self.medium.names(dir)).unwrap_or_default()
    }

    pub fn has_reached(&self, process: usize, operation: u64) -> bool {
        self.operations.get(&process) >= Some(&operation)
    }

    pub fn is_dead(&self, process: usize) -> bool {
        self.faults.crash.is_some_and(|(victim, at)| victim == process && self.has_reached(victim, at))
            || (process != 0 && self.faults.blackout.is_some_and(|at| self.step >= at))
    }

    pub fn pass_seconds(&mut self, seconds: u64) {
        self.step += seconds * 8000;
    }

    fn now_ms(&self) -> u64 {
        1_700_000_000_000 + self.step / 8
    }

    fn schedule(&mut self) {
        let soonest = self.paused_until.values().min().copied().unwrap_or(0).max(self.step);
        let ready: Vec<_> =
            self.paused_until.iter().filter(|(_, until)| **until <= soonest).map(|(id, _)| *id).collect();
        let next = if self.faults.stalls.is_empty() { self.rng.choice(ready) } else { ready.first().copied() };
        self.running = next.unwrap_or(0);
    }

    /// Until which step a process is paused at this operation, if it may be overtaken here.
    fn pause(&mut self, id: usize) -> Option<u64> {
        if !self.faults.stalls.is_empty() {
            return self.faults.stalls.contains(&(id, self.operations[&id])).then_some(u64::MAX);
        }
        (self.rng.u8(..6) == 0).then(|| self.step + if self.rng.u8(..8) == 0 { self.rng.u64(..400) } else { 0 })
    }
}

#[derive(Clone, Default)]
pub struct World(Arc<(Mutex<State>, Condvar)>);

impl World {
    pub fn new(seed: u64) -> Self {
        let world = Self::default();
        world.state().rng = Rng::with_seed(seed);
        world.state().is_windows = is_windows();
        world
    }

    /// Another world, in the state that this one is in.
    pub fn fork(&self) -> Self {
        Self(Arc::new((Mutex::new(self.state().clone()), Condvar::new())))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// A process that runs alone, outside any race.
    pub fn alone(&self) -> Context {
        self.context(0)
    }

    fn context(&self, id: usize) -> Context {
        let process = Process { world: self.clone(), id };
        let runtime = Rc::new(Runtime::new(Box::new(process.clone()), self.state().settings.clone()));
        Context::new(runtime.clone(), Box::new(Files::new(Box::new(Open(process, ROOT, None)), runtime)))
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

    /// Opens a file as another program would, until the result is dropped.
    pub fn hold_open(&self, path: &str) -> impl Sized + use<> {
        let mut state = self.state();
        let id = state.medium.find(ROOT, path).unwrap();
        Process { world: self.clone(), id: 0 }.open(&mut state, id, Purpose::Use)
    }

    pub fn lose_power(&self) {
        let State { medium, rng, .. } = &mut *self.state();
        medium.lose_power(rng);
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
        state.step += 1 + state.faults.slowness;
        *state.operations.entry(self.id).or_default() += 1;
        if let Some(until) = state.pause(self.id).filter(|_| self.id != 0) {
            state.paused_until.insert(self.id, until);
            state.schedule();
            self.world.0.1.notify_all();
            state = self.world.turn_of(self.id, state);
        }
        if state.is_dead(self.id) { Err(io::Error::other("killed")) } else { Ok(state) }
    }

    fn open(&self, state: &mut State, node: Id, purpose: Purpose) -> Open {
        let handle = state.is_windows.then_some(Handle { process: self.id, node, purpose });
        state.handles.extend(handle);
        Open(self.clone(), node, handle)
    }
}

impl System for Process {
    fn now_ms(&self) -> u64 {
        self.world.state().now_ms()
    }

    fn pause(&self) {
        // Nothing that a stalled process has open is closed before this one ends, so the wait for it is cut short.
        if let Ok(mut state) = self.step()
            && state.is_windows
            && !state.faults.stalls.is_empty()
        {
            state.pass_seconds(1);
        }
    }

    fn random(&self) -> u64 {
        self.world.state().rng.u64(..)
    }
}

/// A file or a directory, and on Windows the record that it is open.
struct Open(Process, Id, Option<Handle>);

impl Drop for Open {
    fn drop(&mut self) {
        if let Some(handle) = self.2 {
            let handles = &mut self.0.world.state().handles;
            let at = handles.iter().position(|other| *other == handle).unwrap();
            handles.swap_remove(at);
        }
    }
}

impl Open {
    /// Removes or renames `path` by `change`. On Windows that takes two steps, between which nobody can open it.
    fn take_name(&self, path: &str, change: impl FnOnce(&mut State) -> io::Result<()>) -> io::Result<()> {
        let mut state = self.0.step()?;
        if !state.is_windows {
            return change(&mut state);
        }
        let id = state.medium.find(self.1, path)?;
        state.require_unused(id)?;
        let _held = self.0.open(&mut state, id, Purpose::Removal);
        drop(state);
        let mut state = self.0.step()?;
        if state.medium.find(self.1, path)? != id {
            return Err(ErrorKind::NotFound.into());
        }
        change(&mut state)
    }
}

impl Disk for Open {
    fn open(&self, path: &str, access: Access) -> io::Result<Box<dyn File>> {
        let mut state = self.0.step()?;
        let (existing, now_ms) = (state.medium.find(self.1, path), state.now_ms());
        let creates = access == Access::Create || (access == Access::Write && existing.is_err());
        let id = if creates { state.medium.create(self.1, path, false, now_ms) } else { existing }?;
        state.require_not_leaving(id)?;
        Ok(Box::new(self.0.open(&mut state, id, Purpose::Use)))
    }

    fn open_dir(&self, path: &str) -> io::Result<Box<dyn Disk>> {
        let mut state = self.0.step()?;
        let id = state.medium.find(self.1, path)?;
        state.require_not_leaving(id)?;
        Ok(Box::new(self.0.open(&mut state, id, Purpose::Use)))
    }

    fn stat(&self, path: &str) -> io::Result<Stat> {
        let state = self.0.step()?;
        let id = state.medium.find(self.1, path)?;
        state.require_not_leaving(id)?;
        Ok(state.medium.stat(id))
    }

    fn list(&self, dir: &str) -> io::Result<Vec<String>> {
        let state = self.0.step()?;
        let id = state.medium.find(self.1, dir)?;
        state.require_not_leaving(id)?;
        Ok(state.medium.names(id))
    }

    fn create_dir(&self, path: &str) -> io::Result<()> {
        self.0.step()?.medium.create(self.1, path, true, 0).map(drop)
    }

    fn link(&self, from: &str, to: &str) -> io::Result<()> {
        let mut state = self.0.step()?;
        if let Ok(existing) = state.medium.find(self.1, to) {
            state.require_not_leaving(existing)?;
        }
        let State { medium, faults, .. } = &mut *state;
        medium.link(medium.find(self.1, from)?, self.1, to, faults.link_replaces)
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.take_name(from, |state| {
            if let Ok(replaced) = state.medium.find(self.1, to) {
                state.require_unused(replaced)?;
            }
            state.medium.rename(self.1, from, to)
        })
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        self.take_name(path, |state| state.medium.remove(self.1, path))
    }

    fn remove_dir(&self, path: &str) -> io::Result<()> {
        self.remove(path)
    }

    fn is_windows(&self) -> bool {
        self.0.world.state().is_windows
    }
}

impl File for Open {
    fn read(&self, offset: u64, len: usize) -> io::Result<Vec<u8>> {
        let mut state = self.0.step()?;
        let rest = state.medium.nodes[self.1].bytes.get(offset as usize..).unwrap_or_default();
        let bytes = rest[..len.min(rest.len())].to_vec();
        state.bytes_read += bytes.len();
        Ok(bytes)
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> io::Result<usize> {
        let mut state = self.0.step()?;
        let is_short = state.faults.stalls.is_empty() && state.rng.bool();
        let len = if is_short { state.rng.usize(1..=bytes.len()) } else { bytes.len() };
        let (span, full, now) =
            (offset as usize..offset as usize + len, state.faults.full.contains(&state.step), state.now_ms());
        let file = &mut state.medium.nodes[self.1];
        if full && span.end > file.bytes.len() {
            return Err(ErrorKind::StorageFull.into());
        }
        file.bytes.resize(file.bytes.len().max(span.end), 0);
        file.bytes[span].copy_from_slice(&bytes[..len]);
        file.modified_ms = now;
        Ok(len)
    }

    fn stat(&self) -> io::Result<Stat> {
        Ok(self.0.step()?.medium.stat(self.1))
    }

    fn sync(&self) -> io::Result<()> {
        self.0.step().map(|mut state| state.medium.flush(self.1))
    }
}
