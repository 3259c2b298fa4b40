//! `hook`: brings an agent its messages without its asking.

mod event;
mod frame;
mod session;

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{Client, Moment};
use crate::{Rooms, tools};
use event::Event;
use session::{Locked, Session};

/// The client kills a watcher after this long, so it ends a little before.
pub const WATCH_TIMEOUT: Duration = Duration::from_secs(8 * 3600);
const WATCH_MARGIN: Duration = Duration::from_secs(60);

pub struct Hook {
    client: Client,
    event: Event,
    session: Session,
    pinned: Option<String>,
}

impl Hook {
    /// `None` for an event that we do not handle, and while the session's agent is unknown.
    pub fn new(client: Client, input: &str, data_dir: &Path, pinned: Option<String>) -> Result<Option<(Self, Moment)>> {
        let event = Event::parse(input).context("the input is not the JSON of a hook event")?;
        let moment = client.events().find(|(name, _)| *name == event.hook_event_name).map(|(_, moment)| moment);
        // A subagent must not take its parent's mail.
        let pinned = pinned.filter(|_| event.agent_id.is_none());
        let session = Session::of(data_dir, (client.name(), event.session(), &pinned));
        let learnable = event.session()[0].is_some() && (acting_name(&event).is_some() || session.exists());
        let known = pinned.is_some() || learnable;
        Ok(moment.filter(|_| known).map(|moment| (Self { client, event, session, pinned }, moment)))
    }

    fn agent(&self, session: &Locked) -> Option<String> {
        self.pinned.clone().or(session.state.agent.clone())
    }

    /// Prints what the client should show its model, if anything.
    pub async fn respond(&self, rooms: &Rooms, moment: Moment) -> Result<()> {
        let (mut session, event, at_stop) = (self.session.lock()?, &self.event, moment == Moment::Stop);
        let is_talk = our_tool(event).is_some();
        let state = &mut session.state;
        if state.agent.is_none() || !our_tool(event).is_some_and(tools::Entry::only_reads) {
            state.agent = acting_name(event).or(state.agent.take());
        }
        state.watcher.take_if(|_| !at_stop);
        match moment {
            // Clients also submit what a hook said as a prompt.
            Moment::Prompt if !event.prompt_contains(frame::TAG) => state.spent = 0,
            Moment::AfterTool => state.has_worked |= !is_talk,
            Moment::Stop if !event.is_continued() => state.continuations = 0,
            _ => {}
        }
        session.save()?;

        let keeps_going = at_stop || is_talk;
        let say = |text: &str| self.client.output(&event.hook_event_name, moment, text);
        let allowed =
            say("").is_some() && !event.was_cut_short() && (!keeps_going || session.state.may_keep_going(at_stop));
        let Some(agent) = self.agent(&session).filter(|_| allowed) else { return Ok(()) };
        let _turn = rooms.reading_turn(&agent).await;
        if moment == Moment::SessionStart {
            self.session.forget_others_long_unused();
            let digest = frame::digest(&agent, &rooms.catch_up(&agent, None).await?);
            digest.and_then(|text| say(&text)).map(|output| writeln!(io::stdout(), "{output}")).transpose()?;
        } else if let Some((text, token)) = frame::mail(rooms, &agent).await? {
            if keeps_going {
                session.state.kept_going(at_stop);
                session.state.watcher = None;
                session.save()?;
            }
            writeln!(io::stdout(), "{}", say(&text).unwrap_or_default())?;
            rooms.mark_read(&token).await?;
        }
        Ok(())
    }

    /// Waits beside an idle session, until a later hook or watcher takes over. True means: wake it.
    pub async fn watch(&self, rooms: &Rooms) -> Result<bool> {
        let (me, mut changes) = (Some(uuid::Uuid::new_v4().to_string()), rooms.0.watcher.subscribe());
        let deadline = tokio::time::Instant::now() + WATCH_TIMEOUT - WATCH_MARGIN;
        let mut session = self.session.lock()?;
        session.state.watcher.clone_from(&me);
        session.save()?;
        while let Some(agent) =
            self.agent(&session).filter(|_| session.state.watcher == me && session.state.may_keep_going(false))
        {
            let turn = rooms.reading_turn(&agent).await;
            if let Some((text, token)) = frame::mail(rooms, &agent).await? {
                session.state.kept_going(false);
                session.save()?;
                writeln!(io::stderr(), "{text}")?;
                // Failing to mark it only repeats it, while failing to wake would lose the turn.
                let _ = rooms.mark_read(&token).await;
                return Ok(true);
            }
            drop((turn, session));
            let watched = rooms.peek_unread(&frame::addressed(&agent), false).await?;
            if watched.messages.is_empty()
                && tokio::time::timeout_at(deadline, changes.next(&watched.rooms, true)).await.is_err()
            {
                break;
            }
            session = self.session.lock()?;
        }
        Ok(false)
    }
}

fn our_tool(event: &Event) -> Option<&'static tools::Entry> {
    tools::all().find(|tool| event.calls_ours(tool.name))
}

fn acting_name(event: &Event) -> Option<String> {
    our_tool(event).filter(|tool| tool.acts()).and_then(|_| event.agent_name())
}
