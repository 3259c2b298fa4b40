//! The hook before a tool call, which makes a pause binding and, with `--guard`, claims.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Hook;
use super::identity::our_tool;
use crate::Rooms;

impl Hook {
    pub(super) async fn check_call(&self, open: impl Future<Output = Result<Rooms>>, guards: bool) -> Result<()> {
        let tool = self.event.tool_name.as_deref().unwrap_or_default();
        if our_tool(&self.event).is_some() || self.client.finds_tools(tool) {
            return Ok(());
        }
        // A subagent without a name of its own works for its parent.
        let given = self.identity.pinned.clone();
        let own = given.clone().filter(|_| self.subagent.is_none()).or_else(|| self.session.read().agent);
        let Some(agent) = own.or(given).or_else(|| self.conversation.read().agent) else { return Ok(()) };
        let cwd = self.event.cwd.clone().map_or_else(std::env::current_dir, Ok)?;
        let edited = if guards { self.client.edited_paths(&self.event) } else { Vec::new() };
        let paths = Vec::from_iter(edited.iter().filter_map(|path| in_worktree(&cwd, path)));
        let objection = open.await?.check_action(&agent, &paths).await?;
        // Others' words must not close the frame that the client puts around the reason.
        let reason = objection.map(|why| format!("agent-rooms: {}", why.replace('<', "\\u003c")));
        if let Some(output) = reason.and_then(|reason| self.client.refusal(&reason)) {
            writeln!(io::stdout(), "{output}")?;
        }
        Ok(())
    }
}

/// From the root of the worktree that holds the file or, outside any, from the session's directory.
fn in_worktree(cwd: &Path, path: &str) -> Option<String> {
    let root_of = |path: &Path| path.ancestors().find(|dir| dir.join(".git").exists()).map(Path::to_owned);
    let (file, cwd) = (resolved(&cwd.join(path))?, resolved(cwd)?);
    let root = root_of(&file).unwrap_or(cwd);
    Some(file.strip_prefix(root).ok()?.to_str()?.into()).filter(|path: &String| !path.is_empty())
}

/// With links followed, as far as it exists.
fn resolved(path: &Path) -> Option<PathBuf> {
    path.ancestors().find_map(|dir| Some(dir.canonicalize().ok()?.join(path.strip_prefix(dir).ok()?)))
}
