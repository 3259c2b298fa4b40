//! The engine's settings. The build script shares them, because compiler and runtime must agree.

pub fn config(is_for_windows: bool) -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    config.epoch_interruption(true).generate_address_map(false).native_unwind_info(is_for_windows);
    // A shared memory image is a file, and would not fit under a small `ulimit -f`.
    config.memory_init_cow(false);
    config
}
