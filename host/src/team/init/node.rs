//! The usual set-up and check of a project with a `package.json`.

use serde_json::Value;

use super::project::{Project, Recipe};

/// A script of only these commands is a placeholder, which passes or fails whatever the code is.
const IDLE_COMMANDS: [&str; 5] = ["echo", "exit", "true", "false", ":"];
/// Runners that wait for changes even without a terminal, and the flag that makes each of them end.
const WATCHERS: [(&str, &str); 4] = [
    ("react-scripts test", "--watchAll=false"),
    ("--watchAll", "--watchAll=false"),
    ("jest --watch", "--watch=false"),
    ("ng test", "--watch=false"),
];

pub fn recipe(project: Project) -> Option<Recipe> {
    let manifest: Value = serde_json::from_str(&project.text("package.json")).ok()?;
    let script = manifest["scripts"]["test"].as_str().filter(|script| !is_placeholder(script))?;
    let manager = manager(project, &manifest);
    let mut check = format!("{manager} test");
    if let Some((_, flag)) = WATCHERS.iter().find(|(words, _)| format!(" {script}").contains(&format!(" {words}"))) {
        check += &if manager == "npm" { format!(" -- {flag}") } else { format!(" {flag}") };
    }
    Some(Recipe { name: manager, program: manager, setup: Some(install(project, manager).into()), check })
}

fn is_placeholder(script: &str) -> bool {
    let mut programs = script.split(['&', ';', '|']).filter_map(|command| command.split_whitespace().next());
    programs.all(|program| IDLE_COMMANDS.contains(&program))
}

fn manager(project: Project, manifest: &Value) -> &'static str {
    let declared = manifest["packageManager"].as_str().and_then(|text| text.split('@').next());
    let lock_files = [("pnpm", "pnpm-lock.yaml"), ("yarn", "yarn.lock"), ("npm", "package-lock.json")];
    let named = lock_files.into_iter().find(|(manager, _)| Some(*manager) == declared);
    named.or_else(|| lock_files.into_iter().find(|(_, file)| project.has(file))).map_or("npm", |(manager, _)| manager)
}

/// Where there is a lock file, work that leaves it out of date does not land.
fn install(project: Project, manager: &str) -> &'static str {
    match manager {
        "pnpm" if project.has("pnpm-lock.yaml") => "pnpm install --frozen-lockfile",
        "pnpm" => "pnpm install",
        "yarn" if project.text("yarn.lock").contains("\n__metadata:") => "yarn install --immutable",
        "yarn" if project.has("yarn.lock") => "yarn install --frozen-lockfile",
        "yarn" => "yarn install",
        _ if project.has("package-lock.json") || project.has("npm-shrinkwrap.json") => "npm ci",
        _ => "npm install --no-package-lock",
    }
}
