//! Shows the lines of an agent's journal to people.

use anstyle::Style;

use super::escape;
use super::running::describe_usage;
use super::time::local_time;
use crate::runner::TurnResult;
use crate::runner::journal::{Happening, Line, shorten};
use crate::types::Usage;

const DIM: Style = Style::new().dimmed();
const BOLD: Style = Style::new().bold();
/// Only our own lines begin at the margin, so that an agent's words cannot pass for one.
const INDENT: &str = "    ";
const SHOWN_PROMPT_CHARS: usize = 800;

pub fn render(line: &Line, agent: &str) -> String {
    let block = |text: &str| escape::block(text, INDENT);
    let words = match &line.happening {
        Happening::TurnStarted { turn, reason, prompt, .. } => {
            let prompt = block(&shorten(&readable(prompt), SHOWN_PROMPT_CHARS));
            format!("{BOLD}starts turn {turn} ({}){BOLD:#}\n{INDENT}{DIM}{prompt}{DIM:#}", escape::line(reason))
        }
        Happening::Said { text } => format!("says: {}", block(text)),
        Happening::Action { text } => format!("does: {}", block(text)),
        Happening::Refusal { text } => format!("was refused: {}", block(text)),
        Happening::Notice { text } => block(text),
        Happening::TurnEnded { result, milliseconds, input_tokens, output_tokens, micro_dollars } => {
            let mut words = format!("{BOLD}ends its turn{BOLD:#}: {:.1} s", *milliseconds as f64 / 1000.0);
            if let (Some(input_tokens), Some(output_tokens)) = (*input_tokens, *output_tokens) {
                let usage = Usage { input_tokens, output_tokens, micro_dollars: *micro_dollars };
                words += &format!(", {}", describe_usage(&usage));
            }
            if *result != TurnResult::Done.to_string() {
                words += &format!(", {}", block(result));
            }
            words
        }
        Happening::TurnLost => "is started again: its last turn was cut off".into(),
    };
    format!("{DIM}{}{DIM:#} {} {words}", local_time(&line.time), escape::line(agent))
}

/// Undoes the escapes that keep a client from acting on a prompt's words, and leaves out its blank lines.
fn readable(prompt: &str) -> String {
    prompt.replace(r"\u0040", "@").replace(r"\u0024", "$").replace(r"\u003c", "<").replace("\n\n", "\n")
}
