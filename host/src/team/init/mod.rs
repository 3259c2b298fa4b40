//! A first team's file, made from the installed clients and the project's manifests.

mod languages;
mod node;
mod project;
mod python;

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::Value;

use self::project::{Project, Recipe};
use super::file::{FILE_NAME, default_room};
use crate::clients::headless_clients;
use crate::git;
use crate::platform;

/// The file that would suit a project.
pub struct Proposal {
    room: String,
    /// `None` if the checkout is on no branch.
    base: Option<String>,
    clients: Vec<&'static str>,
    recipes: Vec<Recipe>,
}

impl Proposal {
    pub async fn for_project(root: &Path) -> Result<Self> {
        let installed = client_names().filter(|name| platform::on_path(name).is_some());
        Ok(Self {
            room: default_room(root),
            base: git::current_branch(root).await?,
            clients: installed.take(2).collect(),
            recipes: languages::recipes(Project(root)),
        })
    }

    /// The clients and the test runners that the file names.
    pub fn findings(&self) -> Vec<&'static str> {
        self.clients.iter().copied().chain(self.recipes.iter().map(|recipe| recipe.name)).collect()
    }

    /// What the person must do before a team can start, in whole sentences.
    pub fn gaps(&self) -> Vec<String> {
        let mut gaps = Vec::new();
        if self.recipes.is_empty() {
            gaps.push(format!(
                "Found no tests to run. In {FILE_NAME}, set check to the command that must pass before work lands."
            ));
        }
        for Recipe { program, .. } in self.recipes.iter().filter(|recipe| !recipe.is_installed()) {
            gaps.push(format!("{program} is not on the PATH. Install it, or change setup and check in {FILE_NAME}."));
        }
        if self.clients.is_empty() {
            let known = Vec::from_iter(client_names()).join(", ");
            gaps.push(format!(
                "Found no client on the PATH. Install one of {known}, and name it under [agents] in {FILE_NAME}. \
                 Until then, team run is only the merge queue."
            ));
        }
        gaps
    }

    /// Gives `false`, and changes nothing, if the file exists.
    pub fn write_to(&self, path: &Path) -> Result<bool> {
        let context = || format!("cannot write {}", path.display());
        let mut file = match File::create_new(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(false),
            created => created.with_context(context)?,
        };
        // Half a file, as on a full disk, would keep the next try from writing a whole one.
        file.write_all(self.text().as_bytes()).inspect_err(|_| drop(fs::remove_file(path))).with_context(context)?;
        Ok(true)
    }

    fn text(&self) -> String {
        let setups = self.recipes.iter().filter_map(|recipe| recipe.setup.as_deref());
        let checks = self.recipes.iter().map(|recipe| recipe.check.as_str());
        let lines = [
            setting("room", Some(&self.room), ""),
            setting("base", self.base.as_deref(), "main"),
            "\n# Runs in each new worktree, and again when a manifest or lock file has changed.".into(),
            setting("setup", in_a_row(setups).as_deref(), "./install-dependencies"),
            "# Work lands only if this passes. Agents may run it, and the commands that begin as in allow.".into(),
            setting("check", in_a_row(checks).as_deref(), "./run-tests"),
            "allow = []".into(),
            "\n# The budget of a whole job. There are also max-tokens and max-cost.".into(),
            setting("max-time", Some("8h"), ""),
            "\n[agents]".into(),
        ];
        lines.into_iter().chain(self.agents()).map(|line| line + "\n").collect()
    }

    /// With two clients, the reviewer is not of the lead's kind.
    fn agents(&self) -> [String; 4] {
        let (comment, first, second) = match self.clients[..] {
            [] => ("# ", "claude", "claude"),
            [only] => ("", only, only),
            [first, second, ..] => ("", first, second),
        };
        [
            format!(r#"{comment}lead = {{ client = "{first}", role = "lead" }}"#),
            format!(r#"{comment}ann = {{ client = "{first}" }}"#),
            format!(r#"{comment}bob = {{ client = "{second}" }}"#),
            format!(r#"{comment}rev = {{ client = "{second}", role = "reviewer" }}"#),
        ]
    }
}

fn client_names() -> impl Iterator<Item = &'static str> {
    headless_clients().map(|client| client.profile.name)
}

/// A key without a value becomes a comment, with an example.
fn setting(key: &str, value: Option<&str>, example: &str) -> String {
    let comment = if value.is_some() { "" } else { "# " };
    format!("{comment}{key} = {}", Value::from(value.unwrap_or(example)))
}

fn in_a_row<'c>(commands: impl Iterator<Item = &'c str>) -> Option<String> {
    Some(Vec::from_iter(commands).join(" && ")).filter(|line| !line.is_empty())
}
