//! A client that we support.

use std::ffi::OsString;
use std::ops::Deref;

use super::headless::Headless;
use super::hooks::Hooks;
use super::profile::Profile;

/// A coding agent's client, such as Claude Code. It dereferences to its [`Profile`].
#[derive(Clone, Copy)]
pub struct Client {
    pub profile: &'static Profile,
    pub hooks: &'static dyn Hooks,
    /// `None` if the client cannot run without a terminal.
    pub headless: Option<&'static dyn Headless>,
}

impl Deref for Client {
    type Target = Profile;

    fn deref(&self) -> &Profile {
        self.profile
    }
}

/// What `run` can start.
#[derive(Clone, Copy)]
pub enum RunClient {
    Known(Client),
    /// Any agent that speaks the Agent Client Protocol. The user's arguments are its whole command.
    Acp,
}

impl RunClient {
    /// Its name after `run`, and in the team's file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Known(client) => client.profile.name,
            Self::Acp => "acp",
        }
    }

    /// The program that it starts, given the user's arguments.
    pub fn program(self, arguments: &[OsString]) -> String {
        match (self, arguments.first()) {
            (Self::Acp, Some(program)) => program.to_string_lossy().into(),
            _ => self.name().into(),
        }
    }
}
