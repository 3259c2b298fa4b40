//! Finding in a client's prose when a limit passes.

use jiff::civil::{DateTime, Time};
use jiff::{SignedDuration, Span, Timestamp, Zoned};

/// A duration follows these, as in `try again in 3 hours 12 minutes` or `reset after 2h3m4s`.
const BEFORE_DURATION: [&str; 5] = ["try again in ", "retry in ", "retrying after ", "reset in ", "reset after "];
/// A local time follows this, as in `try again at 6:31 AM` or `try again at Jan 3rd, 2027 6:31 AM`.
const BEFORE_TIME: &str = "try again at ";
const MAX_WORDS: usize = 8;

/// `text` must be in lower case.
pub fn find(text: &str) -> Option<Timestamp> {
    let now = Zoned::now();
    if let Some((_, rest)) = text.split_once(BEFORE_TIME) {
        // The seconds are left out, so the limit may hold until that minute is over.
        let minute = longest_reading(rest, |words| local_time(words, &now))?;
        return minute.checked_add(SignedDuration::from_mins(1)).ok();
    }
    let (_, rest) = BEFORE_DURATION.iter().find_map(|words| text.split_once(words))?;
    let span: Span = longest_reading(rest, |words| words.parse().ok())?;
    Some(now.checked_add(span).ok()?.timestamp())
}

/// Reads as many of the first words of `text` as `read` can make sense of.
fn longest_reading<T>(text: &str, read: impl Fn(&str) -> Option<T>) -> Option<T> {
    let words = Vec::from_iter(text.split_whitespace().filter(|word| *word != "and").take(MAX_WORDS));
    (1..=words.len()).rev().find_map(|count| read(words[..count].join(" ").trim_end_matches(['.', ',', ']', ')', '"'])))
}

fn local_time(words: &str, now: &Zoned) -> Option<Timestamp> {
    let time = match Time::strptime("%I:%M %p", words) {
        Ok(time) => now.date().to_datetime(time),
        Err(_) => {
            let without_ordinal =
                ["st,", "nd,", "rd,", "th,"].iter().fold(words.to_owned(), |words, ending| words.replace(ending, ","));
            DateTime::strptime("%b %d, %Y %I:%M %p", without_ordinal).ok()?
        }
    };
    now.time_zone().to_timestamp(time).ok()
}
