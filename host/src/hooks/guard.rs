//! The hook before a tool call. It refuses the call while the agent is paused and, with `--guard`, if the call
//! would edit a path that another agent has claimed.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::hook::Hook;
use crate::Rooms;
use crate::git::Checkout;

impl Hook {
    pub(super) async fn check_call(&self, open: impl Future<Output = Result<Rooms>>, guards: bool) -> Result<()> {
        // A paused agent must still be able to find and call our tools.
        let tool = self.event.tool_name.as_deref().unwrap_or_default();
        if self.our_tool().is_some() || self.client.hooks.is_tool_search(tool) {
            return Ok(());
        }
        let Some(agent) = self.acting_agent() else { return Ok(()) };
        let working_dir = self.working_dir()?;
        let edited = if guards { self.client.hooks.edited_paths(&self.event) } else { Vec::new() };
        let paths = Vec::from_iter(edited.iter().filter_map(|path| claimable_path(&working_dir, path)));
        let Some(objection) = open.await?.check_action(&agent, &paths).await? else { return Ok(()) };

        // The objection quotes other agents, whose words must not close the tag that the client puts around it.
        let reason = format!("agent-rooms: {}", objection.replace('<', r"\u003c"));
        if let Some(output) = self.client.hooks.refusal(&reason) {
            writeln!(io::stdout(), "{output}")?;
        }
        Ok(())
    }

    /// A subagent without a name of its own acts for its parent.
    fn acting_agent(&self) -> Option<String> {
        self.own_pinned_name()
            .or_else(|| self.session.read().agent)
            .or_else(|| self.identity.pinned.clone())
            .or_else(|| self.conversation.read().agent)
    }
}

/// A file's path as a claim would give it: relative to the git checkout that holds the file or, if none does, to
/// the session's working directory.
fn claimable_path(working_dir: &Path, path: &str) -> Option<String> {
    let file = resolve_links(&working_dir.join(path))?;
    let working_dir = resolve_links(working_dir)?;
    let root = Checkout::around(&file).map_or(working_dir.as_path(), |checkout| checkout.root);
    let relative = file.strip_prefix(root).ok()?.to_str()?;
    if relative.is_empty() { None } else { Some(relative.into()) }
}

/// Follows the links in as much of the path as exists.
fn resolve_links(path: &Path) -> Option<PathBuf> {
    path.ancestors().find_map(|dir| Some(dir.canonicalize().ok()?.join(path.strip_prefix(dir).ok()?)))
}
