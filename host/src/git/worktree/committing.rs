//! Committing all that is in a worktree, as the user would: with their hooks, their name and their signature.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Result, bail};

use super::Worktree;
use super::status::Status;

/// The second try is for hooks that mend files, as formatters do.
const TRIES: usize = 2;
/// Git exits with this when it cannot go on itself, as for want of a signature. A hook's refusal gives 1.
const FATAL: i32 = 128;
const MAX_CHECK_BYTES: u64 = 4 << 20;
/// `git diff --check` also reports white space, which is the business of the user's hooks.
const NO_WHITESPACE_RULES: &str = "-blank-at-eol,-blank-at-eof,-space-before-tab";

pub enum Committed {
    /// The branch's tip, which is not new if there was nothing to commit.
    Tip(String),
    /// The agent must mend what these words say.
    Refused(String),
}

impl Worktree {
    /// `status` is what [`Worktree::save`] has just given. Conflict markers that are new since `base` are refused.
    pub async fn commit(&mut self, status: Status, base: &str, message: &str) -> Result<Committed> {
        if let Some(reason) = self.objection(&status, base).await? {
            return Ok(Committed::Refused(reason));
        }
        let message_file = self.git_dir.join("agent-rooms-message");
        // `git log` would pass an escape sequence on to the terminal.
        let is_unsafe = |character: char| character.is_control() && !matches!(character, '\n' | '\t');
        fs::write(&message_file, message.replace(is_unsafe, " "))?;
        let outcome = self.commit_with_hooks(status, &message_file).await;
        // The message quotes the room, whose words can be erased.
        fs::remove_file(&message_file)?;
        outcome
    }

    async fn commit_with_hooks(&mut self, mut status: Status, message_file: &Path) -> Result<Committed> {
        let first_head = status.head.clone();
        let mut refusal: Option<(String, String)> = None;
        for _ in 0..TRIES {
            if !status.has_edits() {
                refusal = None;
                break;
            }
            let tree = self.stage(&self.git_dir.join("index"), &status).await?.tree;
            if status.merging.is_empty() && tree == self.git(&["rev-parse", "HEAD^{tree}"]).line().await? {
                refusal = None;
                break;
            }
            if refusal.as_ref().is_some_and(|(refused_tree, _)| *refused_tree == tree) {
                break;
            }

            let commit = self.git(&["commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file"]);
            let commit = commit.args([message_file]).args((status.head != first_head).then_some("--amend"));
            let finished = self.repository.supervise(commit.with_hooks().into_command()).await?;
            if finished.status.is_some_and(|status| status.code() == Some(FATAL)) {
                bail!("git commit {}", finished.failure());
            }
            refusal = (!finished.is_success()).then(|| (tree, finished.failure()));
            status = self.save().await?;
        }
        Ok(match refusal {
            Some((_, failure)) => Committed::Refused(format!("A commit hook refuses the work: git commit {failure}")),
            None => Committed::Tip(status.head),
        })
    }

    async fn objection(&self, status: &Status, base: &str) -> Result<Option<String>> {
        if let Some(path) = status.repositories.first() {
            return Ok(Some(format!(
                "{path} is a git repository of its own, so its files cannot be committed. Remove its .git."
            )));
        }
        if let Some(path) = status.edited_submodules.first() {
            return Ok(Some(format!("{path} is a submodule, so your edits in it cannot be committed. Undo them.")));
        }
        let mut tree = status.head.clone();
        if status.has_edits() {
            let staged = self.stage(&self.copy_index()?, status).await?;
            if let Some(first) = staged.rejected.first() {
                let paths = Vec::from_iter(staged.rejected.iter().map(|file| &file.path));
                return Ok(Some(format!("Git cannot add {paths:?}. Mend or remove them. It says: {}", first.reason)));
            }
            tree = staged.tree;
        }
        let mut marked = BTreeSet::new();
        // The base itself has markers if the work began with a conflict.
        for start in BTreeSet::from([base, &status.head]) {
            marked.append(&mut self.files_with_new_markers(start, &tree).await?);
        }
        let marked = Vec::from_iter(marked).join(", ");
        Ok((!marked.is_empty()).then(|| format!("Conflict markers are left in: {marked}. Resolve the conflicts.")))
    }

    /// Git goes by the attribute `conflict-marker-size`, with which a file that is about markers can be let through.
    pub async fn files_with_new_markers(&self, start: &str, tree: &str) -> Result<BTreeSet<String>> {
        let check = self.git(&["diff-tree", "-r", "--find-renames", "--check", start, tree]);
        let check = check.setting("core.whitespace", NO_WHITESPACE_RULES).max_output_bytes(MAX_CHECK_BYTES);
        let mut marked = BTreeSet::new();
        for finding in check.text_allowing(2).await?.lines() {
            if let Some(place) = finding.strip_suffix(": leftover conflict marker")
                && let Some((path, line)) = place.rsplit_once(':')
                && !marked.contains(path)
                && self.opens_or_closes_conflict(path, line) == Some(true)
            {
                marked.insert(path.to_owned());
            }
        }
        Ok(marked)
    }

    /// Git also reports a line of seven `=`, which alone is more likely to underline a heading.
    fn opens_or_closes_conflict(&self, path: &str, line_number: &str) -> Option<bool> {
        let index = line_number.parse::<usize>().ok()?.checked_sub(1)?;
        let line = BufReader::new(File::open(self.path.join(path)).ok()?).split(b'\n').nth(index)?.ok()?;
        Some(line.starts_with(b"<") || line.starts_with(b">"))
    }

    /// Names the hooks that the user's checkout has and this one lacks. Tools such as husky keep theirs in files that
    /// git ignores.
    pub async fn missing_hooks(&self) -> Result<Option<String>> {
        let setting = self.git(&["config", "--type=path", "core.hooksPath"]).with_hooks().text_allowing(1).await?;
        let dir = Path::new(setting.trim_end());
        if dir.as_os_str().is_empty() || dir.is_absolute() {
            return Ok(None);
        }
        let untracked = self.repository.git(&["ls-files", "-z", "--others", "--"]).args([dir]);
        // Git refuses to list a folder outside the checkout.
        let mut wanted = untracked.fields().await.unwrap_or_default();
        wanted.extend(self.repository.checkout.join(dir).exists().then(|| dir.display().to_string()));
        Ok(wanted.iter().rfind(|path| !self.path.join(path).exists()).map(|path| {
            format!(
                "Your git hooks will not work in {}, which lacks {path}. Install them with --setup, or name them in \
                 .worktreeinclude.",
                self.path.display()
            )
        }))
    }
}
