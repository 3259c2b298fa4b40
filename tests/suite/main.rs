//! Black-box tests of the real binary and the real component.

mod cli;
mod concurrency;
mod delivery;
mod files;
mod legacy;
mod messaging;
mod presence;
mod protocol;
mod resources;
mod sandbox;
mod sdks;
