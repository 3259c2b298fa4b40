//! Making and upgrading the schema, which any number of processes may try at once.

use tokio_postgres::error::SqlState;

use super::failure::Trouble;
use super::pool::{Outcome, Pool, sql};

/// Each brings the schema from the version before to its own.
const MIGRATIONS: [&str; 1] = [include_str!("schema-1.sql")];
pub const VERSION: i64 = MIGRATIONS.len() as i64;
const OLDEST_SERVER: i32 = 15_00_00;

const READ_VERSION: &str = "select version from agent_rooms.version";
/// It holds the lock until its transaction ends. The number is "agentroo" in ASCII.
const BEGIN: &str = "
    select pg_advisory_xact_lock(7018690190236020591);
    do $$ begin
      -- Even with IF NOT EXISTS, this needs a right that the owner of an existing schema may lack.
      if to_regnamespace('agent_rooms') is null then create schema agent_rooms; end if;
    end $$;
    create table if not exists agent_rooms.version as select 0::bigint as version";

/// Leaves a newer schema as it is, and fails.
pub async fn bring_up_to_date(pool: &Pool) -> Outcome<()> {
    let found = match pool.ask(sql(READ_VERSION, &[])).await {
        Err(trouble) if trouble.is(&[SqlState::UNDEFINED_TABLE, SqlState::INVALID_SCHEMA_NAME]) => 0,
        rows => rows?.first().map_or(0, |row| row.get(0)),
    };
    match if found < VERSION { migrate(pool).await? } else { found } {
        VERSION => Ok(()),
        newer => Err(unfit(format!(
            "it has schema {newer}, and this release works with schema {VERSION}; upgrade agent-rooms"
        ))),
    }
}

fn unfit(why: String) -> Trouble {
    Trouble::Unreachable(why)
}

/// Gives the version that the schema has afterwards.
async fn migrate(pool: &Pool) -> Outcome<i64> {
    let mut client = pool.connection().await?;
    let transaction =
        client.build_transaction().isolation_level(tokio_postgres::IsolationLevel::ReadCommitted).start().await?;
    let settings = "select current_setting('server_version_num')::integer, current_setting('server_encoding')";
    let settings = transaction.query_typed_one(settings, &[]).await?;
    let (server, encoding): (i32, &str) = (settings.get(0), settings.get(1));
    if server < OLDEST_SERVER {
        return Err(unfit(format!("it is PostgreSQL {}, and 15 or later is needed", server / 10_000)));
    } else if !["UTF8", "SQL_ASCII"].contains(&encoding) {
        return Err(unfit(format!(
            "its encoding is {encoding}; make one with: createdb --encoding UTF8 --template template0"
        )));
    }
    transaction.batch_execute(BEGIN).await?;
    let found: i64 = transaction.query_typed_one(READ_VERSION, &[]).await?.get(0);
    for migration in MIGRATIONS.iter().skip(found as usize) {
        transaction.batch_execute(migration).await?;
        transaction.batch_execute("update agent_rooms.version set version = version + 1").await?;
    }
    transaction.commit().await?;
    Ok(found.max(VERSION))
}
