//! `hook` and `setup`.

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::args::Setup;
use super::settings::Settings;
use super::{program, show};
use crate::clients::Client;
use crate::clients::hook::Hook;
use crate::clients::hook::event::Event;
use crate::clients::setup::{self, Action, Launch};

/// What tells Claude Code to wake the session with our stderr.
const WAKE: u8 = 2;

pub async fn hook(mut settings: Settings, client: Client, watch: bool, guard: bool) -> ExitCode {
    let run = async {
        let event = Event::read(io::stdin().lock()).context("the input is not the JSON of a hook event")?;
        settings.working_dir.clone_from(&event.cwd);
        let Some(hook) = Hook::new(client, event, settings.notes()?, &settings.given_name()) else {
            return Ok(false);
        };
        let open = settings.open(None);
        if watch { hook.watch(open).await } else { hook.respond(open, guard).await.map(|()| false) }
    };
    run.await.map_or_else(|error| excuse(&error), |wake| if wake { WAKE.into() } else { ExitCode::SUCCESS })
}

/// A hook that fails must not break the agent's turn, and to clients the status of a usage error means "block".
pub fn excuse(error: &anyhow::Error) -> ExitCode {
    let _ = writeln!(io::stderr(), "agent-rooms hook: {}", show::block(&format!("{error:#}"), ""));
    ExitCode::SUCCESS
}

pub fn is_hook_call() -> bool {
    let words: Vec<_> = env::args_os().collect();
    words.windows(2).any(|pair| pair[0] == "hook" && Client::from_str(&pair[1].to_string_lossy(), false).is_ok())
}

pub fn setup(settings: &Settings, Setup { client, print, remove, guard }: Setup) -> Result<()> {
    let launch = Launch { guards: guard, ..lasting_launch(settings)? };
    anyhow::ensure!(!guard || client.refusal("").is_some(), "{} has no hook that --guard could use", client.name());
    let action = if remove { Action::Remove } else { Action::Register };
    let left_out =
        "the database's password is left out of these files: put it in ~/.pgpass, as HOST:PORT:DATABASE:USER:PASSWORD";
    show::warn(settings.database()?.filter(|url| url.holds_password && !remove).map(|_| left_out));
    let unguarded = "without --guard, claims are no longer binding here; give it again to keep them so";
    show::warn((!guard && !remove && setup::guards(client)).then_some(unguarded));
    if !print {
        if let Some(place) = program::lasting_place(&program::called()?)?.filter(|_| !remove) {
            program::copy_to(&place)?;
            show::print(&format!("Copied this program out of a cache, to {}; setup renews it", place.display()))?;
        }
        return show::print(&show::block(&setup::apply(client, &launch, action)?, ""));
    }
    for edit in setup::plan(client, &launch, action)? {
        show::print(&format!("# {}\n{}", edit.file, show::block(&edit.after, "")))?;
    }
    Ok(())
}

pub fn launch(settings: &Settings) -> Result<Launch> {
    launch_of(program::called()?, settings)
}

/// For files that outlast this process.
pub fn lasting_launch(settings: &Settings) -> Result<Launch> {
    let called = program::called()?;
    launch_of(program::lasting_place(&called)?.unwrap_or(called), settings)
}

fn launch_of(program: PathBuf, settings: &Settings) -> Result<Launch> {
    let program = program.into_os_string().into_string().ok().context("this program's path is not UTF-8")?;
    Ok(Launch { program, flags: settings.flags()?, guards: false })
}
