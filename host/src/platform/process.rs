//! Finds and inspects other processes, such as the client that started this one.

use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind};

/// Shells and wrappers that may stand between a client and the hook that it starts.
const LAUNCHERS: [&str; 10] = ["sh", "bash", "dash", "zsh", "fish", "env", "timeout", "cmd", "pwsh", "powershell"];

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
pub struct Process {
    pid: u32,
    /// When it started, which tells it from a later process that is given the same id.
    started: u64,
}

impl Process {
    /// The parent of this process, then its parent, and so on.
    fn ancestors() -> impl Iterator<Item = ProcessInfo> {
        let mut current: Option<ProcessInfo> = None;
        std::iter::from_fn(move || {
            current = Some(current.as_ref().map_or_else(ProcessInfo::of_own_parent, ProcessInfo::read_parent)?);
            current.clone()
        })
    }

    /// The program that started this process, not counting shells and wrappers, and then all of its ancestors.
    pub fn lineage() -> impl Iterator<Item = Self> {
        Self::ancestors().skip_while(ProcessInfo::is_launcher).map(|info| info.process)
    }

    pub fn parent() -> Option<Self> {
        Self::ancestors().next().map(|info| info.process)
    }

    /// Every live process of a program, with its arguments and its value of the environment variable `variable`.
    pub fn running(program: &str, variable: &str) -> Vec<(Self, Vec<OsString>, Option<String>)> {
        let Some(system) = all_processes() else { return Vec::new() };
        let prefix = format!("{variable}=");
        let describe = |process: &sysinfo::Process| {
            let info = ProcessInfo::read(process.pid().as_u32())?;
            let value = process.environ().iter().find_map(|entry| entry.to_str()?.strip_prefix(&prefix));
            Some((info.process, process.cmd().to_vec(), value.map(Into::into)))
        };
        let details = basics().with_cmd(UpdateKind::Always).with_environ(UpdateKind::Always);
        let processes =
            system.processes().values().filter(|process| is_named(&process.name().to_string_lossy(), program));
        processes.filter_map(|process| inspect(process.pid(), details, describe)?).collect()
    }

    pub fn is_alive(self) -> bool {
        ProcessInfo::read(self.pid).is_some_and(|info| info.process == self)
    }

    pub fn pid(self) -> u32 {
        self.pid
    }

    #[cfg(unix)]
    pub(super) fn is_pid_in_use(pid: u32) -> bool {
        ProcessInfo::read(pid).is_some()
    }

    /// The path of its executable.
    pub fn program(self) -> Option<PathBuf> {
        inspect(Pid::from_u32(self.pid), basics().with_exe(UpdateKind::Always), |process| {
            process.exe().map(Into::into)
        })?
    }

    /// Sends `signal`, if there is one, to every live descendant of this process. Returns how many there are.
    ///
    /// Only Linux gives us the orphans, so the process group of our child `client` counts too.
    #[cfg(unix)]
    pub fn signal_descendants(client: u32, signal: Option<Signal>) -> usize {
        let Some(system) = all_processes() else { return 0 };
        let own_pid = Pid::from_u32(std::process::id());
        let mut count = 0;
        for process in system.processes().values() {
            let mut ancestors = std::iter::successors(process.parent(), |pid| system.process(*pid)?.parent());
            let is_ours = ancestors.any(|pid| pid == own_pid) || super::is_in_group(process.pid().as_u32(), client);
            if process.status() != ProcessStatus::Zombie && is_ours {
                count += 1;
                if let Some(signal) = signal {
                    process.kill_with(signal);
                }
            }
        }
        count
    }

    /// Windows has no polite signal for a process without a window, so they are ended at once.
    #[cfg(windows)]
    pub fn signal_descendants(_client: u32, _: Option<Signal>) -> usize {
        super::windows::job::end_descendants()
    }

    /// Kills every live process whose environment has this value of `variable`, other than this process and its
    /// ancestors. Returns how many there were.
    pub fn kill_marked(variable: &str, value: &str) -> usize {
        let Ok(mut system) = System::new() else { return 0 };
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, basics().with_environ(UpdateKind::Always));
        let mark = OsString::from(format!("{variable}={value}"));
        let own_line = Vec::from_iter(Self::ancestors().map(|info| info.process.pid).chain([std::process::id()]));
        let mut count = 0;
        for process in system.processes().values() {
            let is_live = process.status() != ProcessStatus::Zombie;
            if is_live && process.environ().contains(&mark) && !own_line.contains(&process.pid().as_u32()) {
                count += 1;
                process.kill_with(Signal::Kill);
            }
        }
        count
    }

    pub fn has_argument(self, argument: &str) -> bool {
        let has = |process: &sysinfo::Process| process.cmd().iter().any(|given| given == argument);
        inspect(Pid::from_u32(self.pid), basics().with_cmd(UpdateKind::Always), has) == Some(true)
    }
}

/// The facts about a live process that are cheap to read.
#[derive(Clone)]
struct ProcessInfo {
    process: Process,
    parent: Option<u32>,
    name: String,
}

impl ProcessInfo {
    #[cfg(unix)]
    fn of_own_parent() -> Option<Self> {
        Self::read(std::os::unix::process::parent_id())
    }

    #[cfg(windows)]
    fn of_own_parent() -> Option<Self> {
        Self::read(std::process::id())?.read_parent()
    }

    fn read_parent(&self) -> Option<Self> {
        // On Windows a process keeps the id of a parent that has ended, and a younger one may have that id now.
        Self::read(self.parent?).filter(|parent| cfg!(unix) || parent.process.started <= self.process.started)
    }

    fn is_launcher(&self) -> bool {
        LAUNCHERS.iter().any(|launcher| is_named(&self.name, launcher))
    }

    /// Reads one file where sysinfo would read five, because every hook does this for several processes.
    #[cfg(target_os = "linux")]
    fn read(pid: u32) -> Option<Self> {
        use std::io::Read;

        // One read gives all the fields that are needed, where reading to the end would take six.
        let mut stat = [0; 1024];
        let length = std::fs::File::open(format!("/proc/{pid}/stat")).ok()?.read(&mut stat).ok()?;
        let stat = String::from_utf8_lossy(&stat[..length]);
        // The name is in parentheses, and may itself hold spaces and parentheses.
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let mut fields = rest.split(' ');
        let is_zombie = fields.next()? == "Z";
        if is_zombie {
            return None;
        }
        let parent = fields.next()?.parse().ok();
        // The parent is field 4 in proc(5), and the start time is field 22.
        let started = fields.nth(17)?.parse().ok()?;
        Some(Self { process: Process { pid, started }, parent, name: name.into() })
    }

    #[cfg(not(target_os = "linux"))]
    fn read(pid: u32) -> Option<Self> {
        inspect(Pid::from_u32(pid), basics(), |process| Self {
            process: Process { pid, started: process.start_time() },
            parent: process.parent().map(Pid::as_u32),
            name: process.name().to_string_lossy().into(),
        })
    }
}

/// On Windows a process's name ends in `.exe`, and its letters may be in either case.
fn is_named(process_name: &str, program: &str) -> bool {
    process_name == program || (cfg!(windows) && process_name.eq_ignore_ascii_case(&format!("{program}.exe")))
}

fn all_processes() -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, basics());
    Some(system)
}

/// Asks sysinfo for no more than a process's name, parent, state and start time.
fn basics() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks()
}

/// Loads the details `what` of one process and passes them to `read`, unless the process has ended.
fn inspect<T>(pid: Pid, what: ProcessRefreshKind, read: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, what);
    system.process(pid).filter(|process| process.status() != ProcessStatus::Zombie).map(read)
}
