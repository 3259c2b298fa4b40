//! One run of a hook: the event, and the records of the session that it is about.

use std::io;
use std::path::PathBuf;

use super::session::Session;
use crate::clients::{Client, HookEvent, HookPoint};
use crate::platform::Process;
use crate::sessions::{ConfiguredName, Conversation, Identity, PromptMail, Record, SessionStore};
use crate::tools::{self, RunScope};

pub struct Hook {
    pub(super) client: Client,
    pub(super) event: HookEvent,
    pub(super) point: HookPoint,
    pub(super) store: SessionStore,
    /// The client's process.
    pub(super) process: Option<Process>,
    pub(super) identity: Identity,
    /// The id of the subagent that the event is about, if it is about one.
    pub(super) subagent: Option<String>,
    pub(super) session: Record<Session>,
    pub(super) conversation: Record<Conversation>,
    /// These two are present in a turn that a runner has started.
    pub(super) scope: Option<RunScope>,
    pub(super) prompt_mail: Option<PromptMail>,
}

impl Hook {
    /// `None` for an event that we do not handle, or that comes from another client.
    pub fn new(
        client: Client,
        event: HookEvent,
        store: SessionStore,
        configured: &ConfiguredName,
        scope: Option<RunScope>,
    ) -> Option<Self> {
        let (_, point) = *client.events.iter().find(|(name, _)| *name == event.hook_event_name)?;
        if client.hooks.is_from_other_client(&event) {
            return None;
        }
        let process = Process::lineage().next();
        let subagent = client.hooks.subagent(&event);
        let thread = if client.has_threads { event.session() } else { None };
        let conversation = store.conversation(client, process, thread);
        if point == HookPoint::SessionStart && !event.is_compaction() && conversation.read().terminal.is_some() {
            // The session may have been resumed in another terminal.
            conversation.try_update(|conversation| conversation.terminal = None);
        }
        let identity = store.identify(client, process, &conversation, configured);
        let pinned = if subagent.is_none() { identity.pinned.as_ref() } else { None };
        let session = store.record((client.name, [event.session(), subagent.as_deref()], pinned));
        let prompt_mail = PromptMail::from_environment();
        Some(Self {
            client,
            event,
            point,
            store,
            process,
            identity,
            subagent,
            session,
            conversation,
            scope,
            prompt_mail,
        })
    }

    pub(super) fn is_under_runner(&self) -> bool {
        self.scope.is_some() || self.prompt_mail.is_some()
    }

    /// The name from the settings. A subagent has none, because that name is its parent's.
    pub(super) fn own_pinned_name(&self) -> Option<String> {
        if self.subagent.is_some() { None } else { self.identity.pinned.clone() }
    }

    /// The tool that the event is about, if it is one of ours.
    pub(super) fn our_tool(&self) -> Option<&'static tools::Entry> {
        tools::all().find(|tool| self.event.calls_our_tool(tool.name))
    }

    pub(super) fn working_dir(&self) -> io::Result<PathBuf> {
        self.event.cwd.clone().map_or_else(std::env::current_dir, Ok)
    }

    pub(super) fn must_hold_mail(&self, conversation: &Conversation, agent: &str) -> bool {
        conversation.must_hold_mail(agent, &self.event, self.point)
    }
}
