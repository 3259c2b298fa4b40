//! Imports point one way.

use std::fs;
use std::path::{Path, PathBuf};

use agent_rooms_tests::*;

/// From the top down.
const GUEST: &[&str] = &["component", "rules", "store", "model"];
const HOST: &[&str] =
    &["cli", "http", "mcp", "clients", "tools", "api", "backend", "sandbox", "platform", "options", "error"];

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|kind| kind == "rs").then(|| path.into())),
    }
}

/// Each path from the crate's root that a file names, with `crate::{a, b::c}` as `a` and `b::c`.
fn imports(file: &Path) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap();
    let paths = text.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    let is_part = |c: &char| c.is_alphanumeric() || "_:".contains(*c);
    paths.map(|path| path.trim_start().chars().take_while(is_part).collect()).collect()
}

#[track_caller]
fn assert_imports_none(module: &Path, is_banned: impl Fn(&str) -> bool) {
    assert!(!sources(module).is_empty(), "{module:?} has no source");
    for file in sources(module) {
        let banned = Vec::from_iter(imports(&file).into_iter().filter(|path| is_banned(path)));
        assert!(banned.is_empty(), "{} imports {banned:?}", file.display());
    }
}

#[test]
fn no_layer_imports_one_above_it() {
    for (src, layers) in [("guest/src", GUEST), ("host/src", HOST)] {
        let src = repository().join(src);
        let entries = Vec::from_iter(fs::read_dir(&src).unwrap().map(|entry| entry.unwrap().path()));
        assert!(entries.len() <= 12, "{src:?} has {} entries", entries.len());
        for entry in entries.iter().filter(|entry| !entry.ends_with("lib.rs")) {
            let depth = layers.iter().position(|layer| entry.file_stem().unwrap() == *layer);
            let above = &layers[..depth.unwrap_or_else(|| panic!("{entry:?} is in no layer"))];
            assert_imports_none(entry, |path| above.contains(&path.split(':').next().unwrap()));
        }
    }
}

#[test]
fn rules_know_no_store_and_the_log_knows_nothing_of_rooms() {
    let src = repository().join("guest/src");
    assert_imports_none(&src.join("rules"), |path| path.starts_with("store::files"));
    assert_imports_none(&src.join("store/files/log"), |path| !path.starts_with("model::"));
}
