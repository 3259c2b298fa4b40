//! Which agent's mail a hook may hand over.

use super::hook::Hook;
use crate::clients::HookPoint;

const NAMELESS_SINCE_CLEAR: &str = "This session has no agent name since it was cleared. If it had one, say which: \
    its mail comes again once it has called catch_up under that name.";

pub enum Recipient {
    Agent(String),
    /// The session gets no mail although its user might expect it to, and this notice says why.
    Refused(String),
    /// The session does not use the rooms.
    Nobody,
}

impl Recipient {
    pub fn agent(&self) -> Option<&str> {
        match self {
            Self::Agent(name) => Some(name),
            _ => None,
        }
    }

    pub fn notice(&self) -> Option<&str> {
        match self {
            Self::Refused(notice) => Some(notice),
            _ => None,
        }
    }
}

impl Hook {
    /// Finds the session's name, and takes that name for it if it is free.
    pub(super) fn recipient(&self) -> Recipient {
        let uncertain_name = self.identity.uncertain_name.as_ref();
        let name_of_another = uncertain_name.and_then(|uncertain_name| uncertain_name.barred.as_ref());
        let name = self.own_pinned_name().or_else(|| self.learn_name()).filter(|name| Some(name) != name_of_another);
        if self.subagent.is_some() {
            return self.subagent_recipient(name);
        }
        match (name, uncertain_name) {
            (Some(name), _) => self.take_name(name),
            (None, Some(uncertain_name)) => Recipient::Refused(uncertain_name.why.clone()),
            (None, None) if self.event.is_clear() && self.client.has_threads => {
                Recipient::Refused(NAMELESS_SINCE_CLEAR.into())
            }
            (None, None) => Recipient::Nobody,
        }
    }

    /// The name that the session uses in its calls, or else that of the session which `/clear` has replaced.
    fn learn_name(&self) -> Option<String> {
        // Without an id, all of the client's sessions would share one record, and so one name.
        self.event.session()?;
        let known = self.session.read().agent;
        let mut name = self.name_in_call(known.is_some()).or(known.clone());
        if name.is_none() && self.event.is_clear() {
            name = self.conversation.read().agent;
        }
        if name != known {
            self.session.try_update(|session| session.agent.clone_from(&name));
            if let Some(old_name) = &known
                && self.subagent.is_none()
            {
                self.store.release_name(old_name, self.identity.process);
            }
        }
        name
    }

    /// A call that only reads can give a session its first name, but cannot change it: it may be about a teammate.
    fn name_in_call(&self, has_name: bool) -> Option<String> {
        let tool = self.our_tool()?;
        if !tool.acts() || (has_name && tool.only_reads()) {
            return None;
        }
        self.event.agent_name().filter(|name| !name.trim().is_empty())
    }

    fn take_name(&self, name: String) -> Recipient {
        let process = self.identity.process;
        if self.event.is_restart() && !self.event.is_compaction() {
            // The session that this one replaces in the same process has no more use for the name.
            self.store.release_name(&name, process);
        }
        let session = if self.client.has_threads { None } else { self.event.session() };
        if !self.store.hold_name(&name, process, session) {
            return Recipient::Refused(format!(
                "Another session that is still running has the name {name:?}, and gets its mail. Give this one a \
                 name of its own, or end the other."
            ));
        }
        if self.point == HookPoint::SessionEnd {
            self.store.release_name(&name, process);
        }
        if self.client.has_threads {
            self.store.latest_session(&name).try_update(|latest| *latest = self.event.session().map(String::from));
        }
        self.conversation.try_update(|conversation| conversation.agent = Some(name.clone()));
        Recipient::Agent(name)
    }

    /// A subagent gets mail only under a name of its own. It shares its parent's server, which cannot tell their
    /// calls apart, so only a hook can notice that it uses the parent's name.
    fn subagent_recipient(&self, used_name: Option<String>) -> Recipient {
        let parent_name = self.identity.pinned.clone().or_else(|| self.conversation.read().agent);
        let has_acted = self.our_tool().is_some_and(|tool| tool.acts() && !tool.only_reads());
        match (used_name, parent_name) {
            (Some(name), parent) if Some(&name) != parent.as_ref() => Recipient::Agent(name),
            (_, Some(parent)) if has_acted => Recipient::Refused(format!(
                "A subagent has acted under its parent's name, {parent:?}. That name's mail stays unread for the parent."
            )),
            _ => Recipient::Nobody,
        }
    }
}
