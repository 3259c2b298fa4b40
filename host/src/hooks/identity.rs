//! Which agent's mail a hook may hand over.

use super::{Hook, Moment};
use crate::clients::event::Event;
use crate::tools;

/// It has an agent or a notice, never both.
#[derive(Default)]
pub struct Standing {
    pub agent: Option<String>,
    /// Why it gets no mail, where the user might expect it to.
    pub notice: Option<String>,
}

impl Standing {
    fn without_mail(notice: impl Into<Option<String>>) -> Self {
        Self { agent: None, notice: notice.into() }
    }
}

impl Hook {
    pub(super) fn standing(&self) -> Standing {
        let doubt = self.identity.doubt.as_ref();
        let is_barred = |name: &String| doubt.is_some_and(|doubt| doubt.others.as_ref() == Some(name));
        let name = self.identity.pinned.clone().filter(|_| self.subagent.is_none()).or_else(|| self.learned_name());
        match name.filter(|name| !is_barred(name)) {
            name if self.subagent.is_some() => self.as_subagent(name),
            Some(name) => self.holding(name),
            None if self.event.is_clear() && self.client.has_threads() && doubt.is_none() => Standing::without_mail(
                "This session has no agent name since it was cleared. If it had one, say which: its mail comes \
                 again once it has called catch_up under that name."
                    .to_owned(),
            ),
            None => Standing::without_mail(doubt.map(|doubt| doubt.why.clone())),
        }
    }

    /// From the session's own calls, or from the session that `/clear` has replaced.
    fn learned_name(&self) -> Option<String> {
        self.event.session()?;
        let known = self.session.read().agent;
        let tool = our_tool(&self.event).filter(|tool| tool.acts() && (known.is_none() || !tool.only_reads()));
        let used = tool.and_then(|_| self.event.agent_name()).filter(|name| !name.trim().is_empty());
        let inherited = || self.event.is_clear().then(|| self.conversation.read().agent).flatten();
        let name = used.or(known.clone()).or_else(inherited)?;
        if known.as_ref() != Some(&name) {
            let _ = self.session.update(|session| session.agent = Some(name.clone()));
            known.filter(|_| self.subagent.is_none()).inspect(|old| self.notes.give_up(old, self.identity.process));
        }
        Some(name)
    }

    fn holding(&self, name: String) -> Standing {
        let process = self.identity.process;
        if self.event.is_restart() && !self.event.is_compaction() {
            self.notes.give_up(&name, process);
        }
        if !self.notes.hold(&name, process, self.event.session().filter(|_| !self.client.has_threads())) {
            return Standing::without_mail(format!(
                "Another session that is still running has the name {name:?}, and gets its mail. Give this one a \
                 name of its own, or end the other."
            ));
        }
        if self.moment == Moment::SessionEnd {
            self.notes.give_up(&name, process);
        }
        if self.client.has_threads() {
            let _ = self.notes.latest_session(&name).update(|latest| *latest = self.event.session().map(Into::into));
        }
        let _ = self.conversation.update(|conversation| conversation.agent = Some(name.clone()));
        Standing { agent: Some(name), notice: None }
    }

    /// A session that its user has cleared or left stays loaded, and would take the mail out of sight.
    pub(super) fn is_superseded(&self, agent: &str) -> bool {
        let latest = self.client.has_threads().then(|| self.notes.latest_session(agent).read()).flatten();
        latest.is_some_and(|latest| Some(&*latest) != self.event.session())
    }

    /// A subagent shares its parent's server, which cannot tell their calls apart.
    fn as_subagent(&self, used: Option<String>) -> Standing {
        let parent = self.identity.pinned.clone().or(self.conversation.read().agent);
        let is_own = |name: &String| Some(name) != parent.as_ref();
        let has_acted = our_tool(&self.event).is_some_and(|tool| tool.acts() && !tool.only_reads());
        match (used.filter(is_own), &parent) {
            (None, Some(parent)) if has_acted => Standing::without_mail(format!(
                "A subagent has acted under its parent's name, {parent:?}. That name's mail stays unread for the parent."
            )),
            (agent, _) => Standing { agent, notice: None },
        }
    }
}

pub fn our_tool(event: &Event) -> Option<&'static tools::Entry> {
    tools::all().find(|tool| event.calls_ours(tool.name))
}
