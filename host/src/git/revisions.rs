//! Turning what a user calls a commit into its id.

use std::path::Path;

use anyhow::{Context, Result};

use super::command::Git;
use super::environment::Environment;

/// The full id of a revision in the repository around `dir`. It changes nothing there.
pub async fn commit_named(dir: &Path, revision: &str) -> Result<String> {
    let resolve = async |name: &str| {
        let arguments = ["rev-parse", "--verify", "--quiet", "--end-of-options", name];
        let answer = Git::new(dir, &Environment::without_git_variables(), &arguments).text_allowing(1).await?;
        let id = Some(answer.trim().to_owned()).filter(|id| id.starts_with(|first: char| first.is_ascii_hexdigit()));
        id.with_context(|| format!("this repository has no commit {revision:?}"))
    };
    // A suffix would become part of the pattern in a revision such as `:/words`, so it is added only to the id.
    resolve(&format!("{}^{{commit}}", resolve(revision).await?)).await
}

/// The branch that the checkout around `dir` is on, even if it has no commit yet.
pub async fn current_branch(dir: &Path) -> Result<Option<String>> {
    let name = Git::new(dir, &Environment::without_git_variables(), &["branch", "--show-current"]).line().await?;
    Ok(Some(name).filter(|name| !name.is_empty()))
}
