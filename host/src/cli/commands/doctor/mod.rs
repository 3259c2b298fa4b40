//! `doctor`: what is wrong, and what to do about it.

use std::fs;
use std::io::ErrorKind::{QuotaExceeded, StorageFull};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueEnum;

use super::settings::{Settings, Source};
use super::{clients, program, show};
use crate::backend::Backend;
use crate::backend::files::Directory;
use crate::backend::postgres::{Database, Health};
use crate::clients::setup::{self, Action};
use crate::clients::vendors::Moment;
use crate::clients::{Client, Notes};
use crate::{Rooms, platform};

/// Well under the interval at which waits look anyway.
const EVENT_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Report {
    problems: usize,
}

impl Report {
    fn add(&mut self, subject: &str, finding: Result<String>, remedy: &str) -> Result<()> {
        self.problems += usize::from(finding.is_err());
        show::print(&match finding {
            Ok(state) => format!("ok       {subject}: {}", show::line(&state)),
            Err(error) => {
                format!("PROBLEM  {subject}: {}\n         {remedy}", show::block(&format!("{error:#}"), "         "))
            }
        })
    }
}

pub async fn run(settings: &Settings) -> Result<()> {
    let mut report = Report::default();
    let (subject, remedy) = match settings.database() {
        Ok(None) => ("data directory", "Give --data-dir, or AGENT_COMM_DATA_DIR, a directory that you can write to."),
        _ => ("database", "Check --database-url, or AGENT_COMM_DATABASE_URL, the password, and that the server runs."),
    };
    match settings.open(Some(show::progress)).await {
        Ok(rooms) => {
            match &**rooms.backend() {
                Backend::Files(directory) => {
                    check_directory(&rooms, directory, settings.locate()?.1, &mut report, remedy).await?
                }
                Backend::Postgres(database) => check_database(&rooms, database, &mut report).await?,
            }
            check_rooms(&rooms, &mut report).await?;
        }
        Err(error) => report.add(subject, Err(error), remedy)?,
    }
    for &client in Client::value_variants() {
        check_client(settings, client, &mut report)?;
    }
    ensure!(report.problems == 0, "{} problem(s) found", report.problems);
    Ok(())
}

async fn check_database(rooms: &Rooms, database: &Database, report: &mut Report) -> Result<()> {
    let Health { server, schema, is_durable, indexes_words, is_encrypted } = database.health().await?;
    let tls = if is_encrypted { "over TLS" } else { "without TLS" };
    report.add("database", Ok(format!("{}, PostgreSQL {server}, schema {schema}, {tls}", database.url())), "")?;
    let durability = is_durable.then(|| "commits are flushed".into()).context("a crash can lose acknowledged messages");
    report.add("durability", durability, "Turn fsync and synchronous_commit on.")?;
    let notices = match rooms.options().file_events {
        false => Ok("not used, because of --poll".into()),
        true => database.notices_arrive().await.then(|| "arrive".into()).context("LISTEN hears no NOTIFY"),
    };
    report.add("notices", notices, "Waits will be slow to wake. Connect past the pooler, or use --poll.")?;
    match indexes_words {
        true => report.add("search", Ok("uses pg_trgm".into()), ""),
        false => {
            note("search", "is slow without pg_trgm. Once that can be installed, run: select agent_rooms.index_words()")
        }
    }
}

async fn check_directory(
    rooms: &Rooms,
    directory: &Directory,
    source: Source,
    report: &mut Report,
    remedy: &str,
) -> Result<()> {
    let dir = directory.path.join("rooms");
    // An empty file fits on a full disk.
    let probe = tempfile::NamedTempFile::new_in(&dir).and_then(|probe| fs::write(&probe, [0; 8192]).map(|()| probe));
    let is_full = probe.as_ref().is_err_and(|error| matches!(error.kind(), StorageFull | QuotaExceeded));
    let (cause, remedy) = match is_full {
        true => (", whose disk is full", "Free some space there. Until then no message or read position can be saved."),
        false => ("", remedy),
    };
    match probe.with_context(|| format!("cannot write in {}{cause}", dir.display())) {
        Ok(probe) => {
            report.add("data directory", Ok(format!("{}, {source}", directory.path.display())), remedy)?;
            if let Some(kind) = platform::network_file_system(&dir) {
                let finding = Err(anyhow!("it is on {kind}, whose cached sizes and resent links can lose messages"));
                let remedy = "Keep the data on a local disk, and let other machines reach it with agent-rooms serve, or use --database-url.";
                report.add("file system", finding, remedy)?;
            }
            let link = probe.path().with_extension("link");
            let linked = fs::hard_link(probe.path(), &link).and_then(|()| fs::remove_file(&link));
            let remedy = "Move the data directory to a file system that has them. FAT and some shared mounts do not.";
            report.add("hard links", linked.map(|()| "work".into()).map_err(Into::into), remedy)?;
            let remedy = "Waits will be slow to wake. Use --poll or, on Linux, raise fs.inotify.max_user_instances.";
            report.add("file events", check_events(rooms, directory, probe.path()).await, remedy)?;
        }
        Err(error) => report.add("data directory", Err(error), remedy)?,
    }
    if let Err(error) = rooms.adopt_original().await {
        report.add(
            "rooms.json",
            Err(error.into()),
            "Mend or remove that file. Rooms that only it lists are missing.",
        )?;
    }
    Ok(())
}

async fn check_rooms(rooms: &Rooms, report: &mut Report) -> Result<()> {
    for room in rooms.list_rooms(None).await? {
        let remedy =
            "Damaged lines are skipped, and nothing else is harmed. Mend or delete them while no agent is writing.";
        let finding = check_room(rooms, &room.name, room.message_count).await;
        report.add(
            &format!("room {}", room.name),
            finding,
            if room.warning.is_some() { "Remove the cause named." } else { remedy },
        )?;
    }
    Ok(())
}

async fn check_events(rooms: &Rooms, directory: &Directory, probe: &Path) -> Result<String> {
    if !rooms.options().file_events {
        return Ok("not used, because of --poll".into());
    }
    let mut changes = rooms.changes();
    directory.watcher.check_events()?;
    changes.next(&[], true).await;
    fs::write(probe, "probe")?;
    tokio::time::timeout(EVENT_PATIENCE, changes.relevant(&[], true))
        .await
        .ok()
        .context("a change was not reported")?;
    Ok("work".into())
}

async fn check_room(rooms: &Rooms, name: &str, count: u64) -> Result<String> {
    let checkup = rooms.check_room(name).await?;
    if checkup.damaged_count > 0 {
        let lines: String = checkup
            .damaged_lines
            .iter()
            .map(|damaged| format!("\nline {}: {}", damaged.line, damaged.reason))
            .collect();
        bail!("{} damaged line(s) in rooms/{name}/messages.jsonl{lines}", checkup.damaged_count);
    }
    Ok(format!(
        "{count} message(s); the index {}",
        if checkup.index_rebuilt { "was wrong and has been rebuilt" } else { "is sound" }
    ))
}

fn check_client(settings: &Settings, client: Client, report: &mut Report) -> Result<()> {
    let name = client.name();
    let remedy = format!("Run: agent-rooms setup {name} with the settings that you want, and give doctor the same");
    let is_current = match check_files(settings, client) {
        Ok(Some(is_current)) => is_current,
        Ok(None) => return report.add(name, Ok(format!("not set up here (agent-rooms setup {name} would)")), ""),
        Err(error) => return report.add(name, Err(error), &remedy),
    };
    let guard = if setup::guards(client) { ", with --guard" } else { "" };
    report.add(name, Ok(format!("the server and the hooks are set up{guard}")), "")?;
    if !is_current {
        note(name, &format!("they work, and agent-rooms setup {name} would add newer hooks or a longer time-out"))?;
    }
    match Notes::of(&settings.data_dir()?).last_hook(name, Path::new(".")).read().map(jiff::Timestamp::try_from) {
        Some(Ok(at)) => report.add(name, Ok(format!("hooks last ran here at {}", show::time(&at.to_string()))), "")?,
        _ => note(name, "hooks have never run here. Start the client, and grant what it asks for")?,
    }
    client.approvals().iter().try_for_each(|approval| note(name, approval))
}

fn note(subject: &str, text: &str) -> Result<()> {
    show::print(&format!("note     {subject}: {text}"))
}

/// Whether they hold all that `setup` would write now. `None` if they hold nothing of ours.
fn check_files(settings: &Settings, client: Client) -> Result<Option<bool>> {
    let wanted = clients::lasting_launch(settings)?;
    let removal = setup::plan(client, &wanted, Action::Remove)?;
    if removal.iter().all(|edit| edit.after == edit.before) {
        return Ok(None);
    }
    for edit in removal {
        ensure!(edit.after != edit.before, "{} lacks our entries", edit.file);
    }
    let file = client.server_file();
    let launch = setup::registered(client).with_context(|| format!("{file} lacks our server"))?;
    ensure!(program::does_as_this(launch.program.as_ref()), "{file} runs another program than this one");
    let [theirs, ours] = [&launch, &wanted].map(|launch| launch.flags.join(" "));
    ensure!(launch.flags == wanted.flags, "{file} has other settings, {theirs:?}, than doctor has here, {ours:?}");
    let command = serde_json::to_string(&launch.hook_command(client, Moment::Stop)?)?;
    let edits = setup::plan(client, &setup::Launch { guards: setup::guards(client), ..launch }, Action::Register)?;
    let mut hooks = edits.iter().filter(|edit| edit.file == client.hook_file());
    ensure!(hooks.all(|edit| edit.before.contains(&command)), "{} has other settings than {file}", client.hook_file());
    Ok(Some(edits.iter().all(|edit| edit.after == edit.before)))
}
