//! Work on one data directory under kills and pauses, for the seconds given (600). Eight processes talk in one room,
//! while a team lands work in another. Linux only.

mod processes;
mod project;
mod talk;
mod team;

use std::time::Duration;

use agent_rooms_tests::*;

/// A turn that was killed is tried again sooner than usual, so that the team spends its time at work.
const DURATIONS: &[(&str, u64)] = &[("first-retry-pause", 200), ("second-retry-pause", 1000)];

fn main() {
    let length = Duration::from_secs(std::env::args().nth(1).map_or(600, |seconds| seconds.parse().unwrap()));
    let packages = Installed::new();
    let data = Data::with_room().with_durations(DURATIONS);
    std::thread::scope(|scope| {
        scope.spawn(|| talk::soak(&data, &packages, length));
        team::soak(&data, length);
    });
}
