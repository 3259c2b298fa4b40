//! How the tools differ for an agent that `run` has started: it has those of its role, and its room is implied.

use std::fmt;
use std::str::FromStr;

use rmcp::model::JsonObject;
use serde_json::Value;

use super::arguments::Arguments;
use super::roles::{self, Offer};
use super::schema;
use super::table::Entry;
use crate::types::Role;
use crate::{Error, Result};

/// What a runner tells the server and the hooks of its agent's client. As text it is `ROLE:ROOM:AGENT`.
#[derive(Clone)]
pub struct RunScope {
    pub role: Role,
    pub room: String,
    pub agent: String,
}

impl RunScope {
    pub fn tool_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        roles::offers(self.role).map(|offer| offer.tool)
    }

    pub fn has_tool(&self, name: &str) -> bool {
        self.offer(name).is_some()
    }

    fn offer(&self, tool: &str) -> Option<&'static Offer> {
        roles::offers(self.role).find(|offer| offer.tool == tool)
    }

    /// Refuses a tool that the role lacks. For any other, it gives the arguments with the room filled in.
    pub(super) fn admit(&self, tool: &Entry, json: &str) -> Result<Arguments> {
        if !self.has_tool(tool.name) {
            let alternative = roles::alternative_to(tool.name, self.role);
            return Err(Error::forbidden(format!("a {} does not have this tool. {alternative}", self.role)));
        }
        let mut arguments = Arguments::parse(json, tool.schema())?;
        let is_blank = arguments.text("roomName").is_some_and(|room| room.trim().is_empty());
        // A tool that can do without a room goes on covering all of them.
        if schema::requires(tool.schema(), "roomName") && (is_blank || !arguments.has("roomName")) {
            arguments.set("roomName", &self.room);
        }
        // Only the runner takes tasks, since it must first prepare the worktree and the conversation for each.
        arguments.remove("next");
        Ok(arguments)
    }

    /// Cuts a published schema down to the arguments that the role is offered.
    pub(super) fn narrow(&self, tool: &Entry, published: &mut JsonObject) {
        let offered = self.offer(tool.name).map(|offer| offer.arguments).unwrap_or_default();
        if let Some(description) = roles::description(tool.name, None) {
            published.insert("description".into(), description.into());
        }
        if let Some(Value::Object(properties)) = published.get_mut("properties") {
            properties.retain(|name, _| offered.contains(&name.as_str()));
            for (name, property) in properties.iter_mut() {
                if let Some(description) = roles::description(tool.name, Some(name.as_str())) {
                    property["description"] = description.into();
                }
            }
            if let Some(room) = properties.get_mut("roomName")
                && schema::requires(tool.schema(), "roomName")
            {
                room["description"] = "Omit for your own".into();
            }
        }
        if let Some(Value::Array(required)) = published.get_mut("required") {
            required.retain(|name| name != "roomName" && name != "agentName");
            if required.is_empty() {
                published.shift_remove("required");
            }
        }
    }
}

impl fmt::Display for RunScope {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.role, self.room, self.agent)
    }
}

impl FromStr for RunScope {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // Only the agent's name can hold a colon.
        let [role, room, agent] = Vec::from_iter(text.splitn(3, ':'))[..] else {
            return Err(Error::validation("it must be ROLE:ROOM:AGENT"));
        };
        Ok(Self { role: Role::parse("the role", role)?, room: room.into(), agent: agent.into() })
    }
}
