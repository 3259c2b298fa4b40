//! Why a turn has failed, or is held up.

use jiff::Timestamp;

use super::reset_time;
use super::text::one_line;

#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    RateLimit,
    UsageLimit,
    /// The API is overloaded, or cannot be reached.
    Outage,
    Login,
    NoCredit,
    Untrusted,
    TooLong,
    LostSession,
    /// The client's own files are missing, as they are for a moment during an update.
    NotInstalled,
    Unknown,
}

#[derive(Clone)]
pub struct Trouble {
    pub cause: Cause,
    /// The client's words, as one short line.
    pub message: String,
    /// When it passes, or when the client will try again.
    pub until: Option<Timestamp>,
}

/// These say more than a status does: 429 may mean a minute's wait, a day's, or an empty account.
const PRECISE_WORDS: [(Cause, &[&str]); 4] = [
    (Cause::NoCredit, &["credit balance is too low", "insufficient_quota", "quota exceeded. check your plan"]),
    (Cause::UsageLimit, &["usage limit", "usage_limit", "daily quota", "exhausted your capacity"]),
    (
        Cause::TooLong,
        &[
            "prompt is too long",
            "context window",
            "context_length_exceeded",
            "maximum context length",
            "exceeds the maximum number of tokens",
        ],
    ),
    (Cause::Login, &["not logged in", "sign in again", "log in again", "api key not valid", "invalid_grant"]),
];
/// These count only for an error that has no status.
const VAGUE_WORDS: [(Cause, &[&str]); 2] = [
    (Cause::RateLimit, &["rate limit", "too many requests", "resource has been exhausted", "current quota"]),
    (
        Cause::Outage,
        &[
            "overloaded",
            "at capacity",
            "high demand",
            "connection error",
            "connection failed",
            "unable to connect",
            "cannot connect",
            "could not connect",
            "fetch failed",
            "error sending request",
            "request timed out",
            "stream disconnected",
            "econnrefused",
            "econnreset",
            "enotfound",
        ],
    ),
];

impl Trouble {
    pub fn new(cause: Cause, message: &str) -> Self {
        Self { cause, message: one_line(message), until: None }
    }

    /// Reads an error of a model's API, as a client passes it on. It must not be given other text, such as a tool's
    /// output, in which the same words would mean something else.
    pub fn of_api(status: Option<u64>, message: &str) -> Self {
        let text = message.to_lowercase();
        let otherwise = match status.or_else(|| status_in(&text)) {
            Some(status) => Cause::of_status(status),
            None => cause_by_words(&VAGUE_WORDS, &text).unwrap_or(Cause::Unknown),
        };
        let cause = cause_by_words(&PRECISE_WORDS, &text).unwrap_or(otherwise);
        Self { until: reset_time::find(&text), ..Self::new(cause, message) }
    }
}

impl Cause {
    pub fn of_status(http_status: u64) -> Self {
        match http_status {
            401 | 403 => Self::Login,
            402 => Self::NoCredit,
            413 => Self::TooLong,
            429 => Self::RateLimit,
            408 | 500..=599 => Self::Outage,
            _ => Self::Unknown,
        }
    }

    /// For a cause that passes by itself, the words that follow "waits for".
    pub fn awaited(self) -> Option<&'static str> {
        match self {
            Self::RateLimit => Some("its rate limit"),
            Self::UsageLimit => Some("its usage limit"),
            Self::Outage => Some("its model's API to answer again"),
            _ => None,
        }
    }
}

fn cause_by_words(table: &[(Cause, &[&str])], text: &str) -> Option<Cause> {
    table.iter().find(|(_, phrases)| phrases.iter().any(|phrase| text.contains(phrase))).map(|(cause, _)| *cause)
}

/// The number in `last status: 429` or `unexpected status 503`.
fn status_in(text: &str) -> Option<u64> {
    text.split("status").skip(1).find_map(|rest| rest.trim_start_matches([':', ' ']).get(..3)?.parse().ok())
}
