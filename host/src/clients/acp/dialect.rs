//! Where the agents that we know differ from the protocol, or fill in what it leaves open.

use agent_client_protocol_schema::v1::Implementation;
use serde_json::Value;

use crate::clients::output::usage::{self, ClientUsage};
use crate::clients::output::{Cause, Trouble};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Dialect {
    Gemini,
    Copilot,
    OpenCode,
    #[default]
    Standard,
}

/// Something that the agent's program says in the place of its model.
pub enum Aside {
    Remark,
    Retry(Trouble),
    Failure(Trouble),
}

impl Dialect {
    pub fn of(agent: Option<&Implementation>) -> Self {
        match agent.map(|agent| agent.name.as_str()) {
            Some("gemini-cli") => Self::Gemini,
            Some("Copilot") => Self::Copilot,
            Some("OpenCode") => Self::OpenCode,
            _ => Self::Standard,
        }
    }

    /// The protocol has every agent take a server on stdio, but Copilot does not.
    pub fn needs_http(self) -> bool {
        self == Self::Copilot
    }

    /// Copilot reports even a failed login as a piece of an answer, and then ends its turn as if all were well.
    pub fn aside_in_message(self, text: &str) -> Option<Aside> {
        if self != Self::Copilot {
            return None;
        }
        Some(match text.split_once(": ")? {
            ("Error", message) => Aside::Failure(Trouble::of_api(status_in(message), message)),
            ("Info", message) if message.ends_with("Retrying...") => Aside::Retry(Trouble::new(Cause::Outage, message)),
            ("Info" | "Warning", _) => Aside::Remark,
            _ => return None,
        })
    }

    pub fn aside_in_thought(self, text: &str) -> Option<Aside> {
        (self == Self::Gemini && text.starts_with("[Retry ")).then(|| Aside::Retry(Trouble::of_api(None, text)))
    }

    /// The tokens in the answer to a prompt. The protocol has not settled these, so they are read as plain JSON.
    pub fn tokens(self, figures: &Value) -> Option<ClientUsage> {
        // OpenCode gives only those of its last request. Our plugin reports each.
        if !figures.is_object() || self == Self::OpenCode {
            return None;
        }
        let inputs = ["inputTokens", "cachedReadTokens", "cachedWriteTokens"];
        let outputs = ["outputTokens", "thoughtTokens"];
        let all_parts = usage::tokens(figures, &inputs, &outputs);
        // Only the total shows whether the cached tokens and the thoughts are counted apart from the others.
        let total = figures["totalTokens"].as_u64().unwrap_or(0);
        Some(match self {
            Self::Gemini => usage::tokens(figures, &inputs[..1], &outputs),
            _ if total >= all_parts.input.saturating_add(all_parts.output) => all_parts,
            _ => usage::tokens(figures, &inputs[..1], &outputs[..1]),
        })
    }
}

/// The HTTP status in `429 Too many`, `Last error: 400` or `(HTTP 401)`.
fn status_in(message: &str) -> Option<u64> {
    let after = |mark: &str| message.split_once(mark).map(|(_, rest)| rest);
    let places = [Some(message), after("Last error: "), after("HTTP ")];
    places.into_iter().flatten().find_map(|rest| rest.get(..3)?.parse().ok())
}
