//! A throw-away PostgreSQL cluster on loopback.

use std::fs;
#[cfg(unix)]
use std::os::unix::{fs::MetadataExt, fs::chown, process::CommandExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{ReservedPort, eventually, repository, run, signal, stdout};

/// The user that servers run as when the tests run as root, which PostgreSQL refuses.
#[cfg(unix)]
const NOBODY: u32 = 65534;
/// The password of the role `app`, which owns each database and is not a superuser.
pub const PASSWORD: &str = "s3cr:et@word";
const PERCENT_ENCODED_PASSWORD: &str = "s3cr%3Aet%40word";
/// Stops and removes the cluster when its stdin closes, which happens even if this process is killed.
const CLEANUP_SCRIPT: &str = r#"read -r _; "$0" stop --silent --mode immediate -D "$1/data" 2>/dev/null; rm -rf "$1""#;

/// The cluster for tests that neither stop nor reconfigure the server. Each test makes its own database in it.
pub static SHARED: LazyLock<Cluster> = LazyLock::new(|| Cluster::start(""));

pub struct Cluster {
    pub dir: PathBuf,
    pub port: u16,
    /// Keeps the port ours while the server is stopped.
    _reserved: ReservedPort,
    cleanup: Child,
    database_count: AtomicUsize,
}

/// Finds one of PostgreSQL's programs. Debian keeps them off the `PATH`, in a directory for each version.
pub fn program(name: &str) -> PathBuf {
    let mut debian = Vec::from_iter(fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten());
    debian.sort_by_key(|version| std::cmp::Reverse(version.file_name()));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let dirs = debian.iter().map(|version| version.path().join("bin")).chain(std::env::split_paths(&path));
    let dir = dirs.chain([repository().join("target/tools/bin")]).find(|dir| dir.join("initdb").is_file());
    dir.expect("PostgreSQL is not installed; `make test` installs it").join(name)
}

/// A temporary directory whose owner is not root.
pub fn unprivileged_dir() -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    #[cfg(unix)]
    if dir.path().metadata().unwrap().uid() == 0 {
        chown(&dir, Some(NOBODY), Some(NOBODY)).unwrap();
    }
    dir
}

/// A command that runs in `dir`, as the owner of `dir`.
pub fn unprivileged(program: impl AsRef<Path>, dir: &Path) -> Command {
    let mut command = Command::new(program.as_ref());
    command.current_dir(dir);
    #[cfg(unix)]
    {
        let owner = dir.metadata().unwrap();
        command.uid(owner.uid()).gid(owner.gid());
    }
    command
}

impl Cluster {
    /// Creates a cluster and starts its server. `settings` are further lines for `postgresql.conf`.
    pub fn start(settings: &str) -> Self {
        let dir = unprivileged_dir().keep();
        let reserved = ReservedPort::new();
        let port = reserved.number();
        let mut cleanup = unprivileged("sh", &dir);
        cleanup.args(["-c", CLEANUP_SCRIPT]).args([program("pg_ctl"), dir.clone()]).stdin(Stdio::piped());
        #[cfg(unix)]
        cleanup.process_group(0);
        let cluster =
            Self { cleanup: cleanup.spawn().unwrap(), dir, port, _reserved: reserved, database_count: 0.into() };
        let initdb =
            ["-D", "data", "-U", "postgres", "--auth", "trust", "--encoding", "UTF8", "--no-locale", "--no-sync"];
        stdout(unprivileged(program("initdb"), &cluster.dir).args(initdb), "");
        let access = "host all app 127.0.0.1/32 scram-sha-256\nhost all postgres 127.0.0.1/32 trust\n";
        fs::write(cluster.dir.join("data/pg_hba.conf"), access).unwrap();
        cluster.configure(&format!(
            "port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\nmax_connections = 300\n{settings}"
        ));
        cluster.start_server();
        cluster.sql("postgres", &format!("create user app password '{PASSWORD}'"));
        cluster
    }

    /// Adds lines to `postgresql.conf`, which take effect when the server next starts.
    pub fn configure(&self, settings: &str) {
        let file = self.dir.join("data/postgresql.conf");
        fs::write(&file, format!("{}\n{settings}\n", fs::read_to_string(&file).unwrap())).unwrap();
    }

    fn pg_ctl(&self, arguments: &[&str]) -> bool {
        let mut command = unprivileged(program("pg_ctl"), &self.dir);
        run(command.args(["-D", "data", "--log", "log", "--wait"]).args(arguments), "").status.success()
    }

    /// Starts the server. It tries repeatedly, because the processes of a killed server take a moment to exit.
    pub fn start_server(&self) {
        eventually("the database starts", || self.pg_ctl(&["start"]));
    }

    pub fn stop_server(&self) {
        assert!(self.pg_ctl(&["stop", "--mode", "fast"]));
    }

    /// Kills the server and its children as a crash would, with no chance to finish anything.
    pub fn kill_server(&self) {
        let lock = self.dir.join("data/postmaster.pid");
        let server = fs::read_to_string(&lock).unwrap().lines().next().unwrap().to_owned();
        signal(server.parse().unwrap(), "STOP");
        run(Command::new("pkill").args(["-KILL", "-P", &server]), "");
        signal(server.parse().unwrap(), "KILL");
        // In a container that reaps no orphans the server stays a zombie, and its lock file would look valid.
        fs::remove_file(lock).unwrap();
    }

    /// Creates an empty database, and returns its name.
    pub fn database(&self) -> String {
        let name = format!("db{}", self.database_count.fetch_add(1, Ordering::Relaxed));
        self.sql("postgres", &format!("create database {name} owner app"));
        name
    }

    pub fn url(&self, database: &str) -> String {
        url_at(self.port, database)
    }

    /// A command for a client such as `psql` or `pg_dump`, which connects as the superuser.
    pub fn client(&self, name: &str, database: &str) -> Command {
        let mut command = Command::new(program(name));
        command.envs([("PGHOST", "127.0.0.1"), ("PGUSER", "postgres"), ("PGDATABASE", database)]);
        command.env("PGPORT", self.port.to_string());
        command
    }

    /// Runs SQL as the superuser, and returns the rows that it prints.
    #[track_caller]
    pub fn sql(&self, database: &str, script: &str) -> String {
        let flags = ["--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set", "ON_ERROR_STOP=1"];
        stdout(self.client("psql", database).args(flags), script).trim().into()
    }
}

/// The URL of a database that is reached through `port`, which may be that of a relay.
pub fn url_at(port: u16, database: &str) -> String {
    format!("postgres://app:{PERCENT_ENCODED_PASSWORD}@127.0.0.1:{port}/{database}")
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.cleanup.stdin = None;
        let _ = self.cleanup.wait();
    }
}
