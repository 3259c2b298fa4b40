//! The tool of the `search` interface.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Call, Effect, Tool};
use crate::Result;
use crate::tools::wire;
use crate::types::SearchQuery;

/// Search message text in one room or all, newest first.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SearchMessages {
    /// Words that must all occur, in any case
    query: String,
    room_name: Option<String>,
    /// The sender
    from: Option<String>,
    /// ISO date or time
    since: Option<String>,
    /// ISO date or time, inclusive
    until: Option<String>,
    /// Take query as a regular expression
    regex: Option<bool>,
    /// Look in attachments too
    attachments: Option<bool>,
    /// Default 50
    #[schemars(range(min = 1))]
    limit: Option<u32>,
    /// From the previous page
    cursor: Option<String>,
}

impl Tool for SearchMessages {
    const NAME: &str = "search_messages";
    const EFFECT: Effect = Effect::Reads;
    const SLOW: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let Self { query, room_name, from, since, until, regex, attachments, limit, cursor } = self;
        let query = SearchQuery { query, room_name, sender: from, since, until, regex, attachments, limit, cursor };
        call.rooms.search_messages(&query).await.map(wire::to_value)
    }
}
