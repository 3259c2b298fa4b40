//! `copy`: copies all rooms and tokens to another store. It removes nothing, and reads back all that it writes.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use crate::backend::postgres::url;
use crate::cli::context::{Settings, data_dir};
use crate::cli::output;
use crate::types::Room;
use crate::{Options, Rooms};

const NOT_EMPTY_ADVICE: &str = "Copy to an empty store, or to one that holds only an earlier copy of this one";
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
    let copier = Copier { source: &source, destination: &destination, progress: &progress };
    let copied_rooms = copier.copy_rooms(&rooms).await;
    progress.finish_and_clear();
    copied_rooms?;
    let token_count = copier.copy_tokens().await?;

    warn_of_damaged_lines(&source).await?;
    ensure!(
        source.all_rooms().await? == rooms,
        "messages were sent while they were being copied. Stop the agents, and run this again to add the rest"
    );
    let room_count = rooms.len();
    output::print(&format!(
        "Copied and verified {room_count} room(s), {message_count} message(s) and {token_count} token(s)"
    ))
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

struct Copier<'a> {
    source: &'a Rooms,
    destination: &'a Rooms,
    progress: &'a ProgressBar,
}

impl Copier<'_> {
    async fn copy_rooms(&self, rooms: &[Room]) -> Result<()> {
        // Nothing is written until all that the destination holds has proved to be an earlier copy.
        let last_seqs = self.verify_earlier_copy(rooms).await?;
        for Room { name, .. } in rooms {
            let last_seq = last_seqs.get(name).copied().unwrap_or(0);
            self.copy_room(name, last_seq).await.with_context(|| format!("cannot copy room '{name}'"))?;
        }
        Ok(())
    }

    /// Gives the `seq` of the last message of each room in the destination.
    async fn verify_earlier_copy(&self, rooms: &[Room]) -> Result<HashMap<String, u64>> {
        let creation_times: HashMap<_, _> = rooms.iter().map(|room| (&room.name, &room.created_at)).collect();
        let mut last_seqs = HashMap::new();
        for Room { name, created_at, .. } in self.destination.all_rooms().await? {
            let is_same_room = creation_times.get(&name) == Some(&&created_at);
            ensure!(is_same_room, "the destination has a room '{name}' of its own. {NOT_EMPTY_ADVICE}");
            let last_seq = self.verify_room(&name).await?;
            last_seqs.insert(name, last_seq);
        }
        Ok(last_seqs)
    }

    /// Checks that the destination's messages are the source's first ones, and gives the `seq` of the last of them.
    async fn verify_room(&self, room: &str) -> Result<u64> {
        self.progress.set_message(format!("verifying {room}"));
        let mut after = 0;
        loop {
            let original = self.source.export_lines(room, after).await?;
            let copy = self.destination.export_lines(room, after).await?;
            ensure!(
                original.lines.starts_with(&copy.lines),
                "room '{room}' of the destination differs after message #{after}. {NOT_EMPTY_ADVICE}"
            );
            self.progress.inc(copy.lines.lines().count() as u64);
            after = copy.last_seq;
            if !copy.has_more {
                return Ok(after);
            }
        }
    }

    async fn copy_room(&self, room: &str, mut after: u64) -> Result<()> {
        self.progress.set_message(room.to_owned());
        // The room's state is copied first, so that no read position can point past the messages that are copied.
        let state = self.source.dump_room(room).await?;
        self.destination.restore_room(room, &state).await?;
        loop {
            let original = self.source.export_lines(room, after).await?;
            self.destination.restore_lines(room, &original.lines).await?;
            let copy = self.destination.export_lines(room, after).await?;
            ensure!(copy.lines == original.lines, "the messages after #{after} do not read back as written");
            self.progress.inc(original.lines.lines().count() as u64);
            after = original.last_seq;
            if !original.has_more {
                return Ok(());
            }
        }
    }

    /// Gives the number of tokens.
    async fn copy_tokens(&self) -> Result<usize> {
        let tokens = self.source.tokens().list().await?;
        for (hash, grant) in &tokens {
            self.destination.tokens().put(hash, grant).await?;
        }
        let copies = self.destination.tokens().list().await?;
        ensure!(tokens.iter().all(|token| copies.contains(token)), "the tokens do not read back as written");
        Ok(tokens.len())
    }
}
