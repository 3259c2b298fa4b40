//! Formats that several clients share.

use serde_json::{Value, json};

use crate::clients::event::HookEvent;

/// The output of a hook that adds `text` to what the model sees.
pub fn additional_context(event: &HookEvent, text: &str) -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": event.hook_event_name, "additionalContext": text } })
}

/// The output of a hook that refuses a tool call.
pub fn permission_denied(reason: &str) -> Value {
    json!({
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }
    })
}

/// The files that a patch changes, in the patch format of OpenAI's models.
pub fn patched_paths(patch: &str) -> Vec<String> {
    let headers = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
    let path_in = |line: &str| headers.iter().find_map(|header| line.trim().strip_prefix(header).map(String::from));
    patch.lines().filter_map(path_in).collect()
}
