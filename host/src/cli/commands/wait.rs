//! `wait`: waits for unread messages, prints them and marks them read.

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use crate::cli::context::Settings;
use crate::cli::output::{self, Format, escape, message};
use crate::types::{UnreadQuery, WaitResult};

#[derive(clap::Args)]
pub struct Args {
    room: Option<String>,
    /// How many seconds to wait; 0 checks once [default: 30]
    #[arg(long, short)]
    timeout: Option<f64>,
    /// Only messages addressed to you
    #[arg(long)]
    mentions_only: bool,
    /// Only replies to this seq or id
    #[arg(long, value_name = "N")]
    reply_to: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, args: Args) -> Result<()> {
    let rooms = settings.open().await?;
    let query = UnreadQuery {
        mentions_only: Some(args.mentions_only),
        reply_to: args.reply_to,
        ..UnreadQuery::new(&settings.acting_name()?, args.room.as_deref())
    };
    let (mail, delivery) = rooms.wait(&query, args.timeout, &CancellationToken::new()).await?;
    args.format.print(&mail, || message::render_all(&mail.messages, args.room.is_none()))?;
    output::warn_if_any(mail.storage_warning.as_deref());
    if !args.format.json {
        explain_on_stderr(&mail);
    }
    // Messages count as read only once they have been printed.
    if let Some(delivery) = delivery {
        delivery.complete().await?;
    }
    Ok(())
}

fn explain_on_stderr(mail: &WaitResult) {
    if !mail.has_new_messages {
        let reason = mail.warning.as_deref().or(mail.hint.as_deref());
        eprintln!("{}", escape::line(reason.unwrap_or("No new messages.")));
    } else if mail.has_more {
        output::warn("more messages are unread");
    }
}
