//! Looking at a project's files, to tell how it is tested.

use std::fs;
use std::path::Path;

use crate::platform;

/// How one part of a project is set up and checked. No text of the project's goes into these commands unless it is
/// known to be a plain word.
pub struct Recipe {
    /// What a person would call the test runner.
    pub name: &'static str,
    /// What must be installed.
    pub program: &'static str,
    pub setup: Option<String>,
    pub check: String,
}

impl Recipe {
    pub fn is_installed(&self) -> bool {
        platform::on_path(self.program).is_some()
    }
}

/// The root of a checkout.
#[derive(Clone, Copy)]
pub struct Project<'a>(pub &'a Path);

impl Project<'_> {
    pub fn has(self, path: &str) -> bool {
        self.0.join(path).exists()
    }

    /// Empty if the file cannot be read.
    pub fn text(self, path: &str) -> String {
        let bytes = fs::read(self.0.join(path)).unwrap_or_default();
        encoding_rs::UTF_8.decode(&bytes).0.into_owned()
    }

    /// Empty if the file is no TOML. The set-up will then say what is wrong with it.
    pub fn toml(self, path: &str) -> toml_edit::Item {
        self.text(path).parse::<toml_edit::DocumentMut>().unwrap_or_default().into_item()
    }
}
