//! What `make dist` packs, installed outside the checkout with no Rust on the `PATH`.

#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use agent_rooms_tests::*;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A home with a project, and only the programs that installing needs.
struct Machine(Data);

impl Machine {
    fn new() -> Self {
        let machine = Self(Data::on_files());
        let tools = machine.0.path("tools");
        [&tools, &machine.0.path("project")].into_iter().for_each(|dir| fs::create_dir(dir).unwrap());
        for name in ["sh", "git", "node", "npm", "npx", "tar", "gzip", "mkdir", "rm"] {
            let found = stdout(Command::new("sh").args(["-c", r#"command -v "$0""#, name]), "");
            symlink(found.trim(), tools.join(name)).unwrap();
        }
        symlink(python().with_file_name("pipx"), tools.join("pipx")).unwrap();
        machine.shell("git init -q; ! command -v cargo");
        machine
    }

    fn command(&self, program: &str) -> Command {
        let (mut command, home) = (Command::new(program), self.0.dir().display());
        command.env_clear().current_dir(self.0.path("project")).env("HOME", self.0.dir());
        command.env("PATH", format!("{home}/.local/bin:{home}/tools")).env("npm_config_prefix", self.0.path(".local"));
        command.envs([("npm_config_offline", "true"), ("npm_config_omit", "optional"), ("PIP_NO_INDEX", "1")]);
        // pipx would fetch a newer pip than Python comes with.
        command.env("PIPX_SHARED_LIBS", repository().join("target/venv"));
        command.env("PIPX_DISABLE_SHARED_LIBS_AUTO_UPGRADE", "1");
        command
    }

    #[track_caller]
    fn shell(&self, script: &str) -> String {
        stdout(self.command("sh").args(["-ec", script]), "")
    }

    /// Sets a client up, lets `change` happen, and then passes a message through what `setup` wrote.
    fn assert_works(&self, program: &str, change: &str) {
        self.shell(&format!("{program} init; {program} create r; {program} setup claude; {program} doctor; {change}"));
        let read = |file| self.0.read(file).parse::<Value>().unwrap();
        let (entry, hooks) =
            (&read("project/.mcp.json")["mcpServers"]["agent-rooms"], read("project/.claude/settings.json"));
        let [mut ann, mut bob] = ["ann", "bob"].map(|name| {
            let arguments = entry["args"].as_array().into_iter().flatten().map(|word| word.as_str().unwrap());
            let mut server = self.command(entry["command"].as_str().unwrap());
            Client::start(server.args(arguments).env("AGENT_COMM_AGENT_NAME", name))
        });
        ann.send("ann", "@bob by a wait");
        assert_eq!(bob.unread("bob"), ["@bob by a wait"]);
        ann.send("ann", "@bob by a hook");
        let mut hook = self.command("sh");
        hook.args(["-c", hooks["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap()]);
        let event = r#"{"session_id":"s","hook_event_name":"Stop"}"#;
        assert_contains(stdout(hook.env("AGENT_COMM_AGENT_NAME", "bob"), event), &["by a hook"]);
        let written = fs::read(entry["command"].as_str().unwrap()).unwrap();
        assert!(written == fs::read(binary()).unwrap(), "it runs no launcher, and the binary that was tested");
        assert!(!entry["command"].to_string().contains(VERSION));
    }
}

/// Finds the one file in `dist` for this machine with the given prefix and suffix, and quotes it for a shell.
fn packed(start: &str, end: &str) -> String {
    let all = fs::read_dir(repository().join("dist")).unwrap().map(|entry| entry.unwrap().path());
    let fits = |path: &PathBuf| {
        path.file_name().unwrap().to_str().is_some_and(|it| it.starts_with(start) && it.ends_with(end))
    };
    let [file] = &Vec::from_iter(all.filter(fits))[..] else { panic!("run `make dist` for {start}*{end}") };
    format!("'{}'", file.display())
}

fn npm_packages() -> [String; 2] {
    let cpu = if cfg!(target_arch = "x86_64") { "x64" } else { "arm64" };
    [format!("agent-rooms-cli-{VERSION}"), format!("agent-rooms-cli-linux-{cpu}-{VERSION}")]
        .map(|name| packed(&name, ".tgz"))
}

#[test]
fn on_files_the_tarball_holds_a_static_binary() {
    let (machine, tarball) =
        (Machine::new(), packed(&format!("agent-rooms-{VERSION}-{}", std::env::consts::ARCH), ".tar.gz"));
    let install = format!("mkdir -p ~/.local/bin; tar -xzf {tarball} -C ~/.local/bin agent-rooms");
    machine.shell(&install);
    machine.assert_works("agent-rooms", &install);
    let server = Client::start(&mut machine.command("agent-rooms"));
    assert!(!fs::read_to_string(format!("/proc/{}/maps", server.pid())).unwrap().contains(".so"));
}

#[test]
fn on_files_pipx_installs_the_wheel() {
    let (machine, wheel) =
        (Machine::new(), packed(&format!("agent_rooms_cli-{VERSION}"), &format!("{}.whl", std::env::consts::ARCH)));
    machine.shell(&format!("pipx install {wheel}"));
    machine.assert_works("agent-rooms", &format!("pipx install --force {wheel}; rm -rf ~/.cache"));
}

#[test]
fn on_files_npm_installs_the_packages() {
    let (machine, install) = (Machine::new(), format!("npm install -g {}", npm_packages().join(" ")));
    machine.shell(&install);
    machine.assert_works("agent-rooms", &format!("npm uninstall -g agent-rooms-cli; {install}; rm -rf ~/.npm"));
    assert_contains(refusal(machine.command("agent-rooms").args(["read", "none"]), ""), &["ROOM_NOT_FOUND"]);
}

#[test]
fn on_files_what_npx_sets_up_outlasts_its_cache() {
    let [launcher, binary] = npm_packages();
    Machine::new().assert_works(&format!("npx --yes -p {launcher} -p {binary} agent-rooms"), "rm -rf ~/.npm");
}
