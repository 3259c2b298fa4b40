//! `team init`: writes the team's file, and gives the repository its rooms.

use std::process::ExitCode;

use anyhow::Result;

use crate::cli::commands::init;
use crate::cli::context::Settings;
use crate::cli::output;
use crate::team::file::{FILE_NAME, root_around};
use crate::team::init::Proposal;

pub async fn run(settings: &Settings) -> Result<ExitCode> {
    let root = root_around(&std::env::current_dir()?)?;
    init::give_rooms(settings).await?;
    let proposal = Proposal::for_project(&root).await?;
    if !proposal.write_to(&root.join(FILE_NAME))? {
        output::print(&format!("{FILE_NAME} exists already, and is left as it is."))?;
        return Ok(ExitCode::SUCCESS);
    }
    let found = match &proposal.findings()[..] {
        [] => String::new(),
        [only] => format!("Found {only}. "),
        [others @ .., last] => format!("Found {} and {last}. ", others.join(", ")),
    };
    output::print(&format!("{found}Wrote {FILE_NAME}."))?;

    // With a gap, `team init && team run` must stop here.
    let gaps = proposal.gaps();
    gaps.iter().for_each(|gap| output::warn(gap));
    Ok(if gaps.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
