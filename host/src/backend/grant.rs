//! What an access token allows, and whether it is still valid.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::env::NamedDuration;

/// How often the token of an open request is checked while nothing else happens.
pub const REVOCATION_CHECK: NamedDuration = NamedDuration::new("revocation-check", Duration::from_secs(1));

/// What is stored about a token.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    /// The name under which the token's holder acts.
    pub name: String,
    /// Whether the token may delete things.
    pub admin: bool,
    /// Whether `serve` made the token, for the link that signs in to the page.
    pub sign_in: bool,
    /// Whether the holder is a person and not an agent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub person: bool,
    pub created_at: String,
    /// The only rooms that the token can reach. If this is empty, it reaches all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rooms: Vec<String>,
}

impl Grant {
    pub fn new(name: String) -> Self {
        let created_at = format!("{:.3}", jiff::Timestamp::now());
        Self { name, admin: false, sign_in: false, person: false, created_at, rooms: Vec::new() }
    }

    pub fn parse(json: &[u8]) -> Option<Self> {
        serde_json::from_slice(json).ok()
    }
}

/// Tells whether a token has been revoked since it was accepted. It is cheap enough to ask at every step of a request.
pub struct Validity(Box<dyn Fn() -> bool + Send + Sync>);

impl Validity {
    pub fn new(is_valid: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self(Box::new(is_valid))
    }

    pub fn is_valid(&self) -> bool {
        self.0()
    }
}
