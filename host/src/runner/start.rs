//! Getting an agent ready for its turns: its directory, its place in the room, its worktree and its driver.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;
use tokio_util::sync::CancellationToken;

use super::agent_dir::{AgentDir, safe_name};
use super::driver::CliDriver;
use super::event::{Ending, Event, EventSink};
use super::job::Job;
use super::prompt;
use super::turns::Turns;
use crate::api::heartbeat::Heartbeat;
use crate::git::{self, Worktree};
use crate::{Rooms, env};

pub struct Runner {
    pub rooms: Rooms,
    pub job: Job,
    /// An absolute path. The agent's own files go in `runs/` there.
    pub data_dir: PathBuf,
    /// An absolute path. The agent works there, or in a worktree of the repository around it.
    pub project_dir: PathBuf,
    /// Cancelling this ends the turn that is under way, and then the runner.
    pub stop: CancellationToken,
    pub events: EventSink,
}

impl Runner {
    /// Gives the agent turns until its job is done, it is stopped, or it fails for good.
    pub async fn run(self) -> Result<Ending> {
        let Job { agent, room, .. } = &self.job;
        let driver = CliDriver::new(&self.job)?;
        // This fails for a room that does not exist, before anything has been made for the agent.
        self.rooms.get_message_count(room).await?;
        let agent_dir = AgentDir::lock(&self.data_dir, agent)?;
        let heartbeat = Heartbeat::new(self.rooms.clone());
        ensure!(
            !heartbeat.has_rival(agent).await,
            "a live server is acting as {agent:?}. End that session, or use another name."
        );
        let warning = self.rooms.enter_room(agent, room, None).await?;
        heartbeat.include(agent).await?;
        heartbeat.during(self.work(&driver, &agent_dir, warning)).await
    }

    async fn work(&self, driver: &CliDriver, agent_dir: &AgentDir, warning: Option<String>) -> Result<Ending> {
        let job = &self.job;
        let Some(worktree) = self.stop.run_until_cancelled(self.worktree()).await else {
            return Ok(Ending::Stopped);
        };
        let worktree = worktree?;
        let working_dir = worktree.as_ref().map_or(&self.project_dir, |worktree| &worktree.path);
        let branch = worktree.as_ref().map(|worktree| worktree.branch.as_str());
        (self.events)(Event::Started { working_dir: working_dir.clone(), log: agent_dir.log_path() });
        if let Some(warning) = warning {
            (self.events)(Event::Warning(warning));
        }
        let password_file = match &job.database_password {
            Some(password) => Some(agent_dir.write_password_file(password)?),
            None => None,
        };
        let turns = Turns {
            rooms: &self.rooms,
            job,
            driver,
            agent_dir,
            working_dir,
            introduction: prompt::introduction(job, branch),
            variables: self.variables(password_file.as_ref()),
            session: agent_dir.session(job.client, working_dir),
            stop: &self.stop,
            events: &self.events,
        };
        turns.run_all().await
    }

    async fn worktree(&self) -> Result<Option<Worktree>> {
        if !self.job.has_worktree {
            return Ok(None);
        }
        let name = safe_name(&self.job.agent);
        let worktree = git::ensure_worktree(&self.project_dir, &name, &format!("agent/{name}")).await;
        Ok(Some(worktree.context("cannot make a worktree for the agent")?))
    }

    /// With these, commands in the agent's shell reach the same rooms under its name.
    fn variables(&self, password_file: Option<&NamedTempFile>) -> Vec<(&'static str, OsString)> {
        let mut variables = vec![(env::AGENT_NAME, OsString::from(&self.job.agent))];
        for (name, flag) in [(env::DATA_DIR, "--data-dir"), (env::DATABASE_URL, "--database-url")] {
            if let Some(value) = self.job.launch.value_of(flag) {
                variables.push((name, value.into()));
            }
        }
        if let Some(file) = password_file {
            variables.push(("PGPASSFILE", file.path().into()));
        }
        variables
    }
}
