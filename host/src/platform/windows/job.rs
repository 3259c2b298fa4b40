//! Job objects, by which Windows knows all that a process has started, even after that process has ended.
//!
//! The ids of parents cannot tell: a process keeps its parent's id for ever, and that id is soon given to a stranger.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::sync::OnceLock;
use std::{io, mem, ptr};

use windows_sys::Win32::Foundation::{FALSE, HANDLE, TRUE};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, IsProcessInJob, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicProcessIdList, JobObjectExtendedLimitInformation,
    QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, GetCurrentProcess, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_TERMINATE,
    TerminateProcess,
};

use super::check;

/// The exit status of a process that we end.
const ENDED: u32 = 1;
/// How many of a job's processes are listed at a time.
const LISTED_AT_ONCE: usize = 1024;

/// The job that a keeper is in. It is closed only by the end of the keeper, however that comes about.
static KEEPERS_JOB: OnceLock<Job> = OnceLock::new();

/// The setting is inherited, so Ctrl-C reaches only the runner, which then ends the turn.
pub fn become_keeper() {
    // SAFETY: no handler is given.
    unsafe { SetConsoleCtrlHandler(None, TRUE) };
}

/// Puts this process in a job that Windows ends with it. The command is then in that job from its first instruction.
pub fn tether(_: &mut Command) -> io::Result<Option<io::PipeWriter>> {
    let job = Job::new()?;
    job.end_when_closed()?;
    // SAFETY: the call takes nothing, and its handle need not be closed.
    job.add(unsafe { GetCurrentProcess() })?;
    KEEPERS_JOB.get_or_init(|| job);
    Ok(None)
}

/// Ends every other process in the keeper's job, and returns how many there were.
pub fn end_descendants() -> usize {
    let Some(job) = KEEPERS_JOB.get() else { return 0 };
    let mut others = job.members();
    others.retain(|&id| id != std::process::id());
    for &id in &others {
        job.end_member(id);
    }
    others.len()
}

pub struct Group(Job);

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let job = Job::new()?;
        let child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
        // This fails if the child has ended already.
        let _ = job.add(child.as_raw_handle() as HANDLE);
        Ok((child, Self(job)))
    }

    pub fn end(&self) {
        // SAFETY: the call gets an open handle.
        unsafe { TerminateJobObject(self.0.handle(), ENDED) };
    }
}

struct Job(OwnedHandle);

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for more than one id.
#[repr(C)]
struct IdList {
    assigned: u32,
    listed: u32,
    ids: [usize; LISTED_AT_ONCE],
}

impl Job {
    fn new() -> io::Result<Self> {
        // SAFETY: both pointers may be null, and the handle is new.
        unsafe { own(CreateJobObjectW(ptr::null(), ptr::null())) }.map(Self)
    }

    fn handle(&self) -> HANDLE {
        self.0.as_raw_handle() as HANDLE
    }

    fn end_when_closed(&self) -> io::Result<()> {
        // SAFETY: the limits are plain numbers, for which zero means none, and the call is told their size.
        unsafe {
            let mut limits: JOBOBJECT_EXTENDED_LIMIT_INFORMATION = mem::zeroed();
            limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
            let (pointer, size) = ((&raw const limits).cast(), size_of_val(&limits) as u32);
            check(SetInformationJobObject(self.handle(), JobObjectExtendedLimitInformation, pointer, size))
        }
    }

    fn add(&self, process: HANDLE) -> io::Result<()> {
        // SAFETY: the call takes no pointer.
        check(unsafe { AssignProcessToJobObject(self.handle(), process) })
    }

    fn members(&self) -> Vec<u32> {
        let mut list = IdList { assigned: 0, listed: 0, ids: [0; LISTED_AT_ONCE] };
        let (pointer, size) = ((&raw mut list).cast(), size_of::<IdList>() as u32);
        // SAFETY: the call is told the size of the list. If there are more ids, it fails but still gives those that fit.
        unsafe {
            QueryInformationJobObject(self.handle(), JobObjectBasicProcessIdList, pointer, size, ptr::null_mut())
        };
        list.ids.iter().take(list.listed as usize).map(|&id| id as u32).collect()
    }

    /// The id may have gone to a stranger since it was listed, but that cannot happen while the process is held open.
    fn end_member(&self, id: u32) {
        let rights = PROCESS_TERMINATE | PROCESS_QUERY_LIMITED_INFORMATION;
        // SAFETY: the handle is new and stays open, and the only pointer is to a live number.
        unsafe {
            let Ok(process) = own(OpenProcess(rights, FALSE, id)) else { return };
            let mut is_member = FALSE;
            IsProcessInJob(process.as_raw_handle() as HANDLE, self.handle(), &raw mut is_member);
            if is_member != FALSE {
                TerminateProcess(process.as_raw_handle() as HANDLE, ENDED);
            }
        }
    }
}

/// # Safety
///
/// `handle` must be what a call has just returned: zero, or an open handle that nothing else will close.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle == 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the caller promises it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle as RawHandle) })
}
