//! The commands of the person in charge. The doc comments are the help text.

use std::io::{self, Read};

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use serde_json::json;

use super::args::Format;
use super::commands::ENOUGH_TO_REFUSE_BYTES;
use super::settings::Settings;
use super::show;
use crate::Rooms;
use crate::types::{Board, BoardItem};

#[derive(Subcommand)]
pub enum Oversight {
    /// Show what needs you, what is stuck, what is being worked on and what is done
    Board {
        room: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Exit with 0 only if the bytes on stdin have an approval and no standing rejection
    Approved {
        #[command(flatten)]
        room: InRoom,
        /// Only this agent's approval counts
        #[arg(long, value_name = "NAME")]
        by: Option<String>,
    },
    /// Stop a room's agents
    Pause {
        #[command(flatten)]
        room: InRoom,
        /// What they are told
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
        /// Instead, pause whenever agents send N messages in a row with no progress; 0 ends that
        #[arg(long, value_name = "N", conflicts_with = "note")]
        after: Option<u32>,
    },
    /// End a pause
    Resume(InRoom),
    /// Show a message to all who enter or catch up
    Pin(OneMessage),
    /// Take a pin away
    Unpin(OneMessage),
    /// Remove a member, and free its claims and tasks
    Kick {
        #[command(flatten)]
        room: InRoom,
        name: String,
    },
    /// Erase a message's text, metadata and attachment from every file
    Redact(OneMessage),
    /// Drop old messages; tasks, pins and open requests stay
    Prune {
        #[command(flatten)]
        room: InRoom,
        /// A date or time (UTC unless it has an offset)
        #[arg(long, value_name = "DATE")]
        before: String,
        /// This cannot be undone
        #[arg(long)]
        confirm: bool,
    },
    /// Remove a room with all that is in it
    Delete {
        #[command(flatten)]
        room: InRoom,
        /// This cannot be undone
        #[arg(long)]
        confirm: bool,
    },
}

#[derive(Args)]
pub struct InRoom {
    room: String,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct OneMessage {
    #[command(flatten)]
    room: InRoom,
    /// Its seq or id
    seq: String,
}

impl InRoom {
    fn report(&self, done: String) -> Result<()> {
        self.format.print(json!({ "success": true, "roomName": self.room }), || show::line(&done))
    }
}

pub async fn run(rooms: &Rooms, settings: &Settings, command: Oversight) -> Result<()> {
    match command {
        Oversight::Board { room, format } => {
            let board = rooms.get_board(room.as_deref(), settings.person().ok().as_deref()).await?;
            format.print(&board, || tables(&board))
        }
        Oversight::Approved { room: InRoom { room, format }, by } => {
            let mut content = Vec::new();
            io::stdin().take(ENOUGH_TO_REFUSE_BYTES).read_to_end(&mut content)?;
            let approval = rooms.approved(&room, &content, by.as_deref()).await?;
            format.print(&approval, || if approval.approved { show::line(&approval.reason) } else { String::new() })?;
            ensure!(approval.approved, approval.reason);
            Ok(())
        }
        Oversight::Pause { room, note, after } => {
            rooms.pause_room(&room.room, &settings.person()?, note.as_deref(), after).await?;
            room.report(match after {
                None => format!("Paused {}", room.room),
                Some(0) => format!("{} no longer pauses by itself", room.room),
                Some(count) => format!("{} pauses after {count} messages in a row with no progress", room.room),
            })
        }
        Oversight::Resume(room) => {
            rooms.resume_room(&room.room, &settings.person()?).await?;
            room.report(format!("Resumed {}", room.room))
        }
        Oversight::Pin(OneMessage { room, seq }) => {
            rooms.pin_message(&room.room, &settings.person()?, &seq).await?;
            room.report(format!("Pinned {seq}"))
        }
        Oversight::Unpin(OneMessage { room, seq }) => {
            rooms.unpin_message(&room.room, &settings.person()?, &seq).await?;
            room.report(format!("Unpinned {seq}"))
        }
        Oversight::Kick { room, name } => {
            rooms.kick_member(&room.room, &settings.person()?, &name).await?;
            room.report(format!("Removed {name} from {}", room.room))
        }
        Oversight::Redact(OneMessage { room, seq }) => {
            rooms.redact_message(&room.room, &seq).await?;
            room.report(format!("Redacted {seq}"))
        }
        Oversight::Prune { room: InRoom { room, format }, before, confirm } => {
            let count = rooms.prune_room(&room, &before, confirm).await?;
            format.print(json!({ "success": true, "roomName": room, "prunedCount": count }), || {
                format!("Dropped {count} message(s)")
            })
        }
        Oversight::Delete { room, confirm } => {
            rooms.delete_room(&room.room, confirm).await?;
            room.report(format!("Deleted {}", room.room))
        }
    }
}

fn tables(Board { needs_you, stuck, working, done }: &Board) -> String {
    let row = |BoardItem { room_name, id, seq, agent_name, text, .. }: &BoardItem| {
        let about = id.clone().or(seq.map(|seq| format!("#{seq}"))).unwrap_or_default();
        [room_name.clone(), about, agent_name.clone().unwrap_or_default(), text.clone()]
    };
    let lists = [("Needs you", needs_you), ("Stuck", stuck), ("Working", working), ("Done", done)];
    let tables = lists.map(|(title, items)| match items.is_empty() {
        true => format!("{title}: nothing"),
        false => format!("{title}:\n{}", show::table(["ROOM", "ID", "AGENT", "WHAT"], items.iter().map(row))),
    });
    tables.join("\n\n")
}
