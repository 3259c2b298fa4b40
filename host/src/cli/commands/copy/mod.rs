//! `copy`: copies all rooms and tokens to another store, and says "verified" only if the two are then equal.

mod rooms;
mod tokens;

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressStyle};

use crate::backend::postgres::url;
use crate::cli::context::{Settings, data_dir};
use crate::cli::output;
use crate::types::Room;
use crate::{Options, Rooms};
use rooms::Copier;

const PROGRESS_TEMPLATE: &str = "{wide_bar} {human_pos}/{human_len} messages, {eta} left  {msg}";

#[derive(clap::Args)]
pub struct Args {
    /// postgres://USER@HOST/DATABASE, or a directory
    #[arg(long, value_name = "URL_OR_DIR")]
    to: String,
}

pub async fn run(settings: &Settings, args: Args) -> Result<()> {
    let source = settings.open().await?;
    let destination = open_destination(settings, &args.to).await?;
    let rooms = source.all_rooms().await?;
    for room in &rooms {
        if let Some(reason) = &room.warning {
            bail!("nothing was copied, because room '{}' cannot be read: {reason}", room.name);
        }
    }

    let message_count = rooms.iter().map(|room| room.message_count).sum();
    let progress = ProgressBar::new(message_count).with_style(ProgressStyle::with_template(PROGRESS_TEMPLATE)?);
    let outcome = copy_and_verify(&source, &destination, &rooms, &progress).await;
    progress.finish_and_clear();
    let token_count = outcome?;

    warn_of_damaged_lines(&source).await?;
    if source.backend().has_unfinished_copy().await? {
        output::warn("this store is itself an unfinished copy of another, so both may lack something");
    }
    let room_count = rooms.len();
    output::print(&format!(
        "Copied and verified {room_count} room(s), {message_count} message(s) and {token_count} token(s)"
    ))
}

/// Gives the number of tokens.
async fn copy_and_verify(source: &Rooms, destination: &Rooms, rooms: &[Room], progress: &ProgressBar) -> Result<usize> {
    // Nothing is written until all that the destination holds has proved to be an earlier copy.
    let copier = Copier::prepare(source, destination, rooms, progress).await?;
    tokens::check_destination(source, destination).await?;

    destination.backend().set_unfinished_copy(true).await?;
    tokens::copy(source, destination).await?;
    copier.copy().await?;

    copier.verify().await?;
    let token_count = tokens::verify(source, destination).await?;
    destination.backend().set_unfinished_copy(false).await?;
    Ok(token_count)
}

async fn open_destination(settings: &Settings, to: &str) -> Result<Rooms> {
    let options = Options { sync: true, ..settings.options() };
    if url::is_url(to) {
        return Ok(Rooms::connect_with(to, options).await?);
    }
    // A mistyped URL must not become the name of a new directory.
    if to.is_empty() || to.contains("://") || to.contains("host=") {
        bail!("--to must be a directory, or look like postgres://USER@HOST:PORT/DATABASE");
    }
    Ok(Rooms::open_with(data_dir::expand_home(to.into())?, options).await?)
}

async fn warn_of_damaged_lines(source: &Rooms) -> Result<()> {
    for room in source.get_status(None).await?.rooms {
        let count = room.damaged_lines;
        if count > 0 {
            let name = room.name;
            output::warn(&format!("{count} damaged line(s) of room '{name}' are not messages, and were left out"));
        }
    }
    Ok(())
}
