//! Compiles the component ahead of time, so that the binary starts at once and needs no compiler.

#[path = "src/sandbox/config.rs"]
mod config;

use std::path::{Path, PathBuf};
use std::{env, fs};

const COMPONENT: &str = "agent-rooms.wasm";

fn main() -> wasmtime::Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed={COMPONENT}");
    fs::write(out.join("component.cwasm"), compile(&env::var("TARGET")?)?)?;

    // `wit` is a link, which `cargo package` follows but a checkout on Windows does not make.
    let wit = if Path::new("wit").is_dir() { "wit" } else { "../wit" };
    let bindgen = format!("wasmtime::component::bindgen!({{ path: {wit:?}, $($option)* }});");
    fs::write(out.join("bindgen.rs"), format!("macro_rules! bindgen {{ ($($option:tt)*) => {{ {bindgen} }} }}"))?;
    Ok(())
}

fn compile(target: &str) -> wasmtime::Result<Vec<u8>> {
    let mut config = config::config();
    // Naming the target keeps the features of this processor out of the binary.
    config.target(target)?;
    if target.starts_with("x86_64") {
        for feature in ["has_sse3", "has_ssse3", "has_sse41", "has_sse42", "has_popcnt"] {
            // SAFETY: wasmtime checks that the processor has these when it loads the code.
            unsafe { config.cranelift_flag_enable(feature) };
        }
    }
    wasmtime::Engine::new(&config)?.precompile_component(&fs::read(COMPONENT)?)
}
