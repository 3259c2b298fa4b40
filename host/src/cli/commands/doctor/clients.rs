//! Checks how each client is set up in the current project.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use jiff::Timestamp;
use serde_json::json;

use super::report::Report;
use crate::cli::context::{Settings, launch};
use crate::cli::output;
use crate::clients::{Client, HookPoint, Launch};
use crate::sessions::SessionStore;
use crate::setup::{self, Action, program};

/// How a client's files compare with what `setup` would write now.
#[derive(PartialEq)]
enum SetupState {
    Absent,
    /// The files work, but an earlier version wrote them.
    Outdated,
    Current,
}

pub fn check(settings: &Settings, report: &mut Report) -> Result<()> {
    for &client in Client::value_variants() {
        check_client(settings, client, report)?;
    }
    Ok(())
}

fn check_client(settings: &Settings, client: Client, report: &mut Report) -> Result<()> {
    let name = client.name;
    if let Err(error) = setup::check_files(client) {
        return report.problem(name, error, "Mend that file. Until then, the client may ignore all that is in it.");
    }
    let state = match inspect_files(settings, client) {
        Ok(state) => state,
        Err(error) => {
            let remedy =
                format!("Run: agent-rooms setup {name} with the settings that you want, and give doctor the same");
            return report.problem(name, error, &remedy);
        }
    };
    if state == SetupState::Absent {
        return report.ok(name, &format!("not set up here (to set it up: agent-rooms setup {name})"));
    }
    let guard = if setup::has_guard(client) { ", with --guard" } else { "" };
    report.ok(name, &format!("the server and the hooks are set up{guard}"))?;
    if state == SetupState::Outdated {
        report.note(
            name,
            &format!("they work, but agent-rooms setup {name} would add newer hooks or a longer time-out"),
        )?;
    }
    check_hooks_have_run(settings, name, report)?;
    for approval in client.approvals {
        report.note(name, approval)?;
    }
    Ok(())
}

fn check_hooks_have_run(settings: &Settings, client_name: &str, report: &Report) -> Result<()> {
    let sessions = SessionStore::in_dir(&settings.data_dir()?.path);
    let last_run = sessions.last_hook(client_name, Path::new(".")).read();
    match last_run.and_then(|time| Timestamp::try_from(time).ok()) {
        Some(time) => {
            report.ok(client_name, &format!("hooks last ran here at {}", output::local_time(&time.to_string())))
        }
        None => report.note(client_name, "hooks have never run here. Start the client, and grant what it asks for"),
    }
}

/// Fails if the files are set up only in part, or for another program or other settings.
fn inspect_files(settings: &Settings, client: Client) -> Result<SetupState> {
    let wanted = launch::for_config_files(settings)?;
    // A file holds entries of ours exactly if removing them would change it.
    let removal = setup::plan(client, &wanted, Action::Remove)?;
    if removal.iter().all(|edit| edit.after == edit.before) {
        return Ok(SetupState::Absent);
    }
    for edit in removal {
        ensure!(edit.after != edit.before, "{} lacks our entries", edit.file);
    }

    let server_file = client.server_file;
    let registered = setup::registered_launch(client).with_context(|| format!("{server_file} lacks our server"))?;
    ensure!(
        program::is_this_program_or_a_copy(registered.program.as_ref()),
        "{server_file} runs a program other than this one"
    );
    ensure!(
        registered.flags == wanted.flags,
        "{server_file} has other settings than doctor was given: it has {:?}, and doctor has {:?}",
        registered.flags.join(" "),
        wanted.flags.join(" ")
    );

    let hook_file = client.hook_file;
    let as_words = serde_json::to_string(&registered.hook_words(client.name, HookPoint::Stop))?;
    let as_line = registered.hook_command(client.name, HookPoint::Stop).map(|line| json!(line).to_string());
    let renewal = setup::plan(client, &Launch { guards: setup::has_guard(client), ..registered }, Action::Register)?;
    for edit in renewal.iter().filter(|edit| edit.file == hook_file) {
        let has_command =
            edit.before.contains(&as_words) || as_line.as_ref().is_ok_and(|line| edit.before.contains(line));
        ensure!(has_command, "{hook_file} has other settings than {server_file}");
    }
    let is_current = renewal.iter().all(|edit| edit.after == edit.before);
    Ok(if is_current { SetupState::Current } else { SetupState::Outdated })
}
