//! Other processes: the one that started us, and whether it still lives.

use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind};

/// Clients start a hook through one of these.
const LAUNCHERS: [&str; 10] = ["sh", "bash", "dash", "zsh", "fish", "env", "timeout", "cmd", "pwsh", "powershell"];

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
pub struct Process {
    pid: u32,
    /// Tells it from a later process with that id.
    started: u64,
}

impl Process {
    /// From our parent upwards, each with whether it only launches others.
    fn ancestry() -> impl Iterator<Item = (Self, bool)> {
        let mut last = Glance::at(std::process::id());
        std::iter::from_fn(move || {
            last = Glance::at(last.as_ref()?.parent?);
            last.as_ref().map(|glance| (glance.process, LAUNCHERS.contains(&glance.name.trim_end_matches(".exe"))))
        })
    }

    /// The program that started us, and then those above it.
    pub fn lineage() -> impl Iterator<Item = Self> {
        Self::ancestry().skip_while(|(_, is_launcher)| *is_launcher).map(|(process, _)| process)
    }

    pub fn parent() -> Option<Self> {
        Self::ancestry().next().map(|(process, _)| process)
    }

    /// The processes of a program, with their arguments and their value of a variable.
    pub fn running(program: &str, variable: &str) -> Vec<(Self, Vec<OsString>, Option<String>)> {
        let (Ok(mut system), prefix) = (System::new(), format!("{variable}=")) else { return Vec::new() };
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, least());
        let pids: Vec<_> = system.processes_by_exact_name(program.as_ref()).map(sysinfo::Process::pid).collect();
        let describe = |process: &sysinfo::Process| {
            let value = process.environ().iter().find_map(|entry| entry.to_str()?.strip_prefix(&prefix));
            Some((Glance::at(process.pid().as_u32())?.process, process.cmd().to_vec(), value.map(Into::into)))
        };
        let all = least().with_cmd(UpdateKind::Always).with_environ(UpdateKind::Always);
        pids.into_iter().filter_map(|pid| inspect(pid, all, describe)?).collect()
    }

    pub fn is_alive(self) -> bool {
        Glance::at(self.pid).is_some_and(|glance| glance.process == self)
    }

    pub fn program(self) -> Option<PathBuf> {
        inspect(Pid::from_u32(self.pid), least().with_exe(UpdateKind::Always), |process| process.exe().map(Into::into))?
    }

    /// Gives the number of live processes that we have started, or that they have.
    pub fn signal_descendants(signal: Option<Signal>) -> usize {
        let (Ok(mut system), Ok(us)) = (System::new(), sysinfo::get_current_pid()) else { return 0 };
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, least());
        let is_ours = |process: &&sysinfo::Process| {
            let mut above = std::iter::successors(process.parent(), |pid| system.process(*pid)?.parent());
            process.status() != ProcessStatus::Zombie && above.any(|pid| pid == us)
        };
        system
            .processes()
            .values()
            .filter(is_ours)
            .inspect(|process| _ = signal.map(|signal| process.kill_with(signal)))
            .count()
    }

    pub fn has_argument(self, argument: &str) -> bool {
        let has = |process: &sysinfo::Process| process.cmd().iter().any(|given| given == argument);
        inspect(Pid::from_u32(self.pid), least().with_cmd(UpdateKind::Always), has) == Some(true)
    }
}

/// At a process that still lives.
struct Glance {
    process: Process,
    parent: Option<u32>,
    name: String,
}

impl Glance {
    /// Every hook does this for several processes, and sysinfo reads five files for each.
    #[cfg(target_os = "linux")]
    fn at(pid: u32) -> Option<Self> {
        let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let mut fields = rest.split(' ');
        let (state, parent, started) = (fields.next()?, fields.next()?.parse().ok(), fields.nth(17)?.parse().ok()?);
        (state != "Z").then(|| Self { process: Process { pid, started }, parent, name: name.into() })
    }

    #[cfg(not(target_os = "linux"))]
    fn at(pid: u32) -> Option<Self> {
        inspect(Pid::from_u32(pid), least(), |process| Self {
            process: Process { pid, started: process.start_time() },
            parent: process.parent().map(Pid::as_u32),
            name: process.name().to_string_lossy().into(),
        })
    }
}

fn least() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks()
}

fn inspect<T>(pid: Pid, what: ProcessRefreshKind, read: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, what);
    system.process(pid).filter(|process| process.status() != ProcessStatus::Zombie).map(read)
}
