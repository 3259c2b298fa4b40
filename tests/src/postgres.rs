//! A throw-away PostgreSQL cluster on loopback.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{eventually, repository, run, signal, stdout};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;
/// What the user `app`, who owns each database and is no superuser, logs in with.
pub const PASSWORD: &str = "s3cr:et@word";
const IN_URL: &str = "s3cr%3Aet%40word";
/// Ends the cluster and removes it when stdin closes, which it does however this process ends.
const JANITOR: &str = r#"read -r _; "$0" stop --silent --mode immediate -D "$1/data" 2>/dev/null; rm -rf "$1""#;

/// For tests that leave the server alone. Each has a database of its own.
pub static SHARED: LazyLock<Cluster> = LazyLock::new(|| Cluster::start(""));

pub struct Cluster {
    pub dir: PathBuf,
    pub port: u16,
    janitor: Child,
    databases: AtomicUsize,
}

/// One of PostgreSQL's programs, which Debian keeps off the `PATH`.
pub fn program(name: &str) -> PathBuf {
    let mut debian = Vec::from_iter(fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten());
    debian.sort_by_key(|version| std::cmp::Reverse(version.file_name()));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let dirs = debian.iter().map(|version| version.path().join("bin")).chain(std::env::split_paths(&path));
    let dir = dirs.chain([repository().join("target/tools/bin")]).find(|dir| dir.join("initdb").is_file());
    dir.expect("PostgreSQL is not installed; `make test` installs it").join(name)
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// A scratch directory that [`unprivileged`] programs own.
pub fn scratch() -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    if dir.path().metadata().unwrap().uid() == 0 {
        chown(&dir, Some(NOBODY), Some(NOBODY)).unwrap();
    }
    dir
}

pub fn unprivileged(program: impl AsRef<Path>, dir: &Path) -> Command {
    let (mut command, owner) = (Command::new(program.as_ref()), dir.metadata().unwrap());
    command.current_dir(dir).uid(owner.uid()).gid(owner.gid());
    command
}

impl Cluster {
    /// `settings` are lines of `postgresql.conf`.
    pub fn start(settings: &str) -> Self {
        let (dir, port) = (scratch().keep(), free_port());
        let mut janitor = unprivileged("sh", &dir);
        janitor.args(["-c", JANITOR]).args([program("pg_ctl"), dir.clone()]).stdin(Stdio::piped()).process_group(0);
        let cluster = Self { janitor: janitor.spawn().unwrap(), dir, port, databases: 0.into() };
        let initdb =
            ["-D", "data", "-U", "postgres", "--auth", "trust", "--encoding", "UTF8", "--no-locale", "--no-sync"];
        stdout(unprivileged(program("initdb"), &cluster.dir).args(initdb), "");
        let access = "host all app 127.0.0.1/32 scram-sha-256\nhost all postgres 127.0.0.1/32 trust\n";
        fs::write(cluster.dir.join("data/pg_hba.conf"), access).unwrap();
        cluster.configure(&format!(
            "port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\nmax_connections = 300\n{settings}"
        ));
        cluster.run();
        cluster.sql("postgres", &format!("create user app password '{PASSWORD}'"));
        cluster
    }

    /// For the next start.
    pub fn configure(&self, settings: &str) {
        let file = self.dir.join("data/postgresql.conf");
        fs::write(&file, format!("{}\n{settings}\n", fs::read_to_string(&file).unwrap())).unwrap();
    }

    fn control(&self, arguments: &[&str]) -> bool {
        let mut command = unprivileged(program("pg_ctl"), &self.dir);
        run(command.args(["-D", "data", "--log", "log", "--wait"]).args(arguments), "").status.success()
    }

    /// After a kill, the old server's last processes may be in the way for a moment.
    pub fn run(&self) {
        eventually("the database starts", || self.control(&["start"]));
    }

    pub fn stop(&self) {
        assert!(self.control(&["stop", "--mode", "fast"]));
    }

    /// As a crash would, with no chance to finish anything.
    pub fn kill(&self) {
        let lock = self.dir.join("data/postmaster.pid");
        let server = fs::read_to_string(&lock).unwrap().lines().next().unwrap().to_owned();
        signal(server.parse().unwrap(), "STOP");
        run(Command::new("pkill").args(["-KILL", "-P", &server]), "");
        signal(server.parse().unwrap(), "KILL");
        // Where nothing reaps the dead server, it would pass for a live one.
        fs::remove_file(lock).unwrap();
    }

    /// The name of a new, empty database.
    pub fn database(&self) -> String {
        let name = format!("db{}", self.databases.fetch_add(1, Ordering::Relaxed));
        self.sql("postgres", &format!("create database {name} owner app"));
        name
    }

    pub fn url(&self, database: &str) -> String {
        url_at(self.port, database)
    }

    /// One of PostgreSQL's clients, as the superuser.
    pub fn client(&self, name: &str, database: &str) -> Command {
        let mut command = Command::new(program(name));
        command.envs([("PGHOST", "127.0.0.1"), ("PGUSER", "postgres"), ("PGDATABASE", database)]);
        command.env("PGPORT", self.port.to_string());
        command
    }

    #[track_caller]
    pub fn sql(&self, database: &str, script: &str) -> String {
        let flags = ["--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set", "ON_ERROR_STOP=1"];
        stdout(self.client("psql", database).args(flags), script).trim().into()
    }
}

/// Through whatever listens on a port.
pub fn url_at(port: u16, database: &str) -> String {
    format!("postgres://app:{IN_URL}@127.0.0.1:{port}/{database}")
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.janitor.stdin = None;
        let _ = self.janitor.wait();
    }
}
