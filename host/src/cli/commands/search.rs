//! `search`: finds messages by their text.

use anyhow::Result;

use crate::cli::context::Settings;
use crate::cli::output::{self, Format, message};
use crate::types::SearchQuery;

#[derive(clap::Args)]
pub struct Args {
    /// Words that must all occur, in any letter case
    #[arg(required = true)]
    query: Vec<String>,
    /// Only this room
    #[arg(long, short)]
    room: Option<String>,
    /// Only this sender
    #[arg(long, value_name = "NAME")]
    from: Option<String>,
    /// Not before this date or time (UTC unless it has an offset)
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Not after this date or time
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// Take the query as a regular expression
    #[arg(long)]
    regex: bool,
    /// Look in attachments too
    #[arg(long)]
    attachments: bool,
    /// How many matches, up to 1000 [default: 50]
    #[arg(long, short = 'n')]
    limit: Option<u32>,
    /// Continue an earlier search
    #[arg(long)]
    cursor: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, args: Args) -> Result<()> {
    let rooms = settings.open().await?;
    let query = SearchQuery {
        query: args.query.join(" "),
        room_name: args.room,
        sender: args.from,
        since: args.since,
        until: args.until,
        regex: Some(args.regex),
        attachments: Some(args.attachments),
        limit: args.limit,
        cursor: args.cursor,
    };
    let page = rooms.search_messages(&query).await?;
    output::warn_if_any(page.warning.as_deref());
    args.format.print(&page, || message::render_all(&page.messages, true))?;
    if args.format.json {
        return Ok(());
    }
    for task in &page.tasks {
        let task = output::escape::line(&format!("{} {}", task.room_name, task.id));
        output::print(&format!("A task matches in a message that is gone. See: agent-rooms task show {task}"))?;
    }
    if page.messages.is_empty() && page.tasks.is_empty() {
        eprintln!("No matches.");
    }
    if let Some(cursor) = page.cursor {
        eprintln!("For older matches, add: --cursor {cursor}");
    }
    Ok(())
}
