//! Whose a name is. A variable is inherited by other sessions than the one that it was set for.

use serde::{Deserialize, Serialize};

use super::conversation::Conversation;
use super::notes::{Note, Notes};
use crate::clients::vendors::{Vendor, is_daemon};
use crate::platform::Process;
use crate::tools::Doubt;

pub const VARIABLE: &str = "AGENT_COMM_AGENT_NAME";

/// The name in our settings.
#[derive(Clone, Default)]
pub struct Given {
    pub name: Option<String>,
    pub is_from_variable: bool,
}

/// Which terminal a conversation is in, as far as its name goes.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Terminal {
    Known(Process, Option<String>),
    /// One of several, which have different names.
    Unclear,
}

/// The session that gets a name's mail, for as long as its process lives.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
struct Holder {
    process: Option<Process>,
    /// Absent while any session of that process may have it.
    session: Option<String>,
}

/// Who a conversation is.
#[derive(Clone)]
pub struct Identity {
    /// The name that its calls get without giving one.
    pub pinned: Option<String>,
    pub doubt: Option<Doubt>,
    /// What must live for it to hold a name.
    pub process: Option<Process>,
}

impl Notes {
    fn holder(&self, agent: &str) -> Note<Holder> {
        self.about(("holder", agent))
    }

    /// Of the sessions that share a name in one process, the one that used it last.
    pub fn latest_session(&self, agent: &str) -> Note<Option<String>> {
        self.about(("latest session", agent))
    }

    pub fn identify(
        &self,
        vendor: &dyn Vendor,
        client: Option<Process>,
        conversation: &Note<Conversation>,
        given: &Given,
    ) -> Identity {
        let own = Identity { pinned: given.name.clone(), doubt: None, process: client };
        let terminal = conversation.read().terminal.or_else(|| {
            let found = terminal(&vendor.terminals_sharing(client?)?)?;
            let _ = conversation.update(|conversation| conversation.terminal = Some(found.clone()));
            Some(found)
        });
        match (terminal, &given.name) {
            (Some(Terminal::Known(process, _)), Some(_)) if !given.is_from_variable => {
                Identity { process: Some(process), ..own }
            }
            (Some(Terminal::Known(process, name)), _) => Identity { pinned: name, doubt: None, process: Some(process) },
            (Some(Terminal::Unclear), Some(_)) if !given.is_from_variable => Identity { process: None, ..own },
            (Some(Terminal::Unclear), _) => {
                let why = format!(
                    "Codex runs all its terminals in one daemon, which cannot tell whose {VARIABLE} this session has. \
                     Give agentName in each call, or start each terminal with codex --no-daemon."
                );
                Identity { pinned: None, doubt: Some(Doubt { others: None, why }), process: None }
            }
            (None, Some(name)) if self.is_held_above(name, client) => {
                own.of_child(given, "the session that started this one")
            }
            (None, _) => own,
        }
    }

    /// Whether the name has come down from a session in whose shell we run.
    pub fn is_held_above(&self, agent: &str, client: Option<Process>) -> bool {
        let holder = self.holder(agent).read().process;
        holder != client && Process::lineage().skip(1).any(|above| Some(above) == holder || is_daemon(above))
    }

    /// Takes a name, unless another session that still lives has it. Without `session`, it shares the name with
    /// the sessions of its own process.
    pub fn hold(&self, agent: &str, process: Option<Process>, session: Option<&str>) -> bool {
        let take = |holder: &mut Holder| {
            let is_other_session = holder.session.as_deref().zip(session).is_some_and(|(theirs, ours)| theirs != ours);
            let is_free = match holder.process {
                theirs if theirs == process => !is_other_session,
                theirs => !theirs.is_some_and(Process::is_alive),
            };
            if is_free && (holder.process != process || session.is_some()) {
                *holder = Holder { process, session: session.map(Into::into) };
            }
            is_free
        };
        self.holder(agent).update(take).unwrap_or(true)
    }

    pub fn give_up(&self, agent: &str, process: Option<Process>) {
        let _ = self.holder(agent).update(|holder| {
            if holder.process == process {
                *holder = Holder::default();
            }
        });
    }
}

fn terminal(terminals: &[(Process, Option<String>)]) -> Option<Terminal> {
    let (process, name) = terminals.first()?;
    let agree = terminals.iter().all(|(_, other)| other == name);
    Some(if agree { Terminal::Known(*process, name.clone()) } else { Terminal::Unclear })
}

impl Identity {
    /// The identity of a session that `parent` has started, and whose name it has only inherited.
    pub fn of_child(&self, given: &Given, parent: &str) -> Self {
        let Some(name) = &self.pinned else { return self.clone() };
        let why = format!("The name {name:?} belongs to {parent}. To use the rooms, give an agentName of your own.");
        let pinned = given.name.clone().filter(|_| !given.is_from_variable);
        Self { pinned, doubt: Some(Doubt { others: Some(name.clone()), why }), process: self.process }
    }
}
