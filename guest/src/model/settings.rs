//! The settings that `wit/world.wit` documents.

use std::ops::RangeInclusive;

use crate::model::error::{Error, Result};
use crate::model::names::RoomName;
use crate::model::validate;

#[derive(Clone, Debug)]
pub struct Settings {
    pub max_message_chars: usize,
    pub sync: bool,
    pub require_entry: bool,
    pub lock_timeout_ms: u64,
    pub step_ms: Option<u64>,
    pub only_rooms: Option<Vec<RoomName>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_message_chars: 1000,
            sync: false,
            require_entry: false,
            lock_timeout_ms: 5000,
            step_ms: None,
            only_rooms: None,
        }
    }
}

impl Settings {
    pub fn from_environment(variables: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        let mut settings = Self::default();
        for (name, value) in variables {
            match name.as_str() {
                "AGENT_COMM_MAX_MESSAGE_CHARS" => {
                    settings.max_message_chars = number(&name, &value, 1..=65_536)? as usize
                }
                "AGENT_COMM_REQUIRE_ENTRY" => settings.require_entry = switch(&name, &value)?,
                "AGENT_COMM_SYNC" => settings.sync = switch(&name, &value)?,
                "AGENT_COMM_LOCK_TIMEOUT" => settings.lock_timeout_ms = number(&name, &value, 0..=3_600_000)?,
                "AGENT_COMM_STEP_MS" => settings.step_ms = Some(number(&name, &value, 0..=3_600_000)?),
                "AGENT_COMM_ONLY_ROOMS" => {
                    settings.only_rooms = Some(value.split(' ').map(RoomName::parse).collect::<Result<_>>()?)
                }
                _ => {}
            }
        }
        Ok(settings)
    }
}

fn number(name: &str, value: &str, range: RangeInclusive<u64>) -> Result<u64> {
    let number =
        value.parse().map_err(|_| Error::validation(format!("{name} must be a whole number, not {value:?}")))?;
    validate::within(name, number, range)
}

fn switch(name: &str, value: &str) -> Result<bool> {
    match value {
        "true" | "1" => Ok(true),
        "false" | "0" | "" => Ok(false),
        _ => Err(Error::validation(format!("{name} must be true or false, not {value:?}"))),
    }
}
