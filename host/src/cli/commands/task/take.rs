//! `task take`.

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use super::render;
use crate::cli::context::Settings;
use crate::cli::output::{Format, escape};
use crate::types::Taken;

#[derive(clap::Args)]
pub struct Args {
    room: String,
    id: Option<String>,
    /// How many seconds to wait; 0 checks once [default: 30]
    #[arg(long, short)]
    timeout: Option<f64>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, Args { room, id, timeout, format }: Args) -> Result<()> {
    let rooms = settings.open().await?;
    let agent = settings.acting_name()?;
    let taken = rooms.await_task(&agent, &room, id.as_deref(), timeout, &CancellationToken::new()).await?;
    format.print(&taken, || describe(&taken))
}

fn describe(taken: &Taken) -> String {
    match taken {
        Taken::Task(briefing) => render::details(&briefing.task, briefing.results.iter().chain(&briefing.notes)),
        Taken::Finished(_) => "Every task has ended.".into(),
        Taken::MailFirst(why) | Taken::TimedOut(why) | Taken::Standstill(why) => match &why.warning {
            Some(warning) => escape::line(warning),
            None if why.unread > 0 => format!("No task, but {} unread message(s).", why.unread),
            None => "No task is ready.".into(),
        },
    }
}
