//! Creates and upgrades the schema. Any number of processes may try that at once.

use std::time::Duration;

use tokio_postgres::error::SqlState;

use super::failure::StatementError;
use super::pool::{Outcome, Pool, sql};

/// The first of these creates version 1, and each later one upgrades the schema by one version.
const MIGRATIONS: [&str; 3] =
    [include_str!("schema-1.sql"), include_str!("schema-2.sql"), include_str!("schema-3.sql")];
pub const VERSION: i64 = MIGRATIONS.len() as i64;
/// PostgreSQL 15, in the form of `server_version_num`.
const OLDEST_SERVER: i32 = 15_00_00;
/// A migration may have to wait for another process's, and for a long rewrite of a room.
const MIGRATION_TIMEOUT: Duration = Duration::from_secs(120);

const READ_VERSION: &str = "select version from agent_rooms.version";
/// Takes a lock that lets one process at a time migrate, until its transaction ends. The key is "agentroo" in ASCII.
/// The database ends the transaction of a process that is cut off in the middle, which would hold up all others.
const BEGIN_MIGRATION: &str = "
    set local idle_in_transaction_session_timeout = '10s';
    select pg_advisory_xact_lock(7018690190236020591);
    do $$ begin
      -- Even with IF NOT EXISTS, this needs a right that the owner of an existing schema may lack.
      if to_regnamespace('agent_rooms') is null then create schema agent_rooms; end if;
    end $$;
    create table if not exists agent_rooms.version as select 0::bigint as version";

/// Fails, and changes nothing, if the schema is newer than this release.
pub async fn bring_up_to_date(pool: &Pool) -> Outcome<()> {
    let found = match pool.run_with_retry(sql(READ_VERSION, &[])).await {
        Err(error) if error.has_state(&[SqlState::UNDEFINED_TABLE, SqlState::INVALID_SCHEMA_NAME]) => 0,
        rows => rows?.first().map_or(0, |row| row.get(0)),
    };
    let version = if found < VERSION {
        let migrated = tokio::time::timeout(MIGRATION_TIMEOUT, migrate(pool)).await;
        migrated.map_err(|_| StatementError::TimedOut(MIGRATION_TIMEOUT.as_secs()))??
    } else {
        found
    };
    match version {
        VERSION => Ok(()),
        newer => Err(unsupported(format!(
            "it has schema {newer}, and this release works with schema {VERSION}; upgrade agent-rooms"
        ))),
    }
}

/// The database answers, but this release cannot work with it.
fn unsupported(why: String) -> StatementError {
    StatementError::Unreachable(why)
}

/// Gives the version that the schema has afterwards.
async fn migrate(pool: &Pool) -> Outcome<i64> {
    let mut client = pool.connection().await?;
    let transaction =
        client.build_transaction().isolation_level(tokio_postgres::IsolationLevel::ReadCommitted).start().await?;
    let settings = "select current_setting('server_version_num')::integer, current_setting('server_encoding')";
    let settings = transaction.query_typed_one(settings, &[]).await?;
    let server: i32 = settings.get(0);
    let encoding: &str = settings.get(1);
    if server < OLDEST_SERVER {
        return Err(unsupported(format!("it is PostgreSQL {}, and 15 or later is needed", server / 10_000)));
    }
    if !["UTF8", "SQL_ASCII"].contains(&encoding) {
        return Err(unsupported(format!(
            "its encoding is {encoding}; make one with: createdb --encoding UTF8 --template template0"
        )));
    }
    transaction.batch_execute(BEGIN_MIGRATION).await?;
    let found: i64 = transaction.query_typed_one(READ_VERSION, &[]).await?.get(0);
    for migration in MIGRATIONS.iter().skip(found as usize) {
        transaction.batch_execute(migration).await?;
        transaction.batch_execute("update agent_rooms.version set version = version + 1").await?;
    }
    transaction.commit().await?;
    Ok(found.max(VERSION))
}
