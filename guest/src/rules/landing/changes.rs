//! Which of a commit's files deserve a closer look: those outside its task's paths, and those by which a check could be
//! made to pass without the code being right.

use crate::model::facts::Facts;
use crate::model::keys::Key;
use crate::model::task::{Changes, Task};
use crate::rules::threads::shorten;
use crate::wit::landing::ChangedFile;

const MAX_LISTED: usize = 20;
const MAX_PATH_CHARS: usize = 200;

const TEST_DIRS: [&str; 8] = ["test", "tests", "__tests__", "__snapshots__", "spec", "specs", "testdata", "e2e"];
/// A file is a test if its name has one of these as a word, as `test_a.py`, `a_test.go` and `a.spec.ts` have.
const TEST_WORDS: [&str; 4] = ["test", "tests", "spec", "specs"];
/// The starts of the names of files that are there to configure tests. Even a new one can turn tests off.
const SETTINGS: [&str; 13] = [
    "conftest.py",
    "pytest.",
    ".pytest.",
    "tox.",
    "noxfile.py",
    "jest.config.",
    "vitest.config.",
    "playwright.config.",
    ".mocharc",
    ".rspec",
    "phpunit.xml",
    "nextest.toml",
    "agent-rooms.toml",
];
/// Files that say, among other things, which tests are run and how.
const MANIFESTS: [&str; 8] = [
    "pyproject.toml",
    "setup.cfg",
    "package.json",
    "Cargo.toml",
    "Makefile",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
];

pub fn among(task: &Task, files: &[ChangedFile]) -> Changes {
    let paths = Key::all_of(&task.definition.paths);
    let is_outside = |file: &ChangedFile| !paths.is_empty() && !Key::of_file(&file.path).overlaps_any(&paths);
    Changes {
        commit: task.status.commit.clone().unwrap_or_default(),
        outside_paths: list(files, &is_outside),
        changed_tests: list(files, &bears_on_tests),
    }
}

/// The fact that records them, unless the task has it already or there is nothing to say.
pub fn facts_of(task: &Task, changes: &Changes) -> Facts {
    let is_empty = changes.outside_paths.is_empty() && changes.changed_tests.is_empty();
    let is_known = task.changes().map_or(is_empty, |known| known == changes);
    if is_known { Facts::new() } else { [task.fact("changes", changes)].into() }
}

/// The first few of the chosen files, and how many more there are.
fn list(files: &[ChangedFile], is_chosen: &dyn Fn(&ChangedFile) -> bool) -> Vec<String> {
    let mut chosen = files.iter().filter(|file| is_chosen(file));
    let mut listed = Vec::from_iter(chosen.by_ref().take(MAX_LISTED).map(|file| file.path.clone()));
    listed.iter_mut().for_each(|path| shorten(path, MAX_PATH_CHARS));
    let more = chosen.count();
    listed.extend((more > 0).then(|| format!("and {more} more")));
    listed
}

fn bears_on_tests(file: &ChangedFile) -> bool {
    let (dirs, name) = file.path.rsplit_once('/').unwrap_or(("", &file.path));
    if SETTINGS.iter().any(|start| name.starts_with(start)) {
        return true;
    }
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_test = dirs.split('/').any(|dir| TEST_DIRS.contains(&dir))
        || stem.split(['_', '-', '.']).any(|word| TEST_WORDS.contains(&word))
        || stem.ends_with("Test")
        || stem.ends_with("Tests");
    !file.is_new && (is_test || MANIFESTS.contains(&name))
}
