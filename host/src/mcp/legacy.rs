//! `--legacy-tools`: the same operations under the names and errors of agent-communication-mcp.

use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::model::Tool;
use serde_json::json;

use crate::tools::{self, Entry};
use crate::{Error, ErrorKind};

pub const MAX_MESSAGE_CHARS: u64 = 2000;
pub const INSTRUCTIONS: &str = "Chat rooms shared with other agents. Enter a room before you send to it or wait in it. \
    @name addresses an agent. Wait for messages instead of polling.";

const PREFIX: &str = "agent_communication_";
const TOOLS: [&str; 10] = [
    "create_room",
    "list_rooms",
    "enter_room",
    "leave_room",
    "list_room_users",
    "send_message",
    "get_messages",
    "wait_for_messages",
    "get_status",
    "clear_room_messages",
];
/// This list has no tool that opens an attachment, so nobody could read one or give a verdict on it.
const HIDDEN_ARGUMENTS: [&str; 3] = ["attachment", "attachmentName", "verdict"];
/// These tools always gave the whole list, so they do not offer the arguments for paging.
const WHOLE_LISTS: [&str; 2] = ["list_rooms", "list_room_users"];

pub fn find(name: &str) -> Option<&'static Entry> {
    name.strip_prefix(PREFIX).filter(|name| TOOLS.contains(name)).and_then(tools::find)
}

/// Our tools under the original's names. This list is promised to gain nothing, whatever our own tools gain.
pub fn list(describe: impl Fn(&Entry) -> Tool) -> Vec<Tool> {
    let rename = |mut tool: Tool| {
        tool.name = format!("{PREFIX}{}", tool.name).into();
        if let Some(arguments) = Arc::make_mut(&mut tool.input_schema)["properties"].as_object_mut() {
            let is_paged = !WHOLE_LISTS.iter().any(|list| tool.name.ends_with(list));
            arguments.retain(|name, _| !HIDDEN_ARGUMENTS.contains(&name.as_str()));
            arguments.retain(|name, _| is_paged || !["limit", "offset"].contains(&name.as_str()));
        }
        tool
    };
    TOOLS.into_iter().filter_map(tools::find).map(describe).map(rename).collect()
}

pub fn error(Error { kind, code, message }: Error) -> ErrorData {
    let data = Some(json!({ "errorCode": code }));
    match kind {
        ErrorKind::Validation => ErrorData::invalid_params(format!("Validation error: {message}"), data),
        _ if kind == ErrorKind::Storage || code == "INTERNAL_ERROR" => ErrorData::internal_error(message, data),
        _ => ErrorData::invalid_params(message, data),
    }
}
