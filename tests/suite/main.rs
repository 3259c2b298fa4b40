//! Black-box tests of the real binary and the real component.

mod cli;
mod concurrency;
mod files;
mod messaging;
mod protocol;
mod sandbox;
mod sdks;
