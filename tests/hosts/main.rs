//! The components in real WASM hosts, beside a native server on the same directory. `make test-hosts` runs these.

#![cfg(unix)]

mod home;
mod plugin;
mod wasmtime;
mod wassette;
