//! What a client's hooks and its server tell each other. They meet by the process that started both.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::evidence::Offer;
use super::names::Terminal;
use super::notes::{Note, Notes};
use crate::clients::vendors::Vendor;
use crate::platform::Process;

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Conversation {
    /// Counts the starts and ends of turns, so it is 0 where no hooks run.
    pub boundaries: u64,
    pub is_idle: bool,
    /// The client's ids of the latest turn, and of the last that has ended.
    pub turn: Option<String>,
    pub ended_turn: Option<String>,
    pub transcript: Option<PathBuf>,
    /// Outlives the session's id, which `/clear` changes.
    pub agent: Option<String>,
    /// Where one process serves many terminals.
    pub terminal: Option<Terminal>,
    pub offers: Vec<Offer>,
}

impl Notes {
    /// `thread` is for clients whose process holds several conversations.
    pub fn conversation(
        &self,
        vendor: &dyn Vendor,
        client: Option<Process>,
        thread: Option<&str>,
    ) -> Note<Conversation> {
        self.about(("conversation", vendor.mcp_name(), client, thread))
    }
}
