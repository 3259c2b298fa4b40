//! `team init`: the file that each kind of project gets.

use std::process::Command;

use agent_rooms_tests::*;

use super::kit::{APPROVES, Team, WORKS};
use crate::worktrees::project::Project;

const INSTALLERS: &str = "python3 uv poetry npm pnpm yarn cargo go make";
const VENV: &str = "python3 -m venv .venv";
const PYTEST: &str = ".venv/bin/python -m pytest -q";
const PACKAGE: &str = "[project]\nname = 'p'\n";
const SCRIPTS: (&str, &str) = ("package.json", r#"{ "scripts": { "test": "node --test" } }"#);

type Files<'a> = &'a [(&'a str, &'a str)];

/// A repository with no commit yet, on a machine that has only git and the programs that are named.
struct Fresh {
    project: Project,
    folder: &'static str,
}

impl Fresh {
    fn new(folder: &'static str, programs: &str) -> Self {
        let project = Project::new();
        let install = format!(r#"for name in git {programs}; do ln -s "$(command -v git)" tools/$name; done"#);
        project.sh_in(".", &format!("git init -q -b trunk '{folder}'; mkdir tools"));
        project.sh_in(".", &install);
        Self { project, folder }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let data = &self.project.data;
        let mut command = data.command(arguments);
        self.project.isolate(&mut command, "tools");
        command.env("PATH", data.path("tools")).env_remove("AGENT_COMM_DATA_DIR").current_dir(data.path(self.folder));
        command
    }

    fn init(&self) -> Command {
        self.command(&["team", "init"])
    }

    /// Replaces all the files in the checkout.
    fn holds(&self, files: Files) -> &Self {
        self.project.sh_in(self.folder, "git clean -fdqx");
        files.iter().for_each(|(path, text)| self.project.data.write(&format!("{}/{path}", self.folder), text));
        self
    }

    /// The lines of the team's file that are neither empty nor comments.
    fn lines(&self) -> Vec<String> {
        let text = self.project.data.read(&format!("{}/agent-rooms.toml", self.folder));
        text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(String::from).collect()
    }

    fn value(&self, key: &str) -> String {
        let lines = self.lines();
        let quoted = lines.iter().find_map(|line| line.strip_prefix(&format!("{key} = ")));
        quoted.map_or("", |quoted| &quoted[1..quoted.len() - 1]).into()
    }

    #[track_caller]
    fn gets(&self, files: Files, setup: &str, check: &str) {
        stdout(&mut self.holds(files).init(), "");
        assert_eq!([self.value("setup"), self.value("check")], [setup, check], "{files:?}");
    }
}

#[test]
fn on_files_init_writes_the_usual_team_gives_the_repository_rooms_and_overwrites_nothing() {
    let fresh = Fresh::new("My App (v2.0)", "gemini codex claude python3");
    fresh.holds(&[("pyproject.toml", PACKAGE), ("src/p/__init__.py", ""), ("tests/test_p.py", "")]);
    let output = run(fresh.init().current_dir(fresh.project.data.path("My App (v2.0)/src")), "");
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    assert_eq!(String::from_utf8_lossy(&output.stdout), "Found claude, codex and pytest. Wrote agent-rooms.toml.\n");
    let expected = [
        r#"room = "My-App-v2-0""#,
        r#"base = "trunk""#,
        r#"setup = "python3 -m venv .venv && .venv/bin/pip install -e . pytest""#,
        r#"check = ".venv/bin/python -m pytest -q""#,
        "allow = []",
        r#"max-time = "8h""#,
        "[agents]",
        r#"lead = { client = "claude", role = "lead" }"#,
        r#"ann = { client = "claude" }"#,
        r#"bob = { client = "codex" }"#,
        r#"rev = { client = "codex", role = "reviewer" }"#,
    ];
    assert_eq!(fresh.lines(), expected);
    assert_contains(stdout(&mut fresh.command(&["doctor"]), ""), &["made by init"]);
    assert_contains(refusal(&mut fresh.command(&["team", "run", "Work"]), ""), &["needs a first commit"]);

    fresh.holds(&[("agent-rooms.toml", "mine")]);
    assert_contains(stdout(&mut fresh.init(), ""), &["exists already"]);
    assert_eq!(fresh.lines(), ["mine"]);
    assert_contains(refusal(fresh.init().current_dir(fresh.project.data.dir()), ""), &["run git init first"]);
}

#[test]
fn on_files_a_python_project_gets_an_environment_of_its_own_with_what_its_tests_need() {
    let fresh = Fresh::new("p", &format!("claude {INSTALLERS}"));
    let pip = |wanted: &str| format!("{VENV} && .venv/bin/pip install {wanted} pytest");
    let extras = format!("\u{feff}{PACKAGE}[project.optional-dependencies]\r\ndev = []\r\ntests = []\r\n");
    let groups = format!("{PACKAGE}[dependency-groups]\ndocs = []\ntest = []\n");
    fresh.gets(&[("pyproject.toml", &extras)], &pip(r#"-e ".[tests]""#), PYTEST);
    fresh.gets(&[("setup.py", "setup(extras_require={'test': ['x']})")], &pip(r#"-e ".[test]""#), PYTEST);
    let both = [("requirements.txt", ""), ("requirements-dev.txt", ""), ("src/p.py", "")];
    fresh.gets(&both, &pip("-r requirements.txt -r requirements-dev.txt"), &format!("{PYTEST} -o pythonpath=src"));

    let with_uv = [("pyproject.toml", groups.as_str()), ("uv.lock", "")];
    fresh.gets(&with_uv, "uv sync --group test && uv pip install --python .venv pytest", PYTEST);
    fresh.project.sh_in(".", "rm tools/uv");
    let newer_pip = ".venv/bin/python -m pip install --upgrade pip";
    fresh.gets(&with_uv, &format!("{VENV} && {newer_pip} && .venv/bin/pip install -e . --group test pytest"), PYTEST);

    let poetry =
        format!("{VENV} && . .venv/bin/activate && poetry install --with test && .venv/bin/pip install pytest");
    fresh.gets(&[("pyproject.toml", "[tool.poetry.group.test.dependencies]")], &poetry, PYTEST);
}

#[test]
fn on_files_other_projects_get_their_usual_commands_and_one_client_plays_every_role() {
    let fresh = Fresh::new("日本語", &format!("codex {INSTALLERS}"));
    let npm_install = "npm install --no-package-lock";
    fresh.gets(&[SCRIPTS], npm_install, "npm test");
    assert_eq!(fresh.value("room"), "team");
    assert_eq!(fresh.lines().iter().filter(|line| line.contains(r#"client = "codex""#)).count(), 4);
    fresh.gets(&[SCRIPTS, ("package-lock.json", "")], "npm ci", "npm test");
    fresh.gets(&[SCRIPTS, ("pnpm-lock.yaml", "")], "pnpm install --frozen-lockfile", "pnpm test");
    fresh.gets(&[SCRIPTS, ("yarn.lock", "")], "yarn install --frozen-lockfile", "yarn test");
    fresh.gets(&[SCRIPTS, ("yarn.lock", "#\n__metadata:\n")], "yarn install --immutable", "yarn test");
    let watching = r#"{ "scripts": { "test": "react-scripts test" } }"#;
    fresh.gets(&[("package.json", watching)], npm_install, "npm test -- --watchAll=false");

    fresh.gets(&[("Cargo.toml", "[package]"), ("pyproject.toml", "[tool.ruff]")], "cargo fetch", "cargo test");
    fresh.gets(&[("Cargo.toml", "[workspace]")], "cargo fetch", "cargo test --workspace");
    fresh.gets(&[("go.mod", ""), SCRIPTS], &format!("{npm_install} && go mod download"), "npm test && go test ./...");
    fresh.gets(&[("Makefile", "all:\n\tcc\ncheck: all\n")], "", "make check");
    fresh.gets(&[("Makefile", "test:\n\t./t\n"), ("test/t", "")], "", "make --always-make test");
    fresh.gets(&[("Makefile", ".PHONY: test\ntest:\n\t./t\n"), ("test/t", "")], "", "make test");
}

#[test]
fn on_files_what_init_cannot_tell_is_named_and_never_becomes_a_check_that_cannot_fail() {
    let fresh = Fresh::new("p", "claude npm make");
    let idle = [
        ("notes.txt", ""),
        ("package.json", r#"{ "scripts": { "test": "echo \"Error: no test specified\" && exit 1" } }"#),
        ("package.json", r#"{ "scripts": { "test": "echo ok" } }"#),
        ("Makefile", ".PHONY: test\ntest:\ncheck := 1\n"),
    ];
    for file in idle {
        assert_contains(refusal(&mut fresh.holds(&[file]).init(), ""), &["Found no tests", "set check"]);
        assert_contains(refusal(&mut fresh.command(&["team", "run", "Work"]), ""), &["it needs a check"]);
    }
    assert_contains(refusal(&mut fresh.holds(&[("go.mod", "")]).init(), ""), &["go is not on the PATH"]);

    fresh.project.sh_in(".", "rm tools/claude");
    assert_contains(refusal(&mut fresh.holds(&[SCRIPTS]).init(), ""), &["Found no client", "claude, codex"]);
    assert_eq!(fresh.lines().last().unwrap(), "[agents]");
}

#[test]
fn the_file_that_init_writes_lands_a_job() {
    let team = Team::new("");
    team.lead("add cli").worker("ann", WORKS).worker("bob", WORKS).reviewer(APPROVES);
    team.sh(r"rm agent-rooms.toml; printf 'test:\n\ttest -e a.txt\n' >Makefile; git add .; git commit -qm Test");
    // The stand-ins work in the room r, so the folder gets that name. Init must find no other client than theirs.
    team.sh(r#"ln -s "$(command -v git)" "$(command -v make)" ../bin/; cd ..; mv project r; ln -s r project"#);
    let output = stdout(team.team_command(&["init"]).env("PATH", team.data.path("bin")), "");
    assert_eq!(output, "Found claude and make. Wrote agent-rooms.toml.\n");
    assert_contains(team.run(&["Work"], 0), &["main passes its check", "approved by rev", "1 of 1 landed on team/r"]);
}
