//! Noticing that a client has worked without our server or hooks.
//!
//! The known arguments and settings that displace them are refused at the start, but clients keep gaining new ones.
//! So the server and the hooks each leave a mark in the agent's directory, which the runner looks for after a turn.

use std::fs;
use std::path::{Path, PathBuf};

use super::agent_dir;
use crate::minor_failures::tolerate;

/// What `run` adds to a client.
#[derive(Clone, Copy)]
pub enum Addition {
    Server,
    Hooks,
}

impl Addition {
    /// The server or a hook calls this when it starts for an agent under `run`.
    pub fn mark_present(self, data_dir: &Path, agent: &str) {
        let mark = self.mark(&agent_dir::path_of(data_dir, agent));
        if mark.parent().is_some_and(Path::exists) && !mark.exists() {
            tolerate("tell run that its server or hook has started", fs::write(mark, ""));
        }
    }

    /// Removes the mark, and says whether there was one.
    pub(super) fn take_mark(self, agent_dir: &Path) -> bool {
        fs::remove_file(self.mark(agent_dir)).is_ok()
    }

    /// Words that follow the agent's name.
    pub(super) fn absence(self) -> String {
        let (what, effect) = match self {
            Self::Server => ("server", "it could neither write to the room nor hand in a task"),
            Self::Hooks => ("hooks", "a pause or --guard did not hold"),
        };
        format!("worked without our {what}, so {effect}. Look for the cause in its client's arguments and settings.")
    }

    fn mark(self, agent_dir: &Path) -> PathBuf {
        agent_dir.join(match self {
            Self::Server => "server-started",
            Self::Hooks => "hook-started",
        })
    }
}
