//! A client that we support.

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
