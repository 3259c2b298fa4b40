//! Answering an event with the agent's mail, a digest of its rooms, or a notice about its name.

use std::io::{self, Write};
use std::time::SystemTime;

use anyhow::Result;
use serde_json::Value;

use super::access::Access;
use super::hook::Hook;
use super::session::Session;
use crate::Rooms;
use crate::clients::HookPoint;
use crate::sessions::evidence::{self, Viewer};
use crate::sessions::frame;

impl Hook {
    /// Prints what the client should show its model or its user, if anything.
    ///
    /// Hooks run at every tool call, so `open` is awaited only if the rooms are needed, and no server that has the same
    /// `store` open can do the work.
    pub async fn respond(
        &self,
        store: Option<&str>,
        open: impl Future<Output = Result<Rooms>>,
        guards: bool,
    ) -> Result<()> {
        let access = Access::new(self.process, store, open);
        if self.point == HookPoint::BeforeTool {
            return self.check_call(&access, guards).await;
        }
        self.record_event();
        let recipient = self.recipient();
        if recipient.agent().is_some() {
            self.session.try_update(|session| self.update_session(session));
        }
        if self.point == HookPoint::SessionStart {
            self.store.delete_old_records();
        }

        if recipient.agent().is_some() || !self.conversation.read().unconfirmed.is_empty() {
            self.confirm_deliveries(&access, recipient.agent()).await;
        }
        let has_printed = match recipient.agent() {
            Some(agent) => self.deliver(&access, agent).await?,
            None => false,
        };
        // Any output at a stop keeps the turn going.
        if self.point == HookPoint::Stop && self.subagent.is_none() && !has_printed {
            self.conversation.try_update(|conversation| conversation.end_turn(&self.event));
        }
        if let Some(notice) = recipient.notice() {
            self.print_notice_once(notice)?;
        }
        Ok(())
    }

    fn record_event(&self) {
        if self.subagent.is_none() {
            self.conversation
                .try_update(|conversation| conversation.record_event(self.client, &self.event, self.point));
        }
        if self.point != HookPoint::AfterTool {
            self.record_time_for_doctor();
        }
    }

    fn record_time_for_doctor(&self) {
        let working_dir = self.working_dir().unwrap_or_default();
        if let Some(project) = working_dir.ancestors().find(|dir| dir.join(self.client.hook_file).exists()) {
            self.store.last_hook(self.client.name, project).try_update(|time| *time = Some(SystemTime::now()));
        }
    }

    fn update_session(&self, session: &mut Session) {
        let event = &self.event;
        // Without a transcript, a watcher could not tell whether the turn that is under way gets interrupted.
        let is_unwatchable = self.point != HookPoint::Stop && event.transcript().is_none();
        if self.point == HookPoint::SessionEnd || is_unwatchable {
            session.watcher = None;
        }
        match self.point {
            // Clients also submit a hook's output as a prompt, and that is not a word from the user.
            HookPoint::Prompt if self.is_under_runner() || !event.prompt_contains(frame::TAG) => session.spent = 0,
            HookPoint::SessionStart => session.lacks_digest = event.is_clear() && self.client.drops_output_on_clear,
            HookPoint::AfterTool => session.has_worked |= self.our_tool().is_none(),
            HookPoint::Stop if !event.is_continued() => session.continuations = 0,
            _ => {}
        }
    }

    /// Marks read the mail that this event shows the model to have.
    async fn confirm_deliveries(&self, rooms: &Access<'_>, agent: Option<&str>) {
        if self.point == HookPoint::AfterTool
            && let Some(mail) = &self.prompt_mail
        {
            mail.confirm_once(rooms, &self.conversation).await;
        }
        let viewer = if self.subagent.is_some() { Viewer::Subagent(agent) } else { Viewer::Session };
        evidence::confirm_by_event(rooms, &self.conversation, &self.event, viewer).await;
    }

    /// Returns whether it printed anything.
    async fn deliver(&self, access: &Access<'_>, agent: &str) -> Result<bool> {
        // A runner puts the digest and the mail in each turn's prompt, and starts the next turn itself.
        let is_left_to_runner =
            self.is_under_runner() && self.point != HookPoint::AfterTool && !self.event.is_compaction();
        let can_reach_model = self.output("").is_some() && !self.event.was_cut_short();
        if is_left_to_runner || !can_reach_model {
            return Ok(false);
        }
        if self.point == HookPoint::SessionStart {
            return self.print_if_any(digest(&access.open().await?, agent, self.event.is_restart()).await?);
        }
        let may_owe_digest = self.point == HookPoint::Prompt && self.session.read().lacks_digest;
        if !may_owe_digest && !access.may_have_mail(agent).await {
            return Ok(false);
        }
        self.deliver_mail(&access.open().await?, agent).await
    }

    async fn deliver_mail(&self, rooms: &Rooms, agent: &str) -> Result<bool> {
        let _reading = rooms.read_as(agent).await;
        let at_stop = self.point == HookPoint::Stop;
        // Mail at a stop, or after a call to one of our tools, prolongs a turn that may consist only of messages.
        let prolongs_turn = at_stop || self.our_tool().is_some();
        if prolongs_turn && !self.session.read().may_keep_going(at_stop) {
            return Ok(false);
        }
        if self.must_hold_mail(&self.conversation.read(), agent) {
            return Ok(false);
        }
        let digest = if self.take_owed_digest() { digest(rooms, agent, true).await? } else { None };
        let run_room = self.scope.as_ref().map(|scope| scope.room.as_str());
        let Some(mail) = frame::mail(rooms, agent, run_room).await? else {
            return self.print_if_any(digest);
        };
        if at_stop && !mail.needs_turn {
            return self.print_if_any(digest);
        }
        let is_counted = !prolongs_turn || self.session.try_update(|session| session.kept_going(at_stop)).is_some();
        // If the count or the read position cannot be saved, nothing else would ever let the turn end.
        if self.event.is_continued() && !(is_counted && mail.can_be_marked) {
            return Ok(false);
        }
        self.print(&(digest.unwrap_or_default() + &mail.text))?;
        if !self.client.hooks.may_drop_output(&self.event) {
            evidence::mark_read(rooms, &mail.token).await;
        }
        Ok(true)
    }

    /// Whether this is the first prompt since the client threw a digest away.
    fn take_owed_digest(&self) -> bool {
        self.point == HookPoint::Prompt
            && self.session.try_update(|session| std::mem::take(&mut session.lacks_digest)) == Some(true)
    }

    /// Shows a notice to the model and its user, unless it is the one that they were shown last.
    fn print_notice_once(&self, notice: &str) -> Result<()> {
        if self.point == HookPoint::Stop {
            return Ok(());
        }
        let text = format!("agent-rooms: {notice}");
        let Some(mut output) = self.output(&text) else { return Ok(()) };
        let last_notice = self.session.update(|session| session.last_notice.replace(notice.into()))?;
        if last_notice.as_deref() != Some(notice) {
            output["systemMessage"] = text.into();
            writeln!(io::stdout(), "{output}")?;
        }
        Ok(())
    }

    fn output(&self, text: &str) -> Option<Value> {
        self.client.hooks.output(&self.event, self.point, text)
    }

    fn print(&self, text: &str) -> io::Result<()> {
        writeln!(io::stdout(), "{}", self.output(text).unwrap_or_default())
    }

    fn print_if_any(&self, text: Option<String>) -> Result<bool> {
        let Some(text) = text else { return Ok(false) };
        self.print(&text)?;
        Ok(true)
    }
}

async fn digest(rooms: &Rooms, agent: &str, has_lost_context: bool) -> Result<Option<String>> {
    Ok(frame::digest(agent, &rooms.catch_up(agent, None).await?, has_lost_context))
}
