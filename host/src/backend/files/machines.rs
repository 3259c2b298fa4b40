//! Lets only one machine at a time write to a data directory that is on a network file system.
//!
//! Each machine caches the sizes and names of files, so a writer could append at an end that another machine has
//! already moved, and overwrite its messages. The processes of one machine share one cache, so they are safe together.
//!
//! A machine that writes keeps a *mark* fresh, which is a file in `machines/`. While another machine's mark is fresh,
//! it refuses to write. The packages for Python and JavaScript follow the same steps.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use crate::env::NamedDuration;
use crate::{Error, Result, platform};

/// How long a mark stays fresh. It outlasts the longest call, plus the minute for which NFS caches a file's size.
const FRESH_FOR: Duration = Duration::from_secs(120);
/// A process that makes calls renews its machine's mark, and looks for others, this often.
pub const RENEW_EVERY: NamedDuration = NamedDuration::new("renew-machine-mark", Duration::from_secs(10));
/// Writing this file shows the file server's time, by which the marks are dated. A machine's own clock may be wrong.
const CLOCK_FILE: &str = ".clock";

pub const REMEDY: &str = "Run agent-rooms serve on one machine and connect the agents of the others to it, \
                          or keep the rooms in PostgreSQL with --database-url.";

pub struct Machines {
    data_dir: PathBuf,
    /// The name of the network file system through which this machine reaches the directory, if it does.
    pub network: Option<&'static str>,
    last_admitted: Mutex<Option<SystemTime>>,
}

impl Machines {
    pub fn of(data_dir: &Path) -> Self {
        // `rooms/` may be a link or a mount of its own, or may not exist yet.
        let nearest = data_dir.join("rooms").ancestors().find(|dir| dir.exists()).map(Path::to_owned);
        let network = nearest.and_then(|dir| platform::network_file_system(&dir));
        Self { data_dir: data_dir.into(), network, last_admitted: Mutex::default() }
    }

    /// Whether this machine could come to write beside another.
    pub fn is_shared(&self) -> bool {
        self.network.is_some() || !matches!(self.other_writer(SystemTime::now()), Ok(None))
    }

    /// Fails unless this machine may write for the length of a call.
    pub fn admit_writer(&self) -> Result<()> {
        let mut last_admitted = self.last_admitted.lock().expect("nothing panics under this lock");
        // This uses the time of day, because the monotonic clock stands still while a machine sleeps.
        let since_admitted = last_admitted.and_then(|time| time.elapsed().ok());
        if since_admitted.is_some_and(|elapsed| elapsed < RENEW_EVERY.get()) {
            return Ok(());
        }
        let now = SystemTime::now();
        // The file server sees a local disk and so leaves no mark, but it must still give way to those who do.
        let other = if self.network.is_some() { self.renew_mark() } else { self.other_writer(now) };
        match other {
            Ok(None) => {}
            Ok(Some(other)) => return Err(Error::storage(format!("{}. {REMEDY}", self.describe_conflict(&other)))),
            // Nothing else can be written there either, and reading is safe.
            Err(error) if error.kind() == ErrorKind::ReadOnlyFilesystem => {}
            Err(error) => return Err(Error::storage(format!("cannot use {}: {error}", self.dir().display()))),
        }
        *last_admitted = Some(now);
        Ok(())
    }

    pub fn describe_conflict(&self, other: &str) -> String {
        format!(
            "the machine {other:?} has used {} through {} in the last {} seconds, and messages are lost if two \
             machines write there",
            self.data_dir.display(),
            self.network.unwrap_or("a network file system"),
            FRESH_FOR.as_secs()
        )
    }

    /// Gives the name of another machine whose mark is fresh at the time `now`.
    pub fn other_writer(&self, now: SystemTime) -> io::Result<Option<String>> {
        let Some(entries) = unless_missing(fs::read_dir(self.dir()))? else { return Ok(None) };
        let own_id = platform::machine_id();
        for entry in entries {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name == own_id || name.starts_with('.') {
                continue;
            }
            // Opening the file makes NFS ask the server, where it would otherwise answer from its cache.
            let Some(mark) = unless_missing(File::open(entry.path()))? else { continue };
            let age = now.duration_since(mark.metadata()?.modified()?).unwrap_or_default();
            if age < FRESH_FOR {
                return Ok(Some(io::read_to_string(mark)?.trim().into()));
            }
        }
        Ok(None)
    }

    /// Gives the name of another machine that writes, in which case ours is left without a fresh mark.
    fn renew_mark(&self) -> io::Result<Option<String>> {
        match fs::create_dir(self.dir()) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
        let clock = self.dir().join(CLOCK_FILE);
        fs::write(&clock, "\n")?;
        let now = File::open(&clock)?.metadata()?.modified()?;
        if let Some(other) = self.other_writer(now)? {
            return Ok(Some(other));
        }
        let own_mark = self.dir().join(platform::machine_id());
        fs::write(&own_mark, platform::host_name())?;
        // Of two machines that start together, at least one sees the other's mark now.
        let other = self.other_writer(now)?;
        if other.is_some() {
            unless_missing(fs::remove_file(own_mark))?;
        }
        Ok(other)
    }

    fn dir(&self) -> PathBuf {
        self.data_dir.join("machines")
    }
}

fn unless_missing<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}
