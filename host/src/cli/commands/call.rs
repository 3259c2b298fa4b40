//! `call`: runs one MCP tool.

use std::io;

use anyhow::{Context, Result};

use crate::cli::context::Settings;
use crate::cli::{input, output};
use crate::options::Purpose;
use crate::runner::RunFiles;
use crate::tools::{self, Reply, Tools};

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(clap::Args)]
pub struct Args {
    tool: String,
    /// The arguments; - reads them from stdin
    #[arg(default_value = "{}")]
    json: String,
}

impl Args {
    pub(super) fn purpose(&self) -> Purpose {
        match tools::find(&self.tool) {
            Some(tool) if tool.name == "create_room" => Purpose::Create,
            Some(tool) if !tool.only_reads() => Purpose::Change,
            _ => Purpose::Read,
        }
    }
}

pub async fn run(settings: &Settings, args: Args) -> Result<()> {
    let after_clear = RunFiles::eraser(settings.data_dir().ok().map(|dir| dir.path));
    let mut tools = Tools::new(settings.open().await?, None, after_clear);
    tools.scope = settings.own_run()?;
    let tool = tools::find(&args.tool).with_context(|| unknown_tool(&args.tool, &tools))?;
    let json = if args.json == input::STDIN { io::read_to_string(io::stdin())? } else { args.json };
    let json = json.trim_start_matches(BYTE_ORDER_MARK);

    let reply = Reply::default();
    let result = tools.run(tool, json, settings.caller(), None, reply.clone()).await?;
    output::print_json(&result)?;
    // Messages count as read only once they have been printed.
    if let Some(delivery) = reply.sent() {
        delivery.complete().await?;
    }
    Ok(())
}

fn unknown_tool(name: &str, tools: &Tools) -> String {
    let known: Vec<_> = tools.offered().map(|tool| tool.name).collect();
    format!("Unknown tool {name:?}. The tools are {}.", known.join(", "))
}
