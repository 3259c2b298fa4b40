//! A team at work: its runners and its queue in one process, until the rules say that the job is over.

use std::sync::Arc;

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use super::crew::{Crew, Surroundings};
use super::event::{Event, EventSink};
use super::file::TeamFile;
use super::follower::Follower;
use super::live_file::LiveFile;
use super::{audit, preflight};
use crate::landing::Queue;
use crate::minor_failures::tolerate;
use crate::types::{Departure, JobOrder, JobSummary, Teammate};
use crate::{ErrorKind, Rooms};

/// What the person has asked for.
pub struct Request {
    pub person: String,
    pub job: Option<String>,
    pub is_new: bool,
    pub stays: bool,
    pub is_from_red: bool,
}

pub struct Team {
    rooms: Rooms,
    file: Arc<LiveFile>,
    crew: Crew,
    queue: Queue,
    /// This ends the runners and the queue, when the job is over or the person's own token is cancelled.
    stop: CancellationToken,
    events: EventSink,
}

impl Team {
    /// Makes the room if need be. Fails if another team is at work in it.
    pub async fn open(
        file: TeamFile,
        around: Surroundings<'_>,
        stop: &CancellationToken,
        events: EventSink,
    ) -> Result<Self> {
        let rooms = around.rooms.clone();
        preflight::check_names(&file, &rooms).await?;
        create_room(&rooms, &file.room).await?;
        let stop = stop.child_token();
        let file = Arc::new(LiveFile::new(file, events.clone()));
        let crew = Crew::new(&file, &around, &stop, &events)?;
        let commands = Box::new({
            let file = file.clone();
            move || file.current().commands.clone()
        });
        let queue_events = Box::new({
            let events = events.clone();
            move |event| events(Event::Queue(event))
        });
        let TeamFile { room, root, .. } = &*file.first;
        let queue =
            Queue::open(rooms.clone(), room, root, &around.data_dir, commands, stop.clone(), queue_events).await?;
        Ok(Self { rooms, file, crew, queue, stop, events })
    }

    pub async fn run(self, request: Request) -> Result<JobSummary> {
        let (rooms, file) = (self.rooms.clone(), self.file.clone());
        let agents = file.first.agents.iter().map(|agent| Teammate { name: agent.name.clone(), role: agent.role });
        let order = JobOrder {
            room_name: file.first.room.clone(),
            by: request.person.clone(),
            text: request.job.clone(),
            is_new: request.is_new,
            agents: agents.collect(),
            budget: file.first.budget,
        };
        let start = rooms.begin_job(&order).await?;
        start.remarks.into_iter().for_each(|remark| (self.events)(Event::Notice(remark)));

        let repository = self.queue.repository().clone();
        let worked = self.work(&request, start.memory).await;
        let (room, budget) = (order.room_name, file.current().budget);
        let audited = audit::record_losses(&rooms, &repository, &room, &file.first.base).await;
        let summary = rooms.leave_job(&Departure { room_name: room, budget }).await;
        worked?;
        let summary = summary.context("cannot record that the team has stopped")?;
        audited.map(|_| summary)
    }

    async fn work(self, request: &Request, memory: String) -> Result<()> {
        let Self { rooms, file, crew, mut queue, stop, events } = self;
        match queue.admit_base(&file.first.base, request.is_from_red).await {
            Err(_) if stop.is_cancelled() => return Ok(()),
            admitted => admitted?,
        }
        // A queue without agents or a job has no other purpose than to wait for hand-ins.
        let stays = request.stays || (file.first.agents.is_empty() && request.job.is_none());
        let repository = queue.repository().clone();
        let mut follower =
            Follower { rooms: &rooms, file: &file, repository, roll: crew.roll(), stays, memory, events: &events };

        let following = async {
            let followed = stop.run_until_cancelled(follower.follow()).await.transpose();
            stop.cancel();
            followed
        };
        let landing = async {
            let landed = queue.run().await;
            stop.cancel();
            landed
        };
        let (followed, landed, ()) = tokio::join!(following, landing, crew.run());
        tolerate("tell the last events of a job", follower.look_back().await);
        followed?;
        landed.context("the queue has stopped")
    }
}

async fn create_room(rooms: &Rooms, room: &str) -> crate::Result<()> {
    let is_missing =
        async || rooms.get_message_count(room).await.is_err_and(|error| error.kind == ErrorKind::RoomNotFound);
    if !is_missing().await {
        return Ok(());
    }
    match rooms.create_room(room, None).await {
        Err(error) if is_missing().await => Err(error),
        // Another process may have made it meanwhile.
        _ => Ok(()),
    }
}
