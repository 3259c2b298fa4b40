//! Black-box tests of the real binary and the real component.

mod bulk;
mod cli;
mod concurrency;
mod delivery;
mod files;
mod index;
mod legacy;
mod messaging;
mod presence;
mod protocol;
mod resources;
mod sandbox;
mod sdks;
mod search;
