//! Finds what our JSON editor accepts, although a client would refuse it or read it differently.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use jsonc_parser::cst::{CstNode, CstRootNode};

use crate::clients::launch::SERVER_NAME;
use crate::clients::profile::SettingsFormat;

pub fn check(document: &CstRootNode, format: &SettingsFormat) -> Result<()> {
    let mut checker = Checker { format, path: Vec::new(), line: 1 };
    checker.check_siblings(document.children())
}

/// Goes through a document in the order of its text.
struct Checker<'a> {
    format: &'a SettingsFormat,
    /// The keys that lead to the current node.
    path: Vec<String>,
    line: usize,
}

impl Checker<'_> {
    fn check_siblings(&mut self, nodes: Vec<CstNode>) -> Result<()> {
        let mut seen_keys = HashSet::new();
        for node in nodes {
            if let Some(key) = node.as_object_prop().and_then(|property| property.decoded_name()) {
                let is_repeated = !seen_keys.insert(key.clone());
                self.path.push(key.clone());
                // Clients take the last of two equal keys, or refuse the file, while the editor changes the first.
                ensure!(
                    !(is_repeated && self.is_at_our_setting()),
                    "line {}: the key {key:?} appears twice; merge the two",
                    self.line
                );
                self.check_siblings(node.children())?;
                self.path.pop();
            } else if node.children().is_empty() {
                self.check_token(&node)?;
            } else {
                self.check_siblings(node.children())?;
            }
        }
        Ok(())
    }

    /// Other keys may be repeated, as `"//"` often is in place of a comment.
    fn is_at_our_setting(&self) -> bool {
        match &self.path[..] {
            [key] => ["hooks", "version", self.format.servers_key].contains(&key.as_str()),
            [key, name, ..] => key == "hooks" || (key == self.format.servers_key && name == SERVER_NAME),
            [] => false,
        }
    }

    fn check_token(&mut self, token: &CstNode) -> Result<()> {
        // The editor's parser lets comments through whatever its options say, because it has to keep them.
        ensure!(
            !token.is_comment() || self.format.allows_comments,
            "line {}: the client does not accept a comment in this file; remove it",
            self.line
        );
        let text = token.to_string();
        for character in text.chars() {
            let is_allowed = if token.is_whitespace() {
                matches!(character, ' ' | '\t' | '\r' | '\n')
            } else {
                token.as_string_lit().is_none() || character >= ' '
            };
            ensure!(is_allowed, "line {}: JSON does not allow the character {character:?} there", self.line);
        }
        self.line += text.matches('\n').count();
        Ok(())
    }
}
