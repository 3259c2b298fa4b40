//! Copies a component, and adds the comments of its WIT package as the section `package-docs`, where hosts look for them.

use std::fs;

use anyhow::{Context, Result, bail};
use wasm_encoder::{ComponentSection, CustomSection};
use wit_parser::{PackageMetadata, Resolve};

fn main() -> Result<()> {
    let [_, wit, component, out] = &Vec::from_iter(std::env::args())[..] else {
        bail!("usage: describe WIT_DIR COMPONENT OUT");
    };
    let mut resolve = Resolve::new();
    let (package, _) = resolve.push_dir(wit)?;
    let docs = PackageMetadata::extract(&resolve, package).encode()?;

    let mut bytes = fs::read(component).with_context(|| format!("cannot read {component}"))?;
    CustomSection { name: PackageMetadata::SECTION_NAME.into(), data: docs.into() }.append_to_component(&mut bytes);
    fs::write(out, bytes).with_context(|| format!("cannot write {out}"))
}
