//! Writes the generated files, or with `--check` fails if one is out of date.

mod api;
mod javascript;
mod python;
mod reading;
mod rust;

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

const NOTICE: &str = "Generated from the WIT by `make generate`.";

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let whole = reading::read(&root.join("wit"), "agent-rooms")?;
    let chat = reading::read(&root.join("wit"), "chat")?;
    for (path, text) in [
        ("guest/src/component/exports.rs", rust::guest(&whole)),
        ("host/src/api/exports.rs", rust::host(&whole)),
        ("host/src/api/records.rs", rust::records(&whole)),
        ("host/src/api/serialize.rs", rust::serialize(&whole)),
        ("bindings/python/agent_rooms/types.py", python::types(&chat)),
        ("bindings/python/agent_rooms/_operations.py", python::operations(&chat)),
        ("bindings/javascript/src/types.ts", javascript::types(&chat)),
        ("bindings/javascript/src/operations.ts", javascript::operations(&chat)),
    ] {
        if fs::read_to_string(root.join(path)).ok().as_ref() != Some(&text) {
            ensure!(
                std::env::args().all(|flag| flag != "--check"),
                "{path} is stale: run 'make generate' and commit it"
            );
            fs::write(root.join(path), text)?;
        }
    }
    Ok(())
}
