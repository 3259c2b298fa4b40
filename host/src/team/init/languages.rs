//! Which kinds of project there are, with the recipes that are too short for a file of their own.

use super::project::{Project, Recipe};
use super::{node, python};

/// One for each language that the project has tests in, since work in any of them must be checked.
pub fn recipes(project: Project) -> Vec<Recipe> {
    // Projects in any language have Python's manifests for their tools.
    let tested_python = python::recipe(project).filter(|_| python::has_tests(project));
    let found =
        Vec::from_iter([tested_python, node::recipe(project), rust(project), go(project)].into_iter().flatten());
    if found.is_empty() { Vec::from_iter(make(project).or_else(|| python::recipe(project))) } else { found }
}

/// The set-up fetches the dependencies, because a client's sandbox may have no network.
fn rust(project: Project) -> Option<Recipe> {
    let is_workspace = project.toml("Cargo.toml").get("workspace").is_some();
    project.has("Cargo.toml").then(|| Recipe {
        name: "cargo",
        program: "cargo",
        setup: Some("cargo fetch".into()),
        check: if is_workspace { "cargo test --workspace" } else { "cargo test" }.into(),
    })
}

fn go(project: Project) -> Option<Recipe> {
    project.has("go.mod").then(|| Recipe {
        name: "go",
        program: "go",
        setup: Some("go mod download".into()),
        check: "go test ./...".into(),
    })
}

fn make(project: Project) -> Option<Recipe> {
    let makefile = project.text(["GNUmakefile", "makefile", "Makefile"].into_iter().find(|name| project.has(name))?);
    let target = ["test", "tests", "check"].into_iter().find(|target| does_something(&makefile, target))?;
    // Make takes a folder of the target's name for its result, and would pass without running anything.
    let is_phony = rules_for(&makefile, ".PHONY").any(|(needs, _)| needs.split_whitespace().any(|word| word == target));
    let flag = if project.has(target) && !is_phony { " --always-make" } else { "" };
    Some(Recipe { name: "make", program: "make", setup: None, check: format!("make{flag} {target}") })
}

fn does_something(makefile: &str, target: &str) -> bool {
    rules_for(makefile, target).any(|(needs, has_commands)| has_commands || !needs.trim().is_empty())
}

/// What each rule for the target needs, and whether it has commands.
fn rules_for<'m>(makefile: &'m str, target: &'m str) -> impl Iterator<Item = (&'m str, bool)> {
    let is_blank = |line: &str| line.trim().is_empty() || line.trim().starts_with('#');
    let lines = makefile.lines().filter(move |line| !is_blank(line));
    let next_lines = lines.clone().skip(1).chain([""]);
    lines.zip(next_lines).filter_map(move |(line, next)| {
        let (targets, needs) = line.split('#').next()?.split_once(':')?;
        let is_rule = !line.starts_with('\t') && !targets.contains('=') && !needs.contains('=');
        let is_for_target = targets.split_whitespace().any(|word| word == target);
        (is_rule && is_for_target).then(|| (needs.trim_start_matches(':'), next.starts_with('\t')))
    })
}
