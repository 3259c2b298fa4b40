//! The `agent-rooms` command.

use std::process::ExitCode;

/// What Linux and macOS give the main thread. On Windows it has 1 or 2 MiB, which `team run` can overflow.
const STACK_BYTES: usize = 8 << 20;

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
    use_built_in_lookups();
    if cfg!(windows) { main_on_larger_stack() } else { agent_rooms::cli::main() }
}

fn main_on_larger_stack() -> ExitCode {
    let thread = std::thread::Builder::new().name("main".into()).stack_size(STACK_BYTES);
    let running = thread.spawn(agent_rooms::cli::main).expect("a process that has just begun can start a thread");
    running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// A static glibc would load the system's modules for other sources of names, which were made for another glibc.
#[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
fn use_built_in_lookups() {
    use std::ffi::{c_char, c_int};

    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, sources: *const c_char) -> c_int;
    }
    for (database, sources) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
        // SAFETY: both are C strings, and no other thread has been started.
        unsafe { __nss_configure_lookup(database.as_ptr(), sources.as_ptr()) };
    }
}
