//! Which tools an agent is offered under `run`, and which of their arguments.
//!
//! A model is sent the list with every request, so each role has only what its work needs. An argument that is not
//! listed here is still accepted.

use crate::types::Role;

/// A tool, as a role sees it.
pub struct Offer {
    pub tool: &'static str,
    pub arguments: &'static [&'static str],
}

const fn offer(tool: &'static str, arguments: &'static [&'static str]) -> Offer {
    Offer { tool, arguments }
}

/// Mail comes from all of an agent's rooms, so the tools that read and answer it can name another room.
const FOR_EVERY_ROLE: &[Offer] = &[
    offer("send_message", &["roomName", "message", "replyTo", "expectsReply", "attachment", "verdict"]),
    offer("get_messages", &["roomName", "limit", "before", "after", "thread"]),
    offer("read_attachment", &["roomName", "message", "offset"]),
    offer("catch_up", &[]),
    offer("list_tasks", &["id", "state", "offset"]),
];

const FOR_THOSE_WHO_EDIT: &[Offer] =
    &[offer("claim", &["keys", "ttl", "note", "timeout"]), offer("release", &["keys"])];

const FOR_A_WORKER: &[Offer] =
    &[offer("update_task", &["id", "state", "note", "attachment", "paths", "attachmentSeq"])];

const FOR_A_REVIEWER: &[Offer] = &[offer("update_task", &["id", "state", "note", "attachmentSeq"])];

const FOR_A_LEAD: &[Offer] = &[
    offer("add_tasks", &["tasks"]),
    offer("update_task", &["id", "state", "note", "for", "needs", "text", "paths", "reviewer", "attachmentSeq"]),
    offer("list_room_users", &[]),
    offer("search_messages", &["query", "roomName", "from", "attachments", "cursor"]),
];

pub fn offers(role: Role) -> impl Iterator<Item = &'static Offer> {
    let groups: &'static [&'static [Offer]] = match role {
        Role::Worker => &[FOR_EVERY_ROLE, FOR_THOSE_WHO_EDIT, FOR_A_WORKER],
        Role::Reviewer => &[FOR_EVERY_ROLE, FOR_A_REVIEWER],
        Role::Lead => &[FOR_EVERY_ROLE, FOR_THOSE_WHO_EDIT, FOR_A_LEAD],
    };
    groups.iter().copied().flatten()
}

pub fn tools_of(role: Role) -> Vec<&'static str> {
    offers(role).map(|offer| offer.tool).collect()
}

/// What replaces the description of a tool or of one of its arguments, where the usual one would cost needless calls.
pub fn description(tool: &str, argument: Option<&str>) -> Option<&'static str> {
    Some(match (tool, argument) {
        ("claim", None) => "Reserve paths that you edit outside a task. You get all or none. Claiming again renews.",
        ("claim", Some("keys")) => "Paths or globs from the repository's root; src/ covers all below it",
        ("release", None) => "Give up what you have claimed. A task's paths are freed when it ends.",
        ("catch_up", None) => "Your rooms in brief: messages to you, open requests, pins and who is online.",
        _ => return None,
    })
}

/// What an agent can do after an error with this code. The component leaves that out where it depends on the tools
/// that the agent has.
pub fn advice_after(code: &str, is_under_run: bool) -> Option<&'static str> {
    Some(match (code, is_under_run) {
        ("ROOM_PAUSED", false) => "wait_for_messages returns when it is resumed.",
        ("ROOM_PAUSED", true) => "End your turn: you are started again when it is resumed.",
        ("HAND_IN_CHANGED", false) => "Call take_task, read what it gives, and judge that.",
        ("HAND_IN_CHANGED", true) => {
            "Read it with read_attachment and give its seq as attachmentSeq, or end your turn."
        }
        _ => return None,
    })
}

/// What an agent is to do instead of calling a tool that its role lacks.
pub fn alternative_to(tool: &str, role: Role) -> &'static str {
    match tool {
        "take_task" if role == Role::Lead => "Others take the tasks. End your turn: you are started again for mail.",
        "take_task" | "wait_for_messages" => "End your turn: you are started again for mail or a task.",
        "enter_room" => "You are in your room already.",
        "leave_room" => "When you have nothing to do, end your turn.",
        "add_tasks" => "Ask the lead or a person for it, with send_message.",
        "claim" | "release" => "Say what must change in a note, with update_task.",
        "send_messages" => "Use send_message for each.",
        "search_messages" | "get_message_count" => "Read the history with get_messages.",
        "list_rooms" | "list_room_users" | "get_status" => "catch_up gives your rooms, and who is online there.",
        _ => "Ask a person for it, with send_message.",
    }
}
