//! `copy`: all rooms and tokens from one store to another. It removes nothing, and reads back all that it writes.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::settings::{self, Settings};
use super::show;
use crate::backend::postgres::url;
use crate::types::Room;
use crate::{Options, Rooms};

const NOT_EMPTY: &str = "Copy to an empty store, or to one that holds only an earlier copy of this one";

struct Copy<'a> {
    from: &'a Rooms,
    to: Rooms,
    bar: ProgressBar,
}

pub async fn run(from: &Rooms, settings: &Settings, to: &str) -> Result<()> {
    let options = Options { sync: true, ..settings.options(None) };
    let to = match url::is_url(to) {
        true => Rooms::connect_with(to, options).await?,
        false if to.is_empty() || to.contains("://") || to.contains("host=") => {
            bail!("--to must be a directory, or look like postgres://USER@HOST:PORT/DATABASE")
        }
        false => Rooms::open_with(settings::from_home(to.into())?, options).await?,
    };
    let rooms = from.list_rooms(None).await?;
    if let Some((name, why)) = rooms.iter().find_map(|room| Some((&room.name, room.warning.as_ref()?))) {
        bail!("nothing was copied, because room '{name}' cannot be read: {why}");
    }
    let total = rooms.iter().map(|room| room.message_count).sum();
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} messages, {eta} left  {msg}")?;
    let copy = Copy { from, to, bar: ProgressBar::new(total).with_style(style) };
    let outcome = copy.all(&rooms).await;
    copy.bar.finish_and_clear();
    let tokens = outcome?;

    for room in from.get_status(None).await?.rooms {
        let left_out =
            |count| format!("{count} damaged line(s) of room '{}' are no messages, and were left out", room.name);
        show::warn(room.damaged_lines.map(left_out).as_deref());
    }
    let changed =
        "messages were sent while they were being copied. Stop the agents, and run this again to add the rest";
    ensure!(from.list_rooms(None).await? == rooms, changed);
    show::print(&format!("Copied and verified {} room(s), {total} message(s) and {tokens} token(s)", rooms.len()))
}

impl Copy<'_> {
    /// Gives the number of tokens.
    async fn all(&self, rooms: &[Room]) -> Result<usize> {
        let (made_at, mut copied_to): (HashMap<_, _>, _) =
            (rooms.iter().map(|room| (&room.name, &room.created_at)).collect(), HashMap::new());
        // Nothing is written until all that is there has proved to be ours.
        for Room { name, created_at, .. } in self.to.list_rooms(None).await? {
            ensure!(
                made_at.get(&name) == Some(&&created_at),
                "the destination has a room '{name}' of its own. {NOT_EMPTY}"
            );
            copied_to.insert(name.clone(), self.compare(&name).await?);
        }
        for Room { name, .. } in rooms {
            let after = copied_to.get(name).copied().unwrap_or(0);
            self.room(name, after).await.with_context(|| format!("cannot copy room '{name}'"))?;
        }
        let tokens = self.from.tokens().list().await?;
        for (hash, grant) in &tokens {
            self.to.tokens().put(hash, grant).await?;
        }
        let copies = self.to.tokens().list().await?;
        ensure!(tokens.iter().all(|token| copies.contains(token)), "the tokens do not read back as written");
        Ok(tokens.len())
    }

    /// Gives the `seq` up to which the destination has the room.
    async fn compare(&self, room: &str) -> Result<u64> {
        let mut after = 0;
        self.bar.set_message(format!("verifying {room}"));
        loop {
            let (original, copy) =
                (self.from.export_lines(room, after).await?, self.to.export_lines(room, after).await?);
            let differs = format!("room '{room}' of the destination differs after message #{after}. {NOT_EMPTY}");
            ensure!(original.lines.starts_with(&copy.lines), differs);
            self.bar.inc(copy.lines.lines().count() as u64);
            after = copy.last_seq;
            if !copy.has_more {
                return Ok(after);
            }
        }
    }

    async fn room(&self, room: &str, mut after: u64) -> Result<()> {
        self.bar.set_message(room.to_owned());
        // First, so that no read position is ahead of the messages that follow.
        self.to.restore_room(room, &self.from.dump_room(room).await?).await?;
        loop {
            let piece = self.from.export_lines(room, after).await?;
            self.to.restore_lines(room, &piece.lines).await?;
            let copy = self.to.export_lines(room, after).await?;
            ensure!(copy.lines == piece.lines, "the messages after #{after} do not read back as written");
            self.bar.inc(piece.lines.lines().count() as u64);
            after = piece.last_seq;
            if !piece.has_more {
                return Ok(());
            }
        }
    }
}
