//! `setup`: registers the server and the hooks in a client's configuration files.

use anyhow::{Result, ensure};

use crate::cli::context::{Settings, launch};
use crate::cli::output::{self, escape};
use crate::clients::{Client, Launch};
use crate::setup::{self, Action, program};

#[derive(clap::Args)]
pub struct Args {
    client: Client,
    /// Show the files as they would be, and change nothing
    #[arg(long)]
    print: bool,
    /// Remove the server and the hooks from the client's files
    #[arg(long)]
    remove: bool,
    /// Make claims binding: refuse an edit to a path that another agent holds
    #[arg(long)]
    guard: bool,
}

pub fn run(settings: &Settings, Args { client, print, remove, guard }: Args) -> Result<()> {
    let launch = Launch { guards: guard, ..launch::for_config_files(settings)? };
    if guard {
        ensure!(client.hooks.refusal("").is_some(), "{} has no hook that --guard could use", client.name);
    }
    let action = if remove { Action::Remove } else { Action::Register };
    if action == Action::Register {
        warn_of_dropped_settings(settings, client, guard)?;
    }
    if print {
        for edit in setup::plan(client, &launch, action)? {
            output::print(&format!("# {}\n{}", edit.file, escape::block(&edit.after, "")))?;
        }
        return Ok(());
    }
    if action == Action::Register {
        copy_program_out_of_cache()?;
    }
    let report = setup::apply(client, &launch, action)?;
    output::print(&escape::block(&report, ""))
}

fn warn_of_dropped_settings(settings: &Settings, client: Client, guard: bool) -> Result<()> {
    if settings.database()?.is_some_and(|url| url.holds_password) {
        output::warn(
            "the database's password is left out of these files: \
             put it in ~/.pgpass (on Windows, %APPDATA%\\postgresql\\pgpass.conf), as \
             HOST:PORT:DATABASE:USER:PASSWORD",
        );
    }
    if !guard && setup::has_guard(client) {
        output::warn("without --guard, claims are no longer binding here; run setup with --guard to keep them binding");
    }
    Ok(())
}

/// A program that npx or uvx has fetched disappears when their cache is cleared.
fn copy_program_out_of_cache() -> Result<()> {
    let Some(place) = program::path_outside_cache(&program::invoked_path()?)? else { return Ok(()) };
    program::copy_to(&place)?;
    output::print(&format!("Copied this program out of a cache, to {}; run setup again to update it", place.display()))
}
