//! `hook` and `setup`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::args::Setup;
use super::settings::Settings;
use super::show;
use crate::clients::Client;
use crate::clients::hook::Hook;
use crate::clients::setup::{self, Launch};

/// What tells Claude Code to wake the session with our stderr.
const WAKE: u8 = 2;

pub async fn hook(settings: &Settings, client: Client, watch: bool) -> ExitCode {
    let run = async {
        let input = io::read_to_string(io::stdin())?;
        let Some((hook, moment)) = Hook::new(client, &input, &settings.data_dir()?, settings.caller().pinned)? else {
            return Ok(false);
        };
        let rooms = settings.open(None).await?;
        if watch { hook.watch(&rooms).await } else { hook.respond(&rooms, moment).await.map(|()| false) }
    };
    run.await.map_or_else(|error| excuse(&error), |wake| if wake { WAKE.into() } else { ExitCode::SUCCESS })
}

/// A hook that fails must not break the agent's turn, and to clients the status of a usage error means "block".
pub fn excuse(error: &anyhow::Error) -> ExitCode {
    let _ = writeln!(io::stderr(), "agent-rooms hook: {}", show::block(&format!("{error:#}"), ""));
    ExitCode::SUCCESS
}

pub fn is_hook_call() -> bool {
    let words: Vec<_> = std::env::args_os().collect();
    words.windows(2).any(|pair| pair[0] == "hook" && Client::from_str(&pair[1].to_string_lossy(), false).is_ok())
}

pub fn setup(settings: &Settings, Setup { client, print, remove }: Setup) -> Result<()> {
    let launch = (!remove).then(|| launch(settings)).transpose()?;
    if !print {
        return show::print(&show::block(&setup::apply(client, launch.as_ref())?, ""));
    }
    for edit in setup::plan(client, launch.as_ref())? {
        show::print(&format!("# {}\n{}", edit.file, show::block(&edit.after, "")))?;
    }
    Ok(())
}

/// The path is absolute, because an editor started from a desktop does not have the shell's `PATH`.
pub fn launch(settings: &Settings) -> Result<Launch> {
    let program =
        std::env::current_exe()?.into_os_string().into_string().ok().context("this program's path is not UTF-8")?;
    Ok(Launch { program, flags: settings.flags()? })
}
