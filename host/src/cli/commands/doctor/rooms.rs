//! Checks each room's log and index.

use anyhow::Result;

use super::report::Report;
use crate::Rooms;
use crate::types::Room;

const DAMAGE_REMEDY: &str =
    "Damaged lines are skipped, and nothing else is harmed. Mend or delete them while no agent is writing.";

pub async fn check(rooms: &Rooms, report: &mut Report) -> Result<()> {
    for room in rooms.all_rooms().await? {
        check_room(rooms, &room, report).await?;
    }
    Ok(())
}

async fn check_room(rooms: &Rooms, room: &Room, report: &mut Report) -> Result<()> {
    let subject = format!("room {}", room.name);
    let checkup = match rooms.check_room(&room.name).await {
        Ok(checkup) => checkup,
        Err(error) => return report.problem(&subject, error, "Fix the cause given above."),
    };
    if checkup.damaged_count > 0 {
        let mut cause = format!("{} damaged line(s) in rooms/{}/messages.jsonl", checkup.damaged_count, room.name);
        for damaged in &checkup.damaged_lines {
            cause += &format!("\nline {}: {}", damaged.line, damaged.reason);
        }
        return report.problem(&subject, cause, DAMAGE_REMEDY);
    }
    let index_state = if checkup.index_rebuilt { "was wrong and has been rebuilt" } else { "is sound" };
    report.ok(&subject, &format!("{} message(s); the index {index_state}", room.message_count))
}
