//! Understanding what a client prints during a turn without a terminal, and what it leaves in its own files.

pub mod claude;
pub mod codex;
pub mod copilot;
pub mod gemini;
pub mod lines;
pub mod opencode;
pub mod usage;

mod calls;
mod records;
mod report;
mod reset_time;
mod text;
mod trouble;

use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::Value;

pub use calls::ToolCall;
pub use report::{Observation, TurnReport};
pub use text::one_line;
pub use trouble::{Cause, Trouble};

pub trait Output: Sync {
    /// A reader for one turn.
    fn reader(&self) -> Box<dyn Reader>;

    /// What the user must do about a login that has expired or is missing.
    fn login_advice(&self) -> &'static str;

    /// What the user must do about [`Cause::Untrusted`].
    fn trust_advice(&self) -> &'static str {
        "Start the client there once, and trust the folder."
    }

    /// Parts of what it says on stderr when it cannot begin a turn.
    fn startup_messages(&self) -> &'static [(&'static str, Cause)];

    fn reports_dollars(&self) -> bool {
        false
    }

    /// Whether the client has lost this session, for one that would silently begin an empty one in its place.
    fn has_lost(&self, _session: &str) -> bool {
        false
    }
}

pub trait Reader: Send {
    /// Adds what one line of the client's stdout says to `report`.
    fn read_line(&mut self, line: &Value, report: &mut TurnReport);

    fn read_stderr(&mut self, _line: &str, _report: &mut TurnReport) {}

    /// The lines that are now to be written to a client that holds a dialogue.
    fn take_input(&mut self) -> String {
        String::new()
    }

    /// Asks such a client to end its turn. Gives whether a result is then to be expected.
    fn ask_to_stop(&mut self) -> bool {
        false
    }

    /// Reads what the client would delete when it is told to end.
    fn before_ending(&mut self, _turn: &TurnFacts, _report: &mut TurnReport) {}

    /// Adds what the client has left in its files, and what its exit code says.
    fn after_exit(&mut self, _turn: &TurnFacts, _exit_code: Option<i32>, _report: &mut TurnReport) {}
}

pub struct TurnFacts {
    /// What a client has recorded before this time belongs to earlier turns.
    pub started: Timestamp,
    pub scratch_dir: PathBuf,
    pub is_resumed: bool,
}
