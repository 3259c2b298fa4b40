//! Which conversation has which agent name, and which messages its model has seen.
//!
//! A client runs our server and each of our hooks as separate processes. They share what they know through small
//! files, the [`SessionStore`].

pub mod evidence;
pub mod frame;

mod conversation;
mod names;
mod prompt_mail;
mod store;

pub use conversation::Conversation;
pub use names::{ConfiguredName, Identity};
pub use prompt_mail::PromptMail;
pub use store::{Record, SessionStore};
