//! `hook --watch`: waits beside a session, to wake it when mail comes while it is idle.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::time::{Instant, sleep};

use super::Hook;
use crate::Rooms;
use crate::backend::Reading;
use crate::clients::vendors::Waking;
use crate::platform::Process;
use crate::sessions::frame;

/// The client kills a watcher after this long, so it ends a little before.
pub const WATCH_TIMEOUT: Duration = Duration::from_secs(8 * 3600);
const WATCH_MARGIN: Duration = Duration::from_secs(60);
/// While there is mail that the session's other hooks should bring.
const LOOK_AGAIN_EVERY: Duration = Duration::from_millis(250);

impl Hook {
    /// Ends when a later watcher or session takes over, or the client has gone. True means: wake it.
    pub async fn watch(&self, open: impl Future<Output = Result<Rooms>>) -> Result<bool> {
        let parent = Process::parent();
        let can_idle = self.under_run.is_none() && self.client.can_idle(self.process);
        let Some(agent) = can_idle.then(|| self.standing().agent).flatten() else { return Ok(false) };
        let (rooms, me) = (open.await?, Some(uuid::Uuid::new_v4().to_string()));
        let (mut changes, deadline) = (rooms.changes(), Instant::now() + WATCH_TIMEOUT - WATCH_MARGIN);
        self.session.update(|session| session.watcher.clone_from(&me))?;
        loop {
            let (reading, session) = (rooms.read_as(&agent).await, self.session.read());
            let is_wanted = session.watcher == me && session.agent.as_ref().is_none_or(|name| *name == agent);
            if !is_wanted
                || self.is_superseded(&agent)
                || ![parent, self.process, self.identity.process].into_iter().flatten().all(Process::is_alive)
                || Instant::now() > deadline
            {
                return Ok(false);
            }
            let watched = rooms.peek_unread(&frame::addressed(&agent), false).await?;
            let is_idle = self.is_idle(&agent);
            if is_idle && !session.may_keep_going(false) {
                return Ok(false);
            } else if is_idle && !watched.messages.is_empty() {
                self.session.update(|session| session.kept_going(false))?;
                return self.wake(&rooms, &agent, reading).await;
            }
            drop(reading);
            if watched.messages.is_empty() {
                changes.next(&watched.rooms, true).await
            } else {
                sleep(LOOK_AGAIN_EVERY).await
            }
        }
    }

    async fn wake(&self, rooms: &Rooms, agent: &str, reading: Reading) -> Result<bool> {
        match self.client.waking(&self.event, self.process) {
            Waking::ExitWithMail if let Some(mail) = frame::mail(rooms, agent).await? => {
                writeln!(io::stderr(), "{}", mail.text)?;
                // Failing to mark it only repeats it, while failing to wake would lose the turn.
                let _ = rooms.mark_read(&mail.token).await;
            }
            Waking::ExitWithMail | Waking::ExitWithNudge => write!(io::stderr(), "{}", frame::nudge())?,
            Waking::Run(mut command) => {
                drop(reading);
                let outcome = command.arg(frame::nudge()).output()?;
                ensure!(
                    outcome.status.success(),
                    "cannot wake the session: {}",
                    String::from_utf8_lossy(&outcome.stderr)
                );
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn is_idle(&self, agent: &str) -> bool {
        let conversation = self.conversation.read();
        let was_interrupted = || self.event.transcript().is_none_or(|file| self.client.was_interrupted(file));
        !conversation.holds_back(agent, &self.event, self.moment) && (conversation.is_idle || was_interrupted())
    }
}
