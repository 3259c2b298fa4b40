//! The merge queue, on real repositories. Its invariants are numbered as in `docs/landing.md`.

mod kit;

mod agents;
mod base;
mod checks;
mod commits;
mod hand_ins;
mod mishaps;
mod output;
mod person;
mod seeded;
