//! The lines that tell a person what a running agent is doing.

use super::{escape, terminal};
use crate::minor_failures::tolerate;
use crate::runner::{Event, Topic, TurnResult, TurnSummary};
use crate::types::{RefusedTool, TaskState, Usage};

const SHORT_COMMIT_CHARS: usize = 7;

pub fn describe_event(agent: &str, event: Event) -> String {
    match event {
        Event::Started { working_dir, log } => {
            format!("{agent} runs in {}, with its log in {}", working_dir.display(), log.display())
        }
        Event::Notice(words) => format!("{agent} {words}"),
        Event::Warning(warning) => warning,
        Event::TurnStarted(turn) => format!("{agent} starts {}", describe_turn(&turn)),
        Event::Refusal(RefusedTool { command, allow: Some(allow) }) => {
            let allow = shlex::try_quote(&allow).unwrap_or_default();
            format!("{agent} was refused: {command}. To permit it, add --allow {allow}")
        }
        Event::Refusal(RefusedTool { command, allow: None }) => format!("{agent} was refused: {command}"),
        Event::TurnEnded { turn, duration, usage, result } => {
            let mut line = format!("{agent} ends {}: {:.1} s", describe_turn(&turn), duration.as_secs_f32());
            if let Some(usage) = usage {
                line += &format!(", {}", describe_usage(&usage));
            }
            if !matches!(result, TurnResult::Done) {
                line += &format!(", {result}");
            }
            line
        }
        Event::HandedIn { id, commit, state } => {
            let commit: String = commit.chars().take(SHORT_COMMIT_CHARS).collect();
            let sequel = match state {
                TaskState::Review => ", which waits for its review",
                TaskState::Checking | TaskState::Landing => ", which waits for the merge queue",
                _ => "",
            };
            format!("{agent} has committed {id} as {commit}{sequel}")
        }
    }
}

fn describe_turn(turn: &TurnSummary) -> String {
    format!("turn {} ({})", turn.number, Topic::list(&turn.topics))
}

pub fn describe_usage(usage: &Usage) -> String {
    let tokens = format!("{} tokens in, {} out", usage.input_tokens, usage.output_tokens);
    match usage.micro_dollars {
        Some(micro_dollars) => format!("{tokens}, ${:.2}", micro_dollars as f64 / 1e6),
        None => tokens,
    }
}

/// The agent goes on working even if nobody reads these lines.
pub fn print_with_time(line: &str) {
    let time = jiff::Zoned::now().strftime("%H:%M:%S");
    tolerate("print what an agent is doing", terminal::print(&format!("{time} {}", escape::line(line))));
}
