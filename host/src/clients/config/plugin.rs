//! A file of hooks that is a program. We write all of it, and know it again by its first line.

use anyhow::{Result, ensure};

use super::line_ends;
use crate::clients::event::HookPoint;
use crate::clients::launch::Launch;

type Source = fn(&[&str], &[&str]) -> String;

pub fn write(client_name: &str, source: Source, text: &str, launch: &Launch) -> Result<String> {
    ensure!(is_ours(source, text), "setup did not write it; remove or rename it first");
    let before_tool = launch.hook_words(client_name, HookPoint::BeforeTool);
    let otherwise = launch.hook_words(client_name, HookPoint::Stop);
    Ok(line_ends::restore(text, &source(&before_tool, &otherwise)))
}

pub fn remove(source: Source, text: &str) -> String {
    if is_ours(source, text) { String::new() } else { text.into() }
}

fn is_ours(source: Source, text: &str) -> bool {
    text.is_empty() || text.lines().next() == source(&[], &[]).lines().next()
}
