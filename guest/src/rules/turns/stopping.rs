//! A person's order to stop one agent. It ends the run as a spent budget does, so the work is saved.

use super::{budgets, runs};
use crate::model::error::{Error, Result};
use crate::model::names::{AgentName, RoomName};
use crate::model::record::Record;
use crate::model::run::RunRecord;
use crate::rules::facts::announcement;
use crate::rules::{Context, live_runs};
use crate::store::{Room, Write};
use crate::wit::turns::Run;

pub fn stop_run(cx: &Context, room_name: String, by: String, agent_name: String) -> Result<()> {
    let room_name = RoomName::parse(&room_name)?;
    let by = AgentName::parse(&by)?;
    let agent = AgentName::parse(&agent_name)?;
    let is_first_order = cx.write(&room_name, |room| {
        let Some(run) = live_runs::of(cx, room, &agent)? else {
            let message = format!("'{agent}' is not running in room '{}', so it cannot be stopped.", room.name());
            return Err(Error::other("AGENT_NOT_RUNNING", message));
        };
        if run.stopped_by.is_some() {
            return Ok(false);
        }
        runs::change(room, &agent, |record| record.stopped_by = Some(by.to_string()))?;
        Ok(true)
    })?;
    if !is_first_order {
        return Ok(());
    }
    cx.write(&room_name, |room| {
        let line = announcement(cx, &by, format!("stopped {agent}"), Vec::new(), Default::default());
        room.commit(Write::Append(&mut [Record { person: true, ..line }]))
    })
}

/// Why a run may have no further turn, if it may not.
pub fn reason_to_end(cx: &Context, room: &dyn Room, run: &Run, record: &RunRecord) -> Result<Option<String>> {
    match &record.stopped_by {
        Some(person) => Ok(Some(format!("{person} told it to stop"))),
        None => budgets::spent_by_run(cx, room, run, record),
    }
}
