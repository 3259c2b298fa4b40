//! The client at the other end of a server, as far as each request reveals it.

use std::sync::OnceLock;

use rmcp::model::JsonObject;

use super::conversation::Conversation;
use super::evidence::Handover;
use super::names::{Given, Identity};
use super::notes::{Note, Notes};
use super::vendors::{self, Vendor};
use crate::Rooms;
use crate::platform::Process;
use crate::tools::Caller;

/// A connection on stdio, whose client is the process that started us.
pub struct Local {
    notes: Notes,
    given: Given,
    client: OnceLock<Option<Process>>,
    /// For a client that has one conversation at a time.
    identity: OnceLock<Identity>,
}

/// A client that we know, in one of its conversations.
#[derive(Clone)]
pub struct Peer {
    pub vendor: &'static dyn Vendor,
    conversation: Option<Note<Conversation>>,
}

impl Peer {
    /// Over HTTP, where hooks cannot be met.
    pub fn remote(client_name: &str) -> Option<Self> {
        Some(Self { vendor: vendors::recognise(client_name)?, conversation: None })
    }

    pub async fn begin_handover(&self, rooms: &Rooms) -> Handover {
        Handover::begin(rooms, self.vendor, self.conversation.clone()).await
    }
}

impl Local {
    pub fn new(notes: Notes, given: Given) -> Self {
        Self { notes, given, client: OnceLock::new(), identity: OnceLock::new() }
    }

    fn client(&self) -> Option<Process> {
        *self.client.get_or_init(|| Process::lineage().next())
    }

    /// The given name, if every call on this connection is sure to be made under it.
    pub fn certain_name(&self) -> Option<&str> {
        let is_shared = || self.client().and_then(|client| vendors::Client::Codex.terminals_sharing(client)).is_some();
        let is_doubtful = |name| is_shared() || self.notes.is_held_above(name, self.client());
        self.given.name.as_deref().filter(|name| !self.given.is_from_variable || !is_doubtful(name))
    }

    /// Other programs get the name as it was given: a script that an agent runs acts for that agent.
    pub fn meet(&self, client_name: &str, meta: &JsonObject, caller: Caller) -> (Caller, Option<Peer>) {
        let Some(vendor) = vendors::recognise(client_name) else { return (caller, None) };
        let (client, thread) = (self.client(), vendor.thread(meta));
        let conversation = self.notes.conversation(vendor, client, thread.as_ref().map(|thread| &*thread.session));
        let identify = || {
            let identity = self.notes.identify(vendor, client, &conversation, &self.given);
            if let Some(name) = identity.pinned.as_ref().filter(|_| identity.doubt.is_none()) {
                self.notes.hold(name, identity.process, None);
            }
            identity
        };
        let Identity { pinned, doubt, .. } = match thread {
            Some(thread) if thread.is_subagent => identify().of_child(&self.given, "the agent that started you"),
            Some(_) => identify(),
            None => self.identity.get_or_init(identify).clone(),
        };
        (Caller { pinned, doubt, ..caller }, Some(Peer { vendor, conversation: Some(conversation) }))
    }
}
