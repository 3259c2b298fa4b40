//! Black-box tests of the real binary and the real component.

mod bulk;
mod cli;
mod concurrency;
mod delivery;
mod docs;
mod doctor;
mod embedding;
mod files;
mod frozen;
mod hooks;
mod http;
mod index;
mod legacy;
mod library;
mod limits;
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
