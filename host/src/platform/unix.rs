//! Linux, macOS and their kin.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::Path;

use tokio::net::UnixStream;
use tokio::net::unix::pipe;
use tokio::signal::unix::{SignalKind, signal};

use super::{CodeInPlace, Input, Output, portable};

/// Tells a directory from a later one of the same name.
pub type FileId = (u64, u64);

pub fn file_id(path: &Path) -> io::Result<FileId> {
    fs::metadata(path).map(|file| (file.dev(), file.ino()))
}

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Makes a file size limit an error rather than the end of the process.
pub fn prepare_process() {
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

/// Elsewhere pages may be larger, or the system may run only signed code from a program's file.
pub fn code_in_place() -> Option<CodeInPlace> {
    cfg!(all(target_os = "linux", target_arch = "x86_64")).then(|| std::sync::Arc::new(ExecutablePages) as CodeInPlace)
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

    /// The pages are never put to another use.
    fn unpublish_executable(&self, _: *const u8, _: usize) -> wasmtime::Result<()> {
        Ok(())
    }
}

/// Each connection is an open file, and the usual allowance is 1024 or less.
pub fn allow_many_open_files() {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both calls get a pointer to a live `rlimit`.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &raw mut limit) == 0 {
            limit.rlim_cur = limit.rlim_max.min(8192).max(limit.rlim_cur);
            libc::setrlimit(libc::RLIMIT_NOFILE, &raw const limit);
        }
    }
}

pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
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

pub fn limits_address_space() -> bool {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: it gets a pointer to a live `rlimit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &raw mut limit) == 0 && limit.rlim_cur != libc::RLIM_INFINITY }
}

/// Known by the numbers of Linux only.
pub fn network_file_system(path: &Path) -> Option<&'static str> {
    let (dir, mut about) = (fs::File::open(path).ok()?, std::mem::MaybeUninit::<libc::statfs>::uninit());
    // SAFETY: the call fills `about` if it succeeds.
    let about = unsafe { (libc::fstatfs(dir.as_raw_fd(), about.as_mut_ptr()) == 0).then(|| about.assume_init()) }?;
    match about.f_type as u32 {
        0x6969 => Some("NFS"),
        0x517b | 0xfe53_4d42 | 0xff53_4d42 => Some("SMB"),
        0x0102_1997 => Some("9p"),
        _ => None,
    }
}

pub async fn termination() -> io::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! { _ = terminate.recv() => Ok(()), interrupted = portable::termination() => interrupted }
}

/// Pipes, and the sockets that Node hands to its children, are read without a hop to another thread.
pub fn input() -> Input {
    let pipe = io::stdin().as_fd().try_clone_to_owned().and_then(pipe::Receiver::from_owned_fd);
    pipe.map(|pipe| Box::new(pipe) as Input)
        .or_else(|_| socket(io::stdin()).map(|socket| Box::new(socket) as Input))
        .unwrap_or_else(|_| portable::input())
}

pub fn output() -> Output {
    let pipe = io::stdout().as_fd().try_clone_to_owned().and_then(pipe::Sender::from_owned_fd);
    pipe.map(|pipe| Box::new(pipe) as Output)
        .or_else(|_| socket(io::stdout()).map(|socket| Box::new(socket) as Output))
        .unwrap_or_else(|_| portable::output())
}

fn socket(stream: impl AsFd) -> io::Result<UnixStream> {
    let socket = std::os::unix::net::UnixStream::from(stream.as_fd().try_clone_to_owned()?);
    socket.local_addr()?;
    socket.set_nonblocking(true)?;
    UnixStream::from_std(socket)
}
