//! `hook`: brings an agent its messages without its asking.

mod guard;
mod identity;
mod session;
mod watch;

use std::io::{self, Write};
use std::mem::take;
use std::time::SystemTime;

use anyhow::Result;

use crate::Rooms;
use crate::clients::Client;
use crate::clients::event::Event;
use crate::clients::vendors::Moment;
use crate::platform::Process;
use crate::runner::PromptMail;
use crate::sessions::conversation::Conversation;
use crate::sessions::names::{Given, Identity};
use crate::sessions::notes::{Note, Notes};
use crate::sessions::{evidence, frame};
use identity::{Standing, our_tool};
use session::Session;
pub use watch::WATCH_TIMEOUT;

pub struct Hook {
    client: Client,
    event: Event,
    moment: Moment,
    notes: Notes,
    process: Option<Process>,
    identity: Identity,
    subagent: Option<String>,
    session: Note<Session>,
    conversation: Note<Conversation>,
    /// Present in a turn that `run` has started.
    under_run: Option<PromptMail>,
}

impl Hook {
    /// `None` for an event that we do not handle, or that comes from another client.
    pub fn new(client: Client, event: Event, notes: Notes, given: &Given) -> Option<Self> {
        let (_, moment) = *client.events().iter().find(|(name, _)| *name == event.hook_event_name)?;
        if client.is_impersonated(&event) {
            return None;
        }
        let (process, subagent) = (Process::lineage().next(), client.subagent(&event));
        let conversation = notes.conversation(&*client, process, event.session().filter(|_| client.has_threads()));
        if moment == Moment::SessionStart && !event.is_compaction() && conversation.read().terminal.is_some() {
            // It may have been resumed in another terminal.
            let _ = conversation.update(|conversation| conversation.terminal = None);
        }
        let identity = notes.identify(&*client, process, &conversation, given);
        let pinned = identity.pinned.as_ref().filter(|_| subagent.is_none());
        let session = notes.about((client.name(), [event.session(), subagent.as_deref()], pinned));
        Some(Self {
            client,
            event,
            moment,
            notes,
            process,
            identity,
            subagent,
            session,
            conversation,
            under_run: PromptMail::of_this_turn(),
        })
    }

    /// Prints what the client should show its model or its user, if anything. Opens the rooms only if need be.
    pub async fn respond(&self, open: impl Future<Output = Result<Rooms>>, guards: bool) -> Result<()> {
        if self.moment == Moment::BeforeTool {
            return self.check_call(open, guards).await;
        }
        let standing = self.note_event();
        let is_settled = self.conversation.read().offers.is_empty();
        let mut has_spoken = false;
        if standing.agent.is_some() || !is_settled {
            let rooms = open.await?;
            if let Some(mail) = self.under_run.as_ref().filter(|_| self.moment == Moment::AfterTool) {
                mail.confirm(&rooms).await;
            }
            let subagent_as = self.subagent.as_ref().map(|_| standing.agent.as_deref());
            evidence::witness(&rooms, &self.conversation, &self.event, subagent_as).await;
            if let Some(agent) = &standing.agent {
                has_spoken = self.speak_to(&rooms, agent).await?;
            }
        }
        if self.moment == Moment::Stop && self.subagent.is_none() && !has_spoken {
            let _ = self.conversation.update(|conversation| conversation.rest(&self.event));
        }
        standing.notice.map_or(Ok(()), |notice| self.tell(&notice))
    }

    /// A note that cannot be saved, as on a full disk, must not hold up the mail.
    fn note_event(&self) -> Standing {
        let (event, moment) = (&self.event, self.moment);
        if self.subagent.is_none() {
            let _ = self.conversation.update(|conversation| conversation.cross(&*self.client, event, moment));
        }
        if moment != Moment::AfterTool {
            self.note_run();
        }
        let standing = self.standing();
        if standing.agent.is_some() {
            let _ = self.session.update(|session| {
                // Without a transcript, a watcher could not tell when this turn is cut short.
                session.watcher.take_if(|_| {
                    moment == Moment::SessionEnd || moment != Moment::Stop && event.transcript().is_none()
                });
                match moment {
                    // Clients also submit what a hook said as a prompt.
                    Moment::Prompt if self.under_run.is_some() || !event.prompt_contains(frame::TAG) => {
                        session.spent = 0
                    }
                    Moment::SessionStart => {
                        session.lacks_digest = event.is_clear() && self.client.drops_output_at_a_clear()
                    }
                    Moment::AfterTool => session.has_worked |= our_tool(event).is_none(),
                    Moment::Stop if !event.is_continued() => session.continuations = 0,
                    _ => {}
                }
            });
        }
        if moment == Moment::SessionStart {
            self.notes.forget_long_unused();
        }
        standing
    }

    /// For `doctor`.
    fn note_run(&self) {
        let cwd = self.event.cwd.clone().or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        if let Some(project) = cwd.ancestors().find(|dir| dir.join(self.client.hook_file()).exists()) {
            let _ = self.notes.last_hook(self.client.name(), project).update(|at| *at = Some(SystemTime::now()));
        }
    }

    /// Returns whether it printed anything.
    async fn speak_to(&self, rooms: &Rooms, agent: &str) -> Result<bool> {
        let (event, at_stop) = (&self.event, self.moment == Moment::Stop);
        let say = |text: &str| self.client.output(event, self.moment, text);
        let print = |text: &str| writeln!(io::stdout(), "{}", say(text).unwrap_or_default());
        // `run` says all that there is to say at the start of a turn, and starts the next one itself.
        let is_left_to_run = self.under_run.is_some() && self.moment != Moment::AfterTool && !event.is_compaction();
        if say("").is_none() || event.was_cut_short() || is_left_to_run {
            return Ok(false);
        } else if self.moment == Moment::SessionStart {
            let digest = frame::digest(agent, &rooms.catch_up(agent, None).await?, event.is_restart());
            return Ok(digest.as_deref().map(print).transpose()?.is_some());
        }
        let _reading = rooms.read_as(agent).await;
        let keeps_going = at_stop || our_tool(event).is_some();
        if (keeps_going && !self.session.read().may_keep_going(at_stop))
            || self.conversation.read().holds_back(agent, event, self.moment)
        {
            return Ok(false);
        }
        let digest = match self.moment == Moment::Prompt
            && self.session.update(|session| take(&mut session.lacks_digest)).unwrap_or(false)
        {
            true => frame::digest(agent, &rooms.catch_up(agent, None).await?, true),
            false => None,
        };
        let Some(mail) = frame::mail(rooms, agent).await? else {
            return Ok(digest.as_deref().map(print).transpose()?.is_some());
        };
        let is_counted = !keeps_going || self.session.update(|session| session.kept_going(at_stop)).is_ok();
        if event.is_continued() && !(is_counted && mail.can_be_marked) {
            return Ok(false);
        }
        print(&(digest.unwrap_or_default() + &mail.text))?;
        let _ = rooms.mark_read(&mail.token).await;
        Ok(true)
    }

    /// Tells the model and its user, once.
    fn tell(&self, notice: &str) -> Result<()> {
        let text = format!("agent-rooms: {notice}");
        let output = self.client.output(&self.event, self.moment, &text).filter(|_| self.moment != Moment::Stop);
        let is_news = |session: &mut Session| session.told.replace(notice.into()).as_deref() != Some(notice);
        if let Some(mut output) = output
            && self.session.update(is_news)?
        {
            output["systemMessage"] = text.into();
            writeln!(io::stdout(), "{output}")?;
        }
        Ok(())
    }
}
