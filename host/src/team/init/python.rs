//! The usual set-up and check of a Python project.
//!
//! Whatever the installer, each worktree gets a `.venv` of its own, so that it tests its own code.

use std::fs;
use std::path::Path;

use toml_edit::Item;

use super::project::{Project, Recipe};
use crate::platform;

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const BIN: &str = if cfg!(windows) { r".venv\Scripts\" } else { ".venv/bin/" };
const ACTIVATE: &str = if cfg!(windows) { r".venv\Scripts\activate" } else { ". .venv/bin/activate" };

/// The names of the extra, group or file that holds what the tests need, the narrowest first.
const TEST_NAMES: [&str; 5] = ["test", "tests", "testing", "dev", "develop"];
const MANIFESTS: [&str; 5] = ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini"];
/// Tests are looked for this many folders deep, which reaches `src/package/tests`.
const TEST_DEPTH: u32 = 3;
const FOREIGN_DIRS: [&str; 5] = ["node_modules", "target", "vendor", "third_party", "venv"];

pub fn recipe(project: Project) -> Option<Recipe> {
    if !MANIFESTS.iter().any(|name| project.has(name)) && requirement_files(project).is_empty() {
        return None;
    }
    let manifest = project.toml("pyproject.toml");
    let python = Python { project, manifest: &manifest };
    let (program, setup) = if project.has("poetry.lock") || python.at("tool.poetry").is_some() {
        ("poetry", python.with_poetry())
    } else if (project.has("uv.lock") || python.at("tool.uv").is_some())
        && python.at("project").or(python.at("tool.uv.workspace")).is_some()
        && platform::on_path("uv").is_some()
    {
        ("uv", python.with_uv())
    } else {
        (PYTHON, python.with_pip())
    };
    let source_path = if project.has("src") && !python.is_installed_by(program) { " -o pythonpath=src" } else { "" };
    let check = format!("{BIN}python -m pytest -q{source_path}");
    Some(Recipe { name: "pytest", program, setup: Some(setup), check })
}

pub fn has_tests(project: Project) -> bool {
    holds_tests(project.0, TEST_DEPTH)
}

fn holds_tests(dir: &Path, depth: u32) -> bool {
    fs::read_dir(dir).into_iter().flatten().flatten().any(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            let is_own = !name.starts_with('.') && !FOREIGN_DIRS.contains(&name.as_str());
            is_own && depth > 0 && holds_tests(&entry.path(), depth - 1)
        } else {
            name.strip_suffix(".py").is_some_and(|stem| stem.starts_with("test_") || stem.ends_with("_test"))
        }
    })
}

struct Python<'a> {
    project: Project<'a>,
    /// `pyproject.toml`.
    manifest: &'a Item,
}

impl Python<'_> {
    fn with_pip(&self) -> String {
        let mut steps = vec![format!("{PYTHON} -m venv .venv")];
        let mut wanted = Vec::new();
        if self.is_installed_by(PYTHON) {
            wanted.push(self.extra().map_or("-e .".into(), |extra| format!(r#"-e ".[{extra}]""#)));
        }
        wanted.extend(requirement_files(self.project).iter().map(|file| format!("-r {file}")));
        if let Some(group) = self.test_name_in("dependency-groups") {
            // Pip knows groups since version 25.1, and most Pythons come with an older one.
            steps.push(format!("{BIN}python -m pip install --upgrade pip"));
            wanted.push(format!("--group {group}"));
        }
        wanted.push("pytest".into());
        steps.push(format!("{BIN}pip install {}", wanted.join(" ")));
        steps.join(" && ")
    }

    fn with_uv(&self) -> String {
        let mut words = vec!["uv sync".to_owned()];
        words.extend(self.at("tool.uv.workspace").map(|_| "--all-packages".into()));
        words.extend(self.extra().map(|extra| format!("--extra {extra}")));
        words.extend(self.test_name_in("dependency-groups").map(|group| format!("--group {group}")));
        // This changes nothing if the project has brought its own pytest.
        words.push("&& uv pip install --python .venv pytest".into());
        words.join(" ")
    }

    /// Poetry installs into the environment that is active, which could otherwise be one that all worktrees share.
    fn with_poetry(&self) -> String {
        let mut words = vec![format!("{PYTHON} -m venv .venv && {ACTIVATE} && poetry install")];
        let extra = self.extra().or_else(|| self.test_name_in("tool.poetry.extras"));
        words.extend(extra.map(|extra| format!("--extras {extra}")));
        words.extend(self.test_name_in("tool.poetry.group").map(|group| format!("--with {group}")));
        words.push(format!("&& {BIN}pip install pytest"));
        words.join(" ")
    }

    /// Whether the project itself is installed, and not only what it depends on.
    fn is_installed_by(&self, installer: &str) -> bool {
        match installer {
            "poetry" => self.at("tool.poetry.package-mode").and_then(Item::as_bool).unwrap_or(true),
            "uv" => self.at("tool.uv.package").and_then(Item::as_bool).unwrap_or(self.at("build-system").is_some()),
            _ => self.project.has("setup.py") || self.at("project").or(self.at("build-system")).is_some(),
        }
    }

    fn extra(&self) -> Option<&'static str> {
        self.test_name_in("project.optional-dependencies").or_else(|| self.extra_of_setuptools())
    }

    /// This can only guess, since `setup.py` is a program. But pip merely warns of an extra that does not exist.
    fn extra_of_setuptools(&self) -> Option<&'static str> {
        let text = self.project.text("setup.cfg") + &self.project.text("setup.py");
        let (_, extras) = text.split_once("extras_require")?;
        let extras = extras.replace([' ', '\t'], "").replace('\'', "\"");
        let has = |name: &&str| extras.contains(&format!("\n{name}=")) || extras.contains(&format!("\"{name}\":"));
        TEST_NAMES.into_iter().find(has).filter(|_| self.at("project").is_none())
    }

    fn test_name_in(&self, table: &str) -> Option<&'static str> {
        let table = self.at(table)?;
        TEST_NAMES.into_iter().find(|name| table.get(name).is_some())
    }

    fn at(&self, dotted_key: &str) -> Option<&Item> {
        dotted_key.split('.').try_fold(self.manifest, |item, key| item.get(key))
    }
}

/// The project's own requirements, and those of its tests.
fn requirement_files(project: Project) -> Vec<String> {
    let spellings = |name| {
        [
            format!("requirements-{name}.txt"),
            format!("requirements_{name}.txt"),
            format!("{name}-requirements.txt"),
            format!("requirements/{name}.txt"),
            format!("{name}/requirements.txt"),
        ]
    };
    let of_tests = TEST_NAMES.into_iter().flat_map(spellings).find(|file| project.has(file));
    let own = Some("requirements.txt".to_owned()).filter(|file| project.has(file));
    own.into_iter().chain(of_tests).collect()
}
