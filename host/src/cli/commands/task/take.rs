//! `task take`.

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use super::render;
use crate::cli::context::Settings;
use crate::cli::output::{Format, escape};
use crate::types::{Briefing, Taken};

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
        Taken::Task(briefing) => describe_briefing(briefing),
        Taken::Finished(_) => "Every task has ended.".into(),
        Taken::MailFirst(why) => format!("No task, but {} unread message(s).", why.unread),
        Taken::TimedOut(why) => {
            escape::line(&format!("No task is ready. {}", why.warning.as_deref().unwrap_or_default()))
        }
        Taken::Standstill(why) => escape::line(why.warning.as_deref().unwrap_or_default()),
    }
}

fn describe_briefing(briefing: &Briefing) -> String {
    let mut text = render::details(&briefing.task, briefing.results.iter().chain(&briefing.notes));
    if let Some(warning) = &briefing.warning {
        text += &format!("\n{}", escape::line(warning));
    }
    if let Some(seq) = briefing.attachment_seq {
        text += &format!("\nHanded in: the attachment of #{seq}");
    }
    if let Some(diff) = &briefing.diff {
        text += &format!("\n    {}", escape::block(diff, "    "));
    }
    text
}
