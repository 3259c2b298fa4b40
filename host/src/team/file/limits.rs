//! The keys that both the team and each agent can have: what it may run, and how much it may use.

use std::time::Duration;

use anyhow::Result;

use super::table::Table;
use crate::clients::allow;
use crate::types::Budget;

pub fn allow(table: Table) -> Result<Vec<String>> {
    let commands = table.texts("allow")?;
    allow::prefixes(&commands).map_err(|error| table.mistake("allow", format!("{error:#}")))?;
    Ok(commands)
}

pub fn budget(table: Table, default_time: Option<Duration>) -> Result<Budget> {
    Ok(Budget {
        max_time_ms: table.duration("max-time")?.or(default_time).map(|time| time.as_millis() as u64),
        max_tokens: table.count("max-tokens")?,
        max_micro_dollars: table.dollars("max-cost")?,
    })
}
