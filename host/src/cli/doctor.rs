//! `doctor`: what is wrong, and what to do about it.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use super::settings::Settings;
use super::{clients, show};
use crate::Rooms;
use crate::clients::{Client, setup};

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
    let remedy = "Give --data-dir, or AGENT_COMM_DATA_DIR, a directory that you can write to.";
    match settings.open(Some(show::progress)).await {
        Ok(rooms) => check_data(&rooms, &mut report, remedy).await?,
        Err(error) => report.add("data directory", Err(error), remedy)?,
    }
    for &client in Client::value_variants() {
        let remedy = format!(
            "Run: agent-rooms setup {} with the settings that you want, and give doctor the same",
            client.name()
        );
        report.add(client.name(), check_client(settings, client), &remedy)?;
    }
    ensure!(report.problems == 0, "{} problem(s) found", report.problems);
    Ok(())
}

async fn check_data(rooms: &Rooms, report: &mut Report, remedy: &str) -> Result<()> {
    let dir = rooms.0.data_dir.join("rooms");
    match tempfile::NamedTempFile::new_in(&dir).with_context(|| format!("cannot write in {}", dir.display())) {
        Ok(probe) => {
            report.add("data directory", Ok(rooms.0.data_dir.display().to_string()), remedy)?;
            let link = probe.path().with_extension("link");
            let linked = fs::hard_link(probe.path(), &link).and_then(|()| fs::remove_file(&link));
            let remedy = "Move the data directory to a file system that has them. FAT and some shared mounts do not.";
            report.add("hard links", linked.map(|()| "work".into()).map_err(Into::into), remedy)?;
            let remedy = "Waits will be slow to wake. Use --poll or, on Linux, raise fs.inotify.max_user_instances.";
            report.add("file events", check_events(rooms, probe.path()).await, remedy)?;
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

async fn check_events(rooms: &Rooms, probe: &Path) -> Result<String> {
    if !rooms.0.options.file_events {
        return Ok("not used, because of --poll".into());
    }
    drop(rooms.0.watcher.start_events()?);
    let mut changes = rooms.0.watcher.subscribe();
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

fn check_client(settings: &Settings, client: Client) -> Result<String> {
    let removal = setup::plan(client, None)?;
    if removal.iter().all(|edit| edit.after == edit.before) {
        return Ok(format!("not set up here (agent-rooms setup {} would)", client.name()));
    }
    let launch = clients::launch(settings)?;
    let program = serde_json::to_string(&launch.program)?;
    for edit in removal {
        ensure!(edit.after != edit.before, "{} lacks our entries", edit.file);
        ensure!(edit.before.contains(program.trim_matches('"')), "{} runs another program than this one", edit.file);
    }
    for edit in setup::plan(client, Some(&launch))? {
        ensure!(
            edit.after == edit.before,
            "{} has other settings, such as --data-dir, than doctor was given",
            edit.file
        );
    }
    Ok("the server and the hooks are set up".into())
}
