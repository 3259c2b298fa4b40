//! Files and paths on Windows.

use std::ffi::OsString;
use std::fs::{self, File};
use std::mem::MaybeUninit;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::{Component, Path, PathBuf, Prefix};
use std::time::{Duration, Instant};
use std::{io, thread};

use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, HANDLE};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_FLAG_BACKUP_SEMANTICS, GetFileInformationByHandle, UnlockFile,
};

use super::check;

/// How long a rename waits for other programs, such as a virus scanner, to close the files.
const RENAME_PATIENCE: Duration = Duration::from_secs(2);
const RETRY_EVERY: Duration = Duration::from_millis(10);

/// The volume and the file's number. Its time of creation would not do, since a new file inherits that from one that
/// has just had the same name.
pub type FileId = (u32, u32, u32);

pub fn file_id(path: &Path) -> io::Result<FileId> {
    information(path).map(|file| (file.dwVolumeSerialNumber, file.nFileIndexHigh, file.nFileIndexLow))
}

pub fn is_hard_linked(path: &Path) -> bool {
    information(path).is_ok_and(|file| file.nNumberOfLinks > 1)
}

fn information(path: &Path) -> io::Result<BY_HANDLE_FILE_INFORMATION> {
    // The flag lets a directory be opened too.
    let file = File::options().access_mode(0).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)?;
    let mut information = MaybeUninit::uninit();
    // SAFETY: the call gets an open handle, and fills `information` if it succeeds.
    unsafe {
        check(GetFileInformationByHandle(file.as_raw_handle() as HANDLE, information.as_mut_ptr()))?;
        Ok(information.assume_init())
    }
}

/// This sets no permissions, because all that is in a user's profile is private already.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// Links only files, because a link to a directory needs rights that a user may lack. A file on another drive cannot
/// be linked, and is copied.
pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    if !target.is_file() {
        return Ok(());
    }
    match fs::hard_link(target, link) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => fs::copy(target, link).map(drop),
        linked => linked,
    }
}

pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// Takes away the `\\?\` of a canonical path, which git, `cmd` and the clients do not understand. It does so however
/// long the path is, so that any two can be compared. The standard library puts it back where Windows needs it.
pub(in crate::platform) fn in_usual_form(path: PathBuf) -> PathBuf {
    let mut components = path.components();
    let Some(Component::Prefix(prefix)) = components.next() else { return path };
    let start = match prefix.kind() {
        Prefix::VerbatimDisk(drive) => OsString::from(format!("{}:", char::from(drive))),
        Prefix::VerbatimUNC(server, share) => OsString::from_iter([r"\\".as_ref(), server, r"\".as_ref(), share]),
        _ => return path,
    };
    let mut usual = PathBuf::from(start);
    usual.extend(components);
    usual
}

/// Windows keeps a few names for devices, with any extension. Their first letter is escaped as in a URL.
pub fn usable_file_name(name: &str) -> String {
    let stem = name.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_port = matches!(stem.as_bytes(), [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']);
    if is_port || ["aux", "con", "nul", "prn"].contains(&stem.as_str()) {
        format!("%{:02X}{}", name.as_bytes()[0], &name[1..])
    } else {
        name.into()
    }
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let deadline = Instant::now() + RENAME_PATIENCE;
    let may_be_open = |error: &io::Error| {
        matches!(error.raw_os_error().map(i32::cast_unsigned), Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION))
    };
    loop {
        match fs::rename(from, to) {
            Err(error) if may_be_open(&error) && Instant::now() < deadline => thread::sleep(RETRY_EVERY),
            outcome => return outcome,
        }
    }
}

/// `File::unlock` unlocks twice, in case both kinds of lock are held, and Wine reports the second time as an error.
pub fn unlock(file: &File) -> io::Result<()> {
    // SAFETY: the call gets an open handle. The range is the one that the standard library locks.
    check(unsafe { UnlockFile(file.as_raw_handle() as HANDLE, 0, 0, u32::MAX, u32::MAX) })
}

/// A path on a mapped drive resolves to one that names its server.
pub fn network_file_system(path: &Path) -> Option<&'static str> {
    match path.canonicalize().ok()?.components().next()? {
        Component::Prefix(prefix) if matches!(prefix.kind(), Prefix::UNC(..) | Prefix::VerbatimUNC(..)) => Some("SMB"),
        _ => None,
    }
}
