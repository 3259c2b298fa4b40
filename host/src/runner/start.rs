//! Getting an agent ready for its turns: its directory, its place in the room, its workspace and its driver.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use tempfile::NamedTempFile;
use tokio_util::sync::CancellationToken;

use super::agent_dir::AgentDir;
use super::conversation::Conversation;
use super::driver::{self, Driver};
use super::event::{Ending, Event, EventSink};
use super::interruption::{Step, Watch};
use super::job::Job;
use super::journal::Journal;
use super::store::PatientStore;
use super::turns::Turns;
use super::workspace::Workspace;
use crate::api::heartbeat::Heartbeat;
use crate::minor_failures::tolerate;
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
    /// Fails if the job's client cannot do what the job asks. It starts nothing.
    pub fn check(&self) -> Result<()> {
        driver::for_job(&self.job).map(drop)
    }

    /// Gives the agent turns until its job is done, it is stopped, or it fails for good.
    pub async fn run(self) -> Result<Ending> {
        let agent = self.job.agent();
        let driver = driver::for_job(&self.job)?;
        // This fails for a room that does not exist, before anything has been made for the agent.
        self.rooms.get_message_count(self.job.room()).await?;
        let agent_dir = AgentDir::lock(&self.data_dir, agent)?;
        let heartbeat = Heartbeat::of_run(self.rooms.clone(), &self.job.run);
        let Some(has_rival) = self.stop.run_until_cancelled(heartbeat.has_live_rival(agent)).await else {
            return Ok(Ending::Stopped);
        };
        ensure!(!has_rival, "a live server is acting as {agent:?}. End that session, or use another name.");
        if self.job.is_fresh {
            Conversation::forget_all(&agent_dir.records())?;
        }
        heartbeat.include(agent).await?;
        heartbeat.during(self.run_in_room(&*driver, &agent_dir)).await
    }

    async fn run_in_room(&self, driver: &dyn Driver, agent_dir: &AgentDir) -> Result<Ending> {
        let warning = self.rooms.start_run(&self.job.run).await?;
        let ending = self.work(driver, agent_dir, warning).await;
        let failure = ending.as_ref().err().map(|error| format!("{error:#}"));
        tolerate(
            "tell the room that an agent has stopped",
            self.rooms.end_run(&self.job.current_run(), failure.as_deref()).await,
        );
        ending
    }

    async fn work(&self, driver: &dyn Driver, agent_dir: &AgentDir, warning: Option<String>) -> Result<Ending> {
        let job = &self.job;
        let watch = Watch::before_turn(&self.rooms, job, None, &self.stop);
        let open = Workspace::open(&self.rooms, job, &self.project_dir, &watch.stop, &self.events);
        let workspace = match watch.over(open).await? {
            Step::Done(workspace) => workspace,
            Step::CalledOff(reason) => bail!(reason),
            Step::RunOver(reason) => return Ok(Ending::cut_short(&reason)),
            Step::Stopped => return Ok(Ending::Stopped),
        };
        (self.events)(Event::Started { working_dir: workspace.dir().into(), log: agent_dir.log_path() });
        if let Some(warning) = warning {
            (self.events)(Event::Warning(warning));
        }
        let password_file = match &job.database_password {
            Some(password) => Some(agent_dir.write_password_file(password)?),
            None => None,
        };
        let mut turns = Turns {
            store: PatientStore { rooms: &self.rooms, room: job.room(), events: &self.events },
            job,
            driver,
            agent_dir,
            journal: Journal::in_dir(&agent_dir.path),
            workspace,
            variables: self.variables(password_file.as_ref()),
            stop: &self.stop,
        };
        turns.run_all().await
    }

    /// With these, commands in the agent's shell reach the same rooms under its name.
    fn variables(&self, password_file: Option<&NamedTempFile>) -> Vec<(&'static str, OsString)> {
        let mut variables = vec![(env::AGENT_NAME, OsString::from(self.job.agent()))];
        let flags =
            [(env::DATA_DIR, "--data-dir"), (env::DATABASE_URL, "--database-url"), (env::UNDER_RUN, "--under-run")];
        for (name, flag) in flags {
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
