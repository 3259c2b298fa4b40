//! A project with a team's file, whose agents are scripts, and `team run` in it.

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::ops::Deref;
use std::process::{Child, Command};

use agent_rooms_tests::*;

use crate::worktrees::project::{PRELUDE, Project};

/// A worker that adds a file named after its task.
pub const WORKS: &str = r#"[ -z "$id" ] || { echo "$turn" >"$id.txt"; finish; }"#;
/// A reviewer that approves everything.
pub const APPROVES: &str = r#"[ -z "$asked" ] || agent-rooms task done r "$asked" >&2"#;

/// Follows [`PRELUDE`]. `$asked` is the task in the prompt, `is_planning` says whether the lead is asked to plan, and
/// `add ID FLAGS…` adds a task.
const TEAM_PRELUDE: &str = r#"
asked=$(sed -n 's/^{"task":{"id":"\([^"]*\)".*/\1/p' "$here/prompt$turn")
is_planning() { grep -q 'turn the job into tasks' "$here/prompt$turn"; }
add() { agent-rooms task add r "$@" Work >&2; }
"#;

/// All agents find the same `claude`, which hands over to the stand-in in the agent's own directory.
const DISPATCH: &str = r#"[ -z "$AGENT_COMM_AGENT_NAME" ] || exec sh "$T/$AGENT_COMM_AGENT_NAME/claude" "$@""#;

/// Its room is `r`, and its base is `main`.
pub struct Team {
    project: Project,
    settings: RefCell<String>,
    agents: RefCell<String>,
    runs: Cell<u32>,
}

impl Deref for Team {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

impl Team {
    /// `settings` are the lines of the file before `[agents]`, and must have the `check`.
    pub fn new(settings: &str) -> Self {
        Self::of(Project::new(), settings)
    }

    pub fn of(project: Project, settings: &str) -> Self {
        project.install("bin/claude", DISPATCH);
        project.sh("echo agent-rooms.toml >>.git/info/exclude");
        let team = Self { project, settings: RefCell::default(), agents: RefCell::default(), runs: Cell::new(0) };
        team.set(settings);
        team
    }

    /// Replaces the settings.
    pub fn set(&self, settings: &str) {
        self.settings.replace(settings.into());
        self.write_file();
    }

    /// Adds an agent. `keys` are further keys of its entry, such as `role = "lead"`.
    pub fn agent(&self, name: &str, keys: &str, script: &str) -> &Self {
        let stand_in = std::fs::read(repository().join("tests/clients/stand_in_claude.sh")).unwrap();
        self.data.write(&format!("{name}/claude"), stand_in);
        self.script(name, script);
        let comma = if keys.is_empty() { "" } else { "," };
        *self.agents.borrow_mut() += &format!("{name} = {{ client = \"claude\"{comma} {keys} }}\n");
        self.write_file();
        self
    }

    pub fn worker(&self, name: &str, script: &str) -> &Self {
        self.agent(name, "", script)
    }

    pub fn lead(&self, script: &str) -> &Self {
        self.agent("lead", r#"role = "lead""#, script)
    }

    pub fn reviewer(&self, script: &str) -> &Self {
        self.agent("rev", r#"role = "reviewer""#, script)
    }

    /// Replaces what an agent does in its turns.
    pub fn script(&self, name: &str, script: &str) {
        self.data.write(&format!("{name}/script"), format!("{PRELUDE}{TEAM_PRELUDE}{script}"));
    }

    fn write_file(&self) {
        let (settings, agents) = (self.settings.borrow(), self.agents.borrow());
        let heading = if agents.is_empty() { "" } else { "[agents]" };
        self.data.write("staged.toml", format!("room = \"r\"\nbase = \"main\"\n{settings}\n{heading}\n{agents}"));
        std::fs::rename(self.data.path("staged.toml"), self.data.path("project/agent-rooms.toml")).unwrap();
    }

    /// `agent-rooms team …` in the person's checkout.
    pub fn team_command(&self, arguments: &[&str]) -> Command {
        let mut command = self.data.command(&[&["team"], arguments].concat());
        self.isolate(&mut command, "bin");
        command.current_dir(self.data.path("project"));
        command
    }

    /// Starts `team run`, and does not wait for it.
    pub fn start_run(&self, arguments: &[&str]) -> Running<'_> {
        self.spawn_run(&mut self.team_command(&[&["run"], arguments].concat()))
    }

    pub fn spawn_run(&self, command: &mut Command) -> Running<'_> {
        let file = format!("output{}", self.runs.replace(self.runs.get() + 1));
        Running::start(&self.data, file, command)
    }

    /// Runs `team run` to its end, which must be the exit status `code`, and gives all that it has printed.
    #[track_caller]
    pub fn run(&self, arguments: &[&str], code: i32) -> String {
        self.start_run(arguments).ends_with(code)
    }

    /// The prompts of all the turns that an agent has had.
    pub fn prompts(&self, name: &str) -> Vec<String> {
        (0..).map_while(|turn| std::fs::read_to_string(self.data.path(&format!("{name}/prompt{turn}"))).ok()).collect()
    }

    #[track_caller]
    pub fn awaits_file(&self, path: &str) {
        eventually(path, || self.data.path(path).exists());
    }
}

/// A `team run`, which is killed when this is dropped.
pub struct Running<'a> {
    data: &'a Data,
    file: String,
    pub process: Child,
}

impl<'a> Running<'a> {
    /// What the command prints goes to `file`.
    pub fn start(data: &'a Data, file: String, command: &mut Command) -> Self {
        let output = File::create(data.path(&file)).unwrap();
        let process = command.stdout(output.try_clone().unwrap()).stderr(output).spawn().unwrap();
        Self { data, file, process }
    }

    pub fn output(&self) -> String {
        self.data.read(&self.file)
    }

    #[track_caller]
    pub fn says(&self, text: &str) {
        eventually(text, || self.output().contains(text));
    }

    /// Gives all that it has printed.
    #[track_caller]
    pub fn ends_with(mut self, code: i32) -> String {
        eventually("the team ends", || self.process.try_wait().unwrap().is_some());
        assert_eq!(self.process.wait().unwrap().code(), Some(code));
        self.output()
    }

    /// As Ctrl-C does.
    #[track_caller]
    pub fn interrupt(self, code: i32) -> String {
        signal(self.process.id(), "INT");
        self.ends_with(code)
    }

    pub fn kill(self) {
        drop(self);
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
        if std::thread::panicking() {
            eprintln!("team run has printed:\n{}", self.output());
        }
    }
}
