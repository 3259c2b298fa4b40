//! What is checked before a token is spent.

use std::path::is_separator;

use anyhow::{Context, Result, bail, ensure};
use tokio_util::sync::CancellationToken;

use super::file::{DEFAULT_BASE, FILE_NAME, TeamFile};
use crate::git::Repository;
use crate::landing::name_files;
use crate::platform;
use crate::setup::program;
use crate::types::Role;
use crate::{ErrorKind, Rooms};

/// Fails if the team could not work, and otherwise gives what the person should know, in whole sentences.
pub async fn check(file: &TeamFile, stop: &CancellationToken) -> Result<Vec<String>> {
    let mut warnings = check_agents(file)?;
    let repository = Repository::open(&file.root, &program::invoked_path()?, stop).await?;
    repository.refuse_full_disk()?;
    ensure!(
        repository.first_commit_of(&[&file.base]).await?.is_some(),
        "{}: the repository has no {:?} for the team to start from. Set base to one of its branches.",
        file.place(file.base_line),
        file.base
    );
    if let Some(operation) = repository.unfinished_operation() {
        ensure!(
            operation != "rebase" || file.base != DEFAULT_BASE,
            "your checkout is in the middle of a rebase, so the team would start from half of it. Finish or abort the \
             rebase, or set base in {FILE_NAME} to a branch."
        );
        warnings.push(format!(
            "Your checkout is in the middle of a {operation}. It is left as it is, and the team starts from {} without \
             what the {operation} would bring.",
            file.base
        ));
    }
    let mut uncommitted = repository.uncommitted_files().await?;
    uncommitted.retain(|path| path != FILE_NAME);
    if !uncommitted.is_empty() {
        warnings.push(format!("The agents will not see what you have not committed: {}", name_files(uncommitted)));
    }
    Ok(warnings)
}

/// Which names are valid is for the component to say, so it is asked a question with each.
pub async fn check_names(file: &TeamFile, rooms: &Rooms) -> Result<()> {
    let mut answers = vec![(file.room_line, rooms.get_message_count(&file.room).await.err())];
    for agent in &file.agents {
        answers.push((agent.line, rooms.list_rooms(Some(&agent.name), Some(1), None).await.err()));
    }
    for (line, error) in answers {
        if let Some(error) = error.filter(|error| error.kind == ErrorKind::Validation) {
            bail!("{}: {}", file.place(line), error.message);
        }
    }
    Ok(())
}

fn check_agents(file: &TeamFile) -> Result<Vec<String>> {
    for agent in &file.agents {
        let client = agent.client.program(&agent.args);
        let by_path = Some(file.root.join(&client)).filter(|path| client.contains(is_separator) && path.is_file());
        by_path.or_else(|| platform::on_path(&client)).with_context(|| {
            let name = &agent.name;
            let place = file.place(agent.line);
            format!("{place}: {name}'s client, {client}, is not on the PATH. Install it, or name another.")
        })?;
    }
    let mut warnings = Vec::new();
    if file.agents.is_empty() {
        return Ok(warnings);
    }
    if file.agents.iter().all(|agent| agent.role != Role::Worker) {
        warnings.push(format!("{FILE_NAME} names no worker, so only agents at terminals can take the tasks."));
    }
    if let Some(cause) = file.why_agents_cannot_check() {
        warnings.push(format!("The queue runs the check, but the agents may not: {cause:#}"));
    }
    Ok(warnings)
}
