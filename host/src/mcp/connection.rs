//! The client at the other end of a server, as far as each request reveals it.

use std::sync::OnceLock;

use futures::future::BoxFuture;
use rmcp::model::JsonObject;
use tokio::sync::OnceCell;

use crate::Rooms;
use crate::clients::vendors::{self, Vendor};
use crate::platform::Process;
use crate::runner::PromptMail;
use crate::sessions::conversation::Conversation;
use crate::sessions::evidence::Witnessed;
use crate::sessions::names::{Given, Identity};
use crate::sessions::notes::{Note, Notes};
use crate::tools::{Caller, Handover, Peer};

/// A connection on stdio, whose client is the process that started us.
pub struct Local {
    notes: Notes,
    given: Given,
    client: OnceLock<Option<Process>>,
    /// For a client that has one conversation at a time.
    identity: OnceLock<Identity>,
    /// Present in a turn that `run` has started.
    prompt_mail: Option<(PromptMail, OnceCell<()>)>,
}

/// A client that we know, in one of its conversations.
struct Known {
    vendor: &'static dyn Vendor,
    conversation: Option<Note<Conversation>>,
}

/// A client over HTTP, whose hooks cannot be met.
pub fn remote(client_name: &str) -> Option<Box<dyn Peer>> {
    Some(Box::new(Known { vendor: vendors::recognise(client_name)?, conversation: None }))
}

impl Peer for Known {
    fn longest_wait(&self) -> Option<f64> {
        self.vendor.longest_wait()
    }

    fn begin_handover<'a>(&'a self, rooms: &'a Rooms) -> BoxFuture<'a, Box<dyn Handover>> {
        Box::pin(async { Box::new(Witnessed::begin(rooms, self.vendor, self.conversation.clone()).await) as _ })
    }
}

impl Local {
    pub fn new(notes: Notes, given: Given) -> Self {
        let prompt_mail = PromptMail::of_this_turn().map(|mail| (mail, OnceCell::new()));
        Self { notes, given, client: OnceLock::new(), identity: OnceLock::new(), prompt_mail }
    }

    pub fn is_under_run(&self) -> bool {
        self.prompt_mail.is_some()
    }

    /// A call shows that the model has had its prompt.
    pub async fn note_call(&self, rooms: &Rooms) {
        if let Some((mail, confirmed)) = &self.prompt_mail {
            confirmed.get_or_init(|| mail.confirm(rooms)).await;
        }
    }

    fn client(&self) -> Option<Process> {
        *self.client.get_or_init(|| Process::lineage().next())
    }

    /// The given name, if every call on this connection is sure to be made under it.
    pub fn certain_name(&self) -> Option<&str> {
        let is_shared = || self.client().is_some_and(vendors::is_daemon);
        let is_doubtful = |name| is_shared() || self.notes.is_held_above(name, self.client());
        self.given.name.as_deref().filter(|name| !self.given.is_from_variable || !is_doubtful(name))
    }

    /// Other programs get the name as it was given: a script that an agent runs acts for that agent.
    pub fn meet(&self, client_name: &str, meta: &JsonObject, caller: Caller) -> (Caller, Option<Box<dyn Peer>>) {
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
        (Caller { pinned, doubt, ..caller }, Some(Box::new(Known { vendor, conversation: Some(conversation) })))
    }
}
