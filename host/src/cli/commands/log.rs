//! `log`: shows the turns of an agent that `run` has started.

use std::time::Duration;

use anyhow::{Context, Result};

use crate::cli::context::Settings;
use crate::cli::output::{self, Format, journal};
use crate::runner::journal::{Happening, Line, Position, Reader};

const FOLLOW_INTERVAL: Duration = Duration::from_millis(100);
const CANNOT_READ: &str = "cannot read the agent's journal";

#[derive(clap::Args)]
pub struct Args {
    /// The agent
    name: String,
    /// Go on showing what it does, until you interrupt this
    #[arg(long, short)]
    follow: bool,
    /// Show only this many of its latest turns [default: all that are kept]
    #[arg(long, short = 'n', value_name = "N")]
    turns: Option<usize>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, args: Args) -> Result<()> {
    let reader = Reader::open(&settings.data_dir()?.path, &args.name)?;
    let mut position = Position::default();
    let earlier = read_to_end(&reader, &mut position)?;
    if earlier.is_empty() && !args.follow && !args.format.json {
        return output::print(&format!("No turn of {} is on record.", output::escape::line(&args.name)));
    }
    print(latest_turns(&earlier, args.turns), &args)?;
    drop(earlier);
    if !args.follow {
        return Ok(());
    }
    loop {
        tokio::time::sleep(FOLLOW_INTERVAL).await;
        print(&read_to_end(&reader, &mut position)?, &args)?;
    }
}

fn read_to_end(reader: &Reader, position: &mut Position) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    loop {
        let more = reader.read(position).context(CANNOT_READ)?;
        if more.is_empty() {
            return Ok(lines);
        }
        lines.extend(more);
    }
}

fn latest_turns(lines: &[Line], count: Option<usize>) -> &[Line] {
    let is_start = |index: &usize| matches!(lines[*index].happening, Happening::TurnStarted { .. });
    let first = match count {
        None => 0,
        Some(0) => lines.len(),
        Some(count) => (0..lines.len()).rev().filter(is_start).nth(count - 1).unwrap_or(0),
    };
    &lines[first..]
}

fn print(lines: &[Line], args: &Args) -> Result<()> {
    for line in lines {
        args.format.print(line, || journal::render(line, &args.name))?;
    }
    Ok(())
}
