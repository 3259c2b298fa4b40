//! `call`: runs one MCP tool.

use std::io;

use anyhow::{Context, Result};

use crate::cli::context::Settings;
use crate::cli::{input, output};
use crate::options::Purpose;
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
    let rooms = settings.open().await?;
    let tool = tools::find(&args.tool).with_context(|| unknown_tool(&args.tool))?;
    let json = if args.json == input::STDIN { io::read_to_string(io::stdin())? } else { args.json };
    let json = json.trim_start_matches(BYTE_ORDER_MARK);

    let reply = Reply::default();
    let result = Tools::new(rooms, None).run(tool, json, settings.caller(), None, reply.clone()).await?;
    output::print_json(&result)?;
    // Messages count as read only once they have been printed.
    if let Some(delivery) = reply.sent() {
        delivery.complete().await?;
    }
    Ok(())
}

fn unknown_tool(name: &str) -> String {
    let known: Vec<_> = tools::all().map(|tool| tool.name).collect();
    format!("Unknown tool {name:?}. The tools are {}.", known.join(", "))
}
