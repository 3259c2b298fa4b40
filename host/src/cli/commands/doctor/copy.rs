//! Checks that the store is not half of a copy. Each room of such a store is sound, so no other check would tell.

use anyhow::Result;

use super::report::Report;
use crate::Rooms;
use crate::backend::Backend;

pub async fn check(rooms: &Rooms, report: &mut Report) -> Result<()> {
    if !rooms.backend().has_unfinished_copy().await? {
        return Ok(());
    }
    let accept = match &**rooms.backend() {
        Backend::Files(_) => "delete the file unfinished-copy in the data directory",
        Backend::Postgres(_) => "run: delete from agent_rooms.unfinished_copy",
    };
    let cause = "a copy into this store has not finished, so rooms, messages or tokens may be missing or out of date";
    let remedy = format!("Run the same copy again, until it says \"verified\". To keep the store as it is, {accept}");
    report.problem("copy", cause, &remedy)
}
