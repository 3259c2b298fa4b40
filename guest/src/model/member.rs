//! What a room keeps about a member, and a change to that.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::position::Position;
use super::run::RunRecord;

/// A room's members by name, including those who have left.
pub type Members = BTreeMap<String, Member>;

#[derive(Clone, Default)]
pub struct Member {
    /// When it last joined.
    pub joined_at: String,
    pub left: bool,
    pub profile: Option<Profile>,
    /// What it has read. A member taken over from agent-communication-mcp has none until it reads something.
    pub position: Option<Position>,
    /// Its claims, some of which may have expired or be only [requests](Claim::request).
    pub claims: Vec<Claim>,
    /// Present once `run` has started it in this room.
    pub run: Option<Box<RunRecord>>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    pub key: String,
    pub expires_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Claim {
    /// Says that a member wants a key, which it is about to claim or is waiting for. A request is stored as a claim
    /// that has always been expired, so that it binds nobody, not even under an older server.
    pub fn request(key: &str) -> Self {
        Self { key: key.into(), expires_ms: 0, note: None }
    }

    pub fn is_request(&self) -> bool {
        self.expires_ms == 0
    }
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Profile {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capabilities: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Box<RawValue>>,
}

/// New values for some parts of a member.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joined_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Profile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claims: Option<Vec<Claim>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<Box<RunRecord>>,
}

impl Change {
    pub fn to(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// The change that sets every part of a member.
    pub fn whole(name: &str, member: &Member) -> Self {
        let Member { joined_at, left, profile, position, claims, run } = member.clone();
        Self {
            name: name.into(),
            joined_at: Some(joined_at),
            left: Some(left),
            profile,
            position,
            claims: Some(claims),
            run,
        }
    }

    pub fn is_join(&self) -> bool {
        self.joined_at.is_some()
    }

    pub fn moves_only_position(&self) -> bool {
        let Self { name: _, position: _, joined_at, left, profile, claims, run } = self;
        joined_at.is_none() && left.is_none() && profile.is_none() && claims.is_none() && run.is_none()
    }

    pub fn apply(self, members: &mut Members) {
        let old = members.remove(&self.name).unwrap_or_default();
        let new = Member {
            joined_at: self.joined_at.unwrap_or(old.joined_at),
            left: self.left.unwrap_or(old.left),
            profile: self.profile.or(old.profile),
            position: self.position.or(old.position),
            claims: self.claims.unwrap_or(old.claims),
            run: self.run.or(old.run),
        };
        members.insert(self.name, new);
    }
}
