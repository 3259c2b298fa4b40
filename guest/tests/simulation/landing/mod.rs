//! The rules of a room that lands work.

mod faults;
mod queue;
mod rounds;
mod states;
mod timeline;
