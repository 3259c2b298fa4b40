//! The environment of whatever runs in a worktree, which must not lead to another checkout's code.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::platform::RealPath;

/// Git sets some of these for its hooks and aliases. They would send every command to that repository and its index,
/// or change what our arguments mean.
const GIT_VARIABLES: [&str; 18] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_AUTHOR_DATE",
    "GIT_COMMITTER_DATE",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_GRAFT_FILE",
    "GIT_ICASE_PATHSPECS",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// With these, tests would import or run what was built from other sources, and so could pass on broken code.
const BUILD_VARIABLES: [&str; 5] =
    ["CARGO_BUILD_TARGET_DIR", "CARGO_TARGET_DIR", "PYTHONPATH", "UV_PROJECT_ENVIRONMENT", VIRTUAL_ENV];

const VIRTUAL_ENV: &str = "VIRTUAL_ENV";
const PROGRAMS_OF_VIRTUAL_ENV: &str = if cfg!(windows) { "Scripts" } else { "bin" };

/// Changes to this process's environment, in order. A variable without a value is removed.
#[derive(Clone)]
pub struct Environment {
    pub changes: Vec<(OsString, Option<OsString>)>,
}

impl Environment {
    pub(super) fn without_git_variables() -> Self {
        Self { changes: GIT_VARIABLES.iter().map(|name| (name.into(), None)).collect() }
    }

    /// If the user's virtual environment is in their `checkout`, and `worktree` has one in the same place, that one
    /// is activated in its stead.
    pub(super) fn of_worktree(worktree: &Path, checkout: &Path) -> Self {
        let mut environment = Self::without_git_variables();
        environment.changes.extend(BUILD_VARIABLES.iter().map(|name| (name.into(), None)));
        let Some(inherited) = env::var_os(VIRTUAL_ENV).map(PathBuf::from) else { return environment };

        let resolve = |path: &Path| path.real_path().unwrap_or_else(|_| path.into());
        let inherited = resolve(&inherited);
        let mut programs = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
        programs.retain(|dir| dir.parent().is_none_or(|parent| resolve(parent) != inherited));
        if let Ok(place) = inherited.strip_prefix(checkout)
            && let own = worktree.join(place)
            && own.join("pyvenv.cfg").is_file()
        {
            programs.insert(0, own.join(PROGRAMS_OF_VIRTUAL_ENV));
            environment.set(VIRTUAL_ENV, own);
        }
        if let Ok(path) = env::join_paths(programs) {
            environment.set("PATH", path);
        }
        environment
    }

    pub(super) fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.changes.push((name.into(), Some(value.into())));
    }

    pub(super) fn apply_to(&self, command: &mut Command) {
        for (name, value) in &self.changes {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
    }
}
