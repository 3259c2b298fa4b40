//! Checks a PostgreSQL database.

use anyhow::Result;

use super::report::Report;
use crate::backend::postgres::{Database, Health};
use crate::{Rooms, env};

pub fn report_unusable(error: anyhow::Error, report: &mut Report) -> Result<()> {
    let remedy =
        format!("Check the URL (--database-url or {}), the password, and that the server runs.", env::DATABASE_URL);
    report.problem("database", error, &remedy)
}

pub async fn check(rooms: &Rooms, database: &Database, report: &mut Report) -> Result<()> {
    let Health { server, schema, is_durable, indexes_words, is_encrypted } = database.health().await?;
    let tls = if is_encrypted { "over TLS" } else { "without TLS" };
    report.ok("database", &format!("{}, PostgreSQL {server}, schema {schema}, {tls}", database.url()))?;

    if is_durable {
        report.ok("durability", "commits are flushed")?;
    } else {
        let remedy = "Turn fsync and synchronous_commit on.";
        report.problem("durability", "a crash can lose acknowledged messages", remedy)?;
    }

    if !rooms.options().file_events {
        report.ok("notices", "not used, because of --poll")?;
    } else if database.notices_arrive().await {
        report.ok("notices", "arrive")?;
    } else {
        let remedy = "Waits will be slow to wake. Connect directly and not through a pooler, or use --poll.";
        report.problem("notices", "a test NOTIFY did not reach LISTEN", remedy)?;
    }

    if indexes_words {
        report.ok("search", "uses pg_trgm")
    } else {
        let advice = "is slow without pg_trgm. Once that can be installed, run: select agent_rooms.index_words()";
        report.note("search", advice)
    }
}
