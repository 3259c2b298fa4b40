//! The team's agents: a runner for each, and the list of those that are still running.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::event::{Event, EventSink};
use super::live_file::LiveFile;
use crate::Rooms;
use crate::clients::headless::ClientOptions;
use crate::clients::{Arguments, Launch};
use crate::runner::{self, Job, Runner};
use crate::types::Run;

/// The agents whose runs have not ended, each with whether it has got through its start.
pub type Roll = BTreeMap<String, bool>;

/// What the runners need of the command line's settings.
pub struct Surroundings<'a> {
    pub rooms: Rooms,
    /// An absolute path.
    pub data_dir: PathBuf,
    pub database_password: Option<String>,
    /// How the client of a run is to start our server, with or without the hooks that enforce claims.
    pub launch: &'a dyn Fn(&Run, bool) -> Result<Launch>,
}

pub struct Crew {
    runners: Vec<Runner>,
    roll: watch::Sender<Roll>,
    events: EventSink,
}

impl Crew {
    pub fn new(
        file: &Arc<LiveFile>,
        around: &Surroundings,
        stop: &CancellationToken,
        events: &EventSink,
    ) -> Result<Self> {
        let agents = &file.first.agents;
        let roll = watch::Sender::new(agents.iter().map(|agent| (agent.name.clone(), false)).collect());
        let mut runners = Vec::new();
        for (place, agent) in agents.iter().enumerate() {
            let runner = Runner {
                rooms: around.rooms.clone(),
                job: job(file, place, around)?,
                data_dir: around.data_dir.clone(),
                project_dir: file.first.root.clone(),
                stop: stop.clone(),
                events: sink(agent.name.clone(), roll.clone(), events.clone()),
            };
            // Found only at its own start, one agent's mistake would leave the others to spend tokens without it.
            runner.check().with_context(|| format!("{}: {}", file.first.place(agent.line), agent.name))?;
            runners.push(runner);
        }
        Ok(Self { runners, roll, events: events.clone() })
    }

    /// It also reports a change whenever an agent begins or ends a turn.
    pub fn roll(&self) -> watch::Receiver<Roll> {
        self.roll.subscribe()
    }

    /// Returns once every runner has ended. The end of one does not end the others.
    pub async fn run(self) {
        let Self { runners, roll, events } = self;
        let run = async |runner: Runner| {
            let name = runner.job.agent().to_owned();
            let ending = runner.run().await;
            roll.send_modify(|roll| _ = roll.remove(&name));
            events(Event::AgentEnded { name, ending });
        };
        futures::future::join_all(runners.into_iter().map(|runner| Box::pin(run(runner)))).await;
    }
}

fn sink(name: String, roll: watch::Sender<Roll>, events: EventSink) -> Box<dyn Fn(runner::Event) + Send + Sync> {
    Box::new(move |event| {
        let has_started = matches!(event, runner::Event::Started { .. });
        roll.send_modify(|roll| _ = roll.entry(name.clone()).and_modify(|is_ready| *is_ready |= has_started));
        events(Event::Agent { name: name.clone(), event });
    })
}

/// Every agent has a worktree, so that none works in the person's checkout.
fn job(file: &Arc<LiveFile>, place: usize, around: &Surroundings) -> Result<Job> {
    let team = &file.first;
    let agent = &team.agents[place];
    let run = Run {
        agent_name: agent.name.clone(),
        room_name: team.room.clone(),
        role: agent.role,
        has_worktree: true,
        until_done: false,
        min_time_ms: None,
        budget: agent.budget,
        job_budget: Some(team.budget),
    };
    let live_file = file.clone();
    Ok(Job {
        launch: (around.launch)(&run, agent.guards)?,
        run,
        client: agent.client,
        options: ClientOptions {
            model: agent.model.clone(),
            allow: team.allow_for(agent),
            has_worktree: true,
            arguments: Arguments(agent.args.clone()),
            project_dir: team.root.clone(),
        },
        database_password: around.database_password.clone(),
        setup: agent.setup.clone().or_else(|| team.commands.setup.clone()),
        silence: agent.silence,
        is_fresh: agent.is_fresh,
        max_turns: agent.max_turns,
        prompt: None,
        team: Some(Arc::new(move || live_file.terms(place))),
    })
}
