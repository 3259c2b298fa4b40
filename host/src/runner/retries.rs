//! What follows an attempt at a turn that did not succeed: which troubles pass, and how long each is waited for.

use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::driver::Outcome;
use crate::env::NamedDuration;

/// The pauses before a failed turn is tried again. When they are used up, the runner gives up.
const FAILURE_PAUSES: [NamedDuration; 2] = [
    NamedDuration::new("first-retry-pause", Duration::from_secs(2)),
    NamedDuration::new("second-retry-pause", Duration::from_secs(10)),
];
/// A limit with no time is waited for with pauses that double from the first to the longest.
const FIRST_LIMIT_PAUSE: NamedDuration = NamedDuration::new("first-limit-pause", Duration::from_secs(5));
const LONGEST_LIMIT_PAUSE: Duration = Duration::from_secs(600);
const LONGEST_LIMIT: NamedDuration = NamedDuration::new("longest-limit", Duration::from_secs(12 * 3600));
const MISSING_CLIENT_PAUSE: NamedDuration = NamedDuration::new("missing-client-pause", Duration::from_secs(2));
const LONGEST_MISSING_CLIENT: NamedDuration = NamedDuration::new("longest-missing-client", Duration::from_secs(60));

pub enum Remedy {
    /// Try again at that time. The words say what the agent waits for, and follow its name.
    Wait {
        until: Timestamp,
        words: String,
    },
    NewConversation {
        reason: String,
    },
    GiveUp {
        reason: String,
    },
}

/// What has gone wrong so far in the attempts at one turn.
pub struct Retries {
    client_name: String,
    /// Whether the turn began by continuing a conversation, and no new one has been tried since.
    may_blame_conversation: bool,
    failures: usize,
    limits: u32,
    limited_since: Option<Timestamp>,
    missing_since: Option<Timestamp>,
    has_renewed_conversation: bool,
}

impl Retries {
    pub fn new(client_name: String, is_resuming: bool) -> Self {
        Self {
            client_name,
            may_blame_conversation: is_resuming,
            failures: 0,
            limits: 0,
            limited_since: None,
            missing_since: None,
            has_renewed_conversation: false,
        }
    }

    /// Gives `None` for an outcome that needs no further attempt. `has_worked` says whether the model has done
    /// anything in the attempt.
    pub fn remedy(&mut self, outcome: Outcome, has_worked: bool) -> Option<Remedy> {
        if has_worked {
            // Any earlier limit had passed, so the next one is waited for afresh.
            self.limits = 0;
            self.limited_since = None;
        }
        if !matches!(outcome, Outcome::CannotStart { .. }) {
            self.missing_since = None;
        }
        Some(match outcome {
            Outcome::Done | Outcome::Stopped => return None,
            Outcome::Limited { what, until } => self.after_limit(what, until),
            Outcome::PersonNeeded { advice } => Remedy::GiveUp { reason: advice },
            Outcome::CannotStart { reason } => self.after_missing_client(reason),
            Outcome::ConversationUnusable { reason } => self.after_unusable_conversation(reason),
            Outcome::Failed { reason } => self.after_failure(reason),
        })
    }

    fn after_limit(&mut self, what: &str, given_time: Option<Timestamp>) -> Remedy {
        let now = Timestamp::now();
        let pause = FIRST_LIMIT_PAUSE.get().saturating_mul(2u32.saturating_pow(self.limits)).min(LONGEST_LIMIT_PAUSE);
        self.limits += 1;
        // A time that has passed already would make us spin.
        let until = given_time.filter(|time| *time > now).unwrap_or(now + pause);
        let words = format!("waits for {what}, until {}", local_time(until));
        if until > *self.limited_since.get_or_insert(now) + LONGEST_LIMIT.get() {
            let reason = format!("it would have to wait more than 12 hours for {what}, until {}", local_time(until));
            return Remedy::GiveUp { reason };
        }
        Remedy::Wait { until, words }
    }

    fn after_missing_client(&mut self, reason: String) -> Remedy {
        let now = Timestamp::now();
        if now >= *self.missing_since.get_or_insert(now) + LONGEST_MISSING_CLIENT.get() {
            return Remedy::GiveUp { reason };
        }
        let words = format!("waits for {} to be installed again", self.client_name);
        Remedy::Wait { until: now + MISSING_CLIENT_PAUSE.get(), words }
    }

    /// A long task may fill several conversations, but only the first new one is free. Otherwise a prompt that fits
    /// in none would be tried for ever.
    fn after_unusable_conversation(&mut self, reason: String) -> Remedy {
        self.may_blame_conversation = false;
        if self.has_renewed_conversation {
            self.failures += 1;
        }
        self.has_renewed_conversation = true;
        if self.failures > FAILURE_PAUSES.len() {
            return self.give_up(&reason);
        }
        Remedy::NewConversation { reason }
    }

    fn after_failure(&mut self, reason: String) -> Remedy {
        self.failures += 1;
        if let Some(pause) = FAILURE_PAUSES.get(self.failures - 1) {
            return Remedy::Wait { until: Timestamp::now() + pause.get(), words: "waits to try its turn again".into() };
        }
        if std::mem::take(&mut self.may_blame_conversation) {
            return Remedy::NewConversation { reason: "its last one fails whenever it is resumed".into() };
        }
        self.give_up(&reason)
    }

    fn give_up(&self, reason: &str) -> Remedy {
        Remedy::GiveUp { reason: format!("{} failed {} times in a row: {reason}", self.client_name, self.failures) }
    }
}

/// The time of day, with the date if that could be in doubt.
fn local_time(time: Timestamp) -> String {
    let is_far = time.duration_since(Timestamp::now()) > SignedDuration::from_hours(12);
    let format = if is_far { "%Y-%m-%d %H:%M" } else { "%H:%M:%S" };
    time.to_zoned(TimeZone::system()).strftime(format).to_string()
}
