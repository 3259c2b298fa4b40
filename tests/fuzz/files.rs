//! The log reader, the index, the state files and facts.

#![no_main]

#[allow(dead_code, reason = "races are the simulation's business")]
#[path = "../../guest/tests/simulation/calls.rs"]
mod calls;
#[allow(dead_code, reason = "races are the simulation's business")]
#[path = "../../guest/tests/simulation/medium.rs"]
mod medium;
#[allow(dead_code, reason = "races are the simulation's business")]
#[path = "../../guest/tests/simulation/sharing.rs"]
mod sharing;
#[path = "../../guest/tests/simulation/vandal.rs"]
mod vandal;
#[allow(dead_code, reason = "races are the simulation's business")]
#[path = "../../guest/tests/simulation/world.rs"]
mod world;

libfuzzer_sys::fuzz_target!(|edits: Vec<vandal::Edit>| {
    vandal::assert_survives(&edits);
    vandal::assert_facts_survive(&edits);
});
