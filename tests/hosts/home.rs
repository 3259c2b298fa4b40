//! A user's home directory, in which to follow `docs/hosts.md`.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use agent_rooms_tests::*;

/// The default directory of rooms, below the home directory.
pub const ROOMS: &str = ".agent-communication-mcp/rooms";

/// A temporary home with `dist/` in it, and one host on its `PATH`.
pub struct Home(Data);

impl Home {
    /// The host is called `name` there. Its program is the one that the variable `NAME` names.
    pub fn with_host(name: &str) -> Self {
        let variable = name.to_uppercase();
        let program =
            std::env::var_os(&variable).unwrap_or_else(|| panic!("{variable} is unset; run `make test-hosts`"));
        let program = fs::canonicalize(&program).unwrap_or_else(|error| panic!("{variable}={program:?}: {error}"));
        let home = Self(Data::on_files());
        fs::create_dir(home.path("bin")).unwrap();
        symlink(program, home.path("bin").join(name)).unwrap();
        symlink(repository().join("dist"), home.path("dist")).unwrap();
        home
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path(relative)
    }

    /// A command that runs here, with none of the caller's environment.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(self.0.dir()).env("HOME", self.0.dir());
        command.env("PATH", format!("{}:/usr/bin:/bin", self.path("bin").display()));
        // All tests share wasmtime's cache, so that each component is compiled once.
        command.env("XDG_CACHE_HOME", repository().join("target/hosts-cache"));
        command
    }

    /// A native server, which finds the rooms by its default. It may have to outlast a host's slow compiling.
    pub fn server(&self) -> Client {
        Client::start(&mut self.program(binary())).without_watchdog()
    }
}

/// The code blocks under one heading of `docs/hosts.md`. There must be `N`, so that a new one cannot go untested.
pub fn examples<const N: usize>(heading: &str) -> [String; N] {
    let page = fs::read_to_string(repository().join("docs/hosts.md")).unwrap();
    let section = page.split("\n## ").find(|section| section.lines().next() == Some(heading)).expect(heading);
    let blocks = section.split("```").skip(1).step_by(2);
    Vec::from_iter(blocks.map(|block| block.split_once('\n').unwrap().1.to_owned())).try_into().unwrap()
}
