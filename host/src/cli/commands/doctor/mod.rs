//! `doctor`: finds what is wrong, and says what to do about it. Each subject has a module with its checks.

mod clients;
mod copy;
mod database;
mod directory;
mod minor_failures;
mod report;
mod rooms;

use anyhow::Result;

use crate::backend::Backend;
use crate::cli::context::Settings;
use report::Report;

pub async fn run(settings: &Settings) -> Result<()> {
    let mut report = Report::default();
    check_store(settings, &mut report).await?;
    clients::check(settings, &mut report)?;
    minor_failures::check(settings, &report)?;
    report.finish()
}

async fn check_store(settings: &Settings, report: &mut Report) -> Result<()> {
    let store = match settings.open().await {
        Ok(store) => store,
        Err(error) if matches!(settings.database(), Ok(None)) => return directory::report_unusable(error, report),
        Err(error) => return database::report_unusable(error, report),
    };
    match &**store.backend() {
        Backend::Files(files) => directory::check(&store, files, settings.data_dir()?.source, report).await?,
        Backend::Postgres(postgres) => database::check(&store, postgres, report).await?,
    }
    copy::check(&store, report).await?;
    rooms::check(&store, report).await
}
