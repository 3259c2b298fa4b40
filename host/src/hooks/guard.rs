//! The hook before a tool call. It refuses the call while the agent is paused and, with `--guard`, if the call
//! would edit a path that another agent has claimed.

use std::io::{self, Write};

use anyhow::{Result, bail};
use serde_json::Value;

use super::access::Access;
use super::claimable::EditedFiles;
use super::hook::Hook;
use crate::minor_failures::tolerate;

impl Hook {
    pub(super) async fn check_call(&self, rooms: &Access<'_>, guards: bool) -> Result<()> {
        let objection = self.find_objection(rooms, guards).await;
        let output = match &objection {
            Ok(Some(objection)) => self.refusal(objection),
            // A check that has failed lets the call go ahead.
            Ok(None) | Err(_) => self.client.hooks.no_objection(),
        };
        if let Some(output) = output {
            writeln!(io::stdout(), "{output}")?;
        }
        objection.map(drop)
    }

    async fn find_objection(&self, rooms: &Access<'_>, guards: bool) -> Result<Option<String>> {
        // A paused agent must still be able to find and call our tools.
        let tool = self.event.tool_name.as_deref().unwrap_or_default();
        if self.our_tool().is_some() || self.client.hooks.is_tool_search(tool) {
            return Ok(None);
        }
        let Some(agent) = self.acting_agent() else { return Ok(None) };
        let edited = if guards { self.client.hooks.edited_paths(&self.event) } else { Vec::new() };
        let files = EditedFiles::new(&self.working_dir()?, &edited, &self.store);
        let mut check = rooms.check_action(&agent, &files.claimable_paths()).await?;
        let other_paths = files.paths_through_links(&check.held_places);
        if check.refusal.is_none() && !other_paths.is_empty() {
            check = rooms.check_action(&agent, &other_paths).await?;
        }
        match (check.refusal, check.warning) {
            (Some(objection), _) => Ok(Some(objection)),
            // The room may be none of this agent's, so the call goes ahead. Clients show a hook's error to few users,
            // which is why it is also left for `doctor`.
            (None, Some(warning)) => {
                tolerate("check a room for a pause and for claims", Err::<(), _>(&warning));
                bail!("{warning}")
            }
            (None, None) => Ok(None),
        }
    }

    fn refusal(&self, objection: &str) -> Option<Value> {
        // The objection quotes other agents, whose words must not close the tag that the client puts around it.
        let reason = format!("agent-rooms: {}", objection.replace('<', r"\u003c"));
        self.client.hooks.refusal(&reason)
    }

    /// A subagent without a name of its own acts for its parent.
    fn acting_agent(&self) -> Option<String> {
        self.own_pinned_name()
            .or_else(|| self.session.read().agent)
            .or_else(|| self.identity.pinned.clone())
            .or_else(|| self.conversation.read().agent)
    }
}
