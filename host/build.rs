//! Compiles the components ahead of time, so that the binary starts at once and needs no compiler.

#[path = "src/sandbox/config.rs"]
mod config;

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> wasmtime::Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let engine = engine(&env::var("TARGET")?)?;
    let mut components = vec!["agent-rooms"];
    if cfg!(feature = "postgres") {
        components.push("hosted");
    }
    for name in components {
        println!("cargo::rerun-if-changed={name}.wasm");
        let compiled = engine.precompile_component(&fs::read(format!("{name}.wasm"))?)?;
        fs::write(out.join(format!("{name}.cwasm")), compiled)?;
    }

    // `wit` is a link, which `cargo package` follows but a checkout on Windows does not make.
    let wit = if Path::new("wit").is_dir() { "wit" } else { "../wit" };
    let bindgen = |path| format!("wasmtime::component::bindgen!({{ path: {path:?}, $($option)* }});");
    let rules = [("rooms", wit.to_owned()), ("hosted", format!("{wit}/hosted"))]
        .map(|(world, path)| format!("({world}, $($option:tt)*) => {{ {} }};", bindgen(path)));
    fs::write(out.join("bindgen.rs"), format!("macro_rules! bindgen {{ {} }}", rules.concat()))?;
    Ok(())
}

fn engine(target: &str) -> wasmtime::Result<wasmtime::Engine> {
    let mut config = config::config(target.contains("windows"));
    // Naming the target keeps the features of this processor out of the binary.
    config.target(target)?;
    if target.starts_with("x86_64") {
        for feature in ["has_sse3", "has_ssse3", "has_sse41", "has_sse42", "has_popcnt"] {
            // SAFETY: wasmtime checks that the processor has these when it loads the code.
            unsafe { config.cranelift_flag_enable(feature) };
        }
    }
    if env::var("OPT_LEVEL")? == "0" {
        // Cranelift is itself not optimised then, and would take minutes.
        config.cranelift_opt_level(wasmtime::OptLevel::None);
        config.cranelift_regalloc_algorithm(wasmtime::RegallocAlgorithm::SinglePass);
    }
    wasmtime::Engine::new(&config)
}
