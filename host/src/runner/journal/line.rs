//! One line of a journal, as it is stored and as `log --json` prints it.

use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize)]
pub struct Line {
    /// In the form of RFC 3339.
    pub time: String,
    #[serde(flatten)]
    pub happening: Happening,
}

#[derive(Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Happening {
    TurnStarted {
        /// Each run counts from 1, and another attempt at a turn keeps its number.
        turn: u32,
        reason: String,
        task: Option<String>,
        prompt: String,
    },
    Said {
        text: String,
    },
    Action {
        text: String,
    },
    Refusal {
        text: String,
    },
    /// Words that follow the agent's name.
    Notice {
        text: String,
    },
    TurnEnded {
        result: String,
        milliseconds: u64,
        input_tokens: Option<u64>,
        output_tokens: Option<u64>,
        micro_dollars: Option<u64>,
    },
    /// A later run has found that the last turn has no end, because its runner was killed.
    TurnLost,
}

/// Leaves out the middle of a long text. Most of what is kept is the end, where a prompt has its task and its mail.
pub fn shorten(text: &str, max_chars: usize) -> String {
    let chars = text.chars().count();
    if chars <= max_chars {
        return text.into();
    }
    let offset_of = |index| text.char_indices().nth(index).map_or(text.len(), |(offset, _)| offset);
    let start_chars = max_chars / 4;
    let end_chars = max_chars - start_chars;
    format!("{} […] {}", &text[..offset_of(start_chars)], &text[offset_of(chars - end_chars)..])
}
