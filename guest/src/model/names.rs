//! Names that have passed validation. Paths are built from nothing else.

use std::fmt;
use std::ops::Deref;

use crate::model::error::{Error, Result};
use crate::model::mentions;
use crate::model::validate;

const MAX_NAME_CHARS: usize = 50;

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct RoomName(String);

impl RoomName {
    pub fn parse(name: &str) -> Result<Self> {
        validate::length("roomName", name, 1..=MAX_NAME_CHARS)?;
        if !name.bytes().all(mentions::is_name_byte) {
            return Err(Error::validation(format!("roomName {name:?} may contain only A-Z, a-z, 0-9, _ and -")));
        }
        Ok(Self(name.into()))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct AgentName(String);

impl AgentName {
    pub fn parse(name: &str) -> Result<Self> {
        Self::parse_as("agentName", name)
    }

    pub fn parse_as(field: &str, name: &str) -> Result<Self> {
        validate::label(field, name, MAX_NAME_CHARS)?;
        Ok(Self(name.into()))
    }
}

macro_rules! read_as_text {
    ($($name:ty),*) => {$(
        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    )*};
}

read_as_text!(RoomName, AgentName);
