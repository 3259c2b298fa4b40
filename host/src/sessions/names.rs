//! Which session an agent name belongs to.
//!
//! A name in the environment is inherited by other sessions than the one that it was set for: by a client that is
//! started from that session's shell, and by every terminal of a daemon. They must not take the first one's mail.

use serde::{Deserialize, Serialize};

use super::conversation::{Conversation, TerminalMatch};
use super::store::{Record, SessionStore};
use crate::clients::{Client, Terminal, is_daemon};
use crate::env;
use crate::platform::Process;
use crate::tools::UncertainName;

/// The agent name in this process's settings.
#[derive(Clone, Default)]
pub struct ConfiguredName {
    pub name: Option<String>,
    /// A name from the environment may have been inherited, whereas one from a flag was meant for this client.
    pub is_from_variable: bool,
}

impl ConfiguredName {
    fn unless_inherited(&self) -> Option<String> {
        if self.is_from_variable { None } else { self.name.clone() }
    }
}

/// Which agent a conversation is.
#[derive(Clone)]
pub struct Identity {
    /// The name that its calls get when they give none.
    pub pinned: Option<String>,
    /// Why it may not use the configured name.
    pub uncertain_name: Option<UncertainName>,
    /// It holds its name for as long as this process lives.
    pub process: Option<Process>,
}

impl Identity {
    /// The identity of a session that has only inherited this one's name. `parent` describes the name's owner.
    pub fn for_child(self, configured: &ConfiguredName, parent: &str) -> Self {
        let Some(name) = self.pinned else { return self };
        let why = format!("The name {name:?} belongs to {parent}. To use the rooms, give an agentName of your own.");
        let uncertain_name = UncertainName { barred: Some(name), why };
        Self { pinned: configured.unless_inherited(), uncertain_name: Some(uncertain_name), process: self.process }
    }
}

/// The session that gets a name's mail, for as long as its process lives.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
struct Holder {
    process: Option<Process>,
    /// While this is absent, any session of the process may use the name.
    session: Option<String>,
}

impl SessionStore {
    fn holder(&self, agent: &str) -> Record<Holder> {
        self.record(("holder", agent))
    }

    /// Of the sessions that share a name in one process, the one that used it last.
    pub fn latest_session(&self, agent: &str) -> Record<Option<String>> {
        self.record(("latest session", agent))
    }

    /// Works out which agent a conversation in the client's `process` is.
    pub fn identify(
        &self,
        client: Client,
        process: Option<Process>,
        conversation: &Record<Conversation>,
        configured: &ConfiguredName,
    ) -> Identity {
        if let Some(terminal) = find_terminal(client, process, conversation) {
            return identify_in_daemon(terminal, configured);
        }
        let identity = Identity { pinned: configured.name.clone(), uncertain_name: None, process };
        match &configured.name {
            Some(name) if self.is_held_by_ancestor(name, process) => {
                identity.for_child(configured, "the session that started this one")
            }
            _ => identity,
        }
    }

    /// Whether the name was inherited from a session in whose shell the client's `process` runs.
    pub fn is_held_by_ancestor(&self, agent: &str, process: Option<Process>) -> bool {
        let holder = self.holder(agent).read().process;
        holder != process && Process::lineage().skip(1).any(|ancestor| Some(ancestor) == holder || is_daemon(ancestor))
    }

    /// Takes a name, unless another session that is still running has it, and returns whether it is now ours.
    /// Without `session`, the name is shared with all sessions of the same process.
    pub fn hold_name(&self, agent: &str, process: Option<Process>, session: Option<&str>) -> bool {
        let take = |holder: &mut Holder| {
            let is_same_process = holder.process == process;
            let is_free = if is_same_process {
                holder.session.is_none() || session.is_none() || holder.session.as_deref() == session
            } else {
                !holder.process.is_some_and(Process::is_alive)
            };
            if is_free && (!is_same_process || session.is_some()) {
                *holder = Holder { process, session: session.map(String::from) };
            }
            is_free
        };
        // If the record cannot be saved, it is better that the session gets its mail.
        self.holder(agent).try_update(take).unwrap_or(true)
    }

    pub fn release_name(&self, agent: &str, process: Option<Process>) {
        self.holder(agent).try_update(|holder| {
            if holder.process == process {
                *holder = Holder::default();
            }
        });
    }
}

/// `None` unless the client is a daemon. The first answer is remembered, since more terminals may open later.
fn find_terminal(client: Client, process: Option<Process>, record: &Record<Conversation>) -> Option<TerminalMatch> {
    if let Some(remembered) = record.read().terminal {
        return Some(remembered);
    }
    let found = match_terminal(&client.hooks.terminals_served_by(process?)?)?;
    record.try_update(|conversation| conversation.terminal = Some(found.clone()));
    Some(found)
}

/// A daemon does not say which terminal a session is in, so the name is known only if all terminals have the same.
fn match_terminal(terminals: &[Terminal]) -> Option<TerminalMatch> {
    let first = terminals.first()?;
    if terminals.iter().all(|terminal| terminal.agent == first.agent) {
        Some(TerminalMatch::Known(first.process, first.agent.clone()))
    } else {
        Some(TerminalMatch::Unclear)
    }
}

/// The daemon's environment is that of its first terminal, so a name in it says nothing about this conversation.
fn identify_in_daemon(terminal: TerminalMatch, configured: &ConfiguredName) -> Identity {
    let from_flag = configured.unless_inherited();
    match terminal {
        TerminalMatch::Known(process, name) => {
            Identity { pinned: from_flag.or(name), uncertain_name: None, process: Some(process) }
        }
        TerminalMatch::Unclear if from_flag.is_some() => {
            Identity { pinned: from_flag, uncertain_name: None, process: None }
        }
        TerminalMatch::Unclear => {
            let why = format!(
                "Codex runs all its terminals in one daemon, which cannot tell whose {} this session has. \
                 Give agentName in each call, or start each terminal with codex --no-daemon.",
                env::AGENT_NAME
            );
            Identity { pinned: None, uncertain_name: Some(UncertainName { barred: None, why }), process: None }
        }
    }
}
