//! The log reader, the index and the state files.

#![no_main]

#[allow(dead_code, reason = "races are the simulation's business")]
#[path = "../../guest/tests/simulation/disk.rs"]
mod disk;
#[path = "../../guest/tests/simulation/vandal.rs"]
mod vandal;

libfuzzer_sys::fuzz_target!(|edits: Vec<vandal::Edit>| vandal::assert_survives(&edits));
