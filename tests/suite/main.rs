//! Black-box tests of the real binary and the real component.

mod bulk;
mod cli;
mod concurrency;
mod delivery;
mod embedding;
mod files;
mod hooks;
mod http;
mod index;
mod legacy;
mod library;
mod messaging;
mod packages;
mod presence;
mod protocol;
mod resources;
mod sandbox;
mod sdks;
mod search;
mod setup;
mod teamwork;
