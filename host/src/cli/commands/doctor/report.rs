//! Prints each finding as it is made, and counts the problems.

use std::fmt::Display;

use anyhow::{Result, ensure};

use crate::cli::output::{self, escape};

/// As wide as the labels `ok`, `note` and `PROBLEM` with their padding.
const INDENT: &str = "         ";

#[derive(Default)]
pub struct Report {
    problem_count: usize,
}

impl Report {
    pub fn ok(&self, subject: &str, state: &str) -> Result<()> {
        output::print(&format!("ok       {subject}: {}", escape::line(state)))
    }

    /// A note is worth knowing, but does not make `doctor` fail.
    pub fn note(&self, subject: &str, text: &str) -> Result<()> {
        output::print(&format!("note     {subject}: {}", escape::line(text)))
    }

    pub fn problem(&mut self, subject: &str, cause: impl Display, remedy: &str) -> Result<()> {
        self.problem_count += 1;
        let cause = escape::block(&format!("{cause:#}"), INDENT);
        output::print(&format!("PROBLEM  {subject}: {cause}\n{INDENT}{remedy}"))
    }

    /// Fails if there was any problem.
    pub fn finish(self) -> Result<()> {
        ensure!(self.problem_count == 0, "{} problem(s) found", self.problem_count);
        Ok(())
    }
}
