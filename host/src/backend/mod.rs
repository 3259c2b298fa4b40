//! What a store needs of its host, beside the sandbox.

pub mod files;
pub mod queues;
