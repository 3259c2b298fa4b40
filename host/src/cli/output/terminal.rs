//! Writes results to stdout, and warnings and progress to stderr.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;

use super::escape;

static IS_PROGRESS_SHOWN: AtomicBool = AtomicBool::new(false);

/// Prints text that is already escaped. Colours are dropped unless stdout is a terminal that wants them.
pub fn print(text: &str) -> Result<()> {
    clear_progress();
    if !text.is_empty() {
        writeln!(anstream::stdout(), "{text}")?;
    }
    Ok(())
}

pub fn print_json(text: &str) -> Result<()> {
    print(&escape::json(text))
}

pub fn warn(warning: &str) {
    clear_progress();
    eprintln!("warning: {}", escape::line(warning));
}

pub fn warn_if_any(warning: Option<&str>) {
    if let Some(warning) = warning {
        warn(warning);
    }
}

/// Replaces the line of progress, if stderr is a terminal.
pub fn show_progress(text: &str) {
    IS_PROGRESS_SHOWN.store(!text.is_empty(), Ordering::Relaxed);
    if io::stderr().is_terminal() {
        eprint!("\r{text}\x1b[K");
    }
}

pub fn clear_progress() {
    if IS_PROGRESS_SHOWN.load(Ordering::Relaxed) {
        show_progress("");
    }
}
