//! Copies rooms, and proves that the copies are equal to them.
//!
//! Each message is compared once: as part of an earlier copy, or when it has just been written. That comparison still
//! holds at the end if the room's epoch is the same as before it, because messages have then only been added.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::Rooms;
use crate::types::Room;

const CHANGED_ADVICE: &str = "Stop the agents, and run this again to add the rest";

/// The parts of a room's dump that the WIT lets a host read.
#[derive(Deserialize)]
struct Dump {
    epoch: u64,
    state: Box<RawValue>,
}

async fn dump(store: &Rooms, room: &str) -> Result<Dump> {
    Ok(serde_json::from_str(&store.dump_room(room).await?)?)
}

/// Text that was erased at the source may be in such a room, so the advice says how to be rid of it.
fn differs(room: &str, how: &str) -> String {
    format!(
        "room '{room}' of the destination {how}. Either it has been written to, or the original has been redacted, \
         pruned, cleared or deleted, and the destination still holds what was erased. Delete the room there and copy \
         again, or copy to an empty store"
    )
}

pub struct Copier<'a> {
    source: &'a Rooms,
    destination: &'a Rooms,
    progress: &'a ProgressBar,
    /// The source's rooms as they were at the start.
    rooms: &'a [Room],
    /// The epoch of each of them, from before any of its messages was read.
    epochs: HashMap<&'a str, u64>,
    /// The `seq` of the last message of each room that the destination had at the start.
    last_seqs: HashMap<String, u64>,
}

impl<'a> Copier<'a> {
    /// Writes nothing, and fails unless all rooms of the destination prove to be earlier copies.
    pub async fn prepare(
        source: &'a Rooms,
        destination: &'a Rooms,
        rooms: &'a [Room],
        progress: &'a ProgressBar,
    ) -> Result<Self> {
        let mut copier =
            Self { source, destination, progress, rooms, epochs: HashMap::new(), last_seqs: HashMap::new() };
        for room in rooms {
            copier.epochs.insert(&room.name, dump(source, &room.name).await?.epoch);
        }
        let creation_times: HashMap<_, _> = rooms.iter().map(|room| (&room.name, &room.created_at)).collect();
        for Room { name, created_at, .. } in destination.all_rooms().await? {
            ensure!(
                creation_times.get(&name) == Some(&&created_at),
                "the destination has a room '{name}' of its own, or one that has been deleted here. \
                 Delete it there, or copy to an empty store"
            );
            let last_seq = copier.compare_messages(&name).await?;
            copier.last_seqs.insert(name, last_seq);
        }
        Ok(copier)
    }

    /// Checks that the destination's messages are the source's first ones, and gives the `seq` of the last of them.
    async fn compare_messages(&self, room: &str) -> Result<u64> {
        self.progress.set_message(format!("verifying {room}"));
        let mut after = 0;
        loop {
            let original = self.source.export_lines(room, after).await?;
            let copy = self.destination.export_lines(room, after).await?;
            ensure!(original.lines.starts_with(&copy.lines), differs(room, &format!("differs after message #{after}")));
            self.progress.inc(copy.lines.lines().count() as u64);
            after = copy.last_seq;
            if !copy.has_more {
                return Ok(after);
            }
        }
    }

    pub async fn copy(&self) -> Result<()> {
        for Room { name, .. } in self.rooms {
            self.copy_room(name).await.with_context(|| format!("cannot copy room '{name}'"))?;
        }
        Ok(())
    }

    async fn copy_room(&self, room: &str) -> Result<()> {
        self.progress.set_message(room.to_owned());
        // The room's state is copied first, so that no read position can point past the messages that are copied.
        let state = self.source.dump_room(room).await?;
        self.destination.restore_room(room, &state).await?;
        let mut after = self.last_seqs.get(room).copied().unwrap_or(0);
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

    /// Fails if either store has changed under the copy, so that the two are not equal now.
    pub async fn verify(&self) -> Result<()> {
        let copies = self.destination.all_rooms().await?;
        let originals = self.source.all_rooms().await?;
        for Room { name, .. } in &copies {
            ensure!(originals.iter().any(|room| room.name == *name), differs(name, "is not in this store"));
            self.verify_room(name).await?;
        }
        ensure!(originals == self.rooms, "messages were sent while they were being copied. {CHANGED_ADVICE}");
        let counts = |rooms: &[Room]| Vec::from_iter(rooms.iter().map(|room| (room.name.clone(), room.message_count)));
        ensure!(counts(&copies) == counts(&originals), "the destination was changed meanwhile. {CHANGED_ADVICE}");
        Ok(())
    }

    async fn verify_room(&self, room: &str) -> Result<()> {
        let copy = dump(self.destination, room).await?;
        let original = dump(self.source, room).await?;
        // A new epoch does not prove that anything was erased: the room's index may only have been rebuilt.
        if self.epochs.get(room) != Some(&original.epoch) {
            self.compare_messages(room).await?;
        }
        ensure!(
            copy.state.get() == original.state.get(),
            "the members or the kept facts of room '{room}' changed while it was being copied. {CHANGED_ADVICE}"
        );
        Ok(())
    }
}
