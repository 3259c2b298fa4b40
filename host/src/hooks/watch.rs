//! `hook --watch`: waits beside a session, to wake it when mail comes while it is idle.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::time::{Instant, sleep};

use super::hook::Hook;
use super::session::Session;
use crate::Rooms;
use crate::backend::Reading;
use crate::clients::{WATCH_TIMEOUT, WakeMethod};
use crate::platform::Process;
use crate::sessions::{evidence, frame};

/// A watcher ends by itself this long before the client would kill it.
const TIMEOUT_MARGIN: Duration = Duration::from_secs(60);
/// How often a watcher looks whether a busy session, which has mail, has become idle without getting it.
const BUSY_POLL_INTERVAL: Duration = Duration::from_millis(250);

impl Hook {
    /// Returns true if the process is to exit with the status that wakes the session. It returns false when a later
    /// watcher or session has taken over, when the client has gone, or when it has woken the session another way.
    pub async fn watch(&self, open: impl Future<Output = Result<Rooms>>) -> Result<bool> {
        let needed_processes = [Process::parent(), self.process, self.identity.process];
        if self.is_under_runner() || !self.client.hooks.can_idle(self.process) {
            return Ok(false);
        }
        let recipient = self.recipient();
        let Some(agent) = recipient.agent() else { return Ok(false) };
        let rooms = open.await?;
        let mut changes = rooms.changes();
        let deadline = Instant::now() + WATCH_TIMEOUT - TIMEOUT_MARGIN;
        let watcher_id = uuid::Uuid::new_v4().to_string();
        self.session.update(|session| session.watcher = Some(watcher_id.clone()))?;
        loop {
            let reading = rooms.read_as(agent).await;
            let session = self.session.read();
            let is_client_alive = needed_processes.into_iter().flatten().all(Process::is_alive);
            if !is_client_alive || self.is_replaced(&session, &watcher_id, agent) || Instant::now() > deadline {
                return Ok(false);
            }
            let unread = rooms.peek_unread(&frame::addressed_to(agent), false).await?;
            let has_mail = unread.needs_turn;
            if self.is_idle(agent) {
                if !session.may_keep_going(false) {
                    return Ok(false);
                }
                if has_mail {
                    self.session.update(|session| session.kept_going(false))?;
                    return self.wake(&rooms, agent, reading).await;
                }
            }
            drop(reading);
            if has_mail {
                sleep(BUSY_POLL_INTERVAL).await;
            } else {
                changes.next(&unread.rooms, true).await;
            }
        }
    }

    /// Whether the session has a later watcher or another name, or the name has moved to a later session.
    fn is_replaced(&self, session: &Session, watcher_id: &str, agent: &str) -> bool {
        if session.watcher.as_deref() != Some(watcher_id) || session.agent.as_ref().is_some_and(|name| name != agent) {
            return true;
        }
        // A thread that its user has cleared or left stays loaded, and would take the mail where nobody sees it.
        self.client.has_threads
            && self.store.latest_session(agent).read().is_some_and(|latest| Some(&*latest) != self.event.session())
    }

    fn is_idle(&self, agent: &str) -> bool {
        let conversation = self.conversation.read();
        if self.must_hold_mail(&conversation, agent) {
            return false;
        }
        conversation.is_idle || self.event.transcript().is_none_or(|path| self.client.hooks.was_interrupted(path))
    }

    async fn wake(&self, rooms: &Rooms, agent: &str, reading: Reading) -> Result<bool> {
        match self.client.hooks.wake_method(&self.event, self.process) {
            WakeMethod::ExitWithMail if let Some(mail) = frame::mail(rooms, agent, None).await? => {
                writeln!(io::stderr(), "{}", mail.text)?;
                evidence::mark_read(rooms, &mail.token).await;
                Ok(true)
            }
            WakeMethod::ExitWithMail | WakeMethod::ExitWithNudge => {
                write!(io::stderr(), "{}", frame::nudge())?;
                Ok(true)
            }
            WakeMethod::Run(mut command) => {
                // The hook for the nudge reads as this agent too, and would wait for us.
                drop(reading);
                let output = command.arg(frame::nudge()).output()?;
                let stderr = String::from_utf8_lossy(&output.stderr);
                ensure!(output.status.success(), "cannot wake the session: {stderr}");
                Ok(false)
            }
        }
    }
}
