//! `component`: writes the embedded WASI component to a file.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::COMPONENT;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(Args { out }: Args) -> Result<()> {
    std::fs::write(&out, COMPONENT).with_context(|| format!("cannot write {}", out.display()))
}
