//! `team run`: runs the agents of the team's file and the merge queue, until the job has ended.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::cli::commands::serve;
use crate::cli::context::{Settings, launch, signals};
use crate::cli::input;
use crate::cli::output::escape;
use crate::cli::output::team::{self, Narrator};
use crate::git::names::team_branch;
use crate::setup::program;
use crate::team::file::TeamFile;
use crate::team::{EventSink, Notifier, Request, Surroundings, Team, preflight};

/// While `notify` is this far behind, further calls are only printed.
const MAX_WAITING_CALLS: usize = 32;
/// A file of this size is over the limit for a job in any encoding.
const MAX_JOB_BYTES: u64 = 2 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// What is to be done; without it, the team goes on with the room's open tasks
    #[arg(value_name = "JOB")]
    text: Option<String>,
    /// Read the job from a file, or from stdin if it is -
    #[arg(long, value_name = "FILE", conflicts_with = "text")]
    job: Option<PathBuf>,
    /// Cancel what is left of the last job and begin a new one, even in the same words
    #[arg(long)]
    new: bool,
    /// Wait for more work once the job has ended
    #[arg(long)]
    stay: bool,
    /// Also serve the web page
    #[arg(long)]
    page: bool,
    /// Start although the check fails, for a job that is to mend it
    #[arg(long)]
    from_red: bool,
}

pub async fn run(settings: &Settings, args: Args) -> Result<ExitCode> {
    let file = TeamFile::find(&std::env::current_dir()?)?;
    let request = Request {
        person: settings.acting_name()?,
        job: args.job.as_deref().map(read_job).transpose()?.or(args.text),
        is_new: args.new,
        stays: args.stay,
        is_from_red: args.from_red,
    };
    let stop = CancellationToken::new();
    signals::stopping(&stop, run_team(settings, file, request, args.page, &stop)).await
}

async fn run_team(
    settings: &Settings,
    file: TeamFile,
    request: Request,
    has_page: bool,
    stop: &CancellationToken,
) -> Result<ExitCode> {
    for warning in preflight::check(&file, stop).await? {
        team::print(&warning);
    }
    let notifier = Notifier {
        command: file.notify.clone(),
        dir: file.root.clone(),
        own_program: program::invoked_path()?,
        on_failure: team::print,
    };
    let room = file.room.clone();
    let narrator = Narrator::new(team_branch(&room), file.agents.iter().map(|agent| agent.name.as_str()));
    let narrator = Arc::new(Mutex::new(narrator));
    let (calls, waiting_calls) = mpsc::channel(MAX_WAITING_CALLS);
    let events: EventSink = Arc::new({
        let (narrator, room) = (narrator.clone(), room.clone());
        move |event| {
            if let Some(words) = narrator.lock().unwrap_or_else(PoisonError::into_inner).tell(event) {
                let _ = calls.try_send(line_to_notify(&room, &words));
            }
        }
    });

    let rooms = settings.open_without_progress().await?;
    let around = Surroundings {
        rooms: rooms.clone(),
        data_dir: std::path::absolute(settings.data_dir()?.path)?,
        database_password: settings.database()?.and_then(|url| url.password()),
        launch: &|run, guards| launch::for_run(settings, run, guards),
    };
    let team = Team::open(file, around, stop, events).await?;
    let work_ended = CancellationToken::new();
    let page = if has_page { Some(serve::start_beside(settings, rooms, work_ended.clone()).await?) } else { None };
    let work = async {
        let outcome = team.run(request).await;
        let last_words = match &outcome {
            Ok(summary) => narrator.lock().unwrap_or_else(PoisonError::into_inner).close(summary),
            Err(error) => format!("The team has stopped: {error:#}"),
        };
        work_ended.cancel();
        (outcome, last_words)
    };
    let work_and_notify = async {
        let (outcome, last_words) = notifier.during(waiting_calls, work).await;
        notifier.send(&line_to_notify(&room, &last_words)).await;
        outcome
    };
    let (outcome, ()) = tokio::join!(work_and_notify, serve_page(page));
    Ok(if outcome?.is_success { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The page is served for as long as the team works. The team does not need it.
async fn serve_page(page: Option<impl Future<Output = Result<()>>>) {
    let Some(page) = page else { return };
    match page.await {
        Ok(()) => team::print("The page's server has stopped. To see the page again: agent-rooms serve"),
        Err(error) => team::print(&format!("The page is no longer served: {error:#}")),
    }
}

fn line_to_notify(room: &str, words: &str) -> String {
    escape::line(&format!("{room}: {}", Vec::from_iter(words.split_whitespace()).join(" ")))
}

fn read_job(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = input::open(path).and_then(|source| source.take(MAX_JOB_BYTES).read_to_end(&mut bytes));
    let count = read.with_context(|| format!("cannot read the job in {}", path.display()))?;
    ensure!((count as u64) < MAX_JOB_BYTES, "{} is too long for a job. Commit it, and name it in one.", path.display());
    // This goes by the byte order mark if there is one, so it also reads the UTF-16 that Windows writes.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed, "the job in {} is not UTF-8 text. Save it as UTF-8.", path.display());
    Ok(text.into_owned())
}
