//! `run`, with a script in a client's place. `tests/live` has the real clients.

pub mod agent;
pub mod troubles;

#[cfg(unix)]
mod acp;
pub mod board;
mod bounds;
mod intents;
mod journal;
mod outages;
mod outputs;
mod permissions;
mod played;
mod processes;
mod prompts;
mod token_budget;
mod tools;
mod turns;
mod until_done;
