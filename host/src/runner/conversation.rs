//! The client's conversations that an agent's turns continue.

use std::io;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::agent_dir::AgentDir;
use super::driver::ReportedUsage;
use super::job::Job;
use crate::clients::RunClient;
use crate::clients::output::usage::{self, ClientUsage};
use crate::sessions::{Record, SessionStore};
use crate::types::{Assignment, Usage};

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
struct Saved {
    id: Option<String>,
    /// Whether a turn has succeeded in it, so that its model has had the introduction.
    has_begun: bool,
    /// The total so far, for a client that reports only the total of a whole conversation.
    tokens: ClientUsage,
    /// It is continued only while this equals the number of the agent's fresh starts.
    fresh_starts: u32,
}

pub struct Conversation {
    saved: Record<Saved>,
}

impl Conversation {
    /// An agent with a worktree has one conversation for each task, so that it never pays again for the history of the
    /// last. Otherwise it has one for each directory, because clients keep their conversations by directory.
    pub fn find(agent_dir: &AgentDir, job: &Job, working_dir: &Path, assignment: Option<&Assignment>) -> Self {
        let records = agent_dir.records();
        let dir = working_dir.to_string_lossy();
        let client = match job.client {
            RunClient::Known(client) => client.name.into(),
            RunClient::Acp => format!("acp {}", job.program()),
        };
        let saved: Record<Saved> = match assignment {
            Some(task) if job.run.has_worktree => records.record((client, dir, job.room(), &task.id)),
            _ => records.record((client, dir)),
        };
        let fresh_starts = fresh_starts(&records).read();
        if saved.read().fresh_starts != fresh_starts {
            saved.try_update(|saved| *saved = Saved { fresh_starts, ..Saved::default() });
        }
        Self { saved }
    }

    /// From now on, none of the agent's earlier conversations is continued.
    pub fn forget_all(records: &SessionStore) -> io::Result<()> {
        fresh_starts(records).update(|count| *count += 1)
    }

    pub fn id(&self) -> Option<String> {
        self.saved.read().id
    }

    pub fn has_begun(&self) -> bool {
        self.saved.read().has_begun
    }

    pub fn set_id(&self, id: String) {
        self.saved.try_update(|saved| saved.id = Some(id));
    }

    /// A conversation without an id cannot be continued, so the next turn needs the introduction again.
    pub fn mark_begun(&self) {
        self.saved.try_update(|saved| saved.has_begun = saved.id.is_some());
    }

    /// The next turn begins a new conversation.
    pub fn forget(&self) -> Result<()> {
        Ok(self.saved.update(|saved| *saved = Saved { fresh_starts: saved.fresh_starts, ..Saved::default() })?)
    }

    /// What one attempt alone has used.
    pub fn usage_of_attempt(&self, reported: ReportedUsage) -> Usage {
        let used = match reported {
            ReportedUsage::Turn(used) => used,
            ReportedUsage::WholeSession(total) => self.increase_to(total),
            ReportedUsage::TurnWithTotalPrice(used) => {
                ClientUsage { micro_dollars: self.increase_to(used).micro_dollars, ..used }
            }
        };
        Usage { input_tokens: used.input, output_tokens: used.output, micro_dollars: used.micro_dollars }
    }

    fn increase_to(&self, total: ClientUsage) -> ClientUsage {
        let earlier = self.saved.read().tokens;
        self.saved.try_update(|saved| saved.tokens = total);
        usage::increase(total, earlier)
    }
}

fn fresh_starts(records: &SessionStore) -> Record<u32> {
    records.record("fresh starts")
}
