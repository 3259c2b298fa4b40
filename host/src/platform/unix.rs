//! For Linux, macOS and other Unix systems.

use std::ffi::{CStr, OsStr, OsString};
use std::fs::{self, DirBuilder};
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use tokio::net::UnixStream;
use tokio::net::unix::pipe;
use tokio::signal::unix::{SignalKind, signal};

use super::{CodeInPlace, Input, Output};

/// Enough for all the requests that the HTTP server accepts at once.
const WANTED_OPEN_FILES: libc::rlim_t = 8192;

/// Tells a directory from a later one of the same name.
pub type FileId = (u64, u64);

pub fn file_id(path: &Path) -> io::Result<FileId> {
    fs::metadata(path).map(|file| (file.dev(), file.ino()))
}

/// Creates a directory and its missing parents, for this user alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Every command begins with this.
pub fn prepare_process() {
    allow_many_open_files();
    // A write beyond `ulimit -f` then fails with an error, where it would otherwise kill the process.
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

/// Only Linux on x86-64 can run embedded code in place. Other systems may have larger pages, or may run only signed
/// code from a program's file.
pub fn code_in_place() -> Option<CodeInPlace> {
    if cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        Some(std::sync::Arc::new(ExecutablePages))
    } else {
        None
    }
}

struct ExecutablePages;

impl wasmtime::CustomCodeMemory for ExecutablePages {
    fn required_alignment(&self) -> usize {
        4096
    }

    fn publish_executable(&self, code: *const u8, len: usize) -> wasmtime::Result<()> {
        // SAFETY: wasmtime passes whole pages of its code, which stay readable and were never writable.
        match unsafe { libc::mprotect(code.cast_mut().cast(), len, libc::PROT_READ | libc::PROT_EXEC) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error().into()),
        }
    }

    /// There is nothing to undo, because the pages are never put to another use.
    fn unpublish_executable(&self, _: *const u8, _: usize) -> wasmtime::Result<()> {
        Ok(())
    }
}

/// Raises the limit on open files, because each connection and each open room counts, and macOS allows only 256.
fn allow_many_open_files() {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both calls get a pointer to a live `rlimit`.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &raw mut limit) == 0 {
            limit.rlim_cur = limit.rlim_max.min(WANTED_OPEN_FILES).max(limit.rlim_cur);
            libc::setrlimit(libc::RLIMIT_NOFILE, &raw const limit);
        }
    }
}

/// Makes the file or directory `target` appear at the path `link` too.
pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// A path as another program has printed it.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

pub(super) fn in_usual_form(canonical: PathBuf) -> PathBuf {
    canonical
}

/// A name that is safe for a file on Unix, in the form that a file can have on this system.
pub fn usable_file_name(name: &str) -> String {
    name.into()
}

/// Renames a file or a directory that another program may have open, which only Windows minds.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

/// Releases the one lock that is held through a file.
pub fn unlock(file: &fs::File) -> io::Result<()> {
    file.unlock()
}

/// Where the `PATH` has a program of this name.
pub fn on_path(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|dir| dir.join(name)).find(|path| path.is_file())
}

/// A command by which a program gets exactly these arguments.
pub fn command_for(program: &OsStr, arguments: &[OsString]) -> io::Result<Command> {
    let mut command = Command::new(program);
    command.args(arguments);
    Ok(command)
}

/// Takes this process out of reach of the terminal and, on Linux, makes it the parent of its orphaned descendants.
pub fn become_keeper() {
    // SAFETY: neither call takes a pointer.
    unsafe {
        libc::setsid();
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
    }
}

/// A child with all that it starts. Ctrl-C does not reach them.
pub struct Group(u32);

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let child = command.process_group(0).spawn()?;
        let group = Self(child.id());
        Ok((child, group))
    }

    /// Asks them all to end.
    pub fn end(&self) {
        // SAFETY: the call takes no pointer.
        unsafe { libc::killpg(self.0 as libc::pid_t, libc::SIGTERM) };
    }
}

/// Whether a process is in the group that `leader` began. The group outlasts its leader.
pub(super) fn is_in_group(process: u32, leader: u32) -> bool {
    // SAFETY: the call takes no pointer.
    unsafe { libc::getpgid(process as libc::pid_t) == leader as libc::pid_t }
}

/// Gives the command a process group of its own. Linux kills that group when the returned pipe is closed, as it is
/// however this process ends. `PR_SET_PDEATHSIG` would reach only the first process, which is often just a launcher.
pub fn tether(command: &mut Command) -> io::Result<Option<io::PipeWriter>> {
    /// `libc` lacks this constant of Linux's for some targets.
    const F_SETSIG: libc::c_int = 10;

    command.process_group(0);
    if cfg!(not(target_os = "linux")) {
        return Ok(None);
    }
    let (reader, writer) = io::pipe()?;
    // SAFETY: the closure makes only system calls, which is allowed after a fork, and none of them takes a pointer.
    unsafe {
        command.pre_exec(move || {
            // The group is to get SIGKILL when the pipe has news, and the only news will be that it is closed.
            // A kernel that cannot do this must not keep the client from starting.
            let reader = reader.as_raw_fd();
            libc::fcntl(reader, libc::F_SETOWN, -libc::getpid());
            libc::fcntl(reader, F_SETSIG, libc::SIGKILL);
            libc::fcntl(reader, libc::F_SETFL, libc::O_ASYNC);
            // This end has to stay open in the new program.
            libc::fcntl(reader, libc::F_SETFD, 0);
            Ok(())
        });
    }
    Ok(Some(writer))
}

/// Whether `ulimit -v` is set.
pub fn is_address_space_limited() -> bool {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: it gets a pointer to a live `rlimit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &raw mut limit) == 0 && limit.rlim_cur != libc::RLIM_INFINITY }
}

/// The name of the network file system that `path` is on, if any.
pub fn network_file_system(path: &Path) -> Option<&'static str> {
    let dir = fs::File::open(path).ok()?;
    let mut stats = std::mem::MaybeUninit::<libc::statfs>::uninit();
    // SAFETY: the call gets an open descriptor, and fills `stats` if it succeeds.
    let stats = unsafe {
        if libc::fstatfs(dir.as_raw_fd(), stats.as_mut_ptr()) != 0 {
            return None;
        }
        stats.assume_init()
    };
    network_name(&stats)
}

/// The magic numbers are those of Linux, so on other systems none is recognised.
#[cfg(not(target_os = "macos"))]
fn network_name(stats: &libc::statfs) -> Option<&'static str> {
    match stats.f_type as u32 {
        0x6969 => Some("NFS"),
        0x517b | 0xfe53_4d42 | 0xff53_4d42 => Some("SMB"),
        0x0102_1997 => Some("9p"),
        _ => None,
    }
}

#[cfg(target_os = "macos")]
fn network_name(stats: &libc::statfs) -> Option<&'static str> {
    let name = stats.f_fstypename.map(|byte| byte as u8);
    match CStr::from_bytes_until_nul(&name).ok()?.to_bytes() {
        b"nfs" => Some("NFS"),
        b"smbfs" => Some("SMB"),
        b"afpfs" => Some("AFP"),
        b"webdav" => Some("WebDAV"),
        _ => None,
    }
}

/// Names the running kernel, whose processes share one cache of files. On Linux, containers on one machine therefore
/// have the same id, and clones of a virtual machine do not, whatever their host names.
pub fn machine_id() -> String {
    fs::read_to_string("/proc/sys/kernel/random/boot_id").map_or_else(|_| host_name(), |id| id.trim().into())
}

pub fn host_name() -> String {
    let mut name = [0_u8; 256];
    // SAFETY: the call writes at most the given number of bytes, which leaves the last one zero.
    unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len() - 1) };
    CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into()
}

/// Whether a file has more than one name.
pub fn is_hard_linked(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.nlink() > 1)
}

/// Returns when this process is asked to end, by SIGTERM or Ctrl-C.
pub async fn termination() -> io::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! { _ = terminate.recv() => Ok(()), interrupted = tokio::signal::ctrl_c() => interrupted }
}

/// Standard input. Tokio's own reads on another thread, which this avoids for pipes, and for the sockets that Node
/// gives its children in place of pipes.
pub fn input() -> Input {
    if let Ok(pipe) = io::stdin().as_fd().try_clone_to_owned().and_then(pipe::Receiver::from_owned_fd) {
        Box::new(pipe)
    } else if let Ok(socket) = as_socket(io::stdin()) {
        Box::new(socket)
    } else {
        Box::new(tokio::io::stdin())
    }
}

/// Standard output, without another thread where [`input`] needs none.
pub fn output() -> Output {
    if let Ok(pipe) = io::stdout().as_fd().try_clone_to_owned().and_then(pipe::Sender::from_owned_fd) {
        Box::new(pipe)
    } else if let Ok(socket) = as_socket(io::stdout()) {
        Box::new(socket)
    } else {
        Box::new(tokio::io::stdout())
    }
}

fn as_socket(stream: impl AsFd) -> io::Result<UnixStream> {
    let socket = std::os::unix::net::UnixStream::from(stream.as_fd().try_clone_to_owned()?);
    // This fails if the descriptor is not a socket.
    socket.local_addr()?;
    socket.set_nonblocking(true)?;
    UnixStream::from_std(socket)
}
