//! The client at the other end of a connection, as far as each request reveals it.

use std::sync::OnceLock;

use futures::future::BoxFuture;
use rmcp::model::JsonObject;
use tokio::sync::OnceCell;

use crate::Rooms;
use crate::clients::{self, Client};
use crate::platform::Process;
use crate::sessions::evidence::DeliveryTracker;
use crate::sessions::{ConfiguredName, Conversation, Identity, PromptMail, Record, SessionStore};
use crate::tools::{Caller, CallingClient, RunScope, WaitObserver};

/// A connection on stdio, whose client is the process that started us.
pub struct LocalConnection {
    store: SessionStore,
    configured: ConfiguredName,
    client_process: OnceLock<Option<Process>>,
    /// It is worked out only once for a client that has one conversation at a time.
    identity: OnceLock<Identity>,
    /// These two are present in a turn that a runner has started.
    pub scope: Option<RunScope>,
    prompt_mail: Option<PromptMail>,
    prompt_mail_confirmed: OnceCell<()>,
}

impl LocalConnection {
    pub fn new(store: SessionStore, configured: ConfiguredName, scope: Option<RunScope>) -> Self {
        Self {
            store,
            configured,
            client_process: OnceLock::new(),
            identity: OnceLock::new(),
            scope,
            prompt_mail: PromptMail::from_environment(),
            prompt_mail_confirmed: OnceCell::new(),
        }
    }

    pub fn is_under_runner(&self) -> bool {
        self.scope.is_some() || self.prompt_mail.is_some()
    }

    /// Call this at each tool call, since the first one shows that the model has had its prompt.
    pub async fn confirm_prompt_mail(&self, rooms: &Rooms) {
        if let Some(mail) = &self.prompt_mail {
            self.prompt_mail_confirmed.get_or_init(|| mail.confirm(rooms)).await;
        }
    }

    /// The configured name, if every call on this connection is sure to be made under it.
    pub fn certain_name(&self) -> Option<&str> {
        let name = self.configured.name.as_deref()?;
        if self.configured.is_from_variable {
            let process = self.client_process();
            if process.is_some_and(clients::is_daemon) || self.store.is_held_by_ancestor(name, process) {
                return None;
            }
        }
        Some(name)
    }

    /// Works out who makes a request, and through which client.
    ///
    /// A program that is not a known client keeps the configured name: a script that an agent runs acts for it.
    pub fn identify(
        &self,
        client_name: &str,
        meta: &JsonObject,
        caller: Caller,
    ) -> (Caller, Option<Box<dyn CallingClient>>) {
        let Some(client) = clients::by_mcp_name(client_name) else { return (caller, None) };
        let thread = client.hooks.thread(meta);
        let session = thread.as_ref().map(|thread| thread.session.as_str());
        let conversation = self.store.conversation(client, self.client_process(), session);
        let identify = || self.identify_and_hold_name(client, &conversation);
        let identity = match thread {
            Some(thread) if thread.is_subagent => identify().for_child(&self.configured, "the agent that started you"),
            Some(_) => identify(),
            None => self.identity.get_or_init(identify).clone(),
        };
        let caller = Caller { pinned: identity.pinned, uncertain_name: identity.uncertain_name, ..caller };
        (caller, Some(Box::new(KnownClient { client, conversation: Some(conversation) })))
    }

    fn identify_and_hold_name(&self, client: Client, conversation: &Record<Conversation>) -> Identity {
        let identity = self.store.identify(client, self.client_process(), conversation, &self.configured);
        if let Some(name) = &identity.pinned
            && identity.uncertain_name.is_none()
        {
            self.store.hold_name(name, identity.process, None);
        }
        identity
    }

    fn client_process(&self) -> Option<Process> {
        *self.client_process.get_or_init(|| Process::lineage().next())
    }
}

/// A client that connects over HTTP. We share no files with its hooks, so we know only its kind.
pub fn remote_client(client_name: &str) -> Option<Box<dyn CallingClient>> {
    Some(Box::new(KnownClient { client: clients::by_mcp_name(client_name)?, conversation: None }))
}

/// A client that we support, in one of its conversations.
struct KnownClient {
    client: Client,
    conversation: Option<Record<Conversation>>,
}

impl CallingClient for KnownClient {
    fn longest_wait(&self) -> Option<f64> {
        self.client.calls.longest_wait
    }

    fn checks_arguments(&self) -> bool {
        self.client.calls.checks_arguments
    }

    fn observe_wait<'a>(&'a self, rooms: &'a Rooms) -> BoxFuture<'a, Box<dyn WaitObserver>> {
        Box::pin(async { Box::new(DeliveryTracker::begin(rooms, self.client, self.conversation.clone()).await) as _ })
    }
}
