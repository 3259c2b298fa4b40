//! The rules on a simulated disk: interleavings, pauses, crashes, short writes, a full disk and power losses.
//!
//! `SIMULATION_SEEDS` sets how many seeds each test tries.

/// Makes two tests of each function: one on a disk with POSIX's rules, and one with Windows's.
macro_rules! on_both_disks {
    ($($test:ident),* $(,)?) => {
        mod posix {
            $(#[test] fn $test() { super::$test() })*
        }
        mod windows {
            $(#[test] fn $test() { crate::sharing::use_windows(); super::$test() })*
        }
    };
}

mod calls;
mod checkpoints;
mod claims;
mod clearing;
mod contract;
mod creation;
mod deletion;
mod delivery;
mod erasing;
mod in_use;
mod intents;
mod jobs;
mod keys;
mod landing;
mod log;
mod marks;
mod medium;
mod memberships;
mod paths;
mod power;
mod runner;
mod runs;
mod sharing;
mod tasks;
mod turns;
mod vandal;
mod world;

use world::Faults;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SIMULATION_SEEDS").map_or(300, |seeds| seeds.parse().unwrap())
}

/// A crash, a spell of full disk, both or neither.
fn random_faults(seed: u64, processes: usize) -> Faults {
    let mut rng = fastrand::Rng::with_seed(seed);
    let full_from = rng.u64(..1000);
    Faults {
        crash: rng.bool().then(|| (rng.usize(1..=processes), rng.u64(1..300))),
        full: if rng.bool() { full_from..full_from + rng.u64(..400) } else { 0..0 },
        ..Faults::default()
    }
}

fn a_room_survives_any_edits_to_its_files() {
    let pieces = ["", "\n", "\"", "9", "18446744073709551615", "null", "}", "\0", ",\"batchBytes\":9}\n", "\\ud83d"];
    // Nobody races here, so Windows's rules change little, and fewer seeds are enough.
    for seed in 0..seeds().end * if sharing::is_windows() { 1 } else { 10 } {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut edit =
            || (rng.u8(..), rng.u16(..), rng.u8(..) >> rng.u8(..8), pieces[rng.usize(..pieces.len())].into());
        let edits: Vec<vandal::Edit> = (0..=seed % 6).map(|_| edit()).collect();
        assert!(std::panic::catch_unwind(|| vandal::assert_survives(&edits)).is_ok(), "seed {seed}");
        assert!(std::panic::catch_unwind(|| vandal::assert_facts_survive(&edits)).is_ok(), "seed {seed}");
    }
}

/// This clears a room from within another call to it. Windows would wait for that call, so it is not tried there.
#[test]
fn files_keep_the_contract() {
    let world = world::World::new(0);
    contract::holds_for(&*world.alone().store, &*world.alone().store, world.alone().runtime.now_ms());
}

on_both_disks!(a_room_survives_any_edits_to_its_files);
